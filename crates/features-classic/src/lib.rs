//! Time, frequency, wavelet and speech features of one channel; the [`Balance`], [`Covariance`], [`Ssvep`] and
//! [`Coherence`] of several;
//! and the [`Rhythm`] and [`Likeness`] of events such as heartbeats.
//!
//! Each set's settings plan an [`Extractor`], whose columns have stable
//! names. A ratio that a flat stretch of signal leaves undefined is 0.
//!
//! ```
//! use dsp_core::{Extractor, Signal};
//! use features_classic::SpectralSettings;
//!
//! // Ten seconds of a 10 Hz rhythm.
//! let samples = (0..2560).map(|n| (std::f64::consts::TAU * 10.0 * f64::from(n) / 256.0).sin());
//! let spectral = SpectralSettings::default().plan(256.0)?;
//! let values = spectral.extract(&Signal::new(samples.collect(), 256.0)?)?;
//!
//! let alpha = spectral.columns().iter().position(|name| name == "spectral.relative.alpha");
//! assert!(values[alpha.unwrap()] > 0.99);
//! # Ok::<(), dsp_core::Error>(())
//! ```

mod balance;
mod bands;
mod complexity;
mod contour;
mod eda;
mod emg;
mod entropy;
mod fourier;
mod heart_rhythm;
mod history;
mod hrv;
mod likeness;
mod moments;
mod pairs;
mod rhythm;
mod run;
mod samples;
mod shape;
mod sleep;
mod spectral;
mod speech;
mod ssvep;
mod tachogram;
mod time;
mod usual_beat;
mod wavelet;

pub use balance::{Balance, BalanceSettings};
pub use bands::{BandPreset, Bands};
pub use complexity::ComplexitySettings;
pub use contour::{Contour, ContourSettings};
pub use dsp_core::{self, Error, Extractor, Segment, SegmentExtractor, Signal, Source};
pub use eda::{Eda, EdaSettings};
pub use emg::{Emg, EmgSettings};
pub use heart_rhythm::{HeartRhythm, HeartRhythmSettings};
pub use hrv::{Hrv, HrvSettings};
pub use likeness::{Likeness, TemplateSettings};
pub use pairs::{Coherence, CoherenceSettings, Covariance, CovarianceSettings};
pub use rhythm::{IntervalsSettings, Rhythm};
pub use run::{EarlyRun, RunsSettings};
pub use samples::{Samples, SamplesSettings};
pub use shape::ShapeSettings;
pub use sleep::{Sleep, SleepSettings};
pub use spectral::{Measure, Spectral, SpectralSettings};
pub use speech::{Contours, Speech, SpeechSettings, Voice, VoiceFrame, VoiceSettings};
pub use ssvep::{Ssvep, SsvepSettings};
pub use tachogram::Interpolation;
pub use time::{Time, TimeSettings};
pub use usual_beat::{UsualBeat, UsualBeatSettings};
pub use wavelet::{WaveletBands, WaveletSettings};

fn ratio(part: f64, whole: f64) -> f64 {
    if whole == 0.0 { 0.0 } else { part / whole }
}

fn finite(values: Vec<f64>) -> Result<Vec<f64>, Error> {
    if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(Error::OutOfRange) }
}
