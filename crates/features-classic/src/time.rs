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

/// Statistics of the samples themselves. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TimeSettings {}

impl TimeSettings {
    /// Plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Time, Error> {
        Ok(Time { rate })
    }
}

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
        let [mut level, mut slope, mut bend] = [Moments::default(); 3];
        let (mut least, mut most, mut travelled) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
        with_history(signal, 2, |block, old| {
            let steps: Vec<f64> = new_runs(block, old).map(|[a, b]| b - a).collect();
            level.add(&block[old..]);
            slope.add(&steps);
            bend.add(&new_runs(block, old).map(|[a, b, c]| (c - b) - (b - a)).collect::<Vec<_>>());
            travelled += steps.iter().map(|step| step.abs()).sum::<f64>();
            (least, most) =
                block.iter().fold((least, most), |(low, high), &x| (low.min(x), high.max(x)));
        })?;
        if level.count < 3.0 {
            return Err(Error::TooShort { samples: level.count as usize, needed: 3 });
        }
        let mut crossings = 0;
        with_history(signal, 1, |block, old| {
            crossings += new_runs(block, old)
                .filter(|[a, b]| (*a < level.mean) != (*b < level.mean))
                .count();
        })?;

        let mobility = ratio(slope.variance(), level.variance()).sqrt();
        finite(vec![
            level.mean,
            level.variance(),
            level.skewness(),
            level.kurtosis(),
            level.mean_square().sqrt(),
            most - least,
            crossings as f64 * self.rate / level.count,
            mobility,
            ratio(ratio(bend.variance(), slope.variance()).sqrt(), mobility),
            travelled / slope.count,
        ])
    }
}
