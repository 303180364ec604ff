use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// A value is outside a range if it passes an end by this share of the range.
const MARGIN: f64 = 0.1;
/// A row is unfamiliar if more than this share of its values are outside, beyond what chance gives.
const SHARE: f64 = 0.05;

/// The least and the most that each column was in some rows, to tell when a new row is unlike them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ranges {
    rows: usize,
    ends: Vec<[f64; 2]>,
}

impl Ranges {
    /// The ranges of `values`.
    pub fn of(values: ArrayView2<'_, f64>) -> Self {
        let ends = |column: ArrayView1<'_, f64>| {
            column.fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)])
        };
        Self { rows: values.nrows(), ends: values.columns().into_iter().map(ends).collect() }
    }

    /// Whether many of `row`'s values lie well outside them.
    pub fn excludes(&self, row: ArrayView1<'_, f64>) -> bool {
        let is_outside = |(&x, &[low, high]): (&f64, &[f64; 2])| {
            f64::max(low - x, x - high) > MARGIN * (high - low)
        };
        let share = row.iter().zip(&self.ends).filter(|&pair| is_outside(pair)).count() as f64
            / self.ends.len() as f64;
        // A row like the others falls outside a column's range with a chance of 2 / (rows + 1).
        share > SHARE + 2.0 / (self.rows as f64 + 1.0)
    }
}
