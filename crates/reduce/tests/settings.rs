//! What can be told from a step's settings, before there are any rows.

use reduce::ndarray::array;
use reduce::{Categories, Error, Fit, Step, Training, Variance, with_scaling};
use serde_json::json;

fn training(labels: [&str; 6]) -> Training {
    // Each row can also be read as the covariances of two channels.
    let values = array![
        [0.1, 0.0, 5.0],
        [0.2, 0.1, 1.0],
        [0.3, 0.2, 6.0],
        [2.0, 0.1, 2.0],
        [2.2, 0.4, 7.0],
        [2.3, 0.3, 0.5]
    ];
    Training::new(values, &Categories::new(labels)).unwrap()
}

const LABELS: [&str; 6] = ["a", "a", "a", "b", "b", "b"];

fn wrong_settings(kind: &str) -> Vec<(&'static str, i32)> {
    match kind {
        "impute" | "min-max" | "robust" | "unscaled" | "columns" | "variance" => vec![],
        "standard" => vec![("limit", 0)],
        "signed-log" => vec![("scale", -1)],
        "pca" => vec![("variance", 0), ("variance", 2), ("components", 0)],
        "ica" => vec![("components", 0), ("max_iterations", 0), ("tolerance", 0)],
        "tangent" => vec![("shrinkage", 0)],
        "csp" => vec![("components", 0), ("shrinkage", 1)],
        "xdawn" => vec![("components", 0), ("artefact_over", 0), ("shrinkage", 1)],
        "anova" | "mrmr" => vec![("keep", 0)],
        "mutual-information" => vec![("keep", 0), ("neighbours", 0)],
        _ => panic!("list the wrong settings of `{kind}`"),
    }
}

#[test]
fn every_kind_accepts_its_defaults_and_refuses_wrong_settings() {
    for default in Step::all() {
        assert_eq!(default.check(), Ok(()));
        for (setting, value) in wrong_settings(default.kind()) {
            let settings = json!({ "kind": default.kind(), setting: value });
            let step: Step = serde_json::from_value(settings).unwrap();
            let error = step.check().expect_err(setting);
            assert!(matches!(error, Error::Setting { name, .. } if name == setting), "{error}");
            assert_eq!(step.fit(&training(LABELS)), Err(error));
        }
    }
}

#[test]
fn a_variance_threshold_is_refused_early_only_if_nothing_can_pass_it() {
    for threshold in [f64::INFINITY, f64::NAN] {
        assert!(Variance { threshold }.check().is_err());
    }
    for threshold in [-1.0, 1e9] {
        assert_eq!(Variance { threshold }.check(), Ok(()));
    }
}

#[test]
fn a_step_uses_labels_exactly_if_other_labels_change_its_fit() {
    let relabelled = training(["a", "b", "a", "b", "a", "b"]);
    for step in Step::all() {
        let changes = step.fit(&training(LABELS)).unwrap() != step.fit(&relabelled).unwrap();
        assert_eq!(step.uses_labels(), changes, "{}", step.kind());
    }
}

#[test]
fn scaling_is_added_only_where_there_is_none() {
    let step = |kind: &str| serde_json::from_value::<Step>(json!({ "kind": kind })).unwrap();
    let steps = |kinds: &str| kinds.split_whitespace().map(step).collect::<Vec<_>>();
    let cases = [
        ("", None, ""),
        ("signed-log anova", Some("min-max"), "signed-log anova min-max"),
        ("anova pca ica", Some("min-max"), "anova standard pca ica"),
        ("ica", None, "standard ica"),
        ("pca robust", Some("min-max"), "pca robust"),
        ("unscaled pca", Some("standard"), "unscaled pca"),
        ("standard", Some("min-max"), "standard"),
        ("min-max", Some("standard"), "min-max"),
    ];
    for (given, fallback, expected) in cases {
        assert_eq!(with_scaling(steps(given), fallback.map(step)), steps(expected), "{given}");
    }
}
