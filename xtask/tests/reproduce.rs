//! `cargo xtask reproduce`, from end to end.

use std::ffi::OsStr;
use std::process::Command;

use serde_json::Value;

/// The results, and the HTML report.
fn reproduce(arguments: &[&OsStr]) -> (Value, String) {
    let out = tempfile::tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let printed =
        tests::output(command.arg("reproduce").args(arguments).arg("--out").arg(out.path()));
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.contains("Table 3"));
    assert!(
        printed
            .lines()
            .last()
            .unwrap()
            .starts_with("Verdict: the paper's claim of 84.7% was not tested")
    );
    let [json, html] = ["results.json", "report.html"]
        .map(|name| std::fs::read_to_string(out.path().join(name)).unwrap());
    for part in [
        "Table 1",
        "Table 2",
        "Table 4",
        "Figure 2.",
        "Figure 4.",
        "Figure 5.",
        "Figure 6.",
        "What to use instead",
        "Verdict:",
    ] {
        assert!(html.contains(part), "{part}");
    }
    assert!(!html.contains("NaN") && !html.contains("src=") && !html.contains("href="));
    (serde_json::from_str(&json).unwrap(), html)
}

fn accuracies(results: &Value) -> Vec<f64> {
    results["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["accuracy"].as_f64().unwrap())
        .collect()
}

#[test]
fn with_no_corpus_it_runs_on_synthetic_voices_and_says_so() {
    let (results, html) = reproduce(&[]);
    assert!(results["synthetic"] == true && html.contains("enterface.net"));
    assert_eq!((&results["recordings"], &results["subjects"]), (&240.into(), &10.into()));
    let last = &results["runs"][7];
    assert_eq!(
        [&last["recipe"], &last["classifier"], &last["cv"]],
        ["paper-entire", "simple-logistic", "subjects:5"]
    );
    assert!(accuracies(&results).iter().all(|accuracy| (0.25..0.95).contains(accuracy)));
    assert_eq!(reproduce(&["--threads", "1"].map(OsStr::new)).0["runs"], results["runs"]);
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn ravdess_scores_honestly_and_only_the_leak_scores_like_the_paper() {
    let (results, html) = reproduce(&[tests::data("ravdess").as_os_str()]);
    assert!(html.contains("method on other data") && html.contains("not proof"));
    assert_eq!((&results["recordings"], &results["subjects"]), (&1152.into(), &24.into()));
    assert!(accuracies(&results)[..4].iter().all(|accuracy| (0.3..0.45).contains(accuracy)));
    assert!(
        results["speech"]["cv"] == "subjects:5" && results["speech"]["uar"].as_f64() > Some(0.55)
    );
    let buffers = &results["leak_experiment"]["buffers"];
    let knn = [1, 2].map(|buffer| buffers[buffer]["knn_accuracy"].as_f64().unwrap());
    assert!(results["verdict"].as_str().unwrap().contains("evidence of a leak"));
    assert!(knn[0] > 0.5 && knn[1] > 0.95, "{knn:?}");
}
