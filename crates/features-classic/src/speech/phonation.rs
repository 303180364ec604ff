//! How breathy or pressed a voice is: its smoothed cepstral peak prominence (CPPS), and H1–H2.
//!
//! CPPS follows Praat, with the settings that clinical studies of it use: a cepstrogram from 60 Hz, every
//! 2 ms and up to 5 kHz, smoothed over 10 ms and 1 ms of quefrency, with a straight, robust trend.

use std::f64::consts::TAU;
use std::ops::Range;

use dsp_core::statistics::quantile;
use dsp_core::{
    Complex, Error, Pitch, Resampler, Spectrum, SpectrumScratch, Stage, decibels, mean,
};

const RATE: f64 = 10_000.0;
/// A Gaussian window of six periods at 60 Hz.
const LENGTH: usize = 1000;
const NFFT: usize = 1024;
const BINS: usize = NFFT / 2 + 1;
const PRE_EMPHASIS_HZ: f64 = 50.0;
/// A frame's cepstrum is the mean of this many, each this many samples after the last.
const AVERAGED_FRAMES: usize = 5;
const STEP: usize = 20;
/// Each quefrency is averaged over this many.
const AVERAGED_QUEFRENCIES: usize = 10;
/// The peak is sought between the periods of 330 and 60 Hz, and the trend is fitted from 1 ms on.
const PEAK_QUEFRENCIES: Range<usize> = 31..167;
const FIRST_OF_TREND: usize = 10;
/// A harmonic is sought within this share of the pitch.
const HARMONIC_REACH: f64 = 0.1;

/// The measures of one voiced frame, in dB.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Phonation {
    pub(super) cpps: f64,
    pub(super) h1_h2: f64,
}

/// The planned transforms.
#[derive(Debug, Clone)]
pub(super) struct PhonationMeter {
    spectrum: Spectrum<f64>,
    /// The transform from a log spectrum, which is even, to its cepstrum.
    cepstrum: Spectrum<f64>,
}

impl PhonationMeter {
    pub(super) fn new() -> Result<Self, Error> {
        let edge = (-12.0f64).exp();
        let weight = |index: usize| {
            let offset = (index as f64 - (LENGTH - 1) as f64 / 2.0) / (LENGTH + 1) as f64;
            ((-48.0 * offset * offset).exp() - edge) / (1.0 - edge)
        };
        Ok(Self {
            spectrum: Spectrum::new((0..LENGTH).map(weight).collect(), NFFT)?,
            cepstrum: Spectrum::new(vec![1.0; NFFT], NFFT)?,
        })
    }

    /// The measures of each frame that has a `pitch`. Those are `hop_seconds` apart, from the first of
    /// the `samples`, which are at this `rate`.
    pub(super) fn of(
        &self,
        samples: &[f64],
        rate: f64,
        pitch: &[Option<Pitch>],
        hop_seconds: f64,
    ) -> Result<Vec<Option<Phonation>>, Error> {
        let resampled = Resampler::new(rate, RATE)?.run(samples)?;
        let peak = resampled.iter().fold(f64::MIN_POSITIVE, |peak, sample| sample.abs().max(peak));
        let reach = (LENGTH + (AVERAGED_FRAMES - 1) * STEP) / 2;
        let mut padded = vec![0.0; reach + 1];
        padded.extend(
            resampled.array_windows().map(|[before, now]| (now - emphasis() * before) / peak),
        );
        padded.resize(padded.len() + 2 * reach, 0.0);

        let mut scratch = SpectrumScratch::default();
        let mut of_frame = |(frame, pitch): (usize, &Option<Pitch>)| {
            let start = (frame as f64 * hop_seconds * RATE).round() as usize;
            let around = padded.get(start..start + 2 * reach);
            pitch.zip(around).map(|(pitch, around)| self.measure(around, pitch.hertz, &mut scratch))
        };
        pitch.iter().enumerate().map(|frame| of_frame(frame).transpose()).collect()
    }

    fn measure(
        &self,
        around: &[f64],
        hertz: f64,
        scratch: &mut SpectrumScratch<f64>,
    ) -> Result<Phonation, Error> {
        let mut bins = [Complex::ZERO; BINS];
        let mut levels = [0.0; NFFT];
        let mut cepstrum = [0.0; BINS];
        let mut h1_h2 = 0.0;
        for (index, frame) in around.windows(LENGTH).step_by(STEP).enumerate() {
            self.spectrum.transform(frame, &mut bins, scratch)?;
            for (bin, value) in bins.iter().enumerate() {
                levels[bin] = level(value.norm_sqr());
                levels[(NFFT - bin) % NFFT] = levels[bin];
            }
            if index == AVERAGED_FRAMES / 2 {
                h1_h2 = harmonic(&levels, hertz, 1.0) - harmonic(&levels, hertz, 2.0);
            }
            self.cepstrum.transform(&levels, &mut bins, scratch)?;
            cepstrum.iter_mut().zip(&bins).for_each(|(sum, value)| *sum += value.norm_sqr());
        }
        Ok(Phonation { cpps: prominence(&cepstrum), h1_h2 })
    }
}

fn emphasis() -> f64 {
    (-TAU * PRE_EMPHASIS_HZ / RATE).exp()
}

fn level(power: f64) -> f64 {
    decibels(power.max(f64::MIN_POSITIVE))
}

/// The level that the harmonic with this `number` had before pre-emphasis.
fn harmonic(levels: &[f64; NFFT], pitch: f64, number: f64) -> f64 {
    let bin = |hertz: f64| usize::min((hertz * NFFT as f64 / RATE).round() as usize, BINS - 1);
    let hertz = number * pitch;
    let near = bin(hertz - HARMONIC_REACH * pitch).max(1)..=bin(hertz + HARMONIC_REACH * pitch);
    let peak = near.max_by(|&a, &b| levels[a].total_cmp(&levels[b])).unwrap_or(1);
    // In dB a Gaussian window's peak is a parabola, whose top may lie between the bins.
    let [before, at, after] = [peak - 1, peak, peak + 1].map(|bin| levels[bin]);
    let is_peak = at > before && at > after;
    let rise =
        if is_peak { (after - before).powi(2) / (8.0 * (2.0 * at - before - after)) } else { 0.0 };
    let gain = (1.0 - emphasis() * Complex::cis(-TAU * hertz / RATE)).norm_sqr();
    at + rise - decibels(gain)
}

/// How far the peak of a power `cepstrum` stands above its trend, once it is smoothed.
fn prominence(cepstrum: &[f64; BINS]) -> f64 {
    let smoothed = |at: usize| {
        let first = at.saturating_sub(AVERAGED_QUEFRENCIES / 2);
        level(mean(&cepstrum[first..BINS.min(first + AVERAGED_QUEFRENCIES)]))
    };
    let levels: [f64; BINS] = std::array::from_fn(smoothed);
    let peak = PEAK_QUEFRENCIES.max_by(|&a, &b| levels[a].total_cmp(&levels[b])).unwrap_or(0);

    // Theil's line: the median slope between the two halves' points, through the median point.
    let half = (BINS - FIRST_OF_TREND) / 2;
    let rises = (FIRST_OF_TREND..BINS - half).map(|at| levels[at + half] - levels[at]);
    let slope = quantile(rises, 0.5) / half as f64;
    let at_peak = (FIRST_OF_TREND..BINS).map(|at| levels[at] + slope * (peak as f64 - at as f64));
    levels[peak] - quantile(at_peak, 0.5)
}
