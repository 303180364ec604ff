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
/// The silence before and after an utterance.
const SILENCE_SECONDS: f64 = 0.15;
/// The burst of noise that stands for a syllable's consonant.
const CONSONANT_SECONDS: f64 = 0.06;
const CONSONANT_LEVEL: f64 = 0.004;
const VOWEL_SECONDS: f64 = 0.2;
const VOWEL_LEVEL: f64 = 0.03;
const BACKGROUND_LEVEL: f64 = 1e-4;
/// Formants, in Hz, of vowels like those of "father", "bed", "see", "saw" and "too".
const VOWELS: [[f64; 3]; 5] = [
    [730.0, 1090.0, 2440.0],
    [530.0, 1840.0, 2480.0],
    [270.0, 2290.0, 3010.0],
    [570.0, 840.0, 2410.0],
    [300.0, 870.0, 2240.0],
];
const BANDWIDTHS: [f64; 3] = [80.0, 110.0, 160.0];

/// How an emotion changes a voice. `pitch` and `loudness` multiply the speaker's own, and the rest
/// are as in [`Voice`].
struct Style {
    pitch: f64,
    swing: f64,
    loudness: f64,
    open: f64,
    breath: f64,
}

/// Each emotion's style, in the order of [`EMOTIONS`].
const STYLES: [Style; 6] = [
    Style { pitch: 1.25, swing: 0.15, loudness: 2.4, open: 0.40, breath: 0.02 },
    Style { pitch: 0.90, swing: 0.08, loudness: 1.0, open: 0.50, breath: 0.06 },
    Style { pitch: 1.50, swing: 0.05, loudness: 1.0, open: 0.68, breath: 0.10 },
    Style { pitch: 1.30, swing: 0.22, loudness: 1.6, open: 0.55, breath: 0.02 },
    Style { pitch: 0.85, swing: 0.03, loudness: 0.5, open: 0.78, breath: 0.08 },
    Style { pitch: 1.45, swing: 0.35, loudness: 1.3, open: 0.58, breath: 0.04 },
];

/// What stays the same in all of one person's takes. The fields are as in [`Voice`].
struct Speaker {
    pitch: f64,
    tract: f64,
    loudness: f64,
}

impl Speaker {
    /// Even numbers have a woman's typical pitch and vocal tract, and odd numbers a man's.
    fn draw(number: u64, rng: &mut impl Rng) -> Self {
        let is_female = number.is_multiple_of(2);
        let typical_pitch = if is_female { 205.0 } else { 115.0 };
        let typical_tract = if is_female { 1.15 } else { 1.0 };
        Self {
            pitch: vary(typical_pitch, 0.1, rng),
            tract: vary(typical_tract, 0.04, rng),
            loudness: vary(1.0, 0.25, rng),
        }
    }

    /// The voice of one take.
    fn voice(&self, style: &Style, rng: &mut impl Rng) -> Voice {
        Voice {
            pitch: vary(self.pitch * style.pitch, 0.07, rng),
            swing: style.swing,
            loudness: vary(self.loudness * style.loudness, 0.25, rng),
            open: vary(style.open, 0.1, rng).min(0.95),
            breath: vary(style.breath, 0.4, rng),
            tract: self.tract,
        }
    }
}

struct Voice {
    /// The fundamental frequency, in Hz.
    pitch: f64,
    /// The most that the pitch glides over a vowel, as a share of it.
    swing: f64,
    loudness: f64,
    /// The open quotient: the share of a period for which the vocal folds are open.
    open: f64,
    /// The level of breath noise, relative to the glottal pulses.
    breath: f64,
    /// What the formants are multiplied by. A shorter vocal tract has a higher factor.
    tract: f64,
}

/// Writes the corpus under `folder`, and returns the path of its manifest.
pub(crate) fn write(folder: &Path, seed: u64) -> Result<PathBuf> {
    let mut manifest = String::from("path,label,subject\n");
    for number in 1..=SPEAKERS {
        let rng = &mut learn_core::seeded(seed, number);
        let speaker = Speaker::draw(number, rng);
        let subject = format!("speaker{number:02}");
        for (names, style) in EMOTIONS.iter().zip(&STYLES) {
            let emotion = names[0];
            for take in 1..=TAKES {
                let voice = speaker.voice(style, rng);
                let signal = Signal::new(voice.utterance(rng), RATE)?;
                let mut wav = Cursor::new(Vec::new());
                signal_io::write_wav(&signal, &mut wav)?;
                let path = format!("{subject}/{emotion}_{take}.wav");
                store::write_atomically(folder.join(&path), |out| out.write_all(wav.get_ref()))?;
                manifest += &format!("{path},{emotion},{subject}\n");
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
        let silence = vec![0.0; samples(SILENCE_SECONDS)];
        let mut out = silence.clone();
        for _ in 0..SYLLABLES {
            for _ in 0..samples(CONSONANT_SECONDS) {
                out.push(CONSONANT_LEVEL * noise(rng));
            }
            let vowel_seconds = vary(VOWEL_SECONDS, 0.2, rng);
            out.extend(self.vowel(samples(vowel_seconds), rng));
        }
        out.extend(silence);
        out.iter().map(|sample| sample * self.loudness + BACKGROUND_LEVEL * noise(rng)).collect()
    }

    fn vowel(&self, length: usize, rng: &mut impl Rng) -> Vec<f64> {
        let formants = VOWELS[rng.gen_range(0..VOWELS.len())];
        let glide = rng.gen_range(-1.0..1.0);
        let mut phase = 0.0f64;
        let mut sound = Vec::with_capacity(length);
        for n in 0..length {
            let progress = n as f64 / length as f64;
            let pitch = self.pitch * (1.0 + self.swing * glide * progress);
            phase = (phase + pitch / RATE).fract();
            // The slope of the glottal flow t²(1 − t) while the folds are open.
            let t = phase / self.open;
            let pulse = if t < 1.0 { 2.0 * t - 3.0 * t * t } else { 0.0 };
            let envelope = VOWEL_LEVEL * (PI * progress).sin().sqrt();
            sound.push(envelope * (pulse + self.breath * noise(rng)));
        }
        for (hertz, bandwidth) in formants.into_iter().zip(BANDWIDTHS) {
            resonate(&mut sound, hertz * self.tract, bandwidth);
        }
        sound
    }
}

/// A two-pole resonator with unit gain at 0 Hz.
fn resonate(sound: &mut [f64], hertz: f64, bandwidth: f64) {
    let radius = (-PI * bandwidth / RATE).exp();
    let last_feedback = 2.0 * radius * (TAU * hertz / RATE).cos();
    let earlier_feedback = -radius * radius;
    let gain = 1.0 - last_feedback - earlier_feedback;
    let mut last = 0.0;
    let mut earlier = 0.0;
    for sample in sound {
        *sample = gain * *sample + last_feedback * last + earlier_feedback * earlier;
        earlier = last;
        last = *sample;
    }
}
