use learn_core::{Error, Predict, matrix};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lbfgs;

/// Rows scored at a time in fitting.
const BLOCK: usize = 128;
/// The most parts that the rows are split into for threads.
const SHARES: usize = 16;

/// A linear score for each class, turned into probabilities by softmax.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    pub(crate) coefficients: Array2<f64>,
    pub(crate) intercepts: Array1<f64>,
}

impl LinearModel {
    /// A row for each column of the input, and a column for each class.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.coefficients.view()
    }

    /// Minimises the mean of `loss` plus `penalty`/2 times the squared coefficients.
    ///
    /// `loss(row, scores)` returns a row's loss, and replaces its scores by their derivatives.
    pub(crate) fn minimise(
        rows: ArrayView2<'_, f64>,
        outputs: usize,
        penalty: f64,
        stop: lbfgs::Stop,
        loss: impl Fn(usize, ArrayViewMut1<'_, f64>) -> f64 + Sync,
    ) -> Self {
        let (count, columns) = rows.dim();
        let share = count.div_ceil(SHARES).next_multiple_of(BLOCK);
        // The last row of the parameters is the intercepts.
        let objective = |parameters: &Array2<f64>| {
            let (coefficients, intercepts) = parameters.view().split_at(Axis(0), columns);
            let part = |index: usize| {
                let (mut total, mut gradient) = (0.0, Array2::zeros((outputs, columns + 1)));
                // A block is still in cache when its derivatives are ready.
                for start in (index * share..count.min((index + 1) * share)).step_by(BLOCK) {
                    let block = rows.slice(s![start..count.min(start + BLOCK), ..]);
                    let mut scores = block.dot(&coefficients) + intercepts;
                    total +=
                        (start..).zip(scores.rows_mut()).map(|(row, s)| loss(row, s)).sum::<f64>();
                    general_mat_mul(
                        1.0,
                        &scores.t(),
                        &block,
                        1.0,
                        &mut gradient.slice_mut(s![.., ..columns]),
                    );
                    gradient.column_mut(columns).scaled_add(1.0, &scores.sum_axis(Axis(0)));
                }
                (total, gradient)
            };
            let parts: Vec<_> = (0..count.div_ceil(share)).into_par_iter().map(part).collect();
            let mut gradient = parameters * penalty;
            gradient.row_mut(columns).fill(0.0);
            let mut value = penalty / 2.0 * coefficients.fold(0.0, |sum, w| sum + w * w);
            for (total, part) in parts {
                value += total / count as f64;
                gradient.scaled_add(1.0 / count as f64, &part.t());
            }
            (value, gradient)
        };
        let best = lbfgs::minimise(Array2::zeros((columns + 1, outputs)), stop, objective);
        Self {
            coefficients: best.slice(s![..columns, ..]).to_owned(),
            intercepts: best.row(columns).to_owned(),
        }
    }

    pub(crate) fn scores(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.coefficients.ncols() == self.intercepts.len(), "coefficients")?;
        matrix::check(rows, self.coefficients.nrows())?;
        Ok(matrix::product(rows, self.coefficients.view()) + &self.intercepts)
    }
}

impl Predict for LinearModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut scores = self.scores(rows)?;
        for row in scores.rows_mut() {
            matrix::softmax(row);
        }
        Ok(scores)
    }
}
