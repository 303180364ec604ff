use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use learn_core::{Error, Transform, matrix};

/// Brings every column to a like size and tames its tails. Trees take their columns unscaled, and
/// one with a long tail would otherwise hide any change among its small values.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    medians: Array1<f64>,
    /// 0 for a constant column, which no classifier can have used.
    factors: Array1<f64>,
}

impl Scale {
    pub(super) fn fit(rows: ArrayView2<'_, f64>) -> Self {
        let (_, deviations) = matrix::mean_and_deviation(rows);
        let mut medians = Vec::new();
        let mut factors = Vec::new();
        for (column, deviation) in rows.columns().into_iter().zip(deviations) {
            let mut sorted = column.to_vec();
            sorted.sort_unstable_by(f64::total_cmp);
            let middle_range =
                quantile::linear_of_sorted(&sorted, 0.9) - quantile::linear_of_sorted(&sorted, 0.1);
            let spread = middle_range.max(0.1 * deviation);
            medians.push(quantile::linear_of_sorted(&sorted, 0.5));
            factors.push(if spread.is_normal() { spread.recip() } else { 0.0 });
        }
        Self { medians: medians.into(), factors: factors.into() }
    }
}

impl Transform for Scale {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.factors.len() == self.medians.len(), "guard")?;
        matrix::check(rows, self.medians.len())?;
        let scaled = (&rows - &self.medians) * &self.factors;
        // The middle four fifths of a normal column span 2.56 deviations.
        Ok(scaled.mapv_into(|value| 2.56 * matrix::asinh(value)))
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        input.to_vec()
    }
}
