//! Long audio, utterance by utterance.

use rand::Rng;
use serde_json::Value;

use crate::workspace::{Workspace, buzz};

/// With a model of `speech`, and `talk.wav`: 30 s with a low voice at 5 s and a high one at 20 s.
pub(crate) fn with_talk() -> Workspace {
    let here = Workspace::with_voices();
    here.ok("train voices --recipe speech -o model.json");
    let mut talk = vec![0.0; 240_000];
    for (second, pitch) in [(5, 116.0), (20, 266.0)] {
        let voice = buzz(pitch, 5, 8000);
        talk[8000 * second..][..voice.len()].copy_from_slice(&voice);
    }
    here.wav("talk.wav", 8000, &talk);
    here
}

/// The second nearest to the start of each prediction, if it has a span.
fn starts(predictions: &Value) -> Vec<Option<f64>> {
    let all = predictions.as_array().unwrap();
    all.iter().map(|row| row["start"].as_f64().map(f64::round)).collect()
}

#[test]
fn long_audio_is_cut_into_utterances_unless_it_is_wanted_whole() {
    let here = with_talk();
    let found = here.json("predict model.json talk.wav");
    assert_eq!(starts(&found), [Some(5.0), Some(20.0)]);
    assert_eq!([&found[0]["label"], &found[1]["label"]], ["low", "high"]);
    assert_eq!(starts(&here.json("predict model.json talk.wav --whole")), [None]);

    let short = [vec![0.0; 8000], buzz(116.0, 5, 8000), vec![0.0; 8000]].concat();
    here.wav("short.wav", 8000, &short);
    assert_eq!(starts(&here.json("predict model.json short.wav")), [None]);
    assert_eq!(starts(&here.json("predict model.json short.wav --utterances")), [Some(1.0)]);

    let mut rng = learn_core::seeded(0, 0);
    here.wav("hiss.wav", 8000, &Vec::from_iter((0..240_000).map(|_| rng.gen_range(-0.1..0.1))));
    here.fails("predict model.json hiss.wav", 1, &["hiss.wav", "no speech", "--whole"]);
}

#[test]
fn a_saved_utterance_gives_what_it_gave_in_its_recording() {
    let here = with_talk();
    let found = here.json("predict model.json talk.wav --save-utterances clips");
    let again = here.json("predict model.json clips");
    assert_eq!(again.as_array().unwrap().len(), 2);
    for index in 0..2 {
        assert!(again[index]["id"].as_str().unwrap().starts_with("talk.wav_00"));
        assert_eq!(again[index]["probabilities"], found[index]["probabilities"]);
    }
    here.write("span.csv", "path,start,end\ntalk.wav,4,9\n");
    here.ok("predict model.json span.csv --save-utterances part");
    assert_eq!(here.json("predict model.json part")[0]["probabilities"], found[0]["probabilities"]);
    here.fails("predict model.json talk.wav --save-utterances voices", 1, &["already holds files"]);
}

#[test]
fn a_text_grid_covers_one_recording_and_spares_an_edited_one() {
    let here = with_talk();
    let command = "predict model.json talk.wav -o talk.TextGrid";
    here.ok(command);
    here.ok(command);
    let grid = here.read("talk.TextGrid");
    let texts = grid.lines().filter_map(|line| line.trim().strip_prefix("text = "));
    let labels: Vec<&str> = texts.take(5).map(|text| text.trim_matches('"')).collect();
    assert_eq!(labels, ["", "low", "", "high", ""]);
    assert!(grid.contains("\nxmax = 30\n"));

    here.write("talk.TextGrid", grid.replace("xmin = 0.0000000", "xmin = 0 "));
    here.fails(command, 2, &["talk.TextGrid", "already exists"]);
    here.fails("predict model.json voices -o all.TextGrid", 2, &["one whole recording"]);
}
