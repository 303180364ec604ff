//! Thresholds reach their rate on new people, as the theory of two normal classes says that they should.

use learn_core::{Code, Error, FeatureTable, seeded};
use model::classify::{Classifier, Lda};
use model::evaluate::{self, Extras, Provenance, Study};
use model::{Blueprint, Goal, Learner, Rate};
use rand::Rng;

/// One row in five is `ill`, and lies two deviations above the rest. Each person has five rows.
fn people(count: usize, seed: u64) -> FeatureTable {
    let mut rng = seeded(seed, 0);
    let row = |row: usize| {
        let noise: f64 = (0..12).map(|_| rng.gen_range(-0.5..0.5)).sum();
        let (mean, class) = if row.is_multiple_of(5) { (2.0, "ill") } else { (0.0, "well") };
        ([mean + noise], class, format!("p{}", row / 5))
    };
    FeatureTable::from_rows(["marker"], (0..5 * count).map(row)).unwrap()
}

fn screening(rate: Rate) -> Blueprint {
    let learner = Learner { steps: Vec::new(), classifier: Classifier::Lda(Lda::default()) };
    Blueprint { goal: Some(Goal { positive: "ill".into(), rate }), ..learner.into() }
}

#[test]
fn new_people_get_the_rate_that_was_asked_for() {
    let new = people(1000, 99);
    // The 5th of 100 normal values is at −1.69 on average, and 62% are below 2 − 1.69. 76% are above 1.282 − 2.
    let cases = [(Rate::Sensitivity(0.95), [0.95, 0.62]), (Rate::Specificity(0.9), [0.76, 0.9])];
    for (rate, expected) in cases {
        let mut means = [0.0; 2];
        for seed in 0..60 {
            let decisions =
                screening(rate).train(&people(100, seed), 0).unwrap().decide(&new).unwrap();
            for (decision, &class) in decisions.rows.iter().zip(new.labels().unwrap().codes()) {
                means[class] += f64::from(decision.class == class) / [1000.0, 4000.0][class] / 60.0;
            }
        }
        tests::assert_close("sensitivity and specificity", means, expected, 0.03);
    }
}

#[test]
fn an_evaluation_chooses_a_threshold_in_each_fold_and_scores_its_decisions() {
    let study = Study::new(people(400, 1), Provenance::default(), None, 0).unwrap();
    let scored = study.evaluate(&screening(Rate::Sensitivity(0.95)), &Extras::default()).unwrap();
    let point = scored.operating_point.unwrap();
    let sensitivity = point.sensitivity.unwrap();
    assert_eq!(sensitivity.value, scored.scores.per_class[0].rates.recall);
    assert!((sensitivity.value - 0.95).abs() < 0.02, "{sensitivity:?}");
    let interval = point.specificity.unwrap().interval.unwrap();
    assert!(
        interval.high - interval.low < 0.1 && (0.5..0.75).contains(&interval.low),
        "{interval:?}"
    );
    assert!(point.thresholds.len() == 5 && point.thresholds.array_windows().all(|[a, b]| a != b));
}

#[test]
fn too_few_positives_are_told_of_or_refused() {
    let blueprint = screening(Rate::Sensitivity(0.95));
    let doubts = |count| blueprint.train(&people(count, 2), 0).unwrap().doubts();
    assert!(doubts(18)[0].code == Code::Threshold && doubts(18)[0].message.contains("94.7%"));
    assert!(doubts(19).iter().all(|doubt| !doubt.message.contains("too few")));

    let one_patient = people(20, 2).filter(|row| row == 0 || !row.is_multiple_of(5));
    let refusal = evaluate::Error::Learner(Error::NothingToSetThreshold("ill".into()));
    assert_eq!(blueprint.train(&one_patient, 0), Err(refusal));
}
