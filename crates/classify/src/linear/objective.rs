//! The penalised mean loss of a linear model, and its gradient.
//!
//! Outputs are packed in groups of [`LANES`] for SIMD: output `k` is lane `k % LANES` of group
//! `k / LANES`.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, s};
use rayon::prelude::*;

use super::products::{self, LANES, Lanes};

/// Rows scored at a time. A block is still in cache when its derivatives are ready.
const BLOCK: usize = 48;
/// The most parts that the rows are split into for threads.
const MAX_PARTS: usize = 8;

/// What [`LinearModel::minimise`](super::LinearModel::minimise) minimises.
pub(super) struct Objective<'a, L> {
    /// The rows, one after another.
    pub(super) values: &'a [f64],
    pub(super) columns: usize,
    pub(super) outputs: usize,
    pub(super) penalty: f64,
    pub(super) loss: L,
}

/// The loss and its gradient, summed over some rows.
#[derive(Default)]
struct Sums {
    loss: f64,
    /// For each group of outputs, an entry for each column and then one for the intercepts.
    gradient: Vec<Vec<Lanes>>,
}

impl Sums {
    fn add(&mut self, other: &Self) {
        self.loss += other.loss;
        for (group, other) in self.gradient.iter_mut().zip(&other.gradient) {
            for (sum, term) in group.as_flattened_mut().iter_mut().zip(other.as_flattened()) {
                *sum += term;
            }
        }
    }
}

impl<L: Fn(usize, ArrayViewMut1<'_, f64>) -> f64 + Sync> Objective<'_, L> {
    /// The value and the gradient at `parameters`, whose last row is the intercepts.
    pub(super) fn evaluate(&self, parameters: &Array2<f64>) -> (f64, Array2<f64>) {
        let coefficients = parameters.slice(s![..self.columns, ..]);
        let intercepts = parameters.row(self.columns);
        let weights = pack(coefficients);

        let rows = self.values.len() / self.columns;
        let part_rows = rows.div_ceil(MAX_PARTS).next_multiple_of(BLOCK);
        let parts = self.values.par_chunks(part_rows * self.columns).enumerate();
        let mut part_sums: Vec<Sums> = parts
            .map(|(index, part)| self.sum_part(part, index * part_rows, &weights, intercepts))
            .collect();
        let mut sums = part_sums.pop().unwrap_or_default();
        for part in &part_sums {
            sums.add(part);
        }

        let mut gradient = Array2::from_shape_fn(parameters.dim(), |(column, k)| {
            sums.gradient[k / LANES][column][k % LANES] / rows as f64
        });
        gradient.slice_mut(s![..self.columns, ..]).scaled_add(self.penalty, &coefficients);
        let squared_norm = coefficients.fold(0.0, |sum, weight| sum + weight * weight);
        let value = sums.loss / rows as f64 + self.penalty / 2.0 * squared_norm;
        (value, gradient)
    }

    /// Sums over the rows in `part`, the first of which is number `first_row`.
    fn sum_part(
        &self,
        part: &[f64],
        first_row: usize,
        weights: &[Vec<Lanes>],
        intercepts: ArrayView1<'_, f64>,
    ) -> Sums {
        let Self { columns, outputs, .. } = *self;
        let groups = weights.len();
        let mut loss = 0.0;
        let mut gradient = vec![vec![[0.0; LANES]; columns + 1]; groups];
        // Both of these hold scores at first, and then the loss's derivatives by those scores.
        let mut block_scores = vec![[[0.0; LANES]; BLOCK]; groups];
        let mut row_scores = Array1::zeros(outputs);

        let block_starts = (first_row..).step_by(BLOCK);
        for (block, start) in part.chunks(BLOCK * columns).zip(block_starts) {
            let height = block.len() / columns;
            for (weights, scores) in weights.iter().zip(&mut block_scores) {
                products::scores(block, weights, &mut scores[..height]);
            }
            for (row, row_number) in (0..height).zip(start..) {
                for k in 0..outputs {
                    row_scores[k] = block_scores[k / LANES][row][k % LANES] + intercepts[k];
                }
                loss += (self.loss)(row_number, row_scores.view_mut());
                for (k, &slope) in row_scores.iter().enumerate() {
                    block_scores[k / LANES][row][k % LANES] = slope;
                    gradient[k / LANES][columns][k % LANES] += slope;
                }
            }
            for (gradient, slopes) in gradient.iter_mut().zip(&block_scores) {
                products::add_gradient(block, slopes, &mut gradient[..columns]);
            }
        }
        Sums { loss, gradient }
    }
}

/// For each group of outputs, an entry for each column. Lanes past the last output are zero.
fn pack(coefficients: ArrayView2<'_, f64>) -> Vec<Vec<Lanes>> {
    let (columns, outputs) = coefficients.dim();
    let mut packed = vec![vec![[0.0; LANES]; columns]; outputs.div_ceil(LANES)];
    for ((column, k), &coefficient) in coefficients.indexed_iter() {
        packed[k / LANES][column][k % LANES] = coefficient;
    }
    packed
}
