//! What tells one heart rhythm from another in a strip of ECG.

mod beats;
mod intervals;
mod quality;
mod waves;

use beats::Beats;
use dsp_core::{Error, Extractor, Framing, Signal, Source, Welch, Window, mean_over_pieces};
use serde::{Deserialize, Serialize};

/// A longer signal gives the mean of pieces of this many seconds.
const PIECE_SECONDS: f64 = 120.0;
const LEAST_RATE: f64 = 100.0;
const FRAME_SECONDS: f64 = 2.0;

/// The intervals between beats, the beats' shapes, the activity of the atria and the signal's
/// quality. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HeartRhythmSettings {}

impl HeartRhythmSettings {
    /// Never fails, as there is nothing to set.
    pub fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Plans for ECGs at `rate`, which must be at least 100 Hz.
    pub fn plan(&self, rate: f64) -> Result<HeartRhythm, Error> {
        Error::require(rate >= LEAST_RATE, "the ECG's rate", rate, "at least 100 Hz")?;
        let welch =
            Welch::new(Framing::from_seconds(FRAME_SECONDS, 0.5, rate)?, Window::Hann, rate)?;
        let mut plan = HeartRhythm { rate, welch, columns: Vec::new() };
        // Every column is given whatever the signal is, so a second of silence names them.
        plan.columns = plan.measure(&vec![0.0; rate as usize])?.names;
        Ok(plan)
    }
}

/// Planned [`HeartRhythmSettings`]. No column depends on the signal's gain or polarity. Where no
/// beats are found, the columns that need them are 0.
#[derive(Debug, Clone)]
pub struct HeartRhythm {
    rate: f64,
    welch: Welch,
    columns: Vec<String>,
}

/// Values, each with its column's name.
#[derive(Default)]
struct NamedValues {
    names: Vec<String>,
    values: Vec<f64>,
}

impl NamedValues {
    fn add(&mut self, group: &str, name: &str, value: f64) {
        self.names.push(format!("rhythm.{group}.{name}"));
        self.values.push(value);
    }

    /// Adds some `percentiles` of `values`, named like `name_p50`.
    fn add_percentiles(&mut self, group: &str, name: &str, values: &[f64], percentiles: &[u32]) {
        for &percentile in percentiles {
            let value = dsp_core::statistics::quantile(
                values.iter().copied(),
                f64::from(percentile) / 100.0,
            );
            self.add(group, &format!("{name}_p{percentile}"), value);
        }
    }
}

/// The share of `items` for which `holds` is true, or 0 if there are no items.
fn share<T>(items: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    crate::ratio(items.iter().filter(|item| holds(item)).count() as f64, items.len() as f64)
}

impl HeartRhythm {
    fn measure(&self, samples: &[f64]) -> Result<NamedValues, Error> {
        let ecg = Signal::new(samples.to_vec(), self.rate)?;
        let beats = Beats::find(&ecg)?;
        let mut named = NamedValues::default();
        quality::describe(&ecg, &beats, &self.welch, &mut named)?;
        intervals::describe(&beats, &mut named);
        waves::describe(&ecg, &beats, &self.welch, &mut named)?;
        Ok(named)
    }
}

impl Extractor for HeartRhythm {
    fn columns(&self) -> Vec<String> {
        self.columns.clone()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        mean_over_pieces(signal, (PIECE_SECONDS * self.rate) as usize, |samples| {
            Ok((self.measure(samples)?.values, samples.len() as f64))
        })
    }
}
