//! Being less sure of rows that may be from another corpus, though they are not far enough out to flag.
//!
//! Held-out speakers share their corpus's room, sentences and language, so a calibration on them is too
//! sure of any other corpus. Such a corpus shows in what the training rows' main axes leave unexplained.

use ndarray::{ArrayViewMut1, aview1};
use serde::{Deserialize, Serialize};

use learn_core::matrix;

/// Residuals are measured from the held-out rows' median, in units of its distance from this quantile.
const FAR_QUANTILE: f64 = 0.9;
/// The least that such a unit is taken to be, in ln residual.
const LEAST_UNIT: f64 = 0.1;
/// Between these two residuals, the weight of a row's evidence falls evenly from 1 to the least.
const RAMP: [f64; 2] = [0.5, 1.25];
const LEAST_WEIGHT: f64 = 0.2;

/// How much a row's evidence counts, given its ln residual.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Wariness {
    /// The ln residuals between which the weight falls.
    ramp: [f64; 2],
    /// The held-out rows' geometric mean weight, which calibration has already allowed for.
    usual_weight: f64,
}

impl Wariness {
    /// Takes the ln residuals of rows that were held out.
    pub(super) fn fit(mut residuals: Vec<f64>) -> Self {
        residuals.sort_by(f64::total_cmp);
        let [median, far] =
            [0.5, FAR_QUANTILE].map(|share| quantile::linear_of_sorted(&residuals, share));
        let ramp = RAMP.map(|units| median + units * (far - median).max(LEAST_UNIT));
        let log_weights = aview1(&residuals).mapv(|residual| weight_on(ramp, residual).ln());
        Self { ramp, usual_weight: log_weights.mean().unwrap_or(0.0).exp() }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.ramp[0] < self.ramp[1] && self.usual_weight > 0.0
    }

    /// Raises a row's probabilities to the power of its weight. Their order stays the same.
    pub(super) fn temper(&self, mut probabilities: ArrayViewMut1<'_, f64>, residual: f64) {
        let power = weight_on(self.ramp, residual) / self.usual_weight;
        probabilities.mapv_inplace(|probability| power * probability.max(f64::MIN_POSITIVE).ln());
        matrix::softmax(probabilities);
    }
}

fn weight_on([start, end]: [f64; 2], residual: f64) -> f64 {
    let way_down = ((residual - start) / (end - start)).clamp(0.0, 1.0);
    1.0 - way_down * (1.0 - LEAST_WEIGHT)
}
