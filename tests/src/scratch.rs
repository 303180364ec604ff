//! A scratch folder to make recordings in.

use std::f64::consts::TAU;
use std::path::PathBuf;

/// A folder that is deleted when it is dropped.
#[derive(Debug)]
pub struct Scratch(tempfile::TempDir);

/// A third of a second of a buzz, with a little noise that `take` selects.
pub fn buzz(pitch: f64, take: u32, rate: u32) -> Vec<f32> {
    let mut state = take.wrapping_mul(2_654_435_761).wrapping_add(pitch as u32);
    let sample = |n: u32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let phase = TAU * pitch * f64::from(n) / f64::from(rate);
        let tone: f64 = (1..6).map(f64::from).map(|k| (k * phase).cos() / k).sum();
        (0.2 * tone + 0.02 * (f64::from(state) / f64::from(u32::MAX) - 0.5)) as f32
    };
    (0..rate / 3).map(sample).collect()
}

/// A sawtooth at 16 kHz whose pitch and level wander, over a little noise. Python can make the same.
pub fn sweep(count: u32) -> Vec<f64> {
    let sample = |n: u32| {
        let t = f64::from(n) / 16_000.0;
        0.3 * (t * 4.0).sin() * (t * (130.0 + 20.0 * t.sin())).fract()
            + f64::from(n % 977 * (n % 1009) % 101) / 1e4
    };
    (0..count).map(sample).collect()
}

impl Scratch {
    /// An empty one.
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `voices/{high,low}/s{1..4}_{1..3}.wav`, at 8 kHz.
    pub fn with_voices() -> Self {
        let scratch = Self::new();
        for (label, pitch) in [("high", 260.0), ("low", 110.0)] {
            for (subject, take) in (1..=4).flat_map(|s| (1..=3).map(move |take| (s, take))) {
                let samples = buzz(pitch + f64::from(3 * subject), take, 8000);
                scratch.wav(&format!("voices/{label}/s{subject}_{take}.wav"), 8000, &samples);
            }
        }
        scratch
    }

    /// Where the file with this `name` is, or would be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders that it needs.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// A file's text.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a WAV file of one channel.
    pub fn wav(&self, name: &str, rate: u32, samples: &[f32]) {
        self.wav_channels(name, rate, &[samples]);
    }

    /// Writes a WAV file of several.
    pub fn wav_channels(&self, name: &str, sample_rate: u32, channels: &[&[f32]]) {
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
}

impl Default for Scratch {
    fn default() -> Self {
        Self::new()
    }
}
