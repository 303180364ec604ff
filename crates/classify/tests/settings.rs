//! Settings are refused before there are any rows, and in the same way as by fitting.

use classify::ndarray::array;
use classify::{Categories, ClassWeights, Classifier, Error, Fit, Task, Training};
use serde_json::{Value, json};

fn training() -> Training {
    let labels = Categories::new(["calm", "calm", "angry", "angry"]);
    Training::new(array![[0.0], [0.2], [0.9], [1.0]], &labels).unwrap()
}

/// A classifier of `kind` with one setting changed.
fn classifier(kind: &str, setting: &str, value: Value) -> Classifier {
    serde_json::from_value(json!({ "kind": kind, setting: value })).unwrap()
}

fn wrong_settings(kind: &str) -> Vec<(&'static str, i32)> {
    match kind {
        "knn" => vec![("k", 0), ("k", 10_001), ("choose_k_up_to", 0)],
        "simple-logistic" => vec![("iterations", 0), ("max_iterations", 0)],
        "logistic" => vec![("c", -1), ("tolerance", 0), ("max_iterations", 0)],
        "svm" => vec![
            ("c", -1),
            ("gamma", 0),
            ("degree", 11),
            ("constant", -1),
            ("exact_rows", 0),
            ("landmarks", 0),
        ],
        "tree" => vec![("max_depth", 0), ("min_leaf", 0)],
        "forest" => vec![("trees", 0), ("columns", 0), ("max_depth", 0), ("min_leaf", 0)],
        "boosting" => {
            vec![("rounds", 0), ("learning_rate", 2), ("leaves", 1), ("min_leaf", 0), ("l2", -1)]
        }
        "mlp" => vec![("learning_rate", 0), ("l2", -1), ("batch", 0), ("max_epochs", 0)],
        "lda" => vec![("shrinkage", 0), ("shrinkage", 2)],
        "linfa-svm" => vec![("c", -1), ("gamma", 0), ("degree", 11), ("constant", -1)],
        "ridge" => vec![("alpha", 0)],
        "linfa-tree" => vec![("max_depth", 0), ("max_depth", 257)],
        _ => panic!("list the wrong settings of `{kind}`"),
    }
}

fn assert_refused(settings: &Classifier, blamed: &str) {
    let error = settings.check().expect_err(blamed);
    assert!(matches!(error, Error::Setting { name, .. } if name == blamed), "{error}");
    assert_eq!(settings.fit(&training()), Err(error));
}

#[test]
fn every_kind_accepts_its_defaults_and_refuses_wrong_settings() {
    for default in Classifier::all() {
        assert_eq!(default.check(), Ok(()));
        let kind = default.kind();
        for (setting, value) in wrong_settings(kind) {
            assert_refused(&classifier(kind, setting, json!(value)), setting);
        }
        if default.learns(Task::Classes) {
            assert_refused(
                &classifier(kind, "class_weights", json!({"calm": 0})),
                "a class weight",
            );
        }
    }
}

#[test]
fn hidden_layers_must_be_neither_empty_nor_huge() {
    assert_refused(&classifier("mlp", "hidden", json!([0])), "a hidden width");
    assert_refused(&classifier("mlp", "hidden", json!([9000, 9000])), "the number of weights");
}

#[test]
fn what_depends_on_the_rows_or_is_unused_passes_the_check() {
    let more_than_the_rows = classifier("knn", "k", json!(5));
    assert_eq!(more_than_the_rows.check(), Ok(()));
    assert!(more_than_the_rows.fit(&training()).is_err());

    let fixed = json!({"kind": "simple-logistic", "iterations": 3, "max_iterations": 0});
    let fixed: Classifier = serde_json::from_value(fixed).unwrap();
    assert!(fixed.fit(&training()).is_ok());
}

#[test]
fn every_kind_has_its_weighted_classes_checked_by_name_alone() {
    let training = training();
    for default in Classifier::all().into_iter().filter(|c| c.learns(learn_core::Task::Classes)) {
        assert_eq!(default.class_weights(), &ClassWeights::Equal);

        let respelt = classifier(default.kind(), "class_weights", json!({"Calm": 2}));
        assert_eq!(respelt.class_weights().check_classes(training.classes()), Ok(()));

        let unknown = classifier(default.kind(), "class_weights", json!({"sad": 2}));
        assert_eq!(unknown.check(), Ok(()));
        let error = unknown.class_weights().check_classes(training.classes()).unwrap_err();
        let expected = "a class in class_weights is sad, but must be one of angry, calm";
        assert_eq!(error.to_string(), expected);
        assert_eq!(unknown.fit(&training), Err(error));
    }
}
