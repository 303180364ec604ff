//! Made-up studies: six people, each with eight recordings of two classes.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::path::PathBuf;

use dsp_core::Signal;
use pipeline::{Input, Options};
use rand::Rng;

const PEOPLE: usize = 6;
const TAKES: usize = 8;

/// What a recording holds.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    /// A buzz whose pitch follows the class.
    Voice,
    /// Tones in noise, whose strength follows the class.
    Waves { channels: usize, rate: f64, seconds: f64 },
    /// The same, with annotations of this length that take these two classes in turn.
    Annotated { channels: usize, rate: f64, each: f64, classes: [&'static str; 2] },
    /// Heartbeats, of which some are early and wide in the second class.
    Strip,
    /// Such heartbeats, each annotated.
    Beats,
}

/// One line of the manifest.
pub(crate) struct Recording {
    pub(crate) person: String,
    /// One for each modality.
    pub(crate) files: Vec<String>,
    line: String,
}

pub(crate) struct Study {
    folder: tempfile::TempDir,
    header: String,
    pub(crate) recordings: Vec<Recording>,
}

/// How strongly a recording shows the second class, from about 0 to about 1. People differ by as much.
fn strength(class: usize, person: usize, rng: &mut impl Rng) -> f64 {
    class as f64 + 0.25 * person as f64 + rng.gen_range(0.0..0.5)
}

pub(crate) fn voice(strength: f64, seconds: f64, rng: &mut impl Rng) -> Vec<f64> {
    let pitch = 110.0 + 60.0 * strength;
    let sample = |n: usize| {
        let phase = TAU * pitch * n as f64 / 8000.0;
        let buzz: f64 = (1..6).map(f64::from).map(|k| (k * phase).cos() / k).sum();
        0.2 * buzz + rng.gen_range(-0.01..0.01)
    };
    (0..(seconds * 8000.0) as usize).map(sample).collect()
}

/// A CSV file with a column of times. `sample` is given a channel and a time.
pub(crate) fn timed(
    channels: usize,
    rate: f64,
    seconds: f64,
    mut sample: impl FnMut(usize, f64) -> f64,
) -> String {
    let mut text = String::from("time (s)");
    for channel in 0..channels {
        write!(text, ",x{channel} (mV)").unwrap();
    }
    for n in 0..(seconds * rate) as usize {
        let time = n as f64 / rate;
        write!(text, "\n{time}").unwrap();
        for channel in 0..channels {
            write!(text, ",{:.4}", sample(channel, time)).unwrap();
        }
    }
    text
}

fn wave(strength: f64, channel: usize, rate: f64, time: f64, rng: &mut impl Rng) -> f64 {
    let gain = if channel.is_multiple_of(2) { 1.0 + strength } else { 1.0 };
    2.0 + gain * ((TAU * 0.11 * rate * time + channel as f64).sin() + rng.gen_range(-1.0..1.0))
}

/// Half a minute of ECG, and its annotations.
fn heart(has_early_beats: bool, person: usize, rng: &mut impl Rng) -> (String, String) {
    let mut beats = Vec::new();
    let mut marks = String::from("onset,label\n");
    for beat in 1..36 {
        let is_early = has_early_beats && beat % 5 == 0;
        let time =
            0.82 * f64::from(beat) - if is_early { 0.25 } else { 0.0 } + rng.gen_range(0.0..0.05);
        beats.push((time, if is_early { 0.03 } else { 0.015 } + 0.002 * person as f64));
        writeln!(marks, "{time:.3},{}", if is_early { "V" } else { "N" }).unwrap();
    }
    let samples = timed(1, 125.0, 30.0, |_, time| {
        let bumps = beats.iter().map(|(peak, width)| (-((time - peak) / width).powi(2)).exp());
        bumps.sum::<f64>() + rng.gen_range(-0.03..0.03)
    });
    (samples, marks)
}

impl Study {
    /// Each modality has a name, which heads its column of the manifest. The first one's annotations are used.
    pub(crate) fn new(modalities: &[(&str, Kind)], seed: u64) -> Self {
        let names = Vec::from_iter(modalities.iter().map(|(name, _)| *name));
        let is_annotated = matches!(modalities[0].1, Kind::Annotated { .. } | Kind::Beats);
        let labels = if is_annotated { "annotations" } else { "label" };
        let header = format!("{},{labels},subject\n", names.join(","));
        let mut study =
            Self { folder: tempfile::tempdir().unwrap(), header, recordings: Vec::new() };
        let mut rng = learn_core::seeded(seed, 0);
        for number in 0..PEOPLE * TAKES {
            let (person, class) = (number / TAKES, number % 2);
            let files = Vec::from_iter(modalities.iter().map(|&(name, kind)| {
                study.record(&format!("{name}{number:02}"), kind, person, class, &mut rng)
            }));
            let label = if is_annotated {
                format!("{}.marks.csv", files[0])
            } else {
                ["low", "high"][class].into()
            };
            let person = format!("p{person}");
            let line = format!("{},{label},{person}\n", files.join(","));
            study.recordings.push(Recording { person, files, line });
        }
        study
    }

    /// Writes one recording and any annotations, and gives its file's name.
    fn record(
        &self,
        stem: &str,
        kind: Kind,
        person: usize,
        class: usize,
        rng: &mut impl Rng,
    ) -> String {
        let name = format!("{stem}.csv");
        let marks_name = format!("{name}.marks.csv");
        match kind {
            Kind::Voice => {
                let name = format!("{stem}.wav");
                self.write_wav(&name, voice(strength(class, person, rng), 0.5, rng));
                return name;
            }
            Kind::Waves { channels, rate, seconds } => {
                let strength = strength(class, person, rng);
                self.write(
                    &name,
                    &timed(channels, rate, seconds, |channel, time| {
                        wave(strength, channel, rate, time, rng)
                    }),
                );
            }
            Kind::Annotated { channels, rate, each, classes } => {
                let parts = [0, 0, 1, 1].map(|part| (part + class) % 2);
                let strengths = parts.map(|class| strength(class, person, rng));
                let sample = |channel, time: f64| {
                    wave(strengths[(time / each) as usize], channel, rate, time, rng)
                };
                self.write(&name, &timed(channels, rate, 4.0 * each, sample));
                let mut marks = String::from("onset,duration,label\n");
                for (part, class) in parts.into_iter().enumerate() {
                    writeln!(marks, "{},{each},{}", part as f64 * each, classes[class]).unwrap();
                }
                self.write(&marks_name, &marks);
            }
            Kind::Strip => self.write(&name, &heart(class == 1, person, rng).0),
            Kind::Beats => {
                let (samples, marks) = heart(true, person, rng);
                self.write(&name, &samples);
                self.write(&marks_name, &marks);
            }
        }
        name
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub(crate) fn write_wav(&self, name: &str, samples: Vec<f64>) {
        let mut file = std::io::BufWriter::new(std::fs::File::create(self.path(name)).unwrap());
        signal_io::write_wav(&Signal::new(samples, 8000.0).unwrap(), &mut file).unwrap();
    }

    /// The recordings that `keep` chooses, from a manifest of those alone.
    pub(crate) fn part(&self, keep: impl Fn(&Recording) -> bool) -> Input {
        let kept = self.recordings.iter().filter(|recording| keep(recording));
        let lines = String::from_iter(kept.map(|recording| &*recording.line));
        self.write("manifest.csv", &(self.header.clone() + &lines));
        // Each recording is measured once, however many parts it is in.
        let options = Options { cache: Some(self.path("cache")), ..Options::default() };
        Input::open(&self.path("manifest.csv"), &options).unwrap()
    }

    pub(crate) fn all(&self) -> Input {
        self.part(|_| true)
    }

    /// One recording, from a file for each named modality.
    pub(crate) fn modalities(&self, files: &[(&str, &str)]) -> Input {
        let named =
            files.iter().map(|(name, file)| format!("{name}={}", self.path(file).display()).into());
        Input::open_all(&Vec::from_iter(named), &Options::default()).unwrap()
    }
}
