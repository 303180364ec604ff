//! Covariance matrices as points in the flat space that touches their mean.

use std::f64::consts::SQRT_2;

use learn_core::{Error, Fit, Training, Transform, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::{
    DEFAULT_SHRINKAGE, TriangleLayout, check_shrinkage, of_positive, whitening, with_eigenvalues,
};
use crate::eigen;
use crate::tracing::{ColumnValue, Trace};

/// The mean is that of at most this many evenly spaced rows.
const MAX_ROWS: usize = 200;
const MAX_ITERATIONS: usize = 10;
/// The mean is found once a step moves it by less than this.
const TOLERANCE: f64 = 1e-3;

/// Replaces each covariance matrix by its logarithm relative to the training rows' geometric mean.
/// Lengths are then Riemannian distances from that mean, which no mixing of the channels changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tangent {
    /// How far each matrix is first drawn towards a multiple of the identity.
    pub shrinkage: f64,
}

impl Default for Tangent {
    fn default() -> Self {
        Self { shrinkage: DEFAULT_SHRINKAGE }
    }
}

/// A fitted [`Tangent`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TangentSpace {
    layout: TriangleLayout,
    /// One over the square root of the mean.
    whitening: Array2<f64>,
}

fn logarithm(whitening: &Array2<f64>, square: &Array2<f64>) -> Result<Array2<f64>, Error> {
    of_positive(&whitening.dot(square).dot(whitening), f64::ln)
}

impl Fit for Tangent {
    type Fitted = TangentSpace;

    fn check(&self) -> Result<(), Error> {
        check_shrinkage(self.shrinkage)
    }

    fn fit(&self, training: &Training) -> Result<TangentSpace, Error> {
        self.check()?;
        let layout = TriangleLayout::find(training, self.shrinkage)?;
        let values = training.values();
        let rows = values.rows().into_iter().step_by(values.nrows().div_ceil(MAX_ROWS));
        let squares = Vec::from_iter(rows.map(|row| layout.matrix(row)));
        let mut mean = layout.matrix(matrix::mean(values).view());
        for _ in 0..MAX_ITERATIONS {
            let whitening = whitening(&mean)?;
            let mut step = Array2::zeros(mean.dim());
            for point in map_jobs(squares.len(), |row| logarithm(&whitening, &squares[row])) {
                step.scaled_add(1.0 / squares.len() as f64, &point?);
            }
            let root = of_positive(&mean, f64::sqrt)?;
            mean = root.dot(&with_eigenvalues(&step, f64::exp)?).dot(&root);
            if step.pow2().sum().sqrt() < TOLERANCE {
                break;
            }
        }
        Ok(TangentSpace { layout, whitening: whitening(&mean)? })
    }
}

impl TangentSpace {
    /// Gives the `effects` of the tangent's entries to the channels' variances. `change` is what moved in each
    /// column that the step gave.
    ///
    /// The whitening spreads one channel's power over its neighbours' entries. So the slopes are taken apart
    /// into sources, whose place among the channels is known.
    pub(crate) fn effects_of_variances(
        &self,
        change: &Array1<f64>,
        effects: &Array1<f64>,
    ) -> Result<Array1<f64>, Error> {
        let layout = &self.layout;
        let mut slopes = Array2::zeros((layout.size, layout.size));
        let mut moved = slopes.clone();
        for ((a, b), column) in layout.entries().zip(layout.start..) {
            if change[column] != 0.0 {
                let scale = if a == b { 1.0 } else { SQRT_2 };
                for entry in [[a, b], [b, a]] {
                    slopes[entry] = effects[column] / change[column] / scale;
                    moved[entry] = change[column] / scale;
                }
            }
        }
        let (weights, axes) = eigen::symmetric(&slopes)?;
        let of_sources = (moved.dot(&axes) * &axes).sum_axis(ndarray::Axis(0)) * weights;
        let filters = axes.t().dot(&self.whitening);
        let patterns = axes.t().dot(&of_positive(&self.whitening, f64::recip)?);
        Ok(layout.shared_among_variances(&filters, &patterns, of_sources.into_iter()))
    }
}

impl Trace for TangentSpace {
    fn source_of(&self, output: ColumnValue) -> Option<ColumnValue> {
        let count = self.layout.end() - self.layout.start;
        Some(ColumnValue { column: self.layout.passed_on(output.column, count)?, ..output })
    }
}

impl Transform for TangentSpace {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let layout = &self.layout;
        Error::intact(self.whitening.dim() == (layout.size, layout.size), "covariances")?;
        layout.replaced(rows, layout.entries().count(), |square| {
            let point = logarithm(&self.whitening, &square)?;
            // An entry off the diagonal stands for two.
            let entry = |(a, b): (usize, usize)| point[[a, b]] * if a == b { 1.0 } else { SQRT_2 };
            Ok(layout.entries().map(entry).collect())
        })
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        let covariances = input.iter().take(self.layout.end()).skip(self.layout.start);
        self.layout
            .renamed(input, covariances.map(|name| name.replacen("covariance", "tangent", 1)))
    }
}
