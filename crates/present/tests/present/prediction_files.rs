//! Predictions replace only predictions, and never pass for true labels.

use extract::{Dataset, Fault, Purpose};
use learn_core::{Code, Finding, Severity};
use pipeline::{Experiment, Input, NO_PROGRESS, Predicted, Recipe};
use present::{Blame, PredictionFile};
use tests::Scratch;

const WHOLE: &str = "features = [{ kind = 'time' }]\nclassifier.kind = 'lda'\n";

fn windows() -> Recipe {
    Recipe::parse("windows", &format!("{WHOLE}[segments]\nkind = 'windows'\nseconds = 0.1"))
        .unwrap()
}

fn file(here: &Scratch, name: &str) -> PredictionFile {
    PredictionFile::parse(here.path(name).to_str().unwrap()).unwrap()
}

/// The decisions on one of the voices, by a model that `recipe` gives for all.
fn predicted(here: &Scratch, recipe: &Recipe) -> Predicted {
    let voices = [Input::at(here.path("voices")).unwrap()];
    let (model, ..) = Experiment::new(&voices).train(recipe).unwrap();
    model.predict(&Input::at(here.path("voices/low/s1_1.wav")).unwrap()).unwrap()
}

fn learn_from(here: &Scratch, name: &str, recipe: &Recipe) -> Result<Dataset, extract::Error> {
    Input::at(here.path(name))?.dataset_for(Purpose::Learn, recipe, NO_PROGRESS)
}

/// Writes each form of CSV, and gives its name and whether it has times.
fn write_each_form(here: &Scratch) -> Vec<(String, bool)> {
    let whole = Recipe::parse("whole", WHOLE).unwrap();
    let mut forms = Vec::new();
    for (recipe, times) in [(whole, ""), (windows(), ",onset,duration")] {
        let mut predicted = predicted(here, &recipe);
        for (modalities, lacking) in [(vec![], ""), (vec!["face".to_owned()], ",lacking")] {
            predicted.decisions.rows[0].lacking = modalities;
            let name = format!("form{}.csv", forms.len());
            file(here, &name).write(&predicted).unwrap();
            let header = format!("id,label,high,low,unfamiliar{lacking}{times}");
            assert_eq!(here.read(&name).lines().next(), Some(&*header));
            forms.push((name, !times.is_empty()));
        }
    }
    forms
}

#[test]
fn a_table_of_votes_is_not_taken_for_predictions() {
    let here = Scratch::new();
    let votes = "id,label,a,b\none.wav,a,0.75,0.25\ntwo.wav,b,0.5,0.5\nthree.wav,b,0.0,1.0\n";
    here.write("votes.csv", votes);
    let error = file(&here, "votes.csv").check(&[], &[]).unwrap_err();
    assert!(error.to_string().contains("votes.csv: it already exists"), "{error}");
    assert_eq!(present::blame(&error), Blame::Request);
    assert_eq!(here.read("votes.csv"), votes);

    let notes = Dataset::read(here.path("votes.csv")).unwrap().notes();
    assert!(notes.iter().all(|note| note.code != Code::PredictedLabels), "{notes:?}");
}

#[test]
fn every_form_of_csv_may_be_replaced() {
    let here = Scratch::with_voices();
    for (name, _) in write_each_form(&here) {
        file(&here, &name).check(&[], &[]).unwrap();
    }
}

#[test]
fn no_form_of_csv_passes_for_true_labels() {
    let here = Scratch::with_voices();
    for (name, has_times) in write_each_form(&here) {
        // As a table, it is read with a finding that voids any score.
        let table = learn_from(&here, &name, &Recipe::default()).unwrap();
        let voids = |note: &Finding| {
            note.code == Code::PredictedLabels && note.severity == Severity::Critical
        };
        assert!(table.notes().iter().any(voids), "{name}");

        here.write("list.csv", format!("path,annotations\nvoices/low/s1_1.wav,{name}\n"));
        let error = learn_from(&here, "list.csv", &windows()).unwrap_err();
        let extract::Error::BadFiles { files, .. } = &error else { panic!("{name}: {error}") };
        // With no times, it cannot be read as annotations at all.
        assert!(error.to_string().contains(&name), "{error}");
        assert!(!has_times || matches!(files[0].cause, Fault::PredictedLabels(_)), "{error}");
    }
}
