//! The whole `bispec extract` process: beside NumPy and Numba, and on one thread against two.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

/// The best of five runs, after one that warms every cache.
fn seconds(command: &mut Command) -> f64 {
    let run = |_| {
        let start = std::time::Instant::now();
        tests::output(command);
        start.elapsed().as_secs_f64()
    };
    (0..6).map(run).skip(1).fold(f64::INFINITY, f64::min)
}

/// A buzz in noise, as 16-bit WAV at 44.1 kHz.
fn write_audio(path: &Path, seconds: u32, pitch: u32) -> Result<()> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 44_100,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(path, spec)?;
    let mut rng = learn_core::seeded(pitch.into(), 0);
    for n in 0..seconds * 44_100 {
        writer.write_sample(
            (n % (44_100 / pitch) * 30) as i16 + rand::Rng::gen_range(&mut rng, -3000..3000),
        )?;
    }
    Ok(writer.finalize()?)
}

fn main() -> Result<()> {
    let bispec = tests::build_bispec();
    let folder = tempfile::tempdir()?;
    let [short, long, corpus, table] =
        ["short.wav", "long.wav", "corpus", "t.csv"].map(|name| folder.path().join(name));
    write_audio(&short, 120, 110)?;
    write_audio(&long, 600, 120)?;
    std::fs::create_dir(&corpus)?;
    (100..300).try_for_each(|pitch| write_audio(&corpus.join(format!("{pitch}.wav")), 3, pitch))?;
    let extract = |input: &Path, threads: &str| {
        let mut command = Command::new(&bispec);
        command
            .arg("extract")
            .arg(input)
            .args(["--recipe", "paper-entire", "--threads", threads, "-o"])
            .arg(&table);
        (seconds(&mut command), std::fs::read_to_string(&table).unwrap_or_default())
    };

    let mut peer = tests::python("benches/peers/extract.py");
    let (ours, written) = extract(&short, "1");
    let theirs = seconds(peer.arg(&short));
    let values =
        written.lines().skip(1).flat_map(|row| row.split(',').filter_map(|cell| cell.parse().ok()));
    tests::assert_close("features", values, tests::numbers(&mut peer), 1e-4);
    println!(
        "Two minutes on one thread: {ours:.3} s; NumPy and Numba {theirs:.2} s; {:.1} times as fast",
        theirs / ours
    );
    for (name, input) in
        [("One recording of ten minutes", &long), ("200 recordings of 3 s", &corpus)]
    {
        let [(one, first), (two, second)] = ["1", "2"].map(|threads| extract(input, threads));
        ensure!(first == second, "the thread count changed the table");
        println!(
            "{name}: {one:.2} s on one thread, {two:.2} s on two; {:.2} times as fast",
            one / two
        );
    }
    Ok(())
}
