use dsp_core::{Error, Extractor, Source};
use serde::{Deserialize, Serialize};

use crate::history::with_history;
use crate::moments::Moments;
use crate::{finite, ratio};

const COLUMNS: [&str; 4] = ["permutation_entropy", "length", "asymmetry", "burstiness"];
/// The number of ways to order four samples.
const ORDERS: f64 = 24.0;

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
    /// Checks the settings. Any rate will do.
    pub fn plan(&self, _rate: f64) -> Result<Self, Error> {
        let valid = self.lags.is_sorted_by(|a, b| a < b)
            && self.lags.first() >= Some(&1)
            && self.lags.last() <= Some(&4096);
        Error::require(
            valid,
            "lags",
            format_args!("{:?}", self.lags),
            "a rising list within 1 to 4096",
        )?;
        Ok(self.clone())
    }
}

/// Sums at one lag.
#[derive(Clone)]
struct Scale {
    /// How often four samples came in each order, by the outcomes of their six comparisons.
    orders: [usize; 64],
    /// Of 1, and of the steps' sizes, squares and cubes.
    steps: [f64; 4],
}

impl Extractor for ComplexitySettings {
    fn columns(&self) -> Vec<String> {
        self.lags
            .iter()
            .flat_map(|lag| COLUMNS.map(|name| format!("complexity.{name}.lag{lag}")))
            .collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let reach = 3 * self.plan(signal.rate())?.lags[self.lags.len() - 1];
        let (mut level, mut scales) =
            (Moments::default(), vec![Scale { orders: [0; 64], steps: [0.0; 4] }; self.lags.len()]);
        with_history(signal, reach, |block, old| {
            level.add(&block[old..]);
            for (&lag, Scale { orders, steps }) in self.lags.iter().zip(&mut scales) {
                for run in block[old.saturating_sub(3 * lag)..].windows(3 * lag + 1) {
                    let [a, b, c, d] = [0, 1, 2, 3].map(|i| run[i * lag]);
                    orders[[a <= b, a <= c, a <= d, b <= c, b <= d, c <= d]
                        .into_iter()
                        .fold(0, |code, rises| 2 * code + usize::from(rises))] += 1;
                }
                for run in block[old.saturating_sub(lag)..].windows(lag + 1) {
                    let step = run[lag] - run[0];
                    *steps = [
                        steps[0] + 1.0,
                        steps[1] + step.abs(),
                        steps[2] + step * step,
                        steps[3] + step * step * step,
                    ];
                }
            }
        })?;
        if level.count <= reach as f64 {
            return Err(Error::TooShort { samples: level.count as usize, needed: reach + 1 });
        }
        let values = |Scale { orders, steps: [count, size, square, cube] }: Scale| {
            let (total, rms) = (orders.iter().sum::<usize>() as f64, (square / count).sqrt());
            let shares =
                orders.into_iter().filter(|&seen| seen > 0).map(|seen| seen as f64 / total);
            [
                shares.fold(0.0, |sum, p| sum - p * p.ln()) / ORDERS.ln(),
                ratio(size / count, level.variance().sqrt()),
                ratio(cube / count, rms.powi(3)),
                ratio(rms, size / count),
            ]
        };
        finite(scales.into_iter().flat_map(values).collect())
    }
}
