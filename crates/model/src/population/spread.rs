//! How people differ, in a space of few dimensions.
//!
//! A row is its class's mean, plus its person's shift, plus that person's own way with that class,
//! plus noise. Each departure has a covariance of its own.

use std::collections::BTreeMap;

use learn_core::{Error, matrix};
use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// A direction with less noise than this share of the noisiest is taken to be empty.
const LEAST_NOISE: f64 = 1e-9;
/// Against the noise, people differ by at least this variance.
const LEAST_VARIANCE: f64 = 0.02;

/// In these coordinates the noise is 1 in every direction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Spread {
    /// A row for each class.
    pub(super) means: Array2<f64>,
    /// Each class's share of the rows.
    pub(super) shares: Array1<f64>,
    /// The covariance of people's shifts.
    pub(super) shift: Array2<f64>,
    /// The variances of their ways with a class, which are uncorrelated in these coordinates.
    pub(super) style: Array1<f64>,
}

/// Rows, each with its class and its person.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub(super) points: ArrayView2<'a, f64>,
    pub(super) labels: &'a [usize],
    pub(super) people: &'a [usize],
    pub(super) classes: usize,
}

/// The mean of the `points` that share each key, and their number.
pub(super) fn means_by<K: Ord>(
    points: ArrayView2<'_, f64>,
    keys: impl IntoIterator<Item = K>,
) -> BTreeMap<K, (Array1<f64>, f64)> {
    let mut all: BTreeMap<K, (Array1<f64>, f64)> = BTreeMap::new();
    for (point, key) in points.rows().into_iter().zip(keys) {
        let (sum, count) = all.entry(key).or_insert_with(|| (Array1::zeros(point.len()), 0.0));
        *sum += &point;
        *count += 1.0;
    }
    for (sum, count) in all.values_mut() {
        *sum /= *count;
    }
    all
}

/// Each of `points`, less the mean of those that share its key.
pub(super) fn about_means<K: Ord + Copy>(points: ArrayView2<'_, f64>, keys: &[K]) -> Array2<f64> {
    let means = means_by(points, keys.iter().copied());
    let mut offsets = points.to_owned();
    for (mut offset, key) in offsets.rows_mut().into_iter().zip(keys) {
        offset -= &means[key].0;
    }
    offsets
}

fn covariance(offsets: &Array2<f64>, freedom: usize) -> Array2<f64> {
    matrix::scatter(offsets.view(), &Array1::zeros(offsets.ncols())) / freedom.max(1) as f64
}

impl Spread {
    /// Estimates it, and also gives the matrix that takes the sample's points to its coordinates.
    /// Every class must have rows.
    pub(super) fn estimate(sample: Sample<'_>) -> Result<(Self, Array2<f64>), Error> {
        let Sample { points, labels, people, classes } = sample;
        // A cell is one person's rows of one class.
        let keys = Vec::from_iter(people.iter().copied().zip(labels.iter().copied()));
        let cells = means_by(points, keys.iter().copied());
        let noise = covariance(&about_means(points, &keys), keys.len() - cells.len());
        let (cell_people, cell_classes): (Vec<usize>, Vec<usize>) = cells.keys().copied().unzip();
        let cell_means = stacked(cells.values().map(|(mean, _)| mean), points.ncols());

        let departures = about_means(cell_means.view(), &cell_classes);
        let shifts = means_by(departures.view(), cell_people.iter());
        let freedom = (cells.len() + 1).saturating_sub(shifts.len() + classes);
        let styles = covariance(&about_means(departures.view(), &cell_people), freedom);
        let noise_in_cell =
            cells.values().map(|(_, count)| count.recip()).sum::<f64>() / cells.len() as f64;

        let whitening = whitening(&noise)?;
        let (style, axes) = eigen(&whitening.t().dot(&styles).dot(&whitening));
        let basis = whitening.dot(&axes);
        let style = style.mapv(|variance| (variance - noise_in_cell).max(LEAST_VARIANCE));
        let shifts = stacked(shifts.values().map(|(mean, _)| mean), points.ncols()).dot(&basis);
        // A few people do not show every direction in which the next may lie.
        let shift =
            covariance(&shifts, shifts.nrows() - 1) + Array2::from_diag(&style) / classes as f64;
        let class_means = means_by(cell_means.view(), cell_classes);
        Error::same_size("classes", classes, class_means.len())?;
        let mut shares = Array1::zeros(classes);
        for &class in labels {
            shares[class] += 1.0 / labels.len() as f64;
        }
        let means = stacked(class_means.values().map(|(mean, _)| mean), points.ncols()).dot(&basis);
        Ok((Self { means, shares, shift, style }, basis))
    }

    pub(super) fn is_consistent(&self) -> bool {
        let (classes, dimensions) = self.means.dim();
        self.shares.len() == classes
            && self.shift.dim() == (dimensions, dimensions)
            && self.style.len() == dimensions
            && self.shares.iter().chain(&self.style).all(|&value| value > 0.0)
    }

    /// The mean of all rows.
    pub(super) fn centre(&self) -> Array1<f64> {
        self.shares.dot(&self.means)
    }

    /// The covariance of the classes' means.
    pub(super) fn between_classes(&self) -> Array2<f64> {
        let offsets = (&self.means - &self.centre()) * &self.shares.sqrt().insert_axis(Axis(1));
        offsets.t().dot(&offsets)
    }
}

pub(super) fn stacked<'a>(
    rows: impl Iterator<Item = &'a Array1<f64>>,
    width: usize,
) -> Array2<f64> {
    let rows = Vec::from_iter(rows);
    Array2::from_shape_fn((rows.len(), width), |(row, column)| rows[row][column])
}

/// The eigenvalues of a symmetric matrix, and its eigenvectors as columns.
fn eigen(square: &Array2<f64>) -> (Array1<f64>, Array2<f64>) {
    let size = square.nrows();
    let found = DMatrix::from_iterator(size, size, square.iter().copied()).symmetric_eigen();
    let vectors = Array2::from_shape_fn((size, size), |position| found.eigenvectors[position]);
    (found.eigenvalues.iter().copied().collect(), vectors)
}

/// What takes points to coordinates in which `noise` is the identity.
fn whitening(noise: &Array2<f64>) -> Result<Array2<f64>, Error> {
    matrix::check(noise.view(), noise.ncols())?;
    let (variances, axes) = eigen(noise);
    let largest = variances.fold(0.0, |largest, &variance| variance.max(largest));
    let kept = Vec::from_iter(
        (0..variances.len()).filter(|&axis| variances[axis] > LEAST_NOISE * largest),
    );
    if kept.is_empty() {
        return Err(Error::NoVariation);
    }
    Ok(axes.select(Axis(1), &kept) / variances.select(Axis(0), &kept).sqrt())
}
