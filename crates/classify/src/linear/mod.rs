mod products;

use learn_core::{Error, Predict, matrix};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis, s};
use products::{LANES, Lanes};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lbfgs;

/// Rows scored at a time in fitting.
const BLOCK: usize = 48;
/// The most parts that the rows are split into for threads.
const SHARES: usize = 8;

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
        let (share, rows) =
            (count.div_ceil(SHARES).next_multiple_of(BLOCK), rows.as_standard_layout());
        let (values, groups) = (rows.as_slice().unwrap_or_default(), outputs.div_ceil(LANES));
        // The last row of the parameters is the intercepts.
        let objective = |parameters: &Array2<f64>| {
            let (coefficients, intercepts) = parameters.view().split_at(Axis(0), columns);
            let lanes = |group: usize, column: usize| {
                std::array::from_fn(|lane| {
                    coefficients.get((column, group * LANES + lane)).copied().unwrap_or(0.0)
                })
            };
            let weights: Vec<Vec<Lanes>> = (0..groups)
                .map(|group| (0..columns).map(|column| lanes(group, column)).collect())
                .collect();
            let part = |(index, values): (usize, &[f64])| {
                let (mut total, mut gradient) =
                    (0.0, vec![vec![[0.0; LANES]; columns + 1]; groups]);
                let (mut scores, mut own) =
                    (vec![[[0.0; LANES]; BLOCK]; groups], Array1::zeros(outputs));
                // A block is still in cache when its derivatives are ready.
                for (block, start) in
                    values.chunks(BLOCK * columns).zip((index * share..).step_by(BLOCK))
                {
                    let height = block.len() / columns;
                    weights.iter().zip(&mut scores).for_each(|(weights, scores)| {
                        products::scores(block, weights, &mut scores[..height])
                    });
                    for (row, number) in (0..height).zip(start..) {
                        (0..outputs).for_each(|k| {
                            own[k] = scores[k / LANES][row][k % LANES] + intercepts[[0, k]]
                        });
                        total += loss(number, own.view_mut());
                        for (k, &slope) in own.iter().enumerate() {
                            scores[k / LANES][row][k % LANES] = slope;
                            gradient[k / LANES][columns][k % LANES] += slope;
                        }
                    }
                    gradient.iter_mut().zip(&scores).for_each(|(gradient, slopes)| {
                        products::add_gradient(block, slopes, &mut gradient[..columns])
                    });
                }
                (total, gradient)
            };
            let mut parts: Vec<_> =
                values.par_chunks(share * columns).enumerate().map(part).collect();
            let (mut total, mut sums) = parts.pop().unwrap_or_default();
            for (own, gradient) in parts {
                total += own;
                for (sums, own) in sums.iter_mut().zip(gradient) {
                    sums.as_flattened_mut()
                        .iter_mut()
                        .zip(own.as_flattened())
                        .for_each(|(sum, own)| *sum += own);
                }
            }
            let mut gradient = Array2::from_shape_fn((columns + 1, outputs), |(column, k)| {
                sums[k / LANES][column][k % LANES] / count as f64
            });
            gradient.slice_mut(s![..columns, ..]).scaled_add(penalty, &coefficients);
            (
                total / count as f64 + penalty / 2.0 * coefficients.fold(0.0, |sum, w| sum + w * w),
                gradient,
            )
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
