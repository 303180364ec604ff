//! Voicing against Praat's pitch tracker.

use corpus::Corpus;
use dsp_core::{Framing, Voicing};
use signal_io::{Channels, Recording};

#[test]
#[ignore = "needs BISPEC_DATA and praat-parselmouth"]
fn voicing_agrees_on_94_percent_of_ravdess_frames() {
    let folder = tests::data("ravdess");
    let entries = Corpus::open(&folder, None).unwrap().entries;
    let paths = entries.iter().map(|entry| folder.join(&entry.id));
    let praat = tests::output(tests::python("tests/peers/praat_voicing.py").args(paths));
    let praat: Vec<&str> = std::str::from_utf8(&praat).unwrap().lines().collect();
    assert_eq!(praat.len(), 1440);

    let mut agreed = 0;
    let mut total = 0;
    for (entry, marks) in entries.iter().zip(praat) {
        let recording = Recording::open(entry.bytes.clone(), Channels::Average, None).unwrap();
        let framing = Framing::from_seconds(0.032, 0.5, 16_000.0).unwrap();
        let mut frames = Voicing::default().read(&recording.channels[0], framing).unwrap();
        for mark in marks.chars() {
            agreed += usize::from(frames.next_frame().unwrap().unwrap().1 == (mark == '1'));
            total += 1;
        }
    }
    let share = agreed as f64 / total as f64;
    println!("voicing agrees with Praat on {share:.4} of {total} frames");
    assert!(share >= 0.94, "{share}");
}
