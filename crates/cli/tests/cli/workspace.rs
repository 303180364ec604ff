//! A scratch folder to make recordings in and run `bispec` from.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::{Command, Output};

pub(crate) struct Workspace(tempfile::TempDir);

/// A third of a second of a buzz, with a little noise that `take` selects.
pub(crate) fn buzz(pitch: f64, take: u32, rate: u32) -> Vec<f32> {
    let mut state = take.wrapping_mul(2_654_435_761).wrapping_add(pitch as u32);
    let sample = |n: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let phase = TAU * pitch * f64::from(n) / f64::from(rate);
        let tone: f64 = (1..6).map(f64::from).map(|k| (k * phase).cos() / k).sum();
        (0.2 * tone + 0.02 * (f64::from(state) / f64::from(u32::MAX) - 0.5)) as f32
    };
    (0..rate / 3).map(sample).collect()
}

impl Workspace {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `voices/{high,low}/s{1..4}_{1..3}.wav`, at 8 kHz.
    pub(crate) fn with_voices() -> Self {
        let workspace = Self::new();
        for (label, pitch) in [("high", 260.0), ("low", 110.0)] {
            for (subject, take) in (1..=4).flat_map(|s| (1..=3).map(move |take| (s, take))) {
                let samples = buzz(pitch + f64::from(3 * subject), take, 8000);
                workspace.wav(&format!("voices/{label}/s{subject}_{take}.wav"), 8000, &samples);
            }
        }
        workspace
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn wav(&self, name: &str, rate: u32, samples: &[f32]) {
        self.wav_channels(name, rate, &[samples]);
    }

    pub(crate) fn wav_channels(&self, name: &str, sample_rate: u32, channels: &[&[f32]]) {
        self.write(name, "");
        let sample_format = hound::SampleFormat::Float;
        let count = channels.len() as u16;
        let spec =
            hound::WavSpec { channels: count, sample_rate, bits_per_sample: 32, sample_format };
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        for n in 0..channels[0].len() {
            channels.iter().for_each(|channel| writer.write_sample(channel[n]).unwrap());
        }
    }

    /// Arguments are separated by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bispec"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> String {
        String::from_utf8(tests::output(&mut self.command(arguments))).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Expects an exit code, no result, and each of `phrases` in the message.
    #[track_caller]
    pub(crate) fn fails(&self, arguments: &str, code: i32, phrases: &[&str]) {
        let Output { status, stdout, stderr } = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&stderr);
        assert!(
            status.code() == Some(code) && stdout.is_empty(),
            "{arguments}: {status}: {message}"
        );
        for phrase in phrases {
            assert!(message.contains(phrase), "{arguments}: no `{phrase}` in: {message}");
        }
    }

    fn sheet(&self, name: &str) -> delimited::Sheet {
        delimited::Sheet::parse(&self.read(name), &["id"]).unwrap()
    }

    /// The names of a table's features.
    pub(crate) fn columns(&self, name: &str) -> Vec<String> {
        let sheet = self.sheet(name);
        (3..sheet.width()).map(|column| sheet.header().text(column).into()).collect()
    }

    pub(crate) fn labels(&self, name: &str) -> Vec<String> {
        self.sheet(name).rows().iter().map(|row| row.text(1).into()).collect()
    }

    /// Cuts `input` into windows, leaves them in `t.csv`, and gives each one's start and label.
    #[track_caller]
    pub(crate) fn windows(&self, input: &str, seconds: u32) -> Vec<String> {
        let recipe = format!(
            "[segments]\nkind = 'windows'\nseconds = {seconds}\n[[features]]\nkind = 'time'"
        );
        self.write("windows.toml", recipe);
        self.ok(&format!("extract {input} --recipe windows.toml -o t.csv"));
        let described = |row: &delimited::Row| {
            let start: f64 = row.text(0).split(['=', ',']).nth(1).unwrap().parse().unwrap();
            format!("{start} {}", row.text(1))
        };
        self.sheet("t.csv").rows().iter().map(described).collect()
    }

    /// The numbers in each row of a table that has no commas in its text.
    pub(crate) fn values(&self, name: &str) -> Vec<Vec<f64>> {
        let row = |line: &str| line.split(',').skip(3).map(|cell| cell.parse().unwrap()).collect();
        self.read(name).lines().skip(1).map(row).collect()
    }
}

/// The codes of a result's findings.
pub(crate) fn codes(result: &serde_json::Value) -> Vec<&str> {
    result["findings"].as_array().unwrap().iter().map(|f| f["code"].as_str().unwrap()).collect()
}

/// The names in one of `info`'s lists of counts.
pub(crate) fn counted(counts: &serde_json::Value) -> Vec<String> {
    counts.as_array().unwrap().iter().map(|own| own["name"].as_str().unwrap().into()).collect()
}
