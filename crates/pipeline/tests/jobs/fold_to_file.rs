//! What is scored is what is saved.

use std::collections::{BTreeMap, BTreeSet};

use evaluate::Cv;
use model::Adapting;
use pipeline::{Experiment, Model, NO_PROGRESS, Recipe};
use reduce::Normalise;

use crate::study::{Kind, Recording, Study};

fn study_for(recipe: &str, seed: u64) -> Study {
    let waves = |channels, rate, seconds| Kind::Waves { channels, rate, seconds };
    let annotated =
        |channels, rate, each, classes| Kind::Annotated { channels, rate, each, classes };
    let slow = waves(1, 4.0, 150.0);
    let modalities = match recipe {
        "paper-voiced" | "paper-entire" | "speech" | "classic" => vec![("path", Kind::Voice)],
        "speech-face" => vec![("speech", Kind::Voice), ("face", waves(2, 30.0, 0.5))],
        "eeg" => vec![("path", waves(1, 100.0, 60.0))],
        "sleep" => vec![("path", annotated(1, 50.0, 30.0, ["W", "N2"]))],
        "ecg" => vec![("path", Kind::Beats)],
        "rhythm" => vec![("path", Kind::Strip)],
        "emg" => vec![("path", annotated(6, 200.0, 0.5, ["rest", "fist"]))],
        "imagery" => vec![("path", annotated(3, 100.0, 4.0, ["left", "right"]))],
        "erp" => vec![("path", annotated(3, 100.0, 1.0, ["other", "target"]))],
        "ssvep" => vec![("path", annotated(3, 100.0, 4.0, ["10", "rest"]))],
        "wrist" => vec![("eda", slow), ("temperature", slow), ("heart", slow)],
        other => panic!("make up a study for the new recipe {other}"),
    };
    Study::new(&modalities, seed)
}

fn reloaded(model: &Model, study: &Study) -> Model {
    model.save(study.path("model.json")).unwrap();
    Model::load(&study.path("model.json")).unwrap()
}

/// Checks the first fold against a model that was trained on its training rows, saved and loaded.
/// Gives the number of people for whom adaptation changed that model.
pub(crate) fn check_first_fold(
    study: &Study,
    recipe: &Recipe,
    adapt: Option<Adapting>,
    seed: u64,
) -> usize {
    let what = format!("{}, smoothing {}, {adapt:?}", recipe.name, recipe.smoothing);
    let all = [study.all()];
    let experiment = Experiment {
        cv: Some(Cv::Subjects(3)),
        adapt: adapt.clone(),
        seed,
        ..Experiment::new(&all)
    };
    let outcomes = experiment.evaluate(std::slice::from_ref(recipe)).expect(&what);
    let best = outcomes.0[0].best();
    let (table, tested) = (&best.dataset.table, &best.run.assessment.evaluation.predictions);

    let subjects = table.or_unknown(table.subjects());
    // The probabilities of all the rows of each recording, in order.
    let mut held_out: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    let recordings = Vec::from_iter(table.recordings().rows());
    let mut people = BTreeSet::new();
    for (position, &row) in tested.rows.iter().enumerate() {
        if tested.folds[position] == 0 {
            held_out
                .entry(recordings[row].into())
                .or_default()
                .extend(tested.probabilities.row(position));
            people.insert(subjects[row]);
        }
    }
    assert_eq!(people.len(), 2, "{what}");
    let is_scored =
        |recording: &Recording| recording.files.iter().any(|file| held_out.contains_key(file));

    let training = [study.part(|recording| !people.contains(&*recording.person))];
    let (model, ..) = Experiment { seed, ..Experiment::new(&training) }.train(recipe).expect(&what);
    let model = reloaded(&model, study);
    let mut predicted: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    let mut changed = 0;
    for &person in &people {
        let mut personal = model.clone();
        if let Some(Adapting { uses_labels, .. }) = adapt {
            let known = study.part(|recording| recording.person == person && !is_scored(recording));
            let adapted = model.adapt(&[&known], uses_labels, NO_PROGRESS).expect(&what);
            changed += usize::from(adapted.is_adapted);
            personal = reloaded(&adapted.model, study);
        }
        let scored = study.part(|recording| recording.person == person && is_scored(recording));
        for row in personal.predict(&scored).expect(&what).decisions.rows {
            predicted.entry(row.key.recording).or_default().extend(row.probabilities);
        }
    }
    assert_eq!(Vec::from_iter(predicted.keys()), Vec::from_iter(held_out.keys()), "{what}");
    tests::assert_close(
        &what,
        predicted.into_values().flatten(),
        held_out.into_values().flatten(),
        1e-9,
    );
    changed
}

#[test]
fn a_folds_probabilities_are_those_of_the_saved_model() {
    let mut changed = 0;
    let offline = recipe::BUILT_IN.iter().filter(|(name, _)| !name.contains("encoder"));
    for (seed, (name, _)) in (1..).zip(offline) {
        let study = study_for(name, seed);
        for smoothing in [0.0, 0.7] {
            let recipe = Recipe { smoothing, ..Recipe::built_in(name).unwrap() };
            check_first_fold(&study, &recipe, None, seed);

            // A recipe that normalises per speaker is already personal.
            let recipe = Recipe { normalise: Normalise::None, ..recipe };
            let adapting =
                Adapting { recordings: Some(4), uses_labels: smoothing > 0.0, baseline: None };
            changed += check_first_fold(&study, &recipe, Some(adapting), seed);
        }
    }
    assert!(changed >= 24, "adaptation changed only {changed} models of 48");
}
