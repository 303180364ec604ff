//! Properties that every split must have, on seeded random tables.

use std::collections::BTreeSet;

use evaluate::{Cv, Error, GivenSplit, Splits};
use learn_core::{Categories, FeatureTable, RowKey, seeded};
use ndarray::Array2;
use rand::Rng;

/// Rows of (id, label, subject, value).
fn table(rows: &[(String, String, String, f64)]) -> FeatureTable {
    let values = Array2::from_shape_fn((rows.len(), 3), |(row, _)| rows[row].3);
    let columns = ["x", "y", "z"].map(String::from).to_vec();
    FeatureTable::new(rows.iter().map(|row| row.0.clone()).collect(), columns, values)
        .and_then(|table| table.with_labels(Categories::new(rows.iter().map(|row| &row.1))))
        .and_then(|table| table.with_subjects(Categories::new(rows.iter().map(|row| &row.2))))
        .unwrap()
}

/// Recordings of up to three windows from uneven subjects, with some values repeated.
fn random_rows(seed: u64) -> Vec<(String, String, String, f64)> {
    let mut rng = seeded(seed, 1);
    let mut rows = Vec::new();
    for recording in 0..rng.gen_range(20..60) {
        let subject = if recording < 6 { recording } else { rng.gen_range(0..9) };
        for window in 0..rng.gen_range(1..4) {
            let id = format!("r{recording}#t={window}");
            let label = rng.gen_range(0..3).to_string();
            rows.push((id, label, subject.to_string(), f64::from(rng.gen_range(0..400))));
        }
    }
    rows
}

#[test]
fn no_split_shares_a_subject_a_recording_or_a_copy() {
    for seed in 0..30 {
        let table = table(&random_rows(seed));
        let subjects = table.subjects().unwrap();
        let recordings = table.recordings();
        for cv in [Cv::Subjects(4), Cv::Loso, Cv::KFold(5), Cv::Loo] {
            let splits = Splits::new(&table, Some(cv.clone()), seed).unwrap();
            let mut tested = Vec::new();
            for fold in (0..splits.count()).map(|index| splits.fold(index)) {
                let apart = |key: &dyn Fn(usize) -> usize| {
                    let train: BTreeSet<_> = fold.train.iter().map(|&row| key(row)).collect();
                    fold.test.iter().all(|&row| !train.contains(&key(row)))
                };
                assert!(!fold.test.is_empty() && !fold.train.is_empty());
                assert!(apart(&|row| recordings.codes()[row]));
                assert!(apart(&|row| table.values()[[row, 0]] as usize));
                assert!(!cv.holds_out_subjects() || apart(&|row| subjects.codes()[row]));
                tested.extend(fold.test);
            }
            tested.sort_unstable();
            assert!(tested.into_iter().eq(0..table.ids().len()), "{cv}");
        }
    }
}

#[test]
fn folds_are_stratified_and_ignore_the_order_of_rows() {
    let row = |i: u32| (format!("r{i}"), (i % 7).min(2).to_string(), String::new(), f64::from(i));
    let mut rows: Vec<_> = (0..103).map(row).collect();
    let folds = |rows: &[_], seed| -> Vec<usize> {
        Splits::new(&table(rows), None, seed).unwrap().test_folds().flatten().collect()
    };
    let dealt = folds(&rows, 1);
    for class in ["0", "1", "2"] {
        let count =
            |fold| rows.iter().zip(&dealt).filter(|(r, f)| r.1 == class && **f == fold).count();
        let counts: Vec<usize> = (0..5).map(count).collect();
        assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 1, "{counts:?}");
    }
    assert_ne!(folds(&rows, 2), dealt);
    rows.reverse();
    assert!(folds(&rows, 1).into_iter().rev().eq(dealt));
}

#[test]
fn a_given_split_is_followed_or_refused() {
    let row = |i: u32| (format!("r{i}"), (i % 2).to_string(), format!("0{}", i / 2), f64::from(i));
    let table = table(&(0..6).map(row).collect::<Vec<_>>());
    let given = |text: &str| {
        let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
        let folds = pairs.map(|(subject, fold)| (subject.into(), fold.into())).collect();
        Splits::new(&table, Some(Cv::Given(GivenSplit { name: "file".into(), folds })), 0)
    };
    let splits = given("0=Train 1=validation 2=train 9=test").unwrap();
    assert_eq!((splits.count(), splits.fold(0).test), (1, vec![2, 3]));
    for (text, cause) in
        [("0=a 1=b", "no fold"), ("0=a 00=b", "two folds"), ("0=a 1=a 2=a", "one fold")]
    {
        assert!(given(text).unwrap_err().to_string().contains(cause), "{text}");
    }
    assert!(matches!(Splits::new(&table, Some(Cv::Subjects(4)), 0), Err(Error::TooFew { .. })));
}

#[test]
fn a_lone_recording_is_cut_where_its_class_changes_if_that_leaves_enough() {
    let folds = |stretches: &[usize]| -> Vec<usize> {
        let classes = stretches.iter().enumerate().flat_map(|(at, &length)| vec![at % 2; length]);
        let row = |(at, class): (usize, usize)| {
            (format!("r#t={at},{}", at + 1), class.to_string(), String::new(), at as f64)
        };
        let table = table(&Vec::from_iter(classes.enumerate().map(row)));
        let folds = Vec::from_iter(Splits::new(&table, None, 0).unwrap().test_folds());
        folds.chunk_by(|a, b| a == b).map(<[_]>::len).collect()
    };
    assert_eq!(folds(&[45, 45, 55, 55, 40, 70, 45, 40, 50, 55]), [90, 110, 110, 85, 105]);
    // The gaps of the long stretch would cover all the rest.
    assert_eq!(folds(&[20, 10, 440, 10, 20]), [100; 5]);
}

#[test]
fn no_fold_trains_on_an_epoch_that_overlaps_a_tested_one() {
    let mut rng = seeded(0, 2);
    let mut epochs = |seconds: u32| {
        let spans = Vec::from_iter((0..120).map(|row| {
            let start = rng.gen_range(0..seconds);
            (row % 2, start, start + 20 + row)
        }));
        let key =
            |(file, start, end): &(u32, u32, u32)| RowKey::new(format!("f{file}#t={start},{end}"));
        let keys = Vec::from_iter(spans.iter().map(key));
        let values = Array2::from_shape_fn((120, 1), |(row, _)| row as f64);
        let labels = Categories::new((0..120).map(|row| (row % 3).to_string()));
        let table = FeatureTable::keyed(&keys, vec!["x".into()], values).unwrap();
        (table.with_labels(labels).unwrap(), spans)
    };
    let (table, spans) = epochs(4000);
    for cv in [Cv::KFold(5), Cv::Loo] {
        let splits = Splits::new(&table, Some(cv), 0).unwrap();
        for fold in (0..splits.count()).map(|index| splits.fold(index)) {
            let is_clear = |&row: &usize| {
                let (file, start, end) = spans[row];
                let mut tested = fold.test.iter().map(|&other| spans[other]);
                tested.all(|other| other.0 != file || other.2 <= start || end <= other.1)
            };
            assert_eq!(fold.train, Vec::from_iter((0..120).filter(is_clear)));
        }
    }
    let crowded = Splits::new(&epochs(10).0, Some(Cv::KFold(5)), 0);
    assert!(matches!(crowded, Err(Error::AllOverlap(_))));
}
