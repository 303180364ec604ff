//! Whole commands on large inputs, each against the same command on a quarter of the input. Time
//! that is linear in the input gives a ratio of 4, and quadratic time gives 16.

use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use rand::Rng;
use tests::{EdfSignal, edf};

const EPOCH_SAMPLES: usize = 3000;

/// Nights of 240 epochs at 100 Hz. The two stages differ so little that the SVM keeps many rows.
fn write_nights(folder: &Path, epochs: usize) -> Result<()> {
    let mut rng = learn_core::seeded(0, 0);
    for night in 0..epochs / 240 {
        let mut values = Vec::new();
        let mut stages = Vec::new();
        for epoch in 0..240 {
            let stage = rng.gen_range(0..2);
            stages.push((30.0 * f64::from(epoch), 30.0, ["wake", "sleep"][stage]));
            let memory = 0.5 + 0.1 * stage as f64 + rng.gen_range(-0.15..0.15);
            let mut level = 0.0;
            for _ in 0..EPOCH_SAMPLES {
                level = memory * level + rng.gen_range(-200.0..200.0);
                values.push(level as i16);
            }
        }
        let signal = EdfSignal { name: "Cz", unit: "uV", top: 100.0, values };
        std::fs::write(
            folder.join(format!("{night}.edf")),
            edf(&[signal], &Vec::from_iter(0..7200), &[]),
        )?;
        let rows: String = stages
            .iter()
            .map(|(onset, length, stage)| format!("{onset},{length},{stage}\n"))
            .collect();
        std::fs::write(
            folder.join(format!("{night}-events.csv")),
            format!("onset,duration,label\n{rows}"),
        )?;
    }
    Ok(())
}

/// Four overlapping clouds in 50 columns.
fn write_table(folder: &Path, rows: usize) -> Result<()> {
    let mut rng = learn_core::seeded(0, 0);
    let mut text: String = (0..50).map(|column| format!(",x{column}")).collect();
    text.insert_str(0, "id");
    for row in 0..rows {
        write!(text, "\n{row}")?;
        for column in 0..50 {
            write!(text, ",{:.4}", f64::from(column % 4 == row % 4) + rng.gen_range(-2.0..2.0))?;
        }
    }
    Ok(std::fs::write(folder.join("t.csv"), text)?)
}

/// A second of noise that swells and fades at random, in each of many files.
fn write_clips(folder: &Path, clips: usize) -> Result<()> {
    let mut rng = learn_core::seeded(0, 0);
    let format = hound::SampleFormat::Int;
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 8000,
        bits_per_sample: 16,
        sample_format: format,
    };
    for clip in 0..clips {
        let class = folder.join(["a", "b"][clip % 2]);
        std::fs::create_dir_all(&class)?;
        let mut writer = hound::WavWriter::create(class.join(format!("{clip}.wav")), spec)?;
        for _ in 0..10 {
            let size: i16 = rng.gen_range(100..5000);
            for _ in 0..800 {
                writer.write_sample(rng.gen_range(-size..size))?;
            }
        }
        writer.finalize()?;
    }
    Ok(())
}

fn main() -> Result<()> {
    type Write = fn(&Path, usize) -> Result<()>;
    let bispec = tests::build_bispec();
    let jobs: [(&str, usize, Write); 3] = [
        ("evaluate . --recipe eeg --threads 1", 4800, write_nights),
        ("cluster t.csv", 200_000, write_table),
        ("audit . --features time", 20_000, write_clips),
    ];
    for (arguments, rows, write) in jobs {
        let mut seconds = Vec::new();
        for size in [rows / 4, rows] {
            let folder = tempfile::tempdir()?;
            write(folder.path(), size)?;
            let start = Instant::now();
            tests::output(Command::new(&bispec).args(arguments.split(' ')).current_dir(&folder));
            seconds.push(start.elapsed().as_secs_f64());
        }
        let ratio = seconds[1] / seconds[0];
        println!("{arguments}, {rows} rows: {:.1} s, {ratio:.1} times a quarter's", seconds[1]);
    }
    Ok(())
}
