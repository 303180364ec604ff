//! Made-up backgrounds. Each is a loop, so that memory does not follow a recording's length.

use std::f64::consts::{PI, TAU};

use dsp_core::{Complex, from_spectrum};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::filters::uneven_level;
use crate::is_audio;
use dsp_core::level::scaled;

/// The samples in a loop.
const LENGTH: usize = 1 << 16;
/// Noise is shaped in bands that are about this many times narrower than their frequency.
const BANDS_UNDER_BIN: usize = 128;
const HARMONICS: u32 = 20;
/// The ranges of a voice's first three formants.
const FORMANTS_HZ: [[f64; 2]; 3] = [[300.0, 800.0], [900.0, 2300.0], [2400.0, 3300.0]];
const FORMANT_WIDTH_HZ: f64 = 120.0;

/// Gaussian noise with this amplitude at each frequency, which is a share of the Nyquist rate.
fn shaped(rng: &mut impl Rng, amplitude: impl Fn(f64) -> f64) -> Vec<f64> {
    let at_bin = |bin: usize| amplitude(2.0 * bin as f64 / LENGTH as f64);
    let mut bins = vec![Complex::default()];
    while bins.len() <= LENGTH / 2 {
        // Every shape is smooth over so narrow a band, so a straight line stands for it.
        let first = bins.len();
        let width = first.div_ceil(BANDS_UNDER_BIN).min(LENGTH / 2 + 1 - first);
        let start = at_bin(first);
        let slope = (at_bin(first + width) - start) / width as f64;
        for step in 0..width {
            let white = Complex::new(rng.sample(StandardNormal), rng.sample(StandardNormal));
            bins.push(white * (start + slope * step as f64));
        }
    }
    from_spectrum(bins)
}

/// Makes noise of a colour from white to brown, with bumps. Half of the time it swells and fades.
pub(crate) fn coloured(rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let db_per_octave = rng.gen_range(-6.0..1.0);
    // Below this it is level, or brown noise would spend all its power where nothing listens.
    let corner = if is_audio(rate) { rng.gen_range(10.0..200.0) / (rate / 2.0) } else { 0.005 };
    let bumps = uneven_level(rng.gen_range(0.0..5.0), rng);
    let level = |share: f64| db_per_octave * share.max(corner).log2() + bumps(share);
    let mut samples = shaped(rng, |share| dsp_core::amplitude_of(level(share)));
    if rng.gen_bool(0.5) {
        let swells = f64::from(rng.gen_range(1..=12));
        let turn = Complex::cis(TAU * swells / LENGTH as f64);
        let mut phase = Complex::cis(rng.gen_range(0.0..TAU));
        let depth = rng.gen_range(0.0..0.9);
        for sample in &mut samples {
            *sample *= 1.0 + depth * phase.im;
            phase *= turn;
        }
    }
    samples
}

/// Noise that is nearly all under half a hertz.
pub(crate) fn drift(rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let corner = rng.gen_range(0.1..0.5) / (rate / 2.0);
    shaped(rng, |share| (1.0 + (share / corner).powi(4)).recip())
}

/// A rate of under twice the mains frequency gives that frequency's alias.
pub(crate) fn hum(rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mains = if rng.gen_bool(0.5) { 50.0 } else { 60.0 };
    let fall = rng.gen_range(0.5..3.0);
    let mut bins = vec![Complex::default(); LENGTH / 2 + 1];
    for harmonic in (1..=HARMONICS).map(f64::from) {
        let cycles_per_sample = harmonic * mains / rate;
        if harmonic == 1.0 || cycles_per_sample < 0.5 {
            let folded = (cycles_per_sample - cycles_per_sample.round()).abs();
            let amplitude = rng.gen_range(0.3..1.0) * harmonic.powf(-fall);
            bins[(folded * LENGTH as f64).round() as usize] +=
                Complex::from_polar(amplitude, rng.gen_range(0.0..TAU));
        }
    }
    from_spectrum(bins)
}

/// Bursts of noise that start at once and die away, at random times.
pub(crate) fn clicks(rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut samples = vec![0.0; LENGTH];
    let count = if is_audio(rate) { rng.gen_range(3..30) } else { rng.gen_range(20..100) };
    for _ in 0..count {
        let seconds = rng.gen_range(0.001..0.03) * if is_audio(rate) { 1.0 } else { 5.0 };
        let length = (seconds * rate) as usize + 1;
        let height = rng.gen_range(0.1..1.0);
        let dullness = rng.gen_range(0.0..0.95);
        let start = rng.gen_range(0..LENGTH);
        let mut dulled = 0.0;
        for step in 0..length {
            dulled = dullness * dulled + rng.sample::<f64, _>(StandardNormal);
            let fading = 1.0 - step as f64 / length as f64;
            samples[(start + step) % LENGTH] += height * fading * fading * dulled;
        }
    }
    samples
}

/// A few voices, each a run of random vowels.
pub(crate) fn babble(rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let mut samples = vec![0.0; LENGTH];
    for _ in 0..rng.gen_range(2..=8) {
        let usual_pitch = rng.gen_range(90.0..260.0);
        let mut start = rng.gen_range(0..LENGTH);
        let end = start + LENGTH;
        while start < end {
            let length = (rng.gen_range(0.12..0.35) * rate) as usize + 1;
            let vowel = scaled(vowel(length, usual_pitch, rate, rng), rng.gen_range(-12.0..0.0));
            for (step, sample) in vowel.iter().enumerate() {
                samples[(start + step) % LENGTH] += sample;
            }
            start += length;
        }
    }
    samples
}

/// Pulses at a gliding pitch, through three resonances, swelling and then fading.
fn vowel(length: usize, usual_pitch: f64, rate: f64, rng: &mut impl Rng) -> Vec<f64> {
    let [first_pitch, last_pitch] = [(); 2].map(|()| usual_pitch * rng.gen_range(0.8..1.25));
    let radius = (-PI * FORMANT_WIDTH_HZ / rate).exp();
    let feedbacks = FORMANTS_HZ.map(|[lowest, highest]| {
        2.0 * radius * (TAU * rng.gen_range(lowest..highest) / rate).cos()
    });
    let mut earlier = [[0.0; 2]; FORMANTS_HZ.len()];
    let mut phase = 0.0;
    let progress_step = (length as f64).recip();
    let sample_seconds = rate.recip();
    let mut samples = vec![0.0; length];
    // In one pass, the resonances need not wait for each other.
    for (step, out) in samples.iter_mut().enumerate() {
        let progress = step as f64 * progress_step;
        phase += (first_pitch + (last_pitch - first_pitch) * progress) * sample_seconds;
        if phase >= 1.0 {
            phase = f64::fract(phase);
        }
        // A sawtooth falls by 6 dB an octave, as the voice's source does once it has left the lips.
        let mut sample = (phase - 0.5) * 4.0 * progress * (1.0 - progress);
        for (feedback, earlier) in feedbacks.iter().zip(&mut earlier) {
            sample = (sample - radius * radius * earlier[1]) + feedback * earlier[0];
            *earlier = [sample, earlier[0]];
        }
        *out = sample;
    }
    samples
}
