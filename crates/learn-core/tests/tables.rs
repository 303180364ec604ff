//! Tables' keys and names, and their way to linfa and back.

use learn_core::linfa::Dataset;
use learn_core::ndarray::{Array2, Ix1, array};
use learn_core::{Categories, Error, FeatureTable, RowKey, distinct_names};

fn names(text: &str) -> Vec<String> {
    text.split(' ').map(String::from).collect()
}

#[test]
fn keys_are_kept_as_given_whatever_the_ids_look_like() {
    let key = |recording: &str, span| RowKey {
        recording: recording.into(),
        span,
        subject: Some("ann".into()),
        session: Some("night 2".into()),
    };
    let keys =
        [key("a#t=1,2", None), key("a", Some(1.0..2.0)), key("b", Some(0.000_25..1.0 / 3.0))];
    let table = FeatureTable::keyed(&keys, names("x"), array![[1.0], [2.0], [3.0]]).unwrap();
    assert_eq!(table.recordings().names(), ["a", "a#t=1,2", "b"]);

    let rest = table.filter(|row| row > 0).select(&names("x")).unwrap();
    let joined = FeatureTable::concatenate(&[&table.filter(|row| row == 0), &rest]).unwrap();
    assert!(joined.keys().eq(keys));
    assert_eq!(joined, table);
}

#[test]
fn no_table_has_two_columns_of_one_name() {
    let table = |columns| FeatureTable::new(names("r"), columns, Array2::zeros((1, 5)));
    assert_eq!(table(names("a b a a.2 a")), Err(Error::RepeatedColumn("a".into())));
    let distinct = distinct_names(names("a b a a.2 a"));
    assert_eq!(distinct, names("a b a.3 a.2 a.4"));
    assert!(table(distinct).is_ok());
}

#[test]
fn a_table_goes_to_linfa_and_back() {
    let table = FeatureTable::new(names("0 1"), names("f g"), array![[1.0, 2.0], [3.0, 4.0]]);
    let table = table.unwrap().with_labels(Categories::new(["yes", "no"])).unwrap();
    let dataset: Dataset<f64, String, Ix1> = (&table).into();
    assert_eq!(dataset.targets.to_vec(), ["yes", "no"]);
    assert_eq!(FeatureTable::try_from(&dataset), Ok(table));

    let numbered = Dataset::new(array![[1.0], [2.0]], array![7usize, 3]);
    let table = FeatureTable::try_from(&numbered).unwrap();
    assert_eq!(table.columns(), ["x0"]);
    assert_eq!(table.labels().unwrap().names(), ["3", "7"]);
    assert!(FeatureTable::try_from(&numbered.with_weights(array![1.0, 2.0])).is_err());
}
