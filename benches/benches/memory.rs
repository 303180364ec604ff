//! The most memory that the whole `bispec` process takes on a long recording, as GNU time reports it.
//!
//! It writes up to 3 GB to the temporary folder.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use dsp_core::{Resampler, Stage};
use rand::Rng;
use tests::{EdfSignal, edf};

const DAY_SECONDS: usize = 86_400;
const EEG_RATE: usize = 256;

/// Runs the command, and prints its time and memory.
fn measure(what: &str, bispec: &Path, folder: &Path, arguments: &str) -> Result<()> {
    let mut command = Command::new("time");
    command.args(["--format", "%M"]).arg(bispec).args(arguments.split(' '));
    let start = Instant::now();
    let output = command.current_dir(folder).stdout(Stdio::null()).output().context("GNU time")?;
    let seconds = start.elapsed().as_secs_f64();
    let printed = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{arguments}: {printed}");
    let kibibytes: f64 = printed.lines().last().unwrap_or_default().parse()?;
    println!("{what}: {seconds:.2} s, {:.0} MB", kibibytes * 1024.0 / 1e6);
    Ok(())
}

/// A day of noise, in records of one second.
fn write_eeg(path: &Path, channels: usize) -> Result<()> {
    let silent = EdfSignal { name: "EEG", unit: "uV", top: 500.0, values: vec![0; EEG_RATE] };
    let mut one_second = edf(&vec![silent; channels], &[0], &[]);
    let mut record = one_second.split_off(256 * (channels + 2));
    let mut header = one_second;
    header[236..244].copy_from_slice(format!("{DAY_SECONDS:<8}").as_bytes());

    let mut file = BufWriter::new(File::create(path)?);
    file.write_all(&header)?;
    let mut rng = learn_core::seeded(0, 0);
    for second in 0..DAY_SECONDS {
        let (samples, annotations) = record.split_at_mut(2 * EEG_RATE * channels);
        rng.fill(samples);
        let onset = format!("+{second}\x14\x14\0");
        annotations[..onset.len()].copy_from_slice(onset.as_bytes());
        file.write_all(&record)?;
    }
    Ok(file.flush()?)
}

/// A day of two leads at 360 Hz: 48 half-hours of MIT-BIH, end to end.
fn write_holter(folder: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(folder.join("day.dat"))?);
    for record in [100, 106, 119, 208].into_iter().cycle().take(48) {
        std::io::copy(&mut File::open(tests::data(&format!("mitdb/{record}.dat")))?, &mut file)?;
    }
    file.flush()?;
    let leads = ["MLII", "V5"].map(|name| format!("day.dat 212 200 11 1024 0 0 0 {name}\n"));
    Ok(std::fs::write(folder.join("day.hea"), format!("day 2 360\n{}", leads.concat()))?)
}

/// An hour at 48 kHz, with one RAVDESS actor on each channel in turn, and crosstalk at −18 dB.
fn write_call(path: &Path) -> Result<()> {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 48_000, bits_per_sample: 16, sample_format };
    let mut turns = Vec::new();
    for (actor, gains) in [(1, [1.0, 0.126]), (2, [0.126, 1.0])] {
        for file in std::fs::read_dir(tests::data(&format!("ravdess/Actor_{actor:02}")))? {
            let path = file?.path();
            let clip =
                Resampler::new(16_000.0, 48_000.0)?.run(signal_io::read_mono(&path)?.samples())?;
            turns.push((path.file_name().map(ToOwned::to_owned), gains, clip));
        }
    }
    turns.sort_by(|a, b| a.0.cmp(&b.0));
    let frames =
        turns.iter().flat_map(|(_, gains, clip)| clip.iter().map(|x| gains.map(|gain| gain * x)));
    let mut writer = hound::WavWriter::create(path, spec)?;
    for sample in frames.cycle().take(3600 * 48_000).flatten() {
        writer.write_sample((32_767.0 * sample) as i16)?;
    }
    Ok(writer.finalize()?)
}

fn main() -> Result<()> {
    let bispec = tests::build_bispec();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let run = |what: &str, arguments: &str| measure(what, &bispec, folder, arguments);

    write_call(&folder.join("call.wav"))?;
    run("conversation, an hour of stereo", "conversation call.wav")?;

    write_eeg(&folder.join("day.edf"), 23)?;
    let extract = "extract day.edf --recipe eeg -o day.csv";
    run("extract, 23 channels", extract)?;
    run("extract, 23 channels, one thread", &format!("{extract} --threads 1"))?;
    write_eeg(&folder.join("day.edf"), 64)?;
    run("extract, 64 channels", extract)?;
    run("info, 64 channels", "info day.edf")?;
    run("plot ten seconds, 64 channels", "plot day.edf --start 80000 --seconds 10 -o part.svg")?;

    write_holter(folder)?;
    let mut train = Command::new(&bispec);
    train.arg("train").arg(tests::data("mitdb")).args(["--recipe", "ecg", "-o", "ecg.json"]);
    tests::output(train.current_dir(folder));
    run("predict, Holter", "predict ecg.json day.hea")?;
    run("predict, Holter, JSON and CSV", "predict ecg.json day.hea --json -o beats.csv")?;
    run("predict, Holter, one thread", "predict ecg.json day.hea --threads 1")
}
