//! Steps for rows that each hold a covariance matrix.

mod csp;
mod tangent;

pub use csp::{Csp, SpatialFilters};
use learn_core::{Error, Training, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};
pub use tangent::{Tangent, TangentSpace};

use crate::eigen;

/// An eigenvalue counts as at least this share of the largest, so that it has a logarithm.
const LEAST_EIGENVALUE: f64 = 1e-12;
const DEFAULT_SHRINKAGE: f64 = 0.01;

fn check_shrinkage(shrinkage: f64) -> Result<(), Error> {
    Error::require(shrinkage > 0.0 && shrinkage < 1.0, "shrinkage", shrinkage, "between 0 and 1")
}

/// Where a row holds the upper triangle of its matrix, row by row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct TriangleLayout {
    /// The number of columns in all.
    width: usize,
    /// The first column of the triangle.
    start: usize,
    /// The number of channels.
    size: usize,
    /// How far each matrix is drawn towards a multiple of the identity.
    shrinkage: f64,
}

impl TriangleLayout {
    /// The columns of the `covariance` set, or all of them if they have no names.
    fn find(training: &Training, shrinkage: f64) -> Result<Self, Error> {
        let width = training.values().ncols();
        let names = training.columns();
        let is_entry = |name: &&String| name.starts_with("covariance.");
        let start = names.iter().take_while(|name| !is_entry(name)).count();
        let count = if names.is_empty() {
            width
        } else {
            names[start..].iter().take_while(is_entry).count()
        };
        let size = (2 * count).isqrt();
        let allowed = "that of a whole `covariance` set; add that set, and put this step first";
        let is_triangle = size > 1 && size * (size + 1) == 2 * count;
        Error::require(is_triangle, "the number of covariances", count, allowed)?;
        let layout = Self { width, start, size, shrinkage };
        for (_, column) in layout.entries().zip(start..).filter(|((a, b), _)| a == b) {
            let least =
                training.values().column(column).fold(0.0, |least, &variance| variance.min(least));
            let allowed =
                "0 or more; put this step before any scaling, and do not normalise per speaker";
            Error::require(least >= 0.0, "a channel's variance", least, allowed)?;
        }
        Ok(layout)
    }

    fn end(&self) -> usize {
        self.start.saturating_add(self.size.saturating_mul(self.size.saturating_add(1)) / 2)
    }

    fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size).flat_map(|a| (a..self.size).map(move |b| (a, b)))
    }

    /// The matrix that `row` holds, shrunk.
    fn matrix(&self, row: ArrayView1<'_, f64>) -> Array2<f64> {
        let mut square = Array2::<f64>::zeros((self.size, self.size));
        for ((a, b), column) in self.entries().zip(self.start..) {
            square[[a, b]] = row[column];
            square[[b, a]] = row[column];
        }
        let level = square.diag().sum() / self.size as f64;
        square * (1.0 - self.shrinkage) + Array2::<f64>::eye(self.size) * (self.shrinkage * level)
    }

    /// `rows`, with each triangle replaced by the `count` values that `change` gives for its matrix.
    fn replaced(
        &self,
        rows: ArrayView2<'_, f64>,
        count: usize,
        change: impl Fn(Array2<f64>) -> Result<Vec<f64>, Error> + Sync,
    ) -> Result<Array2<f64>, Error> {
        Error::intact(self.end() <= self.width, "covariances")?;
        matrix::check(rows, self.width)?;
        let changed = map_jobs(rows.nrows(), |row| change(self.matrix(rows.row(row))));
        let mut values = Vec::new();
        for (row, replacement) in rows.rows().into_iter().zip(changed) {
            values.extend(row.iter().take(self.start));
            values.extend(replacement?);
            values.extend(row.iter().skip(self.end()));
        }
        let shape = (rows.nrows(), self.width - (self.end() - self.start) + count);
        Array2::from_shape_vec(shape, values).map_err(|_| Error::Damaged("covariances"))
    }

    /// Shares the `effects` of some sources among the channels' variances, and gives an effect for each column.
    /// Each source has a row in `filters` and in `patterns`. A channel counts as far as it is both read for
    /// the source and shows it, since a filter alone also weighs the channels that only cancel noise.
    fn shared_among_variances(
        &self,
        filters: &Array2<f64>,
        patterns: &Array2<f64>,
        effects: impl Iterator<Item = f64>,
    ) -> Array1<f64> {
        let mut of_channels = Array1::zeros(self.size);
        for (weights, effect) in (filters * patterns).abs().rows().into_iter().zip(effects) {
            of_channels.scaled_add(effect, &(&weights / weights.sum().max(f64::MIN_POSITIVE)));
        }
        let mut of_columns = Array1::zeros(self.width);
        for ((a, b), column) in self.entries().zip(self.start..) {
            if a == b {
                of_columns[column] = of_channels[a];
            }
        }
        of_columns
    }

    /// The position that a column had before `count` values replaced the triangle, unless it is one
    /// of those.
    fn passed_on(&self, column: usize, count: usize) -> Option<usize> {
        if column < self.start {
            return Some(column);
        }
        self.end().checked_add((column - self.start).checked_sub(count)?)
    }

    /// The names of the columns, with `names` in place of the triangle's.
    fn renamed(&self, input: &[String], names: impl Iterator<Item = String>) -> Vec<String> {
        if input.is_empty() {
            return Vec::new();
        }
        let before = input.iter().take(self.start).cloned();
        before.chain(names).chain(input.iter().skip(self.end()).cloned()).collect()
    }
}

/// The symmetric matrix with the same eigenvectors, and with `change` made to each eigenvalue.
fn with_eigenvalues(
    square: &Array2<f64>,
    change: impl Fn(f64) -> f64,
) -> Result<Array2<f64>, Error> {
    let (values, vectors) = eigen::symmetric(square)?;
    Ok((&vectors * &values.mapv(change).insert_axis(Axis(0))).dot(&vectors.t()))
}

/// Like [`with_eigenvalues`], but first raises a covariance matrix's eigenvalues above 0.
fn of_positive(square: &Array2<f64>, change: impl Fn(f64) -> f64) -> Result<Array2<f64>, Error> {
    let least = (LEAST_EIGENVALUE * square.diag().sum()).max(f64::MIN_POSITIVE.sqrt());
    with_eigenvalues(square, |value| change(value.max(least)))
}

/// The inverse square root of `square`. Multiplying `square` by it on both sides gives the
/// identity.
fn whitening(square: &Array2<f64>) -> Result<Array2<f64>, Error> {
    of_positive(square, |value| value.sqrt().recip())
}
