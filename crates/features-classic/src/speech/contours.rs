//! Speech, frame by frame.

use dsp_core::{Error, Framing, Pitch, PitchTracker, Spectrogram, mean};

use super::formants::Formants;
use super::timbre::{BANDS, CEPSTRA, SHAPE, Timbre, decibels};
use super::{SpeechSettings, cycles};

pub(super) const HOP_SECONDS: f64 = 0.01;
const FRAME_SECONDS: f64 = 0.025;
/// Mel bands are floored this many dB under the strongest of any frame.
const RANGE_DB: f32 = 80.0;
/// Loudness grows as this power of a band's intensity, after Stevens.
const LOUDNESS_EXPONENT: f32 = 0.3;

/// What is measured around every 10 ms of speech, from its first sample on.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Contours {
    /// The pitch of the voiced frames.
    pub pitch: Vec<Option<Pitch>>,
    /// Their first three formants, each as a frequency and a bandwidth in Hz.
    pub formants: Vec<Option<[[f64; 2]; 3]>>,
    /// The level of each mel band, in dB.
    pub mel: Vec<[f32; BANDS]>,
    /// The mel-frequency cepstrum, as librosa gives it.
    pub mfcc: Vec<[f32; CEPSTRA]>,
    /// The sum of the bands' loudnesses, as the level in dB of one band that is as loud.
    pub loudness: Vec<f32>,
    /// For each pair of neighbouring voice cycles, the difference in their periods over their mean.
    pub jitter: Vec<f32>,
    /// The same for their amplitudes.
    pub shimmer: Vec<f32>,
    pub(super) shape: Vec<[f32; SHAPE.len()]>,
}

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
        Error::require(
            (8000.0..=192_000.0).contains(&rate),
            "the rate",
            rate,
            "from 8 to 192 kHz for speech; for another kind of signal, use --recipe classic",
        )?;
        let framing =
            Framing::new((FRAME_SECONDS * rate) as usize, (HOP_SECONDS * rate).round() as usize)?;
        let nfft = framing.length().next_power_of_two();
        Ok(Self {
            rate,
            framing,
            spectrogram: Spectrogram::new(framing, nfft)?,
            tracker: PitchTracker::new(
                settings.pitch_floor,
                settings.pitch_ceiling,
                framing.hop(),
                rate,
            )?,
            timbre: Timbre::new(nfft, rate)?,
            formants: Formants::new(rate / nfft as f64, rate),
        })
    }

    pub(super) fn contours(&self, samples: &[f64]) -> Result<Contours, Error> {
        let (length, centre) = (self.framing.length(), mean(samples));
        if samples.len() < 2 * length {
            return Err(Error::TooShort { samples: samples.len(), needed: 2 * length });
        }
        let peak =
            f64::from_bits(samples.iter().map(|x| (x - centre).abs().to_bits()).max().unwrap_or(0));
        if !peak.is_normal() {
            return Err(if peak == 0.0 { Error::Flat } else { Error::OutOfRange });
        }
        // At a peak of 1, `f32` is safe in any units. The scale comes back as a level.
        let (scale, gain) = (peak.recip(), 20.0 * peak.log10() as f32);
        let mut padded = vec![0.0; length / 2];
        padded.extend(samples.iter().map(|x| ((x - centre) * scale) as f32));
        padded.resize(samples.len() + length, 0.0);
        let scaled = &padded[length / 2..][..samples.len()];

        let pitch = self.tracker.track(scaled);
        let [jitter, shimmer] =
            cycles::perturbations(scaled, &pitch, self.framing.hop(), self.rate);
        let (mut found, mut previous) =
            (Contours { pitch, jitter, shimmer, ..Contours::default() }, Vec::new());
        self.spectrogram.for_each(&padded, |power| {
            let mut bands = self.timbre.bank.apply(power);
            found.formants.push(found.pitch[found.mel.len()].and_then(|_| self.formants.of(power)));
            found.mel.push(std::array::from_fn(|_| decibels(bands.next().unwrap_or(0.0)) + gain));
            found.shape.push(self.timbre.shape(power, &mut previous));
        });
        let top = found.mel.as_flattened().iter().copied().fold(f32::MIN, f32::max);
        found
            .mel
            .as_flattened_mut()
            .iter_mut()
            .for_each(|level| *level = level.max(top - RANGE_DB));
        found.mfcc = found.mel.iter().map(|levels| self.timbre.cepstrum(levels)).collect();
        let loudness = |level: &f32| {
            ((level - top) * (LOUDNESS_EXPONENT * std::f32::consts::LN_10 / 10.0)).exp()
        };
        found.loudness = found
            .mel
            .iter()
            .map(|levels| top + decibels(levels.iter().map(loudness).sum()) / LOUDNESS_EXPONENT)
            .collect();
        Ok(found)
    }
}
