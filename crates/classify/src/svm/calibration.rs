//! From machines' decisions to class probabilities.

use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1};
use serde::{Deserialize, Serialize};

use super::Contest;
use crate::LinearModel;
use crate::lbfgs::Stop;

/// Keeps every pairwise probability away from 0 and 1.
const LEAST_PROBABILITY: f64 = 1e-7;
/// Fewer held-out rows than this on either side cannot support a fit.
const LEAST_ROWS: usize = 3;
const STOP: Stop = Stop { tolerance: 1e-7, max_iterations: 100 };

/// Platt's sigmoid: the probability of the positive class, given a decision.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Sigmoid {
    slope: f64,
    offset: f64,
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

/// ln(1 + eˣ), in a form that cannot overflow.
fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

impl Sigmoid {
    /// The sigmoid of a machine with too few held-out rows to calibrate on.
    const UNCALIBRATED: Self = Self { slope: 2.0, offset: 0.0 };
    /// The sigmoid of a machine that learnt nothing. It gives about one half for any decision.
    const NEARLY_FLAT: Self = Self { slope: 0.01, offset: 0.0 };

    /// Fits held-out decisions. Rows are weighted as they were for the machine, so that class
    /// weights keep their effect.
    pub(super) fn fit(
        decisions: ArrayView1<'_, f64>,
        truth: &[usize],
        (positive, negative): Contest,
        weights: &[f64],
    ) -> Self {
        let takes_part = |class: usize| class == positive || negative.is_none_or(|n| n == class);
        let rows: Vec<usize> = (0..truth.len()).filter(|&row| takes_part(truth[row])).collect();
        let positives = rows.iter().filter(|&&row| truth[row] == positive).count();
        let negatives = rows.len() - positives;
        if positives.min(negatives) < LEAST_ROWS {
            return Self::UNCALIBRATED;
        }
        // Targets just short of 0 and 1 keep the fit finite when the classes separate.
        let negative_target = 1.0 / (negatives + 2) as f64;
        let positive_target = 1.0 - 1.0 / (positives + 2) as f64;
        let cross_entropy = |index: usize, mut score: ArrayViewMut1<'_, f64>| {
            let class = truth[rows[index]];
            let target = if class == positive { positive_target } else { negative_target };
            let x = score[0];
            score[0] = weights[class] * (logistic(x) - target);
            weights[class] * (softplus(x) - target * x)
        };
        let values = Array2::from_shape_fn((rows.len(), 1), |(index, _)| decisions[rows[index]]);
        let line = LinearModel::minimise(values.view(), 1, 0.0, STOP, cross_entropy);
        let slope = line.coefficients[[0, 0]];
        // A machine that learnt nothing can look backwards on held-out rows. Never invert it.
        if slope > 0.0 { Self { slope, offset: line.intercepts[0] } } else { Self::NEARLY_FLAT }
    }

    pub(super) fn apply(self, decision: f64) -> f64 {
        let probability = logistic(self.slope * decision + self.offset);
        probability.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY)
    }
}

/// Class probabilities from each contest's probability for its positive class.
///
/// Pairs are coupled by the rule of Price, Knerr, Personnaz and Dreyfus: a class's probability is
/// 1 / (1 + the sum of the odds against it).
pub(super) fn combine(classes: usize, wins: impl Iterator<Item = (Contest, f64)>) -> Array1<f64> {
    let mut odds_against = Array1::zeros(classes);
    for ((positive, negative), win) in wins {
        odds_against[positive] += (1.0 - win) / win;
        if let Some(negative) = negative {
            odds_against[negative] += win / (1.0 - win);
        }
    }
    // A class in no contest had no training rows.
    let shares = odds_against.mapv(|odds: f64| if odds > 0.0 { 1.0 / (1.0 + odds) } else { 0.0 });
    &shares / shares.sum().max(f64::MIN_POSITIVE)
}
