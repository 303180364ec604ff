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
const FLOOR: f64 = 1e-3;

/// The usual time-domain features of surface EMG.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EmgSettings {
    /// The least change that the four counts take note of, as a share of the signal's RMS.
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
    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Emg, Error> {
        Error::require(self.threshold >= 0.0, "threshold", self.threshold, "0 or more")?;
        Error::require(self.ar_order <= 64, "ar_order", self.ar_order, "at most 64")?;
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
        let mut level = Moments::default();
        signal.for_each_block(&mut |block| level.add(block))?;
        let (count, rms, order) = (level.count, level.mean_square().sqrt(), self.settings.ar_order);
        if count < 3.0 {
            return Err(Error::TooShort { samples: count as usize, needed: 3 });
        }
        let least = self.settings.threshold * rms;
        let [mut size, mut logs, mut length, mut squares] = [0.0; 4];
        let [mut crossings, mut turns, mut jumps, mut pulses] = [0; 4];
        let mut autocorrelation = vec![0.0; order + 1];
        with_history(signal, order.max(2), |block, old| {
            for x in block[old..].iter().map(|x| x.abs()) {
                size += x;
                pulses += usize::from(x > least);
            }
            // One logarithm serves a product of many samples, each from 10⁻³ to √count.
            let relative = |x: &f64| (x.abs() / rms).max(FLOOR);
            logs += block[old..]
                .chunks(16)
                .map(|c| c.iter().map(relative).product::<f64>().ln())
                .sum::<f64>();
            for [a, b] in new_runs(block, old) {
                let step = (b - a).abs();
                (length, squares) = (length + step, squares + step * step);
                crossings += usize::from(a * b < 0.0 && step > least);
                jumps += usize::from(step > least);
            }
            turns +=
                new_runs(block, old).filter(|[a, b, c]| (b - a) * (b - c) > least * least).count();
            let centred: Vec<f64> = block.iter().map(|x| x - level.mean).collect();
            for (lag, sum) in autocorrelation.iter_mut().enumerate().take(block.len()) {
                *sum += dot(&centred[old.max(lag)..], &centred[old.max(lag) - lag..]);
            }
        })?;

        let per_second = |events: usize| events as f64 * self.rate / count;
        let mut values = vec![
            size / count,
            size,
            level.mean_square() * count,
            length,
            (squares / (count - 1.0)).sqrt(),
            rms * (logs / count).exp(),
            per_second(crossings),
            per_second(turns),
            per_second(jumps),
            pulses as f64 / count,
        ];
        values.extend(linear_predictor(&autocorrelation));
        finite(values)
    }
}
