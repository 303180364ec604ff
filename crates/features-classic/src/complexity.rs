use dsp_core::{Error, Extractor, Source};
use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::history::with_history;
use crate::moments::Moments;
use crate::{finite, ratio};

const COLUMNS: [&str; 4] = ["permutation_entropy", "length", "asymmetry", "burstiness"];
/// The number of ways to order four samples.
const ORDINAL_PATTERNS: f64 = 24.0;
const MAX_LAG: usize = 4096;

/// How irregular a signal is at several time scales. No column depends on its units.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComplexitySettings {
    /// The scales, in samples.
    pub lags: Vec<usize>,
}

impl Default for ComplexitySettings {
    fn default() -> Self {
        Self { lags: vec![1, 2, 4, 8, 16, 32] }
    }
}

impl ComplexitySettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        let valid = self.lags.is_sorted_by(|a, b| a < b)
            && self.lags.first() >= Some(&1)
            && self.lags.last() <= Some(&MAX_LAG);
        let allowed = format_args!("a rising list within 1 to {MAX_LAG}");
        Error::require(valid, "lags", format_args!("{:?}", self.lags), allowed)
    }

    /// Checks the settings. Any rate will do.
    pub fn plan(&self, _rate: f64) -> Result<Self, Error> {
        self.check()?;
        Ok(self.clone())
    }
}

/// Running sums at one lag. A step is the difference between samples that are `lag` apart.
struct LagSums {
    lag: usize,
    /// How often each ordinal pattern of four samples was seen. The index has a bit for each of
    /// their six comparisons.
    pattern_counts: [usize; 64],
    step_count: f64,
    absolute_steps: f64,
    squared_steps: f64,
    cubed_steps: f64,
}

impl LagSums {
    fn new(lag: usize) -> Self {
        Self {
            lag,
            pattern_counts: [0; 64],
            step_count: 0.0,
            absolute_steps: 0.0,
            squared_steps: 0.0,
            cubed_steps: 0.0,
        }
    }

    /// Adds a block whose first `old` samples have been added before.
    fn add(&mut self, block: &[f64], old: usize) {
        let lag = self.lag;
        count_patterns(&block[old.saturating_sub(3 * lag)..], lag, &mut self.pattern_counts);
        for run in block[old.saturating_sub(lag)..].windows(lag + 1) {
            let step = run[lag] - run[0];
            self.step_count += 1.0;
            self.absolute_steps += step.abs();
            self.squared_steps += step * step;
            self.cubed_steps += step * step * step;
        }
    }

    /// The values of [`COLUMNS`], given the signal's standard deviation.
    fn values(&self, deviation: f64) -> [f64; COLUMNS.len()] {
        let mean_step = self.absolute_steps / self.step_count;
        let rms_step = (self.squared_steps / self.step_count).sqrt();
        let length = ratio(mean_step, deviation);
        let asymmetry = ratio(self.cubed_steps / self.step_count, rms_step.powi(3));
        let burstiness = ratio(rms_step, mean_step);
        [entropy_of(&self.pattern_counts), length, asymmetry, burstiness]
    }
}

/// Counts each ordinal pattern of four samples that are `lag` apart.
fn count_patterns(samples: &[f64], lag: usize, counts: &mut [usize; 64]) {
    // Finding all the patterns before counting any lets the comparisons run in vectors.
    let mut patterns = vec![0; samples.len().saturating_sub(3 * lag)];
    dispatch!(Level::new(), _simd => find_patterns(samples, lag, &mut patterns));
    for pattern in patterns {
        counts[pattern as usize % 64] += 1;
    }
}

#[inline(always)]
fn find_patterns(samples: &[f64], lag: usize, patterns: &mut [u64]) {
    let count = patterns.len();
    let from = |steps: usize| samples.get(steps * lag..).unwrap_or_default();
    let [a, b, c, d] = [&from(0)[..count], &from(1)[..count], &from(2)[..count], &from(3)[..count]];
    for n in 0..count {
        let rises =
            [a[n] <= b[n], a[n] <= c[n], a[n] <= d[n], b[n] <= c[n], b[n] <= d[n], c[n] <= d[n]];
        patterns[n] = rises.into_iter().fold(0, |bits, rise| 2 * bits + u64::from(rise));
    }
}

/// From 0 for a single pattern to 1 for all of them equally often.
fn entropy_of(pattern_counts: &[usize; 64]) -> f64 {
    let total = pattern_counts.iter().sum::<usize>() as f64;
    let mut entropy = 0.0;
    for &count in pattern_counts.iter().filter(|&&count| count > 0) {
        let share = count as f64 / total;
        entropy -= share * share.ln();
    }
    entropy / ORDINAL_PATTERNS.ln()
}

/// The first of the set's columns, for samples that are all at hand.
pub(crate) fn permutation_entropy(samples: &[f64], lag: usize) -> f64 {
    let mut counts = [0; 64];
    count_patterns(samples, lag, &mut counts);
    entropy_of(&counts)
}

impl Extractor for ComplexitySettings {
    fn columns(&self) -> Vec<String> {
        self.lags
            .iter()
            .flat_map(|lag| COLUMNS.map(|name| format!("complexity.{name}.lag{lag}")))
            .collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        self.check()?;
        // A pattern of four samples spans three lags.
        let history = 3 * self.lags[self.lags.len() - 1];
        let mut moments = Moments::default();
        let mut lag_sums: Vec<LagSums> = self.lags.iter().map(|&lag| LagSums::new(lag)).collect();
        with_history(signal, history, |block, old| {
            moments.add(&block[old..]);
            for sums in &mut lag_sums {
                sums.add(block, old);
            }
        })?;
        if moments.count <= history as f64 {
            return Err(Error::TooShort { samples: moments.count as usize, needed: history + 1 });
        }
        let deviation = moments.variance().sqrt();
        finite(lag_sums.iter().flat_map(|sums| sums.values(deviation)).collect())
    }
}
