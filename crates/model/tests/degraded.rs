//! Degraded rows: copies are learnt from and never scored, and stresses the reverse.

use std::collections::BTreeSet;
use std::sync::Mutex;

use evaluate::learn_core::{Degraded, Error, Role, Training};
use evaluate::ndarray::{Array2, ArrayView2};
use evaluate::{Categories, Extras, FeatureTable, Fit, Predict, Provenance, Study};
use model::Search;

const ROWS: usize = 24;
/// The second column is 0 in a row itself, and else one of these.
const COPY: f64 = 1.0;
const STRESS: f64 = 2.0;

/// The first column is a row's number. Odd rows are of the second class, and each subject has four.
fn table() -> FeatureTable {
    let version =
        |mark: f64| Array2::from_shape_fn((ROWS, 2), |(row, column)| [row as f64, mark][column]);
    let mut stressed = version(STRESS);
    stressed.row_mut(0).fill(f64::NAN);
    let stress = Role::Stress { kind: "noise".into(), description: String::new() };
    let degraded = vec![
        Degraded { role: Role::Training(0), values: version(COPY) },
        Degraded { role: stress, values: stressed },
    ];
    let names =
        |name: fn(usize) -> usize| Categories::new((0..ROWS).map(|row| name(row).to_string()));
    let ids = (0..ROWS).map(|row| format!("r{row}")).collect();
    let table = FeatureTable::new(ids, vec!["row".into(), "mark".into()], version(0.0)).unwrap();
    let table = table.with_labels(names(|row| row % 2)).unwrap();
    table.with_subjects(names(|row| row / 4)).unwrap().with_degraded(degraded).unwrap()
}

/// It is right on a row itself, and always says the first class under stress. It keeps the number of
/// copies in each fit.
struct Spy<'a>(&'a Mutex<Vec<usize>>);

struct Subjects(BTreeSet<usize>);

impl Fit for Spy<'_> {
    type Fitted = Subjects;

    fn fit(&self, training: &Training) -> Result<Subjects, Error> {
        let values = training.values();
        let rows_marked = |mark: f64| {
            let rows = values.rows().into_iter().filter(|row| row[1] == mark);
            Vec::from_iter(rows.map(|row| row[0] as usize))
        };
        assert!(rows_marked(STRESS).is_empty());
        let copies = rows_marked(COPY);
        assert!(copies.is_empty() || copies == rows_marked(0.0));
        for (row, values) in values.rows().into_iter().enumerate() {
            assert_eq!(training.labels()[row], values[0] as usize % 2);
        }
        for fold in training.folds(3) {
            let source = |&row: &usize| values[[row, 0]] as usize;
            let trained = BTreeSet::from_iter(fold.train.iter().map(source));
            assert!(fold.test.iter().all(|row| !trained.contains(&source(row))));
        }
        if !copies.is_empty() {
            self.0.lock().unwrap().push(copies.len());
        }
        // The audit's own fits have no copies, and shuffle the subjects on purpose.
        Ok(Subjects(copies.iter().map(|row| row / 4).collect()))
    }
}

impl Predict for Subjects {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut probabilities = Array2::from_elem((rows.nrows(), 2), 0.2);
        for (index, row) in rows.rows().into_iter().enumerate() {
            assert!(row[1] != COPY && !self.0.contains(&(row[0] as usize / 4)));
            let class = if row[1] == STRESS { 0 } else { row[0] as usize % 2 };
            probabilities[[index, class]] = 0.8;
        }
        Ok(probabilities)
    }
}

#[test]
fn each_version_stays_with_its_source_and_keeps_to_its_role() {
    let fits = Mutex::new(Vec::new());
    let candidates = vec![Spy(&fits).into(), Spy(&fits).into()];
    let search = Search { candidates, folds: 5, calibrate: false };
    let study = Study::new(table(), Provenance::default(), "loso".parse().ok(), 0).unwrap();
    let result = study.evaluate(&search, &Extras::default()).unwrap();

    // Each of six folds tries two candidates on five inner folds, and refits one.
    let mut fits = fits.lock().unwrap().clone();
    fits.sort_unstable();
    assert_eq!(fits, [vec![16; 60], vec![20; 6]].concat());
    assert_eq!(result.scores.n, ROWS);

    let [clean, noise] = &result.stress[..] else { panic!("{:?}", result.stress) };
    let scores = [clean, noise]
        .map(|stressed| {
            [
                stressed.brief.score.value,
                stressed.brief.accuracy.unwrap(),
                stressed.confidence.unwrap(),
            ]
        })
        .concat();
    let expected = [1.0, 1.0, 0.8, 11.0 / 24.0, 11.0 / 24.0, 0.8 * 23.0 / 24.0];
    tests::assert_close("scores", scores, expected, 1e-12);
    assert_eq!(noise.unmeasured, 1);
}

#[test]
fn versions_follow_their_rows_and_columns() {
    let odd = table().filter(|row| row % 2 == 1).select(&["mark".into(), "row".into()]).unwrap();
    let plain = table().with_degraded(Vec::new()).unwrap();
    let both = FeatureTable::concatenate(&[&plain, &odd]).unwrap();
    let copy = &both.degraded()[0];
    assert!(!copy.has(ROWS - 1) && both.training_copies() == ROWS / 2);
    assert_eq!(copy.values.row(ROWS + 1).to_vec(), [3.0, COPY]);
}
