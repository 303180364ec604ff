//! An unfamiliar decision is marked in every file, and counted in no summary.

use std::f64::consts::TAU;
use std::sync::Arc;

use rand::Rng;
use signal_io::{
    Annotation, Bytes, Channels, PredictedAnnotation, Recording, write_wfdb_predictions,
};
use tests::{EdfSignal, edf};

use crate::workspace::Workspace;

/// A recording with a tone for each second. The loud one at 40 Hz is the one that no model has met.
fn tones(hertz: &[f64], seed: u64) -> Vec<u8> {
    let mut rng = learn_core::seeded(seed, 0);
    let sample = |n: usize| {
        let size = if hertz[n / 100] == 40.0 { 15_000.0 } else { 3000.0 };
        let tone = size * (TAU * hertz[n / 100] * n as f64 / 100.0).sin();
        tone as i16 + rng.gen_range(-1000..1000)
    };
    let values = (0..100 * hertz.len()).map(sample).collect();
    let signal = EdfSignal { name: "EEG", unit: "uV", top: 100.0, values };
    edf(&[signal], &Vec::from_iter(0..hertz.len() as u32), &[])
}

/// Has a model `m.json` of slow and fast tones. `new.edf` has 18 s slow, 7 s fast and then 35 s of
/// neither. The middle second of the fast ones is neither too.
fn with_strange_ending() -> Workspace {
    let here = Workspace::new();
    let mut manifest = String::from("path,label,subject\n");
    for seed in 0..12 {
        let (label, hertz) = [("slow", 3.0), ("fast", 9.0)][seed as usize % 2];
        here.write(&format!("{seed}.edf"), tones(&[hertz; 30], seed));
        manifest += &format!("{seed}.edf,{label},s{}\n", seed / 2);
    }
    here.write("all.csv", manifest);
    here.write("r.toml", "[segments]\nkind = 'windows'\n[[features]]\nkind = 'time'");
    here.ok("train all.csv --recipe r.toml -o m.json");
    here.write(
        "new.edf",
        tones(&[&[3.0; 18][..], &[9.0; 3], &[40.0], &[9.0; 3], &[40.0; 35]].concat(), 0),
    );
    here
}

#[test]
fn summaries_are_of_the_familiar_rows() {
    let here = with_strange_ending();
    let episodes = here.json("predict m.json new.edf --episodes --report r.html");
    let told = |episode: &serde_json::Value| {
        (episode["end"].as_f64().unwrap(), episode["unfamiliar"] == true)
    };
    let episodes = Vec::from_iter(episodes.as_array().unwrap().iter().map(told));
    assert_eq!(episodes, [(18.0, false), (25.0, false), (60.0, true)]);

    let page = here.read("r.html");
    for phrase in [">75.0%<", ">25.0%<", "the 60.0% that is unfamiliar", ">Unfamiliar</text>"] {
        assert!(page.contains(phrase), "{phrase}");
    }

    let subject = &here.json("predict m.json new.edf --per-subject")[0];
    assert!((subject["probabilities"]["slow"].as_f64().unwrap() - 0.75).abs() < 0.05, "{subject}");
    assert_eq!(subject["unfamiliar"], true);
}

#[test]
fn every_file_marks_the_unfamiliar_rows() {
    let here = with_strange_ending();
    for (name, mark) in [("o.csv", ",true"), ("o.tsv", "\ttrue"), ("o.TextGrid", " unfamiliar")] {
        here.ok(&format!("predict m.json new.edf -o {name}"));
        assert_eq!(here.read(name).matches(mark).count(), 36, "{name}");
    }
    let marks = |name: &str, mark: &str| {
        here.ok(&format!("predict m.json new.edf -o {name}"));
        String::from_utf8_lossy(&std::fs::read(here.path(name)).unwrap()).matches(mark).count()
    };
    assert_eq!(marks("o.edf", "\x14unfamiliar input\x14"), 36);
    assert_eq!(marks("o.edf", "+21\x151\x14unfamiliar input\x14"), 1);
    assert_eq!(marks("o.atr", "unfamiliar input"), 2);

    // The marks are no classes.
    assert_eq!(read_back(&here, "new.edf", "o.edf").len(), 60);
    let rhythms = read_back(&here, "new.edf", "o.atr");
    assert_eq!(
        Vec::from_iter(rhythms.iter().map(|mark| mark.onset)),
        [0.0, 18.0, 21.0, 22.0, 25.0]
    );
}

fn read_back(here: &Workspace, recording: &str, annotations: &str) -> Vec<Annotation> {
    let file = |name: &str| Arc::new(here.path(name)) as Arc<dyn Bytes>;
    let mut recording = Recording::open(file(recording), Channels::Separate, None).unwrap();
    recording.annotate(&file(annotations)).unwrap();
    recording.annotations
}

#[test]
fn an_unfamiliar_beat_has_a_note_and_is_still_one_beat() {
    let beats = [(1.0, "N"), (2.0, "V")].map(|(onset, text)| Annotation {
        onset,
        duration: 0.0,
        text: text.into(),
    });
    let predicted = beats
        .clone()
        .map(|annotation| PredictedAnnotation { unfamiliar: annotation.text == "V", annotation });
    let mut bytes = Vec::new();
    write_wfdb_predictions(&predicted, 100.0, 3.0, &mut bytes).unwrap();
    // The code of V with 100 samples elapsed, the code of a note with its length, and the end.
    assert!(bytes.ends_with(b"\x64\x14\x10\xfcunfamiliar input\0\0"), "{bytes:?}");

    let here = Workspace::new();
    here.write("a.edf", tones(&[3.0; 3], 0));
    here.write("a.atr", bytes);
    assert_eq!(read_back(&here, "a.edf", "a.atr"), beats);
}
