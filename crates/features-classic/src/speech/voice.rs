//! A clinician's voice report: a few measures, each in its usual unit.

use dsp_core::statistics::{centred, quantile};
use dsp_core::{Error, Extractor, Source, decibels, dot, mean, mean_over_pieces};
use serde::{Deserialize, Serialize};

use super::{Contours, PIECE_SECONDS, Speech, SpeechSettings};

/// Capping the periodicity caps the harmonics-to-noise ratio, at 40 dB.
const MAX_PERIODICITY: f64 = 0.9999;

const COLUMNS: [&str; 13] = [
    "pitch_median_hz",
    "pitch_mean_hz",
    "pitch_sd_hz",
    "pitch_p5_hz",
    "pitch_p95_hz",
    "voiced_percent",
    "jitter_percent",
    "shimmer_percent",
    "shimmer_db",
    "hnr_db",
    "f1_hz",
    "f2_hz",
    "f3_hz",
];

/// Pitch, jitter, shimmer, harmonics-to-noise ratio and formants, in Hz, percent and dB.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct VoiceSettings(pub SpeechSettings);

impl VoiceSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        self.0.check()
    }

    /// Checks the settings, and plans for speech at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Voice, Error> {
        Ok(Voice(self.0.plan(rate)?))
    }
}

/// Planned [`VoiceSettings`].
#[derive(Debug, Clone)]
pub struct Voice(Speech);

impl Extractor for Voice {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("voice.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.0.analyser.rate)?;
        let mut measures = VoiceMeasures::default();
        let mut frames_before = 0;
        // Medians do not average, so the pieces are only gathered here.
        mean_over_pieces(signal, (PIECE_SECONDS * signal.rate()) as usize, |samples| {
            let first_frame = frames_before;
            frames_before += (samples.len() as f64 / signal.rate() / self.0.hop_seconds()) as usize;
            measures.add(first_frame, &self.0.contours(samples)?);
            Ok((Vec::new(), 1.0))
        })?;
        Ok(measures.summary()?.to_vec())
    }
}

/// The measures of every voiced frame and every cycle so far.
#[derive(Default)]
struct VoiceMeasures {
    first_voiced: Option<usize>,
    last_voiced: usize,
    pitch: Vec<f64>,
    harmonics_to_noise: Vec<f64>,
    formants: [Vec<f64>; 3],
    jitter: Vec<f64>,
    shimmer: Vec<f64>,
}

impl VoiceMeasures {
    fn add(&mut self, first_frame: usize, contours: &Contours) {
        for (frame, pitch) in (first_frame..).zip(&contours.pitch) {
            let Some(pitch) = pitch else { continue };
            self.first_voiced.get_or_insert(frame);
            self.last_voiced = frame;
            self.pitch.push(pitch.hertz);
            let harmonic_share = pitch.periodicity.min(MAX_PERIODICITY);
            self.harmonics_to_noise.push(decibels(harmonic_share / (1.0 - harmonic_share)));
        }
        for frame in contours.formants.iter().flatten() {
            for (track, [hertz, _]) in self.formants.iter_mut().zip(frame) {
                track.push(*hertz);
            }
        }
        self.jitter.extend(contours.jitter.iter().copied().map(f64::from));
        self.shimmer.extend(contours.shimmer.iter().copied().map(f64::from));
    }

    /// The values of [`COLUMNS`]. No number is made up for a measure that could not be taken.
    fn summary(&self) -> Result<[f64; COLUMNS.len()], Error> {
        let first_voiced = self.first_voiced.ok_or(Error::Unvoiced)?;
        if [&self.jitter, &self.shimmer, &self.formants[0]]
            .iter()
            .any(|measures| measures.is_empty())
        {
            return Err(Error::NoCycles);
        }
        let pitch_at = |fraction: f64| quantile(self.pitch.iter().copied(), fraction);
        let deviations = centred(&self.pitch);
        let voiced_frames = self.pitch.len() as f64;
        let spoken_frames = (self.last_voiced + 1 - first_voiced) as f64;
        // Two amplitudes that differ by the share s of their mean have the ratio (2 + s) / (2 − s).
        let in_decibels = |share: &f64| 20.0 * ((2.0 + share) / (2.0 - share)).log10();
        let shimmer_db: Vec<f64> = self.shimmer.iter().map(in_decibels).collect();
        let [f1, f2, f3] =
            self.formants.each_ref().map(|track| quantile(track.iter().copied(), 0.5));
        Ok([
            pitch_at(0.5),
            mean(&self.pitch),
            (dot(&deviations, &deviations) / voiced_frames).sqrt(),
            pitch_at(0.05),
            pitch_at(0.95),
            100.0 * voiced_frames / spoken_frames,
            100.0 * mean(&self.jitter),
            100.0 * mean(&self.shimmer),
            mean(&shimmer_db),
            mean(&self.harmonics_to_noise),
            f1,
            f2,
            f3,
        ])
    }
}
