//! Long audio, utterance by utterance.

use serde_json::Value;

use crate::workspace::{Workspace, buzz};

/// With a model of `speech`, and `talk.wav`: 30 s with a low voice at 5 s and a high one at 20 s.
fn with_talk() -> Workspace {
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
    all.iter().map(|own| own["start"].as_f64().map(f64::round)).collect()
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

    here.wav("hum.wav", 8000, &[0.1, 0.0, -0.1, 0.0].repeat(60_000));
    here.fails("predict model.json hum.wav", 1, &["hum.wav", "no speech", "--whole"]);
}
