use dsp_core::{Error, Extractor, Source};
use serde::{Deserialize, Serialize};

use crate::history::{new_runs, with_history};
use crate::moments::Moments;
use crate::{finite, ratio};

const COLUMNS: [&str; 10] = [
    "mean",
    "variance",
    "skewness",
    "kurtosis",
    "rms",
    "range",
    "zero_crossings",
    "mobility",
    "complexity",
    "line_length",
];
/// A second difference takes three samples.
const MIN_SAMPLES: usize = 3;

/// Statistics of the samples themselves. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimeSettings {}

impl TimeSettings {
    /// Always succeeds, since there is nothing to set.
    pub fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Time, Error> {
        self.check()?;
        Ok(Time { rate })
    }
}

/// A mean under this share of the RMS is 0.
const ROUNDING: f64 = 1e-9;

/// Moments, RMS, range, zero crossings, Hjorth's parameters and line length.
#[derive(Debug, Clone)]
pub struct Time {
    rate: f64,
}

impl Extractor for Time {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("time.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let mut samples = Moments::default();
        let mut first_differences = Moments::default();
        let mut second_differences = Moments::default();
        let mut lowest = f64::INFINITY;
        let mut highest = f64::NEG_INFINITY;
        let mut line_length = 0.0;
        with_history(signal, MIN_SAMPLES - 1, |block, old| {
            let first: Vec<f64> = new_runs(block, old).map(|[a, b]| b - a).collect();
            let second: Vec<f64> =
                new_runs(block, old).map(|[a, b, c]| (c - b) - (b - a)).collect();
            samples.add(&block[old..]);
            first_differences.add(&first);
            second_differences.add(&second);
            line_length += first.iter().map(|step| step.abs()).sum::<f64>();
            (lowest, highest) =
                block.iter().fold((lowest, highest), |(low, high), &x| (low.min(x), high.max(x)));
        })?;
        if samples.count < MIN_SAMPLES as f64 {
            return Err(Error::TooShort { samples: samples.count as usize, needed: MIN_SAMPLES });
        }
        let crossings = count_crossings(signal, samples.mean)?;

        let mobility = ratio(first_differences.variance(), samples.variance()).sqrt();
        let slope_mobility =
            ratio(second_differences.variance(), first_differences.variance()).sqrt();
        // What rounding leaves of a mean that cleaning removed would be scaled up and learnt as a feature.
        let is_rounding = samples.mean.abs() < ROUNDING * samples.mean_square().sqrt();
        finite(vec![
            if is_rounding { 0.0 } else { samples.mean },
            samples.variance(),
            samples.skewness(),
            samples.kurtosis(),
            samples.mean_square().sqrt(),
            highest - lowest,
            crossings as f64 * self.rate / samples.count,
            mobility,
            ratio(slope_mobility, mobility),
            line_length / first_differences.count,
        ])
    }
}

/// How many times the signal crosses `level`.
fn count_crossings(signal: &dyn Source, level: f64) -> Result<usize, Error> {
    let mut crossings = 0;
    with_history(signal, 1, |block, old| {
        crossings += new_runs(block, old).filter(|[a, b]| (*a < level) != (*b < level)).count();
    })?;
    Ok(crossings)
}
