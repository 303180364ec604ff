//! The most memory that the whole `bispec` process takes on a day of signal, as GNU time reports it.
//!
//! It writes up to 3 GB to the temporary folder.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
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

fn main() -> Result<()> {
    let bispec = tests::build_bispec();
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let run = |what: &str, arguments: &str| measure(what, &bispec, folder, arguments);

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
