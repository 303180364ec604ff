//! How far one row is from the training rows.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::main_axes;
use learn_core::{Training, matrix};

const MAX_AXES: usize = 32;
/// Added to each variance, so that a direction with none does not decide everything.
const LEAST_VARIANCE: f64 = 0.003;

/// The main axes along which the rows vary, and how much is left in each column. Other equipment
/// moves columns that go together apart, which shows in what is left even while each stays in range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RowModel {
    mean: Array1<f64>,
    /// The main axes, one in each row.
    axes: Array2<f64>,
    axis_variances: Array1<f64>,
    residual_variances: Array1<f64>,
}

fn mean_squares(rows: &Array2<f64>) -> Array1<f64> {
    matrix::mean(rows.mapv(|value| value * value).view()) + LEAST_VARIANCE
}

impl RowModel {
    pub(super) fn fit(training: &Training) -> Self {
        let mean = matrix::mean(training.values());
        let centred = &training.values() - &mean;
        let count = MAX_AXES.min(centred.ncols() / 2).min(centred.nrows() / 4).max(1);
        let axes = main_axes(centred.view(), count, training.seed());
        let (scores, residuals) = split(centred, &axes);
        Self {
            mean,
            axes,
            axis_variances: mean_squares(&scores),
            residual_variances: mean_squares(&residuals),
        }
    }

    pub(super) fn has_width(&self, width: usize) -> bool {
        self.axes.dim() == (self.axis_variances.len(), width)
            && [&self.mean, &self.residual_variances].iter().all(|vector| vector.len() == width)
    }

    pub(super) fn distances(&self, rows: ArrayView2<'_, f64>) -> Vec<Distance> {
        let (scores, residuals) = split(&rows - &self.mean, &self.axes);
        let relative = |part: Array2<f64>, variances: &Array1<f64>| {
            (part.mapv_into(|value| value * value) / variances).sum_axis(Axis(1))
                / variances.len() as f64
        };
        let along_axes = relative(scores, &self.axis_variances);
        let off_axes = relative(residuals, &self.residual_variances);
        let distance = |(along, off): (f64, f64)| Distance {
            whole: (along + off + LEAST_VARIANCE).ln(),
            residual: (off + LEAST_VARIANCE).ln(),
        };
        along_axes.into_iter().zip(off_axes).map(distance).collect()
    }
}

/// A row's squared distance, as a natural logarithm.
#[derive(Clone, Copy)]
pub(super) struct Distance {
    /// The axes and the rest count equally to this.
    pub(super) whole: f64,
    /// The distance in the directions that the axes leave out.
    pub(super) residual: f64,
}

/// Each row's scores on the axes, and what they leave of it.
fn split(centred: Array2<f64>, axes: &Array2<f64>) -> (Array2<f64>, Array2<f64>) {
    let scores = matrix::product(centred.view(), axes.t());
    let residuals = centred - matrix::product(scores.view(), axes.view());
    (scores, residuals)
}
