//! The encoders beside PyTorch and ONNX Runtime, on the same model, clips and threads.
//!
//! Each time is that of one actor's 60 clips from `BISPEC_DATA`, from samples in memory to pooled
//! layers. Loading the weights is left out. Name `w2v-bert` or `whisper` to run only that.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use dsp_core::{Extractor, Signal};
use features_neural::{Frames, Precision, W2vBertSettings, WhisperSettings};
use rayon::prelude::*;
use signal_io::{Channels, Recording};

const RATE: f64 = 16_000.0;
const LAYERS: [usize; 5] = [4, 5, 6, 7, 8];

/// A name, the seconds taken, and a row for each clip.
type Run = (String, f64, Vec<Vec<f64>>);

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn plan(family: &str, precision: Precision) -> Result<Box<dyn Extractor>> {
    let layers = LAYERS.to_vec();
    let frames = Frames::Entire;
    Ok(if family == "whisper" {
        WhisperSettings { layers, frames, precision, ..Default::default() }.plan(RATE)?
    } else {
        W2vBertSettings { layers, frames, precision, ..Default::default() }.plan(RATE)?
    })
}

fn read_clips(folder: &Path) -> Result<Vec<Signal>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    paths.sort();
    let mut clips = Vec::new();
    for path in paths {
        let recording = Recording::open(Arc::new(path), Channels::Average, None)?;
        clips.push(Signal::collect(&recording.channels[0])?);
    }
    Ok(clips)
}

/// The mean gap between `rows` and the `exact` ones, in each column's deviation over the clips.
fn shift(rows: &[Vec<f64>], exact: &[Vec<f64>]) -> f64 {
    let of_column = |column: usize| {
        let values = ndarray::Array1::from_iter(exact.iter().map(|row| row[column]));
        let gaps = rows.iter().zip(&values).map(|(row, value)| (row[column] - value).abs());
        dsp_core::mean(&Vec::from_iter(gaps)) / values.std(0.0)
    };
    dsp_core::mean(&Vec::from_iter((0..exact[0].len()).map(of_column)))
}

fn compare(family: &str, folder: &Path) -> Result<()> {
    let mut peer = tests::python("benches/peers/encoder.py");
    peer.arg(family).arg(folder).arg(rayon::current_num_threads().to_string());
    let peers: Vec<Run> = serde_json::from_slice(&tests::output(&mut peer))?;
    let clips = read_clips(folder)?;
    let mut runs = Vec::new();
    for precision in [Precision::Int8, Precision::F32] {
        let encoder = plan(family, precision)?;
        let start = Instant::now();
        let rows = clips.par_iter().map(|clip| encoder.extract(clip)).collect::<Result<_, _>>()?;
        runs.push((format!("bispec, {precision:?}"), start.elapsed().as_secs_f64(), rows));
    }

    let (_, _, exact) = peers.first().context("the peer printed nothing")?;
    let our_seconds = runs[0].1;
    println!("{family}: seconds, times as long as bispec's bytes, and the features' shift");
    for (name, seconds, rows) in runs.iter().chain(&peers) {
        let ratio = seconds / our_seconds;
        println!("{name:>24} {seconds:6.2} {ratio:5.1} {:7.4}", shift(rows, exact));
    }
    Ok(())
}

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    for family in ["w2v-bert", "whisper"] {
        if asked.is_empty() || asked.iter().any(|word| word == family) {
            compare(family, &tests::data("ravdess/Actor_01"))?;
        }
    }
    Ok(())
}
