//! Feature sets beside the tools that people use for them.
//!
//! `speech` times the whole command on real corpora, from `BISPEC_DATA`, against the peer's
//! loop over the same files. `eeg` times both on arrays in memory. `sleep` times the staging of a night.
//! With no argument, all run.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use dsp_core::{Extractor, Signal};
use features_classic::{SpectralSettings, TimeSettings, WaveletSettings};
use rand::Rng;

/// The seconds that `bispec extract` takes.
fn extract(bispec: &Path, input: &Path, options: &str) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let start = Instant::now();
    let table = folder.path().join("t.npy");
    tests::output(
        Command::new(bispec)
            .arg("extract")
            .arg(input)
            .args(options.split(' '))
            .arg("-o")
            .arg(&table),
    );
    Ok(start.elapsed().as_secs_f64())
}

fn report(what: &str, ours: f64, peer: &str, theirs: f64) {
    println!("{what}: {ours:.3} s; {peer} {theirs:.2} s; {:.1} times as fast", theirs / ours);
}

fn speech() -> Result<()> {
    let bispec = tests::build_bispec();
    for (name, folder) in [("RAVDESS", "ravdess"), ("EmoDB", "emodb")] {
        let corpus = tests::data(folder);
        let ours = extract(&bispec, &corpus, "--recipe speech --threads 1")?;
        let mut peer = tests::python("benches/peers/smile.py");
        let theirs = tests::numbers(peer.arg("ComParE_2016").arg(&corpus));
        report(&format!("`speech` on {name}, one thread"), ours, "openSMILE ComParE", theirs[0]);
    }
    Ok(())
}

/// The whole command against YASA's reading and staging, without its imports.
fn sleep() -> Result<()> {
    let bispec = tests::build_bispec();
    let folder = tempfile::tempdir()?;
    let excerpts = (1..=8).map(|number| tests::data(&format!("dreams/excerpt{number}.edf")));
    let night = folder.path().join("night.edf");
    let theirs = tests::numbers(tests::python("benches/peers/sleep.py").arg(&night).args(excerpts));

    let run = |arguments: &str| {
        tests::output(Command::new(&bispec).args(arguments.split(' ')).current_dir(&folder))
    };
    run("train night.edf --recipe sleep -o model.json");
    let ours = benches::fastest(|| run("predict model.json night.edf"));
    report("Staging eight hours of three channels, all cores", ours, "YASA", theirs[0]);
    Ok(())
}

fn eeg(epochs: usize, channels: usize, length: usize) -> Result<()> {
    const RATE: f64 = 256.0;
    let mut rng = learn_core::seeded(0, 0);
    let file = tempfile::NamedTempFile::new()?;
    let samples: Vec<f64> = (0..epochs * channels * length)
        .map(|n| (n as f64 * 0.25).sin() + rng.gen_range(-1.0..1.0))
        .collect();
    std::fs::write(&file, Vec::from_iter(samples.iter().flat_map(|x| x.to_le_bytes())))?;
    let sets: [&dyn Extractor; 3] = [
        &TimeSettings::default().plan(RATE)?,
        &SpectralSettings::default().plan(RATE)?,
        &WaveletSettings::default().plan(RATE)?,
    ];
    let row = |x: &[f64]| -> Result<Vec<f64>> {
        let signal = Signal::new(x.to_vec(), RATE)?;
        Ok(sets.iter().map(|set| set.extract(&signal)).collect::<Result<Vec<_>, _>>()?.concat())
    };
    let ours = benches::fastest(|| samples.chunks(length).map(row).collect::<Vec<_>>());
    let theirs = tests::numbers(
        tests::python("benches/peers/eeg.py")
            .arg(file.path())
            .args([channels, length].map(|n| n.to_string())),
    );
    let first = row(&samples[..length])?;
    let columns = sets.map(Extractor::columns).concat();
    let shared = [
        "time.mean",
        "time.skewness",
        "time.rms",
        "time.range",
        "time.line_length",
        "spectral.relative.alpha",
    ];
    let values = shared
        .iter()
        .filter_map(|name| Some(first[columns.iter().position(|column| column == name)?]));
    tests::assert_close("features", values, theirs[1..].to_vec(), 0.01);
    report(
        &format!("{epochs} epochs of {channels} × {length} samples, one thread"),
        ours,
        "mne-features",
        theirs[0],
    );
    Ok(())
}

fn main() -> Result<()> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let runs = |name: &str| asked.is_empty() || asked.iter().any(|word| word == name);
    if runs("eeg") {
        eeg(500, 1, 4097)?;
        eeg(900, 23, 1024)?;
        eeg(120, 23, 7680)?;
    }
    if runs("sleep") {
        sleep()?;
    }
    if runs("speech") {
        speech()?;
    }
    Ok(())
}
