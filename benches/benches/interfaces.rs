//! Whole evaluations of brain–computer interfaces, beside MNE with pyRiemann on the same folds.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

/// The peer's name for each task, its data, our options, and where our JSON has its score.
const TASKS: [[&str; 4]; 4] = [
    ["ssvep", "ssvep/manifest.csv", "--recipe ssvep --cv loso", "/uar"],
    ["erp", "p300.zip", "--recipe erp --cv within:5", "/unweighted/roc_area"],
    ["people", "imagery-2b/manifest.csv", "--recipe imagery --adapt=20 --cv loso", "/uar"],
    ["sessions", "imagery-2b/manifest.csv", "--recipe imagery --adapt=20 --cv sessions", "/uar"],
];

fn main() -> Result<()> {
    let bispec = tests::build_bispec();
    let scratch = tempfile::tempdir()?;
    let folds = scratch.path().join("folds.csv");
    for [task, data, options, score] in TASKS {
        let mut ours = Command::new(&bispec);
        ours.arg("evaluate").arg(tests::data(data)).args(options.split(' '));
        ours.args(["--json", "--predictions"]).arg(&folds);
        let result: Value = serde_json::from_slice(&tests::output(&mut ours))?;
        let score = result.pointer(score).and_then(Value::as_f64).unwrap_or(f64::NAN);
        let seconds = benches::fastest(|| tests::output(&mut ours));

        let mut peer = tests::python("benches/peers/interfaces.py");
        let theirs = tests::numbers(peer.arg(task).arg(tests::data(data)).arg(&folds));
        println!(
            "{task}: {score:.3} in {seconds:.2} s; pyRiemann {:.3} in {:.2} s; {:.1} times as fast",
            theirs[0],
            theirs[1],
            theirs[1] / seconds
        );
    }
    Ok(())
}
