//! Skin conductance: its slow tonic level, and the responses that ride on that.

use dsp_core::{Error, Extractor, Filter, Source, mean, mean_over_pieces};
use serde::{Deserialize, Serialize};

use crate::contour::{PIECE, deviation, slope};

const COLUMNS: [&str; 7] = [
    "tonic.mean",
    "tonic.slope",
    "phasic.log_deviation",
    "responses.per_minute",
    "responses.amplitude",
    "responses.rise_seconds",
    "responses.log_sum",
];
/// What is slower than this, in Hz, is tonic.
const TONIC_HZ: f64 = 0.05;
/// What is faster than this is noise.
const NOISE_HZ: f64 = 3.0;
/// Below this rate a response's rise falls between samples.
const LEAST_RATE: f64 = 1.0;
/// The tonic level of a shorter stretch cannot be told from a response.
const LEAST_SECONDS: f64 = 5.0;
/// A sensor that is off the skin reads exactly 0. With a greater share of that, nothing is measured.
const MOST_ZEROS: f64 = 0.1;
/// A logarithm's argument is raised by this share of the least amplitude.
const LOG_FLOOR: f64 = 0.01;

/// Electrodermal activity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EdaSettings {
    /// The least rise that is a response, in the signal's unit. The default is for microsiemens.
    pub least_amplitude: f64,
}

impl Default for EdaSettings {
    fn default() -> Self {
        Self { least_amplitude: 0.02 }
    }
}

impl EdaSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        let least = self.least_amplitude;
        Error::require(least > 0.0 && least.is_finite(), "least_amplitude", least, "above 0")
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Eda, Error> {
        self.check()?;
        Error::require(rate >= LEAST_RATE, "the rate", rate, "at least 1 Hz for `eda`")?;
        let smoothing = if rate > 2.0 * NOISE_HZ {
            Some(Filter::butterworth(4, None, Some(NOISE_HZ), rate)?)
        } else {
            None
        };
        Ok(Eda {
            least_amplitude: self.least_amplitude,
            rate,
            smoothing,
            tonic: Filter::butterworth(2, None, Some(TONIC_HZ), rate)?,
            phasic: Filter::butterworth(2, Some(TONIC_HZ), None, rate)?,
        })
    }
}

/// Planned [`EdaSettings`].
#[derive(Debug, Clone)]
pub struct Eda {
    least_amplitude: f64,
    rate: f64,
    smoothing: Option<Filter>,
    tonic: Filter,
    phasic: Filter,
}

/// A rise of the phasic part, from a trough to the next peak.
struct Response {
    amplitude: f64,
    rise_seconds: f64,
}

impl Extractor for Eda {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("eda.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        mean_over_pieces(signal, PIECE, |piece| Ok((self.measure(piece)?, piece.len() as f64)))
    }
}

impl Eda {
    fn measure(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        let needed = (LEAST_SECONDS * self.rate) as usize;
        if samples.len() < needed {
            return Err(Error::TooShort { samples: samples.len(), needed });
        }
        let zeros = samples.iter().filter(|&&sample| sample == 0.0).count();
        if zeros as f64 > MOST_ZEROS * samples.len() as f64 {
            return Err(Error::Flat);
        }
        let smooth = match &self.smoothing {
            Some(filter) => filter.zero_phase(samples)?,
            None => samples.to_vec(),
        };
        let tonic = self.tonic.zero_phase(&smooth)?;
        let phasic = self.phasic.zero_phase(&smooth)?;
        let responses = self.responses(&phasic);
        let count = responses.len() as f64;
        let amplitudes: f64 = responses.iter().map(|response| response.amplitude).sum();
        let rises: f64 = responses.iter().map(|response| response.rise_seconds).sum();
        let minutes = samples.len() as f64 / self.rate / 60.0;
        let floor = LOG_FLOOR * self.least_amplitude;
        Ok(vec![
            mean(&tonic),
            slope(&tonic) * self.rate,
            (deviation(&phasic) + floor).ln(),
            count / minutes,
            crate::ratio(amplitudes, count),
            crate::ratio(rises, count),
            (amplitudes / minutes + self.least_amplitude).ln(),
        ])
    }

    /// A rise that either end of the signal cuts off is not counted.
    fn responses(&self, phasic: &[f64]) -> Vec<Response> {
        let mut responses = Vec::new();
        let mut trough = None;
        for (position, &[before, at, after]) in (1..).zip(phasic.array_windows()) {
            if at <= before && at < after {
                trough = Some(position);
            } else if at >= before
                && at > after
                && let Some(onset) = trough.take()
            {
                let rise_seconds = (position - onset) as f64 / self.rate;
                responses.push(Response { amplitude: at - phasic[onset], rise_seconds });
            }
        }
        responses.retain(|response| response.amplitude >= self.least_amplitude);
        responses
    }
}
