//! Classifies a signal that a device hands over in blocks, as an audio or EMG driver does.
//!
//! A driver's callback must return at once, so it only sends each block to another thread. Run it with
//! `cargo run -p pipeline --example device_callback`.

use std::error::Error;
use std::sync::mpsc;

use pipeline::corpus::Corpus;
use pipeline::corpus::signal_io::Decoded;
use pipeline::dsp_core::Annotation;
use pipeline::{Experiment, Input, Model, Options, Predicted, Recipe};

const RATE: f64 = 1000.0;

/// A made-up muscle, which rests for two seconds and then grips for two.
fn sample(index: usize) -> f32 {
    let strength = if (index / 2000).is_multiple_of(2) { 0.1 } else { 1.0 };
    strength * (index as f64).powi(2).sin() as f32
}

/// Stands in for `Model::load`.
fn trained_model() -> Result<Model, Box<dyn Error>> {
    let turn = |turn: u32| Annotation {
        onset: 2.0 * f64::from(turn),
        duration: 2.0,
        text: ["rest", "grip"][turn as usize % 2].into(),
    };
    let recording = Decoded {
        channels: vec![("arm".into(), (0..40_000).map(|index| sample(index).into()).collect())],
        rate: RATE,
        annotations: (0..20).map(turn).collect(),
        ..Decoded::default()
    };
    let corpus = Corpus::unlabelled([("session".into(), recording)].into_iter());
    let inputs = [Input::of_corpus(corpus, &Options::default())?];
    let (model, ..) = Experiment::new(&inputs).train(&Recipe::built_in("emg")?)?;
    Ok(model)
}

/// Stands in for a driver: it calls back with four seconds of samples, 64 at a time.
fn start_device(mut callback: impl FnMut(&[f32]) + Send + 'static) {
    std::thread::spawn(move || {
        for block in Vec::from_iter((40_000..44_000).map(sample)).chunks(64) {
            callback(block);
        }
    });
}

/// The class of each window.
fn classify() -> Result<Vec<String>, Box<dyn Error>> {
    let mut stream = trained_model()?.stream(RATE)?;
    let (sender, blocks) = mpsc::channel();
    start_device(move |block| drop(sender.send(block.to_vec())));

    let mut labels = Vec::new();
    let mut show = |Predicted { decisions, findings, skipped, .. }| {
        for row in &decisions.rows {
            println!("{} {}", row.id, decisions.classes[row.class]);
            labels.push(decisions.classes[row.class].clone());
        }
        for finding in findings {
            eprintln!("warning: {}", finding.message);
        }
        for window in skipped {
            eprintln!("skipped {}: {}", window.id, window.cause);
        }
    };
    for block in blocks {
        show(stream.push(&block)?);
    }
    show(stream.finish()?);
    Ok(labels)
}

fn main() -> Result<(), Box<dyn Error>> {
    classify().map(drop)
}

#[test]
fn the_grip_is_found() {
    assert_eq!(classify().unwrap(), [["rest"; 8], ["grip"; 8]].concat());
}
