//! What a scorer of sleep looks for in an epoch of EEG, EOG or chin EMG.

use std::ops::Range;

use dsp_core::statistics::quantile;
use dsp_core::{Error, Extractor, Framing, Signal, Source, Welch, Window, mean, mean_over_pieces};
use serde::{Deserialize, Serialize};

use crate::complexity::permutation_entropy;
use crate::contour::{PIECE, deviation};
use crate::ratio;

/// All lie below what a recording at 50 Hz keeps, so that any two recordings can be compared.
const BANDS: [(&str, Range<f64>); 6] = [
    ("slow", 0.5..2.0),
    ("delta", 2.0..4.0),
    ("theta", 4.0..8.0),
    ("alpha", 8.0..11.5),
    ("sigma", 11.5..16.0),
    ("beta", 16.0..21.0),
];
const FRAME_SECONDS: f64 = 2.0;
/// A slower channel cannot hold those bands. It is taken for a level, as Sleep-EDF's EMG is.
const LEAST_RATE: f64 = 50.0;
/// Permutation entropy is taken at these lags, in fiftieths of a second.
const LAGS: [usize; 3] = [1, 2, 4];
/// A band's power counts as at least this share of the epoch's mean power.
const LEAST_SHARE: f64 = 1e-9;

/// Band powers, their swings and the signal's regularity. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SleepSettings {}

impl SleepSettings {
    /// Never fails, as there is nothing to set.
    pub fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Sleep, Error> {
        if rate < LEAST_RATE {
            return Ok(Sleep { rate, waves: None });
        }
        let framing = Framing::from_seconds(FRAME_SECONDS, 0.5, rate)?;
        let lags = LAGS.map(|lag| lag * (rate / LEAST_RATE).round() as usize);
        let waves = Waves { welch: Welch::new(framing, Window::Hann, rate)?, lags };
        Ok(Sleep { rate, waves: Some(waves) })
    }
}

/// Planned [`SleepSettings`].
#[derive(Debug, Clone)]
pub struct Sleep {
    rate: f64,
    waves: Option<Waves>,
}

#[derive(Debug, Clone)]
struct Waves {
    welch: Welch,
    /// [`LAGS`], in samples.
    lags: [usize; LAGS.len()],
}

fn finite_log(value: f64) -> f64 {
    value.max(f64::MIN_POSITIVE).ln()
}

impl Waves {
    fn columns() -> Vec<String> {
        let mut names = vec!["power".into(), "usual_power".into()];
        names.extend(BANDS.map(|(band, _)| format!("share.{band}")));
        names.extend(BANDS.map(|(band, _)| format!("swing.{band}")));
        names.extend(["mobility".into(), "complexity".into()]);
        names.extend(LAGS.map(|lag| format!("entropy.{}ms", 20 * lag)));
        names
    }

    fn bins(&self, band: &Range<f64>) -> Range<usize> {
        let bin = |hertz: f64| (hertz / self.welch.resolution()).round() as usize;
        bin(band.start)..bin(band.end)
    }

    fn measure(&self, signal: &Signal) -> Result<Vec<f64>, Error> {
        let step = self.welch.resolution();
        let bins = BANDS.map(|(_, band)| self.bins(&band));
        let mut frames: Vec<[f64; BANDS.len()]> = Vec::new();
        let density = self.welch.density(signal, &mut |periodogram| {
            frames.push(bins.clone().map(|band| step * periodogram[band].iter().sum::<f64>()));
        })?;
        let totals = Vec::from_iter(frames.iter().map(|powers| powers.iter().sum::<f64>()));
        let floor = LEAST_SHARE * mean(&totals);
        let log_totals = Vec::from_iter(totals.iter().map(|total| finite_log(total + floor)));
        let log_powers: [Vec<f64>; BANDS.len()] = std::array::from_fn(|band| {
            frames.iter().map(|powers| finite_log(powers[band] + floor)).collect()
        });

        let mut values = vec![finite_log(mean(&totals)), quantile(log_totals.iter().copied(), 0.5)];
        values.extend(log_powers.iter().map(|band| mean(band) - mean(&log_totals)));
        values.extend(log_powers.iter().map(|band| deviation(band)));
        values.extend(self.hjorth(&density));
        values.extend(self.lags.map(|lag| permutation_entropy(signal.samples(), lag)));
        Ok(values)
    }

    /// Hjorth's mobility, in Hz, and complexity, from the bands alone, so that drift plays no part.
    fn hjorth(&self, density: &[f64]) -> [f64; 2] {
        let bins = self.bins(&(BANDS[0].1.start..BANDS[BANDS.len() - 1].1.end));
        let [power, second, fourth] = [0, 2, 4].map(|order| {
            let term =
                |bin: usize| density[bin] * (bin as f64 * self.welch.resolution()).powi(order);
            bins.clone().map(term).sum::<f64>()
        });
        let mobility = ratio(second, power).sqrt();
        [mobility, ratio(ratio(fourth, second).sqrt(), mobility)]
    }
}

impl Extractor for Sleep {
    fn columns(&self) -> Vec<String> {
        let names = match self.waves {
            Some(_) => Waves::columns(),
            None => vec!["level".into(), "level_swing".into()],
        };
        names.iter().map(|name| format!("sleep.{name}")).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        mean_over_pieces(signal, PIECE, |samples| {
            let level = mean(&Vec::from_iter(samples.iter().map(|sample| sample.abs())));
            Error::require(level > 0.0, "a channel's level", level, "above 0")?;
            let values = match &self.waves {
                Some(waves) => waves.measure(&Signal::new(samples.to_vec(), self.rate)?)?,
                None => vec![level.ln(), deviation(samples) / level],
            };
            Ok((values, samples.len() as f64))
        })
    }
}
