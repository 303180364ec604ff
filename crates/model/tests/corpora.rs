//! Models that are meant for a corpus that they have not met.

use classify::{Classifier, Lda};
use evaluate::ndarray::Array2;
use evaluate::{Categories, Extras, FeatureTable, Provenance, Study};
use learn_core::{Chain, seeded};
use model::{Blueprint, Candidate, Learner, Trained};
use rand::Rng;
use reduce::{Columns, Step};

/// Odd rows are of the second class, and each subject has ten. `corpus` names each row's corpus.
fn table(values: Array2<f64>, corpus: impl Fn(usize) -> usize) -> FeatureTable {
    let rows = values.nrows();
    let names = |name: &dyn Fn(usize) -> usize| {
        Categories::new((0..rows).map(|row| format!("n{}", name(row))))
    };
    let ids = (0..rows).map(|row| format!("r{row}")).collect();
    let columns = (0..values.ncols()).map(|column| format!("x{column}")).collect();
    let table = FeatureTable::new(ids, columns, values).unwrap();
    let table = table.with_labels(names(&|row| row % 2)).unwrap();
    let table = table.with_subjects(names(&|row| row / 10)).unwrap();
    table.with_attribute("corpus", names(&corpus)).unwrap()
}

fn lda(steps: Vec<Step>) -> Learner {
    Chain { steps, classifier: Classifier::Lda(Lda::default()) }
}

/// Four corpora, and a search between two pairs of columns. `x0` and `x1` tell the class fairly well
/// everywhere. Each of the others tells it perfectly, in one corpus alone.
fn choice_between_lasting_and_local_columns() -> (FeatureTable, Blueprint) {
    let corpus = |row: usize| row / 100;
    let mut rng = seeded(0, 0);
    let values = Array2::from_shape_fn((400, 6), |(row, column)| {
        let sign = if row % 2 == 0 { 1.0 } else { -1.0 };
        match column {
            0 | 1 => 0.4 * sign + rng.gen_range(-1.0..1.0),
            _ => sign * f64::from(column - 2 == corpus(row)) + rng.gen_range(-0.1..0.1),
        }
    });
    let lasting = vec!["x0".to_owned(), "x1".to_owned()];
    let candidate = |name: &str, columns| Candidate {
        name: name.into(),
        learner: lda(vec![Step::Columns(columns)]),
    };
    let mut blueprint = Blueprint::from(lda(Vec::new()));
    blueprint.branches[0].1.search.candidates = vec![
        candidate("local", Columns { drop: lasting.clone(), ..Columns::default() }),
        candidate("lasting", Columns { keep: lasting, ..Columns::default() }),
    ];
    (table(values, corpus), blueprint)
}

#[test]
fn settings_are_chosen_on_what_the_score_holds_out() {
    let (table, blueprint) = choice_between_lasting_and_local_columns();
    assert_eq!(blueprint.train(&table, 0).unwrap().trained_on.chosen, "lasting");
    for (cv, expected) in [("groups:corpus", "lasting"), ("subjects:4", "local")] {
        let study = Study::new(table.clone(), Provenance::default(), cv.parse().ok(), 0).unwrap();
        let chosen = study.evaluate(&blueprint, &Extras::default()).unwrap().chosen;
        assert_eq!(Vec::from_iter(chosen.into_keys()), [expected], "{cv}");
    }
}

#[test]
fn corpora_are_held_out_only_if_they_are_large_enough_and_share_classes() {
    // There are 200 rows, and the second corpus starts at `start`.
    let holds_out_corpora = |start: usize, classes_of_second: [&str; 2]| {
        let class = |row: usize| if row < start { ["a", "b"] } else { classes_of_second }[row % 2];
        let labels = Categories::new((0..200).map(class));
        let training = learn_core::Training::new(Array2::zeros((200, 1)), &labels).unwrap();
        let corpora = Vec::from_iter((0..200).map(|row| usize::from(row >= start)));
        let training = training.with_corpora(&corpora).unwrap();
        !training.corpus_folds(3).is_empty()
    };
    assert!(holds_out_corpora(120, ["a", "b"]));
    assert!(!holds_out_corpora(120, ["a", "c"]));
    assert!(!holds_out_corpora(188, ["a", "b"]));
}

/// Rows whose columns all tell a little of the class, with noise of this `spread`.
fn noisy(rows: usize, spread: f64, seed: u64) -> FeatureTable {
    let mut rng = seeded(seed, 0);
    let value = |(row, _)| 0.12 * (row % 2) as f64 + spread * rng.gen_range(-1.0..1.0);
    table(Array2::from_shape_fn((rows, 80), value), |_| 0)
}

/// Each row's class, and the mean probability of those.
fn classes_and_confidence(model: &Trained, table: &FeatureTable) -> (Vec<usize>, f64) {
    let rows = model.decide(table).unwrap().rows;
    let total: f64 = rows.iter().map(|row| row.probabilities[row.class]).sum();
    (rows.iter().map(|row| row.class).collect(), total / rows.len() as f64)
}

#[test]
fn a_wary_model_is_less_sure_of_unusual_rows_alone_and_chooses_the_same_classes() {
    let [plain, wary] = [false, true].map(|is_wary| {
        let mut blueprint = Blueprint::from(lda(Vec::new()));
        blueprint.branches[0].1.is_wary = is_wary;
        blueprint.train(&noisy(1000, 1.0, 0), 0).unwrap()
    });
    let loss_of_confidence = |spread: f64| {
        let new_rows = noisy(1000, spread, 1);
        let [before, after] = [&plain, &wary].map(|model| classes_and_confidence(model, &new_rows));
        assert_eq!(before.0, after.0);
        before.1 - after.1
    };
    let [usual, unusual] = [1.0, 1.12].map(loss_of_confidence);
    assert!(usual.abs() < 0.03 && unusual > 0.06, "{usual} {unusual}");
}
