//! The guard on real recordings, as they are and as other equipment would give them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsp_core::Signal;
use rand::Rng;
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
struct Outcome {
    accuracy: f64,
    flagged: f64,
    confidence: f64,
}

impl Outcome {
    /// Each id starts with its class, as a folder.
    fn of(predictions: &Value) -> Self {
        let rows = predictions.as_array().unwrap();
        let mean = |of: fn(&Value) -> f64| rows.iter().map(of).sum::<f64>() / rows.len() as f64;
        Self {
            accuracy: mean(|row| {
                f64::from(row["id"].as_str().unwrap().split('/').next() == row["label"].as_str())
            }),
            flagged: mean(|row| f64::from(row["unfamiliar"] == true)),
            confidence: mean(|row| {
                row["probabilities"][row["label"].as_str().unwrap()].as_f64().unwrap()
            }),
        }
    }

    /// Whether a change that cost half the margin over `chance` was flagged, and lowered confidence.
    fn is_guarded(&self, clean: &Self, chance: f64) -> bool {
        let is_halved = self.accuracy - chance <= (clean.accuracy - chance) / 2.0;
        !is_halved || (self.flagged >= 0.8 && self.confidence < clean.confidence)
    }
}

type Change = fn(&[f32]) -> Vec<f32>;

const MICROPHONES: [(&str, Change); 6] = [
    ("loud", |x| x.iter().map(|x| x * 10.0).collect()),
    ("quiet", |x| x.iter().map(|x| x * 0.1).collect()),
    ("levelled", |x| {
        let peak = x.iter().fold(0.0, |peak, x| x.abs().max(peak));
        x.iter().map(|x| 0.9 * x / peak).collect()
    }),
    ("noisy", |x| {
        let mut rng = learn_core::seeded(x.len() as u64, 0);
        x.iter().map(|x| x + rng.gen_range(-0.003..0.003)).collect()
    }),
    ("muffled", |x| x.windows(6).map(|part| part.iter().sum::<f32>() / 6.0).collect()),
    ("thin", |x| x.windows(2).map(|pair| pair[1] - 0.97 * pair[0]).collect()),
];

#[test]
#[ignore = "needs BISPEC_DATA"]
fn new_speakers_pass_and_harmful_microphones_do_not() {
    let emotions =
        ["neutral", "calm", "happiness", "sadness", "anger", "fear", "disgust", "surprise"];
    let here = Workspace::new();
    let write = |folder: &str, actors: std::ops::RangeInclusive<u32>, change: Change| {
        for actor in actors {
            for (take, path) in files_in(&format!("ravdess/Actor_{actor:02}")).iter().enumerate() {
                let emotion = emotions[stem(path)[6..8].parse::<usize>().unwrap() - 1];
                let name = format!("{folder}/{emotion}/{}.wav", 100 * actor as usize + take);
                here.wav(&name, 16_000, &change(&samples(path)));
            }
        }
    };
    let listed = (1..=18).flat_map(|actor| {
        files_in(&format!("ravdess/Actor_{actor:02}")).into_iter().map(move |path| {
            let emotion = emotions[stem(&path)[6..8].parse::<usize>().unwrap() - 1];
            format!("{},{emotion},{actor}\n", path.display())
        })
    });
    here.write("list.csv", "path,label,subject\n".to_owned() + &listed.collect::<String>());
    here.ok("train list.csv -o m.json");

    // The names do not say who speaks, which is the harder case.
    let outcome = |name: &str, change: Change| {
        write(name, 19..=24, change);
        let outcome = Outcome::of(&here.json(&format!("predict m.json {name} --skip-bad")));
        println!("{name}: {outcome:.2?}");
        outcome
    };
    let clean = outcome("clean", <[f32]>::to_vec);
    let changed = MICROPHONES.map(|(name, change)| outcome(name, change));
    assert!(clean.flagged <= 0.05, "{clean:?}");
    assert!(changed.iter().all(|own| own.confidence < clean.confidence), "{changed:?}");
    assert!(changed.iter().all(|own| own.flagged >= 0.8), "{changed:?}");
}

#[test]
#[ignore = "needs BISPEC_DATA"]
fn another_gain_is_flagged_and_another_unit_refused() {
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
        let outcome = Outcome::of(&here.json("predict m.json new --rate 173.61 --skip-bad"));
        println!("{gain}: {outcome:.2?}");
        outcome
    };
    let clean = outcome(1.0);
    for class in ["healthy", "between", "seizure"] {
        let alone = Outcome::of(&here.json(&format!("predict m.json new/{class} --rate 173.61")));
        assert!(alone.flagged <= 0.1, "{class}: {alone:?}");
    }
    let changed = [0.05, 0.1, 0.2, 0.5, 2.0, 3.0, 5.0, 10.0].map(outcome);
    assert!(clean.flagged <= 0.05, "{clean:?}");
    assert!(changed.iter().all(|own| own.is_guarded(&clean, 1.0 / 3.0)), "{changed:?}");

    write("new", 70..100, 0.001);
    here.fails("predict m.json new/seizure --rate 173.61", 1, &["factor of 1000"]);
}
