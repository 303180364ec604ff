//! A small corpus of synthetic voices: glottal pulses and breath, shaped by three formants.
//!
//! Speakers differ in pitch, vocal tract and loudness. Emotions shift pitch, effort and breath.
//! Each take varies too, so the classes overlap.

use std::f64::consts::{PI, TAU};
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dsp_core::Signal;
use rand::Rng;
use rand_distr::StandardNormal;

use crate::paper::EMOTIONS;

const RATE: f64 = 16_000.0;
const SPEAKERS: u64 = 10;
const TAKES: usize = 4;
const SYLLABLES: usize = 4;
/// Formants, in Hz, of vowels like those of "father", "bed", "see", "saw" and "too".
const VOWELS: [[f64; 3]; 5] = [
    [730.0, 1090.0, 2440.0],
    [530.0, 1840.0, 2480.0],
    [270.0, 2290.0, 3010.0],
    [570.0, 840.0, 2410.0],
    [300.0, 870.0, 2240.0],
];
const BANDWIDTHS: [f64; 3] = [80.0, 110.0, 160.0];

/// For each of the six emotions: pitch, pitch swing, loudness, open share of a period, breath.
const STYLES: [[f64; 5]; 6] = [
    [1.25, 0.15, 2.4, 0.40, 0.02],
    [0.90, 0.08, 1.0, 0.50, 0.06],
    [1.50, 0.05, 1.0, 0.68, 0.10],
    [1.30, 0.22, 1.6, 0.55, 0.02],
    [0.85, 0.03, 0.5, 0.78, 0.08],
    [1.45, 0.35, 1.3, 0.58, 0.04],
];

struct Voice {
    pitch: f64,
    swing: f64,
    loudness: f64,
    open: f64,
    breath: f64,
    tract: f64,
}

/// Writes the corpus under `folder`, and returns the path of its manifest.
pub(crate) fn write(folder: &Path, seed: u64) -> Result<PathBuf> {
    let mut manifest = String::from("path,label,subject\n");
    for speaker in 1..=SPEAKERS {
        let rng = &mut learn_core::seeded(seed, speaker);
        let (pitch, tract) = if speaker % 2 == 0 { (205.0, 1.15) } else { (115.0, 1.0) };
        let (pitch, tract, loudness) =
            (vary(pitch, 0.1, rng), vary(tract, 0.04, rng), vary(1.0, 0.25, rng));
        for (names, [raise, swing, effort, open, breath]) in EMOTIONS.iter().zip(STYLES) {
            for take in 1..=TAKES {
                let voice = Voice {
                    pitch: vary(pitch * raise, 0.07, rng),
                    swing,
                    loudness: vary(loudness * effort, 0.25, rng),
                    open: vary(open, 0.1, rng).min(0.95),
                    breath: vary(breath, 0.4, rng),
                    tract,
                };
                let mut wav = Cursor::new(Vec::new());
                signal_io::write_wav(&Signal::new(voice.utterance(rng), RATE)?, &mut wav)?;
                let path = format!("speaker{speaker:02}/{}_{take}.wav", names[0]);
                store::write_atomically(&folder.join(&path), |out| out.write_all(wav.get_ref()))?;
                manifest += &format!("{path},{},speaker{speaker:02}\n", names[0]);
            }
        }
    }
    let path = folder.join("manifest.csv");
    store::write_atomically(&path, |out| out.write_all(manifest.as_bytes()))?;
    Ok(path)
}

fn noise(rng: &mut impl Rng) -> f64 {
    rng.sample(StandardNormal)
}

/// `value`, times a log-normal factor.
fn vary(value: f64, spread: f64, rng: &mut impl Rng) -> f64 {
    value * (spread * noise(rng)).exp()
}

impl Voice {
    fn utterance(&self, rng: &mut impl Rng) -> Vec<f64> {
        let samples = |seconds: f64| (seconds * RATE) as usize;
        let mut out = vec![0.0; samples(0.15)];
        for _ in 0..SYLLABLES {
            out.extend((0..samples(0.06)).map(|_| 0.004 * noise(rng)));
            out.extend(self.vowel(samples(vary(0.2, 0.2, rng)), rng));
        }
        out.extend(vec![0.0; samples(0.15)]);
        out.iter().map(|sample| sample * self.loudness + 1e-4 * noise(rng)).collect()
    }

    fn vowel(&self, length: usize, rng: &mut impl Rng) -> Vec<f64> {
        let (formants, glide) = (VOWELS[rng.gen_range(0..VOWELS.len())], rng.gen_range(-1.0..1.0));
        let mut phase = 0.0f64;
        let source = (0..length).map(|n| {
            let progress = n as f64 / length as f64;
            phase = (phase + self.pitch * (1.0 + self.swing * glide * progress) / RATE).fract();
            // The slope of the glottal flow t²(1 − t) while the folds are open.
            let t = phase / self.open;
            let pulse = if t < 1.0 { 2.0 * t - 3.0 * t * t } else { 0.0 };
            0.03 * (PI * progress).sin().sqrt() * (pulse + self.breath * noise(rng))
        });
        let mut sound: Vec<f64> = source.collect();
        for (hertz, bandwidth) in formants.into_iter().zip(BANDWIDTHS) {
            resonate(&mut sound, hertz * self.tract, bandwidth);
        }
        sound
    }
}

/// A two-pole resonator with unit gain at 0 Hz.
fn resonate(sound: &mut [f64], hertz: f64, bandwidth: f64) {
    let radius = (-PI * bandwidth / RATE).exp();
    let (b, c) = (2.0 * radius * (TAU * hertz / RATE).cos(), -radius * radius);
    let (mut last, mut before) = (0.0, 0.0);
    for sample in sound {
        *sample = (1.0 - b - c) * *sample + b * last + c * before;
        (last, before) = (*sample, last);
    }
}
