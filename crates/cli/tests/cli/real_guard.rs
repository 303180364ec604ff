//! The guard on real recordings, as they are and as other equipment would give them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsp_core::Signal;
use serde_json::Value;
use signal_io::{Channels, Recording};

use crate::workspace::Workspace;

pub(crate) fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(tests::data(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub(crate) fn samples(path: &Path) -> Vec<f32> {
    let recording = Recording::open(Arc::new(path.to_owned()), Channels::Average, None).unwrap();
    Signal::collect(&recording.channels[0]).unwrap().samples().iter().map(|&x| x as f32).collect()
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) accuracy: f64,
    pub(crate) flagged: f64,
    pub(crate) confidence: f64,
    /// Whether the call warned that its recordings are shifted.
    pub(crate) is_warned: bool,
}

impl Outcome {
    /// Runs `predict` with these `arguments`. Each id starts with its class, as a folder.
    pub(crate) fn of(here: &Workspace, arguments: &str) -> Self {
        let output = here.command(&format!("predict {arguments} --json")).output().unwrap();
        let warnings = String::from_utf8_lossy(&output.stderr);
        let predictions: Value = serde_json::from_slice(&output.stdout).expect(&warnings);
        let rows = predictions.as_array().unwrap();
        let mean = |of: fn(&Value) -> f64| rows.iter().map(of).sum::<f64>() / rows.len() as f64;
        Self {
            accuracy: mean(|row| {
                f64::from(row["id"].as_str().unwrap().split('/').next() == row["label"].as_str())
            }),
            is_warned: warnings.contains("are shifted from the training data"),
            flagged: mean(|row| f64::from(row["unfamiliar"] == true)),
            confidence: mean(|row| {
                row["probabilities"][row["label"].as_str().unwrap()].as_f64().unwrap()
            }),
        }
    }

    /// Whether a change that cost half the margin over `chance` was warned of, and lowered confidence.
    fn is_guarded(&self, clean: &Self, chance: f64) -> bool {
        let is_halved = self.accuracy - chance <= (clean.accuracy - chance) / 2.0;
        !is_halved || (self.is_warned && self.confidence < clean.confidence)
    }
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn another_gain_is_warned_of_and_another_unit_refused() {
    let here = Workspace::new();
    let write = |folder: &str, part: std::ops::Range<usize>, gain: f64| {
        let sets = [
            ("A_Z", "healthy"),
            ("B_O", "healthy"),
            ("C_N", "between"),
            ("D_F", "between"),
            ("E_S", "seizure"),
        ];
        for (set, class) in sets {
            for path in &files_in(&format!("bonn/{set}"))[part.clone()] {
                let text = std::fs::read_to_string(path).unwrap();
                let scaled =
                    text.lines().map(|x| format!("{}\n", gain * x.trim().parse::<f64>().unwrap()));
                here.write(
                    &format!("{folder}/{class}/{}.txt", stem(path)),
                    scaled.collect::<String>(),
                );
            }
        }
    };
    write("known", 0..70, 1.0);
    here.ok("train known --recipe eeg --rate 173.61 -o m.json");
    let outcome = |gain: f64| {
        write("new", 70..100, gain);
        let outcome = Outcome::of(&here, "m.json new --rate 173.61 --skip-bad");
        println!("{gain}: {outcome:.2?}");
        outcome
    };
    let clean = outcome(1.0);
    for class in ["healthy", "between", "seizure"] {
        let alone = Outcome::of(&here, &format!("m.json new/{class} --rate 173.61"));
        assert!(alone.flagged <= 0.1 && !alone.is_warned, "{class}: {alone:?}");
    }
    let changed = [0.05, 0.1, 0.2, 0.5, 2.0, 3.0, 5.0, 10.0].map(outcome);
    assert!(clean.flagged <= 0.05 && !clean.is_warned, "{clean:?}");
    assert!(changed.iter().all(|outcome| outcome.is_guarded(&clean, 1.0 / 3.0)), "{changed:?}");

    write("new", 70..100, 0.001);
    here.fails("predict m.json new/seizure --rate 173.61", 1, &["factor of 1000"]);
}
