//! Moving one person's or one day's covariances to a common mean, which needs no labels.
//!
//! Heads, caps and amplifiers differ mostly in how they mix the sources. Mixing the channels again, so that the
//! mean matrix becomes the common one, undoes much of that and keeps the distances between trials.

use learn_core::{Error, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::layout::{TriangleLayout, triangles_among};
use super::positive::{of_positive, whitening};
use crate::FittedStep;

/// A channel is dead if it has under this part of its usual share of the power.
const DEAD: f64 = 1e-6;

/// The mean that each session's covariances are moved to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recentring {
    layout: TriangleLayout,
    /// The square root of each band's mean, stacked.
    roots: Array2<f64>,
}

fn layout_of(step: &mut FittedStep) -> Option<&mut TriangleLayout> {
    match step {
        FittedStep::Tangent(space) => Some(&mut space.layout),
        FittedStep::Csp(filters) => Some(&mut filters.layout),
        _ => None,
    }
}

impl Recentring {
    /// Aims at the geometric mean of the `rows` that `step` was fitted on. Gives `None` unless that step takes covariances.
    pub fn fit(step: &FittedStep, rows: ArrayView2<'_, f64>) -> Result<Option<Self>, Error> {
        let Some(layout) = layout_of(&mut step.clone()).cloned() else { return Ok(None) };
        layout.check(rows, &Array2::zeros((0, layout.size)))?;
        let roots = layout.stacked(|band| of_positive(&layout.mean(rows, band)?, f64::sqrt))?;
        Ok(Some(Self { layout, roots }))
    }

    /// The layout that moves the mean of these `rows` to the common one.
    fn layout_for(&self, rows: ArrayView2<'_, f64>) -> Result<TriangleLayout, Error> {
        self.check(rows)?;
        let layout = &self.layout;
        let of_band = |band| {
            Ok(layout.part_of(&self.roots, band).dot(&whitening(&layout.mean(rows, band)?)?))
        };
        let mut moving = layout.clone();
        moving.transport = Some(layout.stacked(of_band)?);
        Ok(moving)
    }

    /// Whether a channel is all but flat in these `rows`, and was not in training. Recentring would blow it up.
    pub fn has_dead_channel(&self, rows: ArrayView2<'_, f64>) -> Result<bool, Error> {
        self.check(rows)?;
        let shares = |variances: Array1<f64>| &variances / variances.sum();
        let usual = shares(self.layout.part_of(&self.roots, 0).pow2().sum_axis(Axis(1)));
        let found =
            shares(self.layout.unshrunk_matrix(matrix::mean(rows).view(), 0).diag().to_owned());
        // Shrinkage gave a channel that was flat in training about this share.
        let least_alive = 2.0 * self.layout.shrinkage / self.layout.size as f64;
        Ok(usual
            .iter()
            .zip(found)
            .any(|(&usual, found)| usual > least_alive && found < DEAD * usual))
    }

    fn check(&self, rows: ArrayView2<'_, f64>) -> Result<(), Error> {
        self.layout.check(rows, &self.roots)?;
        Error::intact(self.roots.nrows() == self.layout.size * self.layout.bands, "covariances")?;
        Error::require_count("the number of rows", rows.nrows(), usize::MAX)
    }

    /// One session's `rows`, moved. Their other columns stay as they are.
    pub fn moved(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let layout = self.layout_for(rows)?;
        layout.replaced(rows, layout.end() - layout.start, |row, band| {
            let square = layout.unshrunk_matrix(row, band);
            // Rounding could leave a flat channel's variance just below 0.
            Ok(layout
                .entries()
                .map(|(a, b)| if a == b { square[[a, a]].max(0.0) } else { square[[a, b]] })
                .collect())
        })
    }

    /// Makes a `step` that was fitted on [moved](Self::moved) rows move all that it is given, as far as these
    /// `rows` of a new session need.
    pub fn adapt(&self, step: &mut FittedStep, rows: ArrayView2<'_, f64>) -> Result<(), Error> {
        layout_of(step).ok_or(Error::Damaged("covariances"))?.transport =
            self.layout_for(rows)?.transport;
        Ok(())
    }
}

/// Writes each covariance matrix of one person's `rows` to `normalised`, moved so that their mean is the identity.
pub(crate) fn whiten_matrices(
    names: &[String],
    rows: ArrayView2<'_, f64>,
    normalised: &mut Array2<f64>,
) -> Result<(), Error> {
    const SHRINKAGE: f64 = 1e-3;
    for columns in triangles_among(names) {
        let layout = TriangleLayout::of_one(columns.len(), 0..columns.len(), SHRINKAGE)?;
        let triangles = rows.slice(s![.., columns.clone()]);
        // Some rows may lack the modality.
        let present =
            Vec::from_iter((0..rows.nrows()).filter(|&row| !triangles.row(row).sum().is_nan()));
        if present.is_empty() {
            continue;
        }
        let recentring = Recentring { roots: Array2::eye(layout.size), layout };
        let moved = recentring.moved(triangles.select(Axis(0), &present).view())?;
        for (&row, moved) in present.iter().zip(moved.rows()) {
            normalised.slice_mut(s![row, columns.clone()]).assign(&moved);
        }
    }
    Ok(())
}
