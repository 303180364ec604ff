//! Common spatial patterns.

use learn_core::{Error, Fit, Training, Transform, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::layout::TriangleLayout;
use super::positive::{LEAST_EIGENVALUE, whitening};
use super::{DEFAULT_SHRINKAGE, check_shrinkage};
use crate::eigen;
use crate::tracing::{ColumnValue, Trace};

/// Replaces each covariance matrix by the logarithm of its power in a few mixtures of the channels:
/// those whose power differs most between a class and the rest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Csp {
    /// The number of mixtures for each class, or in all if there are two classes. It is capped at
    /// the number of channels.
    pub components: usize,
    /// How far each matrix is first drawn towards a multiple of the identity.
    pub shrinkage: f64,
}

impl Default for Csp {
    fn default() -> Self {
        Self { components: 6, shrinkage: DEFAULT_SHRINKAGE }
    }
}

/// A fitted [`Csp`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SpatialFilters {
    pub(super) layout: TriangleLayout,
    /// A row for each mixture of each band, and a column for each channel.
    filters: Array2<f64>,
}

impl Fit for Csp {
    type Fitted = SpatialFilters;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("components", self.components, 256)?;
        check_shrinkage(self.shrinkage)
    }

    fn fit(&self, training: &Training) -> Result<SpatialFilters, Error> {
        self.check()?;
        let layout = TriangleLayout::find(training, self.shrinkage)?;
        let labels = training.labels();
        let mut means = Vec::new();
        for class in 0..training.classes().len() {
            let rows = Vec::from_iter((0..labels.len()).filter(|&row| labels[row] == class));
            if !rows.is_empty() {
                means.push(matrix::mean(training.values().select(Axis(0), &rows).view()));
            }
        }
        Error::require(
            means.len() > 1,
            "the number of classes",
            means.len(),
            "at least 2 for csp",
        )?;
        let filters = layout.stacked(|band| {
            self.filters_for(&Vec::from_iter(
                means.iter().map(|mean| layout.matrix(mean.view(), band)),
            ))
        })?;
        Ok(SpatialFilters { layout, filters })
    }
}

impl Csp {
    /// A row for each mixture that tells one of the classes with these `means` from the rest.
    fn filters_for(&self, means: &[Array2<f64>]) -> Result<Array2<f64>, Error> {
        let total = means.iter().fold(Array2::zeros(means[0].dim()), |sum, mean| sum + mean);
        // With two classes, each one's mixtures are the other's.
        let contrasts = if means.len() == 2 { &means[..1] } else { means };
        let mut filters = Vec::new();
        for class_mean in contrasts {
            let rest = (&total - class_mean) / (means.len() - 1) as f64;
            filters.extend(self.filters_between(class_mean, &rest)?);
        }
        Ok(Array2::from_shape_fn((filters.len(), total.nrows()), |(row, channel)| {
            filters[row][channel]
        }))
    }

    /// The mixtures in which `class_mean`'s share of the power is farthest from a half.
    fn filters_between(
        &self,
        class_mean: &Array2<f64>,
        rest: &Array2<f64>,
    ) -> Result<Vec<Array1<f64>>, Error> {
        let whitening = whitening(&(class_mean + rest))?;
        let (shares, axes) = eigen::symmetric(&whitening.dot(class_mean).dot(&whitening))?;
        let mut order = Vec::from_iter(0..shares.len());
        order.sort_by(|&a, &b| (shares[b] - 0.5).abs().total_cmp(&(shares[a] - 0.5).abs()));
        Ok(order
            .into_iter()
            .take(self.components)
            .map(|axis| whitening.dot(&axes.column(axis)))
            .collect())
    }
}

impl SpatialFilters {
    /// Gives each mixture's effect to the channels' variances in `row`. `effects` has one for each column that
    /// the step made of that row.
    pub(crate) fn effects_of_variances(
        &self,
        row: ArrayView1<'_, f64>,
        effects: ArrayView1<'_, f64>,
    ) -> Array1<f64> {
        let layout = &self.layout;
        let mut of_columns = Array1::zeros(layout.width);
        for band in 0..layout.bands {
            let filters = layout.part_of(&self.filters, band);
            let patterns = filters.dot(&layout.matrix(row, band));
            let of_band = effects.iter().skip(layout.start + band * filters.nrows()).copied();
            of_columns += &layout.shared_among_variances(band, &filters, &patterns, of_band);
        }
        of_columns
    }
}

impl Trace for SpatialFilters {
    fn source_of(&self, output: ColumnValue) -> Option<ColumnValue> {
        Some(ColumnValue {
            column: self.layout.passed_on(output.column, self.filters.nrows())?,
            ..output
        })
    }
}

impl Transform for SpatialFilters {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.layout.check(rows, &self.filters)?;
        self.layout.replaced(rows, self.filters.nrows(), |row, band| {
            let filters = self.layout.part_of(&self.filters, band);
            let powers = (filters.dot(&self.layout.matrix(row, band)) * &filters).sum_axis(Axis(1));
            Ok(powers.iter().map(|power| power.max(LEAST_EIGENVALUE).ln()).collect())
        })
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        self.layout.renamed(input, (1..=self.filters.nrows()).map(|number| format!("csp{number}")))
    }
}
