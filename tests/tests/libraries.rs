//! The libraries stand alone.

use classify::{Classifier, Knn};
use evaluate::learn_core::{Chain, Code, Error, Training};
use evaluate::ndarray::Array2;
use evaluate::{Categories, FeatureTable, Fit};
use reduce::{Anova, Standard, Step};

/// The class shows only in the first column, which the second dwarfs.
fn table() -> FeatureTable {
    let value = |(row, column): (usize, usize)| match column {
        0 => (row % 2) as f64 + (row as f64).sin() / 10.0,
        _ => 1e3 * (row as f64 * 1.7).cos(),
    };
    let ids = (0..2400).map(|row| row.to_string()).collect();
    FeatureTable::new(ids, vec!["a".into(), "b".into()], Array2::from_shape_fn((2400, 2), value))
        .and_then(|table| {
            table.with_labels(Categories::new((0..2400).map(|row| ["x", "y"][row % 2])))
        })
        .and_then(|table| {
            table.with_subjects(Categories::new((0..2400).map(|row| (row / 240).to_string())))
        })
        .unwrap()
}

fn evaluate<L: Fit<Fitted: evaluate::Predict>>(learner: L) -> evaluate::Evaluation {
    evaluate::score(&table(), &learner).unwrap()
}

#[test]
fn steps_and_a_classifier_chain_without_the_pipeline() {
    let steps = vec![Step::Standard(Standard::default()), Step::Anova(Anova { keep: 1 })];
    assert_eq!(
        evaluate(Chain { steps, classifier: Classifier::Knn(Knn::default()) }).scores.uar,
        1.0
    );
    let of_one_kind = Chain { steps: vec![Standard::default()], classifier: Knn::default() };
    assert_eq!(evaluate(of_one_kind).scores.uar, 1.0);
    assert!(evaluate(Knn::default()).scores.uar < 0.99);
}

/// It can learn from a fold of the whole table, but not from the audit's smaller sample.
struct Hungry;

impl Fit for Hungry {
    type Fitted = <Knn as Fit>::Fitted;

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        let rows = training.labels().len();
        Error::require(rows > 1900, "the number of rows", rows, "more")?;
        Knn::default().fit(training)
    }
}

#[test]
fn a_check_that_fails_does_not_cost_the_score() {
    let evaluation = evaluate(Hungry);
    assert_eq!(evaluation.scores.n, 2400);
    assert!(evaluation.findings.iter().any(|finding| finding.code == Code::NotChecked));
}
