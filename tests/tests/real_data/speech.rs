//! Speech contours against Praat and librosa, on both corpora.

use std::collections::BTreeMap;

use corpus::Corpus;
use dsp_core::{Signal, dot, mean};
use features_classic::{SpeechSettings, VoiceFrame, VoiceSettings};
use signal_io::{Channels, Recording};

/// Our values and the peer's, for each measure.
fn pairs() -> BTreeMap<&'static str, Vec<(f64, f64)>> {
    let speech = SpeechSettings::default().plan(16_000.0).unwrap();
    let voice = VoiceSettings::default().plan(16_000.0).unwrap();
    let mut pairs = BTreeMap::<_, Vec<_>>::new();
    for (folder, step) in
        [("ravdess", 29), ("emodb", 7)].map(|(name, step)| (tests::data(name), step))
    {
        let entries: Vec<_> =
            Corpus::open(&folder, None).unwrap().entries.into_iter().step_by(step).collect();
        let printed = tests::output(
            tests::python("tests/peers/speech_contours.py")
                .args(entries.iter().map(|entry| folder.join(&entry.id))),
        );
        for (entry, line) in entries.iter().zip(std::str::from_utf8(&printed).unwrap().lines()) {
            let recording = Recording::open(entry.bytes.clone(), Channels::Average, None).unwrap();
            let signal = Signal::collect(&recording.channels[0]).unwrap();
            let ours = speech.contours(signal.samples()).unwrap();
            let mut frames = voice.frames(&signal).unwrap();
            frames.resize(ours.pitch.len(), VoiceFrame::default());
            let theirs = tests::Pinned::parse(line);
            let mut add = |name, values: Vec<Option<f64>>| {
                assert_eq!(values.len(), theirs.numbers(name).len(), "{name}");
                pairs.entry(name).or_default().extend(
                    values.into_iter().zip(theirs.numbers(name)).filter_map(|(a, b)| Some((a?, b))),
                );
            };
            add("pitch", ours.pitch.iter().map(|p| Some(p.map_or(0.0, |p| p.hertz))).collect());
            add(
                "hnr",
                ours.pitch
                    .iter()
                    .map(|p| p.map(|p| 10.0 * (p.periodicity / (1.0 - p.periodicity)).log10()))
                    .collect(),
            );
            for (index, name) in ["f1", "f2", "f3"].into_iter().enumerate() {
                add(name, ours.formants.iter().map(|all| all.map(|all| all[index][0])).collect());
            }
            for (name, changes) in [("jitter", &ours.jitter), ("shimmer", &ours.shimmer)] {
                add(name, vec![Some(mean(&Vec::from_iter(changes.iter().map(|&x| f64::from(x)))))]);
            }
            add("cpps", frames.iter().map(|frame| frame.cpps).collect());
            add("h1_h2", frames.iter().map(|frame| frame.h1_h2).collect());
            add("mfcc", ours.mfcc.as_flattened().iter().map(|&x| Some(x.into())).collect());
        }
    }
    pairs
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let [a, b] = <[Vec<f64>; 2]>::from(pairs.iter().copied().unzip())
        .map(|x| Vec::from_iter(x.iter().map(|value| value - mean(&x))));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

#[test]
#[ignore = "needs BISPEC_DATA, praat-parselmouth and librosa"]
fn contours_agree_with_praat_and_librosa() {
    let pairs = pairs();
    let share = |pairs: &[(f64, f64)], holds: fn(f64, f64) -> bool| {
        pairs.iter().filter(|&&(a, b)| holds(a, b)).count() as f64 / pairs.len() as f64
    };
    let voiced: Vec<_> = pairs["pitch"].iter().copied().filter(|(a, b)| a * b > 0.0).collect();
    let relative = |name: &str| median(pairs[name].iter().map(|(a, b)| (a / b - 1.0).abs()));
    let absolute = |name: &str| median(pairs[name].iter().map(|(a, b)| (a - b).abs()));
    let checks = [
        ("frames voiced alike", share(&pairs["pitch"], |a, b| (a > 0.0) == (b > 0.0)), 0.97..1.0),
        ("pitches within 5%", share(&voiced, |a, b| (a / b - 1.0).abs() < 0.05), 0.98..1.0),
        ("median gap in HNR, dB", absolute("hnr"), 0.0..1.0),
        ("median gap in CPPS, dB", absolute("cpps"), 0.0..0.6),
        ("correlation of CPPS", correlation(&pairs["cpps"]), 0.97..1.0),
        ("median gap in H1–H2, dB", absolute("h1_h2"), 0.0..0.3),
        ("median gap in F1", relative("f1"), 0.0..0.05),
        ("median gap in F2", relative("f2"), 0.0..0.05),
        ("median gap in F3", relative("f3"), 0.0..0.05),
        ("correlation of jitter", correlation(&pairs["jitter"]), 0.85..1.0),
        ("median gap in jitter", relative("jitter"), 0.0..0.15),
        ("correlation of shimmer", correlation(&pairs["shimmer"]), 0.8..1.0),
        ("median gap in shimmer", relative("shimmer"), 0.0..0.15),
        (
            "largest gap in MFCCs",
            pairs["mfcc"].iter().map(|(a, b)| (a - b).abs()).fold(0.0, f64::max),
            0.0..0.01,
        ),
    ];
    checks.iter().for_each(|(what, value, _)| {
        println!("{what}: {value:.4}, of {} clips", pairs["jitter"].len())
    });
    assert!(checks.iter().all(|(_, value, allowed)| allowed.contains(value)));
}
