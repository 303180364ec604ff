//! A clinician's voice report: a few measures, each in its usual unit.

use dsp_core::statistics::{centred, quantile};
use dsp_core::{Error, Extractor, Pitch, Source, decibels, dot, mean, mean_over_pieces};
use serde::{Deserialize, Serialize};

use super::phonation::PhonationMeter;
use super::{Contours, PIECE_SECONDS, Speech, SpeechSettings};

/// Capping the periodicity caps the harmonics-to-noise ratio, at 40 dB.
const MAX_PERIODICITY: f64 = 0.9999;

const COLUMNS: [&str; 15] = [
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
    "cpps_db",
    "h1_h2_db",
];

/// Pitch, jitter, shimmer, harmonics-to-noise ratio, formants, CPPS and H1–H2, in Hz, percent and dB.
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
        Ok(Voice { speech: self.0.plan(rate)?, meter: PhonationMeter::new()? })
    }
}

/// Planned [`VoiceSettings`].
#[derive(Debug, Clone)]
pub struct Voice {
    speech: Speech,
    meter: PhonationMeter,
}

/// The measures of one frame. All but the time and the loudness are of voiced frames alone.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct VoiceFrame {
    /// The frame's middle, in seconds.
    pub time: f64,
    /// The [loudness](Contours::loudness) in dB, unless there is only digital silence around.
    pub loudness: Option<f64>,
    /// The pitch, in Hz.
    pub pitch: Option<f64>,
    /// The harmonics-to-noise ratio, in dB.
    pub harmonics_to_noise: Option<f64>,
    /// The first three formants, in Hz.
    pub formants: Option<[f64; 3]>,
    /// The smoothed cepstral peak prominence, in dB.
    pub cpps: Option<f64>,
    /// The level of the first harmonic over the second's, in dB, with no correction for the formants.
    pub h1_h2: Option<f64>,
}

impl VoiceFrame {
    /// The names of its [`values`](Self::values).
    pub const COLUMNS: [&str; 9] = [
        "time",
        "loudness_db",
        "pitch_hz",
        "hnr_db",
        "f1_hz",
        "f2_hz",
        "f3_hz",
        "cpps_db",
        "h1_h2_db",
    ];

    /// Its measures, as a row.
    pub fn values(&self) -> [Option<f64>; Self::COLUMNS.len()] {
        let [f1, f2, f3] = self.formants.map_or([None; 3], |formants| formants.map(Some));
        let Self { time, loudness, pitch, harmonics_to_noise, cpps, h1_h2, .. } = *self;
        [Some(time), loudness, pitch, harmonics_to_noise, f1, f2, f3, cpps, h1_h2]
    }
}

impl Voice {
    /// The measures of a frame every 10 ms, which the features summarise.
    pub fn frames(&self, signal: &dyn Source) -> Result<Vec<VoiceFrame>, Error> {
        signal.require_rate(self.speech.analyser.rate)?;
        let hop = self.speech.hop_seconds();
        let mut all = Vec::new();
        let mut start = 0.0;
        mean_over_pieces(signal, (PIECE_SECONDS * signal.rate()) as usize, |samples| {
            let seconds = samples.len() as f64 / signal.rate();
            let mut frames = match self.speech.contours(samples) {
                Ok(contours) => self.frames_of(samples, &contours)?,
                Err(Error::Flat | Error::TooShort { .. }) => Vec::new(),
                Err(other) => return Err(other),
            };
            // A frame at a piece's very end is the next one's first.
            frames.resize((seconds / hop - 1e-6).ceil() as usize, VoiceFrame::default());
            for (index, frame) in frames.into_iter().enumerate() {
                all.push(VoiceFrame { time: start + index as f64 * hop, ..frame });
            }
            start += seconds;
            Ok((Vec::new(), 1.0))
        })?;
        Ok(all)
    }

    /// The frames of one piece, without their times.
    fn frames_of(&self, samples: &[f64], contours: &Contours) -> Result<Vec<VoiceFrame>, Error> {
        let Contours { pitch, formants, loudness, .. } = contours;
        let rate = self.speech.analyser.rate;
        let phonation = self.meter.of(samples, rate, pitch, self.speech.hop_seconds())?;
        let harmonics_to_noise = |pitch: Pitch| {
            let harmonic_share = pitch.periodicity.min(MAX_PERIODICITY);
            decibels(harmonic_share / (1.0 - harmonic_share))
        };
        let frame = |index: usize| VoiceFrame {
            time: 0.0,
            loudness: Some(loudness[index].into()),
            pitch: pitch[index].map(|pitch| pitch.hertz),
            harmonics_to_noise: pitch[index].map(harmonics_to_noise),
            formants: formants[index].map(|all| all.map(|[hertz, _]| hertz)),
            cpps: phonation[index].map(|phonation| phonation.cpps),
            h1_h2: phonation[index].map(|phonation| phonation.h1_h2),
        };
        Ok((0..formants.len()).map(frame).collect())
    }
}

impl Extractor for Voice {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("voice.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.speech.analyser.rate)?;
        let mut measures = VoiceMeasures::default();
        let mut frames_before = 0;
        // Medians do not average, so the pieces are only gathered here.
        mean_over_pieces(signal, (PIECE_SECONDS * signal.rate()) as usize, |samples| {
            let first_frame = frames_before;
            frames_before +=
                (samples.len() as f64 / signal.rate() / self.speech.hop_seconds()) as usize;
            let contours = self.speech.contours(samples)?;
            measures.add(first_frame, &self.frames_of(samples, &contours)?, &contours);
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
    cpps: Vec<f64>,
    h1_h2: Vec<f64>,
    jitter: Vec<f64>,
    shimmer: Vec<f64>,
}

impl VoiceMeasures {
    fn add(&mut self, first_frame: usize, frames: &[VoiceFrame], contours: &Contours) {
        for (position, frame) in (first_frame..).zip(frames) {
            let Some(pitch) = frame.pitch else { continue };
            self.first_voiced.get_or_insert(position);
            self.last_voiced = position;
            self.pitch.push(pitch);
            self.harmonics_to_noise.extend(frame.harmonics_to_noise);
            self.cpps.extend(frame.cpps);
            self.h1_h2.extend(frame.h1_h2);
            for (track, hertz) in self.formants.iter_mut().zip(frame.formants.into_iter().flatten())
            {
                track.push(hertz);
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
            mean(&self.cpps),
            quantile(self.h1_h2.iter().copied(), 0.5),
        ])
    }
}
