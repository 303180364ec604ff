//! How soon `bispec predict MODEL -` decides, and whether its memory grows over a day of signal.
//!
//! It needs the real data, `unzip` and Linux.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dsp_core::statistics::quantile;
use serde_json::Value;
use signal_io::{Channels, InMemory, Recording};

/// Signal is written at its own pace for this many seconds, in blocks of this many.
const PACED_SECONDS: f64 = 30.0;
const BLOCK_SECONDS: f64 = 0.01;
/// Before that, this much is written at once, so that beats have their full past.
const LEAD_IN_SECONDS: f64 = 300.0;
/// An utterance's `end` lies this many seconds after its last loud moment.
const UTTERANCE_MARGIN: f64 = 0.15;

/// A model, and a signal for it as 32-bit floats.
struct Case {
    recipe: &'static str,
    model: PathBuf,
    rate: f64,
    channels: usize,
    bytes: Vec<u8>,
}

impl Case {
    fn new(recipe: &'static str, model: PathBuf, recordings: &[Recording]) -> Result<Self> {
        let mut bytes = Vec::new();
        for recording in recordings {
            let signals = recording.samples.signals()?;
            for frame in 0..signals[0].samples().len() {
                bytes.extend(
                    signals
                        .iter()
                        .flat_map(|signal| (signal.samples()[frame] as f32).to_le_bytes()),
                );
            }
        }
        let channels = recordings[0].samples.channels();
        Ok(Self { recipe, model, rate: channels[0].rate, channels: channels.len(), bytes })
    }

    fn start(&self, bispec: &Path, output: Stdio) -> Result<Child> {
        let mut command = Command::new(bispec);
        command.arg("predict").arg(&self.model).args(["-", "--json"]);
        command.arg(format!("--pcm=f32le:{}", self.channels)).arg(format!("--rate={}", self.rate));
        Ok(command.stdin(Stdio::piped()).stdout(output).stderr(Stdio::null()).spawn()?)
    }

    /// Writes the signal, which repeats for ever, between these times.
    fn write(&self, out: &mut impl Write, from: f64, to: f64) -> Result<()> {
        let [mut position, end] =
            [from, to].map(|time| 4 * self.channels * (time * self.rate).round() as usize);
        while position < end {
            let rest = &self.bytes[position % self.bytes.len()..];
            position += out.write(&rest[..rest.len().min(end - position)])?;
        }
        Ok(())
    }

    /// The seconds from the end of each window or utterance, or from each beat, until its line is read.
    fn delays(&self, bispec: &Path) -> Result<Vec<f64>> {
        let mut child = self.start(bispec, Stdio::piped())?;
        let mut input = child.stdin.take().context("no input")?;
        let lines = BufReader::new(child.stdout.take().context("no output")?).lines();
        let reader = std::thread::spawn(|| {
            Vec::from_iter(lines.map_while(Result::ok).map(|line| (line, Instant::now())))
        });
        self.write(&mut input, 0.0, LEAD_IN_SECONDS)?;
        std::thread::sleep(Duration::from_secs(5));
        let start = Instant::now();
        for block in 0..(PACED_SECONDS / BLOCK_SECONDS) as u32 {
            let [from, to] = [block, block + 1].map(|edge| f64::from(edge) * BLOCK_SECONDS);
            std::thread::sleep(Duration::from_secs_f64(to).saturating_sub(start.elapsed()));
            self.write(&mut input, LEAD_IN_SECONDS + from, LEAD_IN_SECONDS + to)?;
        }
        std::thread::sleep(Duration::from_millis(100));
        child.kill()?;
        child.wait()?;

        let mut delays = Vec::new();
        for (line, read_at) in reader.join().ok().context("the reader failed")? {
            let decision: Value = serde_json::from_str(&line)?;
            let margin = if self.recipe == "speech" { UTTERANCE_MARGIN } else { 0.0 };
            let end = decision["end"].as_f64().context("no end")? - margin;
            let due = decision["time"].as_f64().unwrap_or(end) - LEAD_IN_SECONDS;
            if due > 0.0 {
                delays.push(read_at.duration_since(start).as_secs_f64() - due);
            }
        }
        Ok(delays)
    }

    /// The most memory so far after one hour and after 24, in MB, and the seconds that all took.
    fn day(&self, bispec: &Path) -> Result<[f64; 3]> {
        let start = Instant::now();
        let mut child = self.start(bispec, Stdio::null())?;
        let mut input = child.stdin.take().context("no input")?;
        self.write(&mut input, 0.0, 3600.0)?;
        let after_hour = benches::peak_megabytes_of(child.id())?;
        self.write(&mut input, 3600.0, 86_400.0)?;
        let after_day = benches::peak_megabytes_of(child.id())?;
        drop(input);
        anyhow::ensure!(child.wait()?.success(), "{} failed", self.recipe);
        Ok([after_hour, after_day, start.elapsed().as_secs_f64()])
    }
}

fn main() -> Result<()> {
    let bispec = tests::build_bispec();
    let scratch = tempfile::tempdir()?;
    let train = |recipe: &str, data: &str, options: &str| {
        let model = scratch.path().join(format!("{recipe}.json"));
        let mut command = Command::new(&bispec);
        command.arg("train").arg(tests::data(data)).args(["--recipe", recipe, "-o"]).arg(&model);
        tests::output(command.args(options.split_whitespace()));
        model
    };
    let rows = tests::output(
        Command::new("unzip").arg("-p").arg(tests::data("emg-gestures.zip")).arg("01/1_*"),
    );
    let arm = Recording::open(InMemory::file("arm.txt", rows), Channels::Separate, Some(1000.0))?;
    let heart = Recording::open(
        Arc::new(tests::data("mitdb/208.hea")),
        Channels::Named(&["MLII".into()]),
        None,
    )?;
    let mut clips = Vec::new();
    for entry in std::fs::read_dir(tests::data("ravdess/Actor_24"))? {
        clips.push(Recording::open(Arc::new(entry?.path()), Channels::Average, None)?);
    }
    let cases = [
        Case::new(
            "emg",
            train("emg", "emg-gestures.zip", "--pattern {subject}/* --rate 1000"),
            &[arm],
        )?,
        Case::new("ecg", train("ecg", "mitdb", ""), &[heart])?,
        Case::new("speech", train("speech", "ravdess", "--augment 0"), &clips)?,
    ];
    for case in &cases {
        let delays = case.delays(&bispec)?;
        let [median, most] = [0.5, 1.0].map(|share| quantile(delays.iter().copied(), share));
        println!(
            "{}: of {} delays, the median is {median:.4} s and the longest {most:.4} s",
            case.recipe,
            delays.len()
        );
    }
    for case in &cases {
        let [hour, day, seconds] = case.day(&bispec)?;
        println!(
            "{}: {hour:.0} MB after an hour, and {day:.0} MB after a day, which took {seconds:.0} s",
            case.recipe
        );
    }
    Ok(())
}
