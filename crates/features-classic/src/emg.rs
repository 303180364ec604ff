use dsp_core::{Error, Extractor, Source, dot, linear_predictor};
use serde::{Deserialize, Serialize};

use crate::finite;
use crate::history::{new_runs, with_history};
use crate::moments::Moments;

const COLUMNS: [&str; 10] = [
    "mav",
    "iemg",
    "ssi",
    "waveform_length",
    "dasdv",
    "log_detector",
    "zero_crossings",
    "slope_changes",
    "willison",
    "myopulse",
];
/// In the log detector, a sample counts as at least this share of the RMS.
const LOG_FLOOR: f64 = 1e-3;
/// One logarithm serves the product of this many samples. Relative to the RMS each is from 10⁻³
/// to √count, so the product stays in range.
const SAMPLES_PER_LOG: usize = 16;
/// A change of slope takes three samples.
const MIN_SAMPLES: usize = 3;
const MAX_AR_ORDER: usize = 64;

/// The usual time-domain features of surface EMG.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmgSettings {
    /// The threshold of the zero-crossing, slope-change, Willison and myopulse counts, as a share
    /// of the signal's RMS.
    pub threshold: f64,
    /// The number of autoregressive coefficients.
    pub ar_order: usize,
}

impl Default for EmgSettings {
    fn default() -> Self {
        Self { threshold: 0.2, ar_order: 4 }
    }
}

impl EmgSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        Error::require(self.threshold >= 0.0, "threshold", self.threshold, "0 or more")?;
        let allowed = format_args!("at most {MAX_AR_ORDER}");
        Error::require(self.ar_order <= MAX_AR_ORDER, "ar_order", self.ar_order, allowed)
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Emg, Error> {
        self.check()?;
        Ok(Emg { settings: self.clone(), rate })
    }
}

/// Planned [`EmgSettings`].
#[derive(Debug, Clone)]
pub struct Emg {
    settings: EmgSettings,
    rate: f64,
}

impl Extractor for Emg {
    fn columns(&self) -> Vec<String> {
        let orders = (1..=self.settings.ar_order).map(|order| format!("emg.ar{order}"));
        COLUMNS.map(|name| format!("emg.{name}")).into_iter().chain(orders).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let mut moments = Moments::default();
        signal.for_each_block(&mut |block| moments.add(block))?;
        let count = moments.count;
        if count < MIN_SAMPLES as f64 {
            return Err(Error::TooShort { samples: count as usize, needed: MIN_SAMPLES });
        }
        let rms = moments.mean_square().sqrt();
        let threshold = self.settings.threshold * rms;
        let order = self.settings.ar_order;

        let mut sums = EmgSums::default();
        let mut autocorrelation = vec![0.0; order + 1];
        with_history(signal, order.max(MIN_SAMPLES - 1), |block, old| {
            sums.add_samples(&block[old..], rms, threshold);
            sums.add_steps(block, old, threshold);
            add_autocorrelation(&mut autocorrelation, block, old, moments.mean);
        })?;

        let per_second = |events: usize| events as f64 * self.rate / count;
        let mut values = vec![
            sums.absolute_values / count,
            sums.absolute_values,
            moments.mean_square() * count,
            sums.absolute_steps,
            (sums.squared_steps / (count - 1.0)).sqrt(),
            rms * (sums.relative_logs / count).exp(),
            per_second(sums.zero_crossings),
            per_second(sums.slope_changes),
            per_second(sums.large_steps),
            sums.large_samples as f64 / count,
        ];
        values.extend(linear_predictor(&autocorrelation));
        finite(values)
    }
}

/// Running sums and counts. A step is the difference between neighbouring samples, and "large"
/// means over the threshold.
#[derive(Default)]
struct EmgSums {
    absolute_values: f64,
    /// Σ ln(|x| / RMS).
    relative_logs: f64,
    large_samples: usize,
    absolute_steps: f64,
    squared_steps: f64,
    large_steps: usize,
    zero_crossings: usize,
    slope_changes: usize,
}

impl EmgSums {
    fn add_samples(&mut self, samples: &[f64], rms: f64, threshold: f64) {
        for sample in samples {
            self.absolute_values += sample.abs();
            self.large_samples += usize::from(sample.abs() > threshold);
        }
        let relative = |sample: &f64| (sample.abs() / rms).max(LOG_FLOOR);
        let log_of_product = |chunk: &[f64]| chunk.iter().map(relative).product::<f64>().ln();
        self.relative_logs += samples.chunks(SAMPLES_PER_LOG).map(log_of_product).sum::<f64>();
    }

    fn add_steps(&mut self, block: &[f64], old: usize, threshold: f64) {
        for [a, b] in new_runs(block, old) {
            let step = (b - a).abs();
            self.absolute_steps += step;
            self.squared_steps += step * step;
            self.zero_crossings += usize::from(a * b < 0.0 && step > threshold);
            self.large_steps += usize::from(step > threshold);
        }
        for [a, b, c] in new_runs(block, old) {
            self.slope_changes += usize::from((b - a) * (b - c) > threshold * threshold);
        }
    }
}

/// Adds to each lag's sum the products whose later sample is new in this block.
fn add_autocorrelation(sums: &mut [f64], block: &[f64], old: usize, mean: f64) {
    let centred: Vec<f64> = block.iter().map(|sample| sample - mean).collect();
    for (lag, sum) in sums.iter_mut().enumerate().take(block.len()) {
        let start = old.max(lag);
        *sum += dot(&centred[start..], &centred[start - lag..]);
    }
}
