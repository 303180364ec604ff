//! Speech, frame by frame.

use dsp_core::{Error, Framing, Pitch, PitchTracker, Spectrogram, mean};

use fearless_simd::{Level, dispatch};

use super::SpeechSettings;
use super::cycles::{self, Perturbations};
use super::formants::Formants;
use super::timbre::{BANDS, CEPSTRA, SHAPE, Timbre, decibels};

pub(super) const HOP_SECONDS: f64 = 0.01;
const FRAME_SECONDS: f64 = 0.025;
const MIN_RATE: f64 = 8000.0;
pub(super) const MAX_RATE: f64 = 192_000.0;
/// Mel bands are floored this many dB under the strongest of any frame.
const RANGE_DB: f32 = 80.0;
/// Loudness grows as this power of a band's intensity, after Stevens.
const LOUDNESS_EXPONENT: f32 = 0.3;

/// Measurements of frames centred every 10 ms, from the first sample on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contours {
    /// The pitch of the voiced frames.
    pub pitch: Vec<Option<Pitch>>,
    /// The first three formants of the voiced frames, each as a frequency and a bandwidth in Hz.
    pub formants: Vec<Option<[[f64; 2]; 3]>>,
    /// The level of each mel band, in dB.
    pub mel: Vec<[f32; BANDS]>,
    /// The mel-frequency cepstrum, as librosa gives it.
    pub mfcc: Vec<[f32; CEPSTRA]>,
    /// The sum of the bands' loudnesses, as the level in dB of one band that is as loud.
    pub loudness: Vec<f32>,
    /// For each pair of neighbouring glottal cycles, the difference in period divided by the mean.
    pub jitter: Vec<f32>,
    /// For each such pair, the difference in amplitude divided by the mean.
    pub shimmer: Vec<f32>,
    /// The measures of spectral shape named in [`SHAPE`].
    pub(super) shape: Vec<[f32; SHAPE.len()]>,
}

/// The planned transforms that take samples to [`Contours`].
#[derive(Clone)]
pub(super) struct Analyser {
    pub(super) rate: f64,
    framing: Framing,
    spectrogram: Spectrogram,
    tracker: PitchTracker,
    timbre: Timbre,
    formants: Formants,
}

impl Analyser {
    pub(super) fn new(settings: &SpeechSettings, rate: f64) -> Result<Self, Error> {
        let allowed =
            "from 8 to 192 kHz for speech; for another kind of signal, use other features";
        Error::require((MIN_RATE..=MAX_RATE).contains(&rate), "the rate", rate, allowed)?;
        let length = (FRAME_SECONDS * rate) as usize;
        let hop = (HOP_SECONDS * rate).round() as usize;
        let framing = Framing::new(length, hop)?;
        let nfft = length.next_power_of_two();
        Ok(Self {
            rate,
            framing,
            spectrogram: Spectrogram::new(framing, nfft)?,
            tracker: PitchTracker::new(settings.pitch_floor, settings.pitch_ceiling, hop, rate)?,
            timbre: Timbre::new(nfft, rate)?,
            formants: Formants::new(rate / nfft as f64, rate),
        })
    }

    pub(super) fn contours(&self, samples: &[f64]) -> Result<Contours, Error> {
        let length = self.framing.length();
        if samples.len() < 2 * length {
            return Err(Error::TooShort { samples: samples.len(), needed: 2 * length });
        }
        let centre = mean(samples);
        let peak = peak_about(samples, centre)?;
        // At a peak of 1, `f32` is safe in any units. The scale is added back to the levels.
        let scale = peak.recip();
        let peak_db = 20.0 * peak.log10() as f32;
        // Half a frame of zeros on each side centres the first frame on the first sample.
        let mut padded = Vec::with_capacity(samples.len() + length);
        padded.resize(length / 2, 0.0);
        padded.extend(samples.iter().map(|x| ((x - centre) * scale) as f32));
        padded.resize(samples.len() + length, 0.0);
        let scaled = &padded[length / 2..][..samples.len()];

        let pitch = self.tracker.track(scaled);
        let Perturbations { jitter, shimmer } =
            cycles::perturbations(scaled, &pitch, self.framing.hop(), self.rate);
        let mut contours = Contours { pitch, jitter, shimmer, ..Contours::default() };
        self.add_spectral_contours(&mut contours, &padded, peak_db);
        self.add_mel_summaries(&mut contours);
        Ok(contours)
    }

    /// Fills in the formants, mel levels and spectral shape. The pitch must be there already.
    fn add_spectral_contours(&self, contours: &mut Contours, padded: &[f32], peak_db: f32) {
        let mut previous_roots = Vec::new();
        let mut previous_magnitudes = Vec::new();
        self.spectrogram.for_each(padded, |power| {
            let frame = contours.mel.len();
            let is_voiced = contours.pitch[frame].is_some();
            contours.formants.push(if is_voiced {
                self.formants.of(power, &mut previous_roots)
            } else {
                None
            });
            contours.mel.push(self.timbre.mel_levels(power).map(|level| level + peak_db));
            contours.shape.push(self.timbre.shape(power, &mut previous_magnitudes));
        });
    }

    /// Floors the mel levels, and fills in the cepstrum and loudness from them.
    fn add_mel_summaries(&self, contours: &mut Contours) {
        let strongest = contours.mel.as_flattened().iter().copied().fold(f32::MIN, f32::max);
        for level in contours.mel.as_flattened_mut() {
            *level = level.max(strongest - RANGE_DB);
        }
        contours.mfcc = contours.mel.iter().map(|levels| self.timbre.cepstrum(levels)).collect();
        contours.loudness = contours.mel.iter().map(|levels| loudness(levels, strongest)).collect();
    }
}

/// The largest distance of a sample from `centre`, if it is one that can be divided by.
fn peak_about(samples: &[f64], centre: f64) -> Result<f64, Error> {
    // Comparing bit patterns vectorises.
    let largest_bits = dispatch!(Level::new(), _simd => {
        let mut largest_bits = 0;
        for sample in samples {
            largest_bits = (sample - centre).abs().to_bits().max(largest_bits);
        }
        largest_bits
    });
    let peak = f64::from_bits(largest_bits);
    if !peak.is_normal() {
        return Err(if peak == 0.0 { Error::Flat } else { Error::OutOfRange });
    }
    Ok(peak)
}

/// A frame's loudness in dB. Working relative to `reference_db` keeps the sum within `f32`.
fn loudness(mel_levels: &[f32; BANDS], reference_db: f32) -> f32 {
    let log_loudness_per_db = LOUDNESS_EXPONENT * std::f32::consts::LN_10 / 10.0;
    let band_loudness = |level: &f32| ((level - reference_db) * log_loudness_per_db).exp();
    let total = mel_levels.iter().map(band_loudness).sum();
    reference_db + decibels(total) / LOUDNESS_EXPONENT
}
