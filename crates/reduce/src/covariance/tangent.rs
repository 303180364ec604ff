//! Covariance matrices as points in the flat space that touches their mean.

use std::f64::consts::SQRT_2;

use learn_core::{Error, Fit, Training, Transform};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::layout::TriangleLayout;
use super::positive::{logarithm, of_positive, whitening};
use super::{DEFAULT_SHRINKAGE, check_shrinkage};
use crate::eigen;
use crate::tracing::{ColumnValue, Trace};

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
    pub(super) layout: TriangleLayout,
    /// One over the square root of each band's mean, stacked.
    pub(super) whitening: Array2<f64>,
}

impl Fit for Tangent {
    type Fitted = TangentSpace;

    fn check(&self) -> Result<(), Error> {
        check_shrinkage(self.shrinkage)
    }

    fn fit(&self, training: &Training) -> Result<TangentSpace, Error> {
        self.check()?;
        let layout = TriangleLayout::find(training, self.shrinkage)?;
        let whitening = layout.stacked(|band| whitening(&layout.mean(training.values(), band)?))?;
        Ok(TangentSpace { layout, whitening })
    }
}

impl TangentSpace {
    /// The `values` that a band has among the step's columns, as a symmetric matrix.
    pub(super) fn square_of(&self, values: ArrayView1<'_, f64>, band: usize) -> Array2<f64> {
        let mut square = Array2::zeros((self.layout.size, self.layout.size));
        for ((a, b), column) in self.layout.entries().zip(self.layout.columns_of(band)) {
            square[[a, b]] = values[column] / if a == b { 1.0 } else { SQRT_2 };
            square[[b, a]] = square[[a, b]];
        }
        square
    }

    /// Gives the effects of the tangent's entries to the channels' variances. Each column that the step gave has
    /// moved by its `change`, and its effect is that times its slope.
    ///
    /// The whitening spreads one channel's power over its neighbours' entries. So the `slopes` are taken apart
    /// into sources, whose place among the channels is known.
    pub(crate) fn effects_of_variances(
        &self,
        change: &Array1<f64>,
        slopes: &Array1<f64>,
    ) -> Result<Array1<f64>, Error> {
        let mut effects = Array1::zeros(self.layout.width);
        for band in 0..self.layout.bands {
            let (weights, axes) = eigen::symmetric(&self.square_of(slopes.view(), band))?;
            let of_sources = (self.square_of(change.view(), band).dot(&axes) * &axes)
                .sum_axis(Axis(0))
                * weights;
            let whitening = self.layout.part_of(&self.whitening, band);
            let filters = axes.t().dot(&whitening);
            let patterns = axes.t().dot(&of_positive(&whitening, f64::recip)?);
            effects += &self.layout.shared_among_variances(
                band,
                &filters,
                &patterns,
                of_sources.into_iter(),
            );
        }
        Ok(effects)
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
        layout.check(rows, &self.whitening)?;
        Error::intact(self.whitening.nrows() == layout.size * layout.bands, "covariances")?;
        layout.replaced(rows, layout.end() - layout.start, |row, band| {
            let point =
                logarithm(&layout.part_of(&self.whitening, band), &layout.matrix(row, band))?;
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
