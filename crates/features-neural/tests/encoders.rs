//! Against PyTorch, as `pinned/make.py` ran it.

use dsp_core::{Error, Extractor, Signal};
use features_neural::{Frames, Precision, W2vBertSettings, WhisperSettings};
use tests::Pinned;

const RATE: f64 = 16_000.0;
const COUNTS: [u32; 4] = [720, 20_123, 40_000, 520_000];

fn sweep(count: u32) -> Signal {
    Signal::new(tests::sweep(count), RATE).unwrap()
}

fn small_model(name: &str) -> String {
    format!("{}/tests/pinned/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn w2v_bert(model: &str, depth: usize, precision: Precision) -> Box<dyn Extractor> {
    let settings = W2vBertSettings {
        model: model.into(),
        layers: Vec::from_iter(1..=depth),
        spread: true,
        frames: Frames::Entire,
        precision,
        ..Default::default()
    };
    settings.plan(RATE).unwrap()
}

fn whisper(model: &str, layers: &[usize], precision: Precision) -> Box<dyn Extractor> {
    let settings = WhisperSettings {
        model: model.into(),
        layers: layers.into(),
        spread: true,
        precision,
        ..Default::default()
    };
    settings.plan(RATE).unwrap()
}

fn small_encoders(precision: Precision) -> [(&'static str, Box<dyn Extractor>); 2] {
    [
        ("w2v-bert", w2v_bert(&small_model("w2v-bert"), 3, precision)),
        ("whisper", whisper(&small_model("whisper"), &[1, 2], precision)),
    ]
}

/// How far every `step`th feature of `count` samples is from PyTorch's.
fn gaps(name: &str, encoder: &dyn Extractor, count: u32, step: usize) -> Vec<f64> {
    let theirs =
        Pinned::parse(include_str!("pinned/values.json")).numbers(&format!("{name} {count}"));
    let ours = Vec::from_iter(encoder.extract(&sweep(count)).unwrap().into_iter().step_by(step));
    assert_eq!(ours.len(), theirs.len());
    ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).collect()
}

fn largest(gaps: &[f64]) -> f64 {
    gaps.iter().copied().fold(0.0, f64::max)
}

#[test]
fn every_layer_of_a_small_model_matches() {
    for (name, encoder) in small_encoders(Precision::F32) {
        for count in COUNTS {
            let gap = largest(&gaps(name, &*encoder, count, 1));
            assert!(gap < 1e-4, "{name}, {count} samples: {gap:.1e}");
        }
    }
}

#[test]
fn bytes_stay_close() {
    for (name, encoder) in small_encoders(Precision::Int8) {
        let gap = dsp_core::mean(&gaps(name, &*encoder, 40_000, 1));
        assert!((1e-4..0.015).contains(&gap), "{name}: {gap:.1e}");
    }
}

#[test]
fn neither_threads_nor_other_clips_change_a_bit() {
    use rayon::prelude::*;

    let on_threads = |count| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
    for (name, encoder) in [Precision::Int8, Precision::F32].into_iter().flat_map(small_encoders) {
        let extract = |count: u32| encoder.extract(&sweep(count)).unwrap();
        let alone = on_threads(1).install(|| extract(100_000));
        let batch: Vec<_> =
            on_threads(3).install(|| [900, 100_000, 30_000].into_par_iter().map(extract).collect());
        assert!(alone == batch[1], "{name}");
    }
}

#[test]
fn only_the_layers_that_are_used_are_read() {
    let [one, two] = [1, 2].map(|depth| w2v_bert(&small_model("w2v-bert"), depth, Precision::Int8));
    assert_ne!(one.fingerprint(), two.fingerprint());
    assert_eq!(two.columns()[64], "w2v-bert.layer2.mean.0");
    assert_eq!(one.extract(&sweep(9000)).unwrap(), two.extract(&sweep(9000)).unwrap()[..64]);
}

#[test]
fn whispers_tensors_are_summed_in_the_order_that_saved_models_expect() {
    let expected = "blake3:c5afb925d89cfe00c13e28e9af718b83c9659ed48015d545244a64caaa6b7a06";
    for [_, (_, whisper)] in [Precision::F32, Precision::Int8].map(small_encoders) {
        assert_eq!(whisper.fingerprint().unwrap(), expected);
    }
}

#[test]
fn too_little_or_no_sound_is_refused() {
    let [(_, encoder), _] = small_encoders(Precision::Int8);
    assert!(matches!(encoder.extract(&sweep(559)), Err(Error::TooShort { needed: 560, .. })));
    assert!(encoder.extract(&sweep(560)).unwrap().iter().all(|value| value.is_finite()));
    let silence = Signal::new(vec![0.0; 9000], RATE).unwrap();
    assert!(matches!(encoder.extract(&silence), Err(Error::Flat)));
}

#[test]
#[ignore = "downloads openai/whisper-tiny"]
fn published_whisper_matches_and_keeps_its_released_fingerprint() {
    let encoder = whisper("openai/whisper-tiny", &[1, 3, 4], Precision::F32);
    assert_eq!(encoder.columns()[2 * 384], "whisper.layer3.mean.0");
    // Models that release 0.2 saved hold this.
    let released = "blake3:a655ea27027cef3f4c04ff013acc2dcf7207ff7d9dc6dd921bba253f03008df0";
    assert_eq!(encoder.fingerprint().unwrap(), released);
    for count in [450, 20_123, 520_000] {
        let gap = largest(&gaps("whisper-tiny", &*encoder, count, 7));
        println!("{count} samples: largest gap {gap:.1e}");
        assert!(gap < 1e-3);
    }
}

#[test]
#[ignore = "downloads facebook/w2v-bert-2.0"]
fn published_w2v_bert_matches_layer_by_layer() {
    let gaps_in = |precision| {
        gaps("w2v-bert-2.0", &*w2v_bert("facebook/w2v-bert-2.0", 8, precision), 40_000, 31)
    };
    let in_floats = largest(&gaps_in(Precision::F32));
    let in_bytes = dsp_core::mean(&gaps_in(Precision::Int8));
    println!("largest gap in floats {in_floats:.1e}; mean gap in bytes {in_bytes:.1e}");
    assert!(in_floats < 1e-3 && in_bytes < 0.02);
}
