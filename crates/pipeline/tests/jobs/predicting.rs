//! What a decision depends on, and what may be asked for.

use learn_core::Code;
use pipeline::{Error, Experiment, Input, Model, NO_PROGRESS, PredictRequest, Predictor, Recipe};

use crate::study::{Kind, Study, timed};

const WINDOWS: &str =
    "smoothing = 0.5\n[segments]\nkind = 'windows'\nseconds = 1\n[[features]]\nkind = 'time'";

fn trained(kind: Kind, recipe: &Recipe) -> (Study, Model) {
    let study = Study::new(&[("path", kind)], 0);
    let (model, ..) = Experiment::new(&[study.all()]).train(recipe).unwrap();
    (study, model)
}

#[test]
fn a_decision_is_the_same_alone_and_beside_any_other_recordings() {
    let kind = Kind::Annotated { channels: 1, rate: 50.0, each: 4.0, classes: ["calm", "tense"] };
    let (study, model) = trained(kind, &Recipe::parse("windows", WINDOWS).unwrap());
    let mut inputs = vec![
        Input::at(study.path("path00.csv")).unwrap(),
        Input::at(study.path("path09.csv")).unwrap(),
    ];
    for (name, level) in [("raised.csv", 2.6), ("far.csv", 5.0), ("farther.csv", 6.0)] {
        study.write(
            name,
            &timed(1, 50.0, 40.0, |_, time| {
                level + 2.0 * (34.0 * time).sin() + (977.0 * time * time).sin()
            }),
        );
        inputs.push(Input::at(study.path(name)).unwrap());
    }
    let decide = |inputs: &[&Input]| {
        let rows = Predictor::new(&model).predict(inputs, NO_PROGRESS).unwrap().decisions.rows;
        Vec::from_iter(rows.into_iter().map(|row| (row.probabilities, row.unfamiliar)))
    };
    let alone = Vec::from_iter(inputs.iter().flat_map(|input| decide(&[input])));
    assert!(!alone[0].1 && alone[alone.len() - 1].1);
    assert_eq!(decide(&Vec::from_iter(&inputs)), alone);
}

#[test]
fn a_shift_of_the_whole_call_is_a_warning_that_suggests_adaptation() {
    let kind = Kind::Waves { channels: 1, rate: 50.0, seconds: 4.0 };
    let (study, model) =
        trained(kind, &Recipe::parse("clips", "[[features]]\nkind = 'time'").unwrap());
    let shift_in = |inputs: &[Input]| {
        let findings =
            Predictor::new(&model).predict(&Vec::from_iter(inputs), NO_PROGRESS).unwrap().findings;
        findings.into_iter().find(|finding| finding.code == Code::Shifted)
    };
    assert_eq!(shift_in(&[study.all()]), None);

    let mut shifted = Vec::new();
    for take in 0..40 {
        let name = format!("shifted{take}.csv");
        let sample = |_, time: f64| {
            2.4 + 2.0 * (34.0 * time + f64::from(take)).sin() + (977.0 * time * time).sin()
        };
        study.write(&name, &timed(1, 50.0, 4.0, sample));
        shifted.push(Input::at(study.path(&name)).unwrap());
    }
    assert!(shift_in(&shifted).unwrap().message.contains("adapt"));
}

#[test]
fn a_request_that_contradicts_itself_is_refused() {
    let (_study, model) = trained(Kind::Voice, &Recipe::built_in("paper-entire").unwrap());
    let plain = PredictRequest::default;
    let saving = || PredictRequest { save_utterances: Some("clips".into()), ..plain() };
    let conflicts = [
        PredictRequest { per_subject: true, ..saving() },
        PredictRequest { episodes: true, ..saving() },
        PredictRequest { utterances: Some(false), ..saving() },
        PredictRequest { window: Some(1.0), ..saving() },
        PredictRequest { utterances: Some(true), timeline: true, ..plain() },
        PredictRequest { utterances: Some(false), step: Some(0.1), ..plain() },
        PredictRequest { episodes: true, per_subject: true, ..plain() },
    ];
    for request in conflicts {
        assert!(
            matches!(Predictor::with(&model, request.clone()), Err(Error::Conflict(..))),
            "{request:?}"
        );
    }
    assert!(Predictor::with(&model, saving()).is_ok());
    let statistics = PredictRequest { statistics: true, ..plain() };
    assert!(matches!(Predictor::with(&model, statistics), Err(Error::NotSleep)));
}

#[test]
fn a_model_whose_rem_is_called_r_gives_statistics_of_sleep() {
    let kind = Kind::Annotated { channels: 1, rate: 50.0, each: 3.0, classes: ["Wake", "R"] };
    let (study, model) = trained(kind, &Recipe::parse("windows", WINDOWS).unwrap());
    let predictor =
        Predictor::with(&model, PredictRequest { statistics: true, ..PredictRequest::default() })
            .unwrap();
    let predicted =
        predictor.predict(&[&Input::at(study.path("path16.csv")).unwrap()], NO_PROGRESS).unwrap();
    let night = &predicted.sleep()["path16.csv"];
    assert_eq!((night.rem_latency, night.shares["R"]), (Some(0.0), 1.0));
}

#[test]
fn a_models_own_predictions_are_no_labels_to_adapt_on() {
    let kind = Kind::Annotated { channels: 1, rate: 50.0, each: 4.0, classes: ["calm", "tense"] };
    let (study, model) = trained(kind, &Recipe::parse("windows", WINDOWS).unwrap());
    let labelled_by = |header: &str| {
        study.write(
            "marks.tsv",
            &format!("{header}\n0\t8\tcalm\t0.9\tfalse\n8\t8\ttense\t0.9\tfalse\n"),
        );
        study.write("one.csv", "path,annotations\npath00.csv,marks.tsv\n");
        model
            .adapt(&[&Input::at(study.path("one.csv")).unwrap()], true, NO_PROGRESS)
            .unwrap()
            .labelled
    };
    assert_eq!(labelled_by("onset\tduration\ttrial_type\tcertainty\tdoubt"), 16);
    assert_eq!(labelled_by(&signal_io::PREDICTED_EVENTS.header(&[], &[]).join("\t")), 0);
}
