//! Where a row holds its covariance matrices.

use std::ops::Range;

use learn_core::{Error, Training, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use serde::{Deserialize, Serialize};

use super::positive::{geometric_mean, shrunk, times, transposed};

/// What the feature set's columns are called, after any band's name.
const SET: &str = "covariance.";
/// A geometric mean is that of at most this many evenly spaced rows.
pub(super) const MAX_ROWS: usize = 200;

/// The upper triangle of a matrix for each band, row by row and band after band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TriangleLayout {
    /// The number of columns in all.
    pub(super) width: usize,
    /// The first column of the first triangle.
    pub(super) start: usize,
    /// The number of channels.
    pub(super) size: usize,
    #[serde(default = "one")]
    pub(super) bands: usize,
    /// How far each matrix is drawn towards a multiple of the identity.
    pub(super) shrinkage: f64,
    /// The mixing of the channels that comes before that, in a step that was [recentred](super::Recentring). It
    /// is [stacked](Self::stacked).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) transport: Option<Array2<f64>>,
}

fn one() -> usize {
    1
}

/// The columns of each matrix that these `names` show.
pub(super) fn triangles_among(names: &[String]) -> Vec<Range<usize>> {
    let band_of = |name: &String| {
        let before = &name[..name.find(SET)?];
        (!before.ends_with(char::is_alphanumeric)).then(|| before.to_owned())
    };
    let bands = Vec::from_iter(names.iter().map(band_of));
    let mut triangles = Vec::new();
    let mut start = 0;
    for run in bands.chunk_by(|a, b| a == b) {
        if run[0].is_some() {
            triangles.push(start..start + run.len());
        }
        start += run.len();
    }
    triangles
}

impl TriangleLayout {
    /// The columns of the `covariance` set, or all of them if they have no names.
    pub(super) fn find(training: &Training, shrinkage: f64) -> Result<Self, Error> {
        let width = training.values().ncols();
        let mut triangles = triangles_among(training.columns());
        if training.columns().is_empty() {
            triangles.push(0..width);
        }
        let mut layout =
            Self::of_one(width, triangles.first().cloned().unwrap_or_default(), shrinkage)?;
        while triangles
            .get(layout.bands)
            .is_some_and(|next| *next == layout.columns_of(layout.bands))
        {
            layout.bands += 1;
        }
        for column in (0..layout.bands).flat_map(|band| layout.variances_of(band)) {
            let least =
                training.values().column(column).fold(0.0, |least, &variance| variance.min(least));
            Error::require(
                least >= 0.0,
                "a channel's variance",
                least,
                "0 or more; put this step before any scaling",
            )?;
        }
        Ok(layout)
    }

    /// The layout of one matrix in these `columns`.
    pub(super) fn of_one(
        width: usize,
        columns: Range<usize>,
        shrinkage: f64,
    ) -> Result<Self, Error> {
        let count = columns.len();
        let size = (2 * count).isqrt();
        let allowed = "that of a whole `covariance` set; add that set, and put this step first";
        let is_triangle = size > 1 && size * (size + 1) == 2 * count;
        Error::require(is_triangle, "the number of covariances", count, allowed)?;
        Ok(Self { width, start: columns.start, size, bands: 1, shrinkage, transport: None })
    }

    /// Fails unless it and these `rows` fit each other, and so does what was `stacked` for it.
    pub(super) fn check(
        &self,
        rows: ArrayView2<'_, f64>,
        stacked: &Array2<f64>,
    ) -> Result<(), Error> {
        let is_stack =
            |all: &Array2<f64>| all.ncols() == self.size && all.nrows().is_multiple_of(self.bands);
        let is_transport =
            |all: &Array2<f64>| all.dim() == (self.size.saturating_mul(self.bands), self.size);
        let is_sound = self.bands > 0 && self.end() <= self.width && is_stack(stacked);
        Error::intact(is_sound && self.transport.iter().all(is_transport), "covariances")?;
        matrix::check(rows, self.width)
    }

    pub(super) fn columns_of(&self, band: usize) -> Range<usize> {
        let count = self.size.saturating_mul(self.size.saturating_add(1)) / 2;
        let start = self.start.saturating_add(band.saturating_mul(count));
        start..start.saturating_add(count)
    }

    pub(super) fn end(&self) -> usize {
        self.columns_of(self.bands.saturating_sub(1)).end
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.size).flat_map(|a| (a..self.size).map(move |b| (a, b)))
    }

    /// The columns on the diagonal of a band's matrix.
    fn variances_of(&self, band: usize) -> impl Iterator<Item = usize> {
        self.entries()
            .zip(self.columns_of(band))
            .filter(|((a, b), _)| a == b)
            .map(|(_, column)| column)
    }

    /// What `make` gives for each band, one under the other.
    pub(super) fn stacked(
        &self,
        make: impl Fn(usize) -> Result<Array2<f64>, Error>,
    ) -> Result<Array2<f64>, Error> {
        let mut all = Array2::zeros((0, self.size));
        for band in 0..self.bands {
            Error::intact(all.append(ndarray::Axis(0), make(band)?.view()).is_ok(), "covariances")?;
        }
        Ok(all)
    }

    /// One band's part of what was [stacked](Self::stacked).
    pub(super) fn part_of(&self, stacked: &Array2<f64>, band: usize) -> Array2<f64> {
        let rows = stacked.nrows() / self.bands;
        stacked.slice(s![band * rows..(band + 1) * rows, ..]).to_owned()
    }

    /// The matrix that `row` holds for a band, after any transport.
    pub(super) fn unshrunk_matrix(&self, row: ArrayView1<'_, f64>, band: usize) -> Array2<f64> {
        let mut square = Array2::<f64>::zeros((self.size, self.size));
        for ((a, b), column) in self.entries().zip(self.columns_of(band)) {
            square[[a, b]] = row[column];
            square[[b, a]] = row[column];
        }
        let Some(transport) = &self.transport else { return square };
        let mixing = self.part_of(transport, band);
        times(&times(&mixing, &square), &transposed(&mixing))
    }

    pub(super) fn matrix(&self, row: ArrayView1<'_, f64>, band: usize) -> Array2<f64> {
        shrunk(self.unshrunk_matrix(row, band), self.shrinkage)
    }

    /// The geometric mean of a band's matrices in `rows`.
    pub(super) fn mean(
        &self,
        rows: ArrayView2<'_, f64>,
        band: usize,
    ) -> Result<Array2<f64>, Error> {
        let sample = rows.rows().into_iter().step_by(rows.nrows().div_ceil(MAX_ROWS).max(1));
        let squares = Vec::from_iter(sample.map(|row| self.matrix(row, band)));
        geometric_mean(&squares, self.matrix(matrix::mean(rows).view(), band))
    }

    /// `rows`, which were [checked](Self::check), with `count` values in place of their triangles. `change`
    /// gives those of one row and band.
    pub(super) fn replaced(
        &self,
        rows: ArrayView2<'_, f64>,
        count: usize,
        change: impl Fn(ArrayView1<'_, f64>, usize) -> Result<Vec<f64>, Error> + Sync,
    ) -> Result<Array2<f64>, Error> {
        let of_row = |row: usize| {
            (0..self.bands).map(|band| change(rows.row(row), band)).collect::<Result<Vec<_>, _>>()
        };
        let mut values = Vec::new();
        for (row, replacement) in rows.rows().into_iter().zip(map_jobs(rows.nrows(), of_row)) {
            values.extend(row.iter().take(self.start));
            values.extend(replacement?.into_iter().flatten());
            values.extend(row.iter().skip(self.end()));
        }
        let shape = (rows.nrows(), self.width - (self.end() - self.start) + count);
        Array2::from_shape_vec(shape, values).map_err(|_| Error::Damaged("covariances"))
    }

    /// Shares the `effects` of a band's sources among the channels' variances, and gives an effect for each column.
    /// Each source has a row in `filters` and in `patterns`. A channel counts as far as it is both read for
    /// the source and shows it, since a filter alone also weighs the channels that only cancel noise.
    pub(super) fn shared_among_variances(
        &self,
        band: usize,
        filters: &Array2<f64>,
        patterns: &Array2<f64>,
        effects: impl Iterator<Item = f64>,
    ) -> Array1<f64> {
        let mut of_channels = Array1::<f64>::zeros(self.size);
        for (weights, effect) in (filters * patterns).abs().rows().into_iter().zip(effects) {
            of_channels.scaled_add(effect, &(&weights / weights.sum().max(f64::MIN_POSITIVE)));
        }
        let mut of_columns = Array1::zeros(self.width);
        for (column, effect) in self.variances_of(band).zip(of_channels) {
            of_columns[column] = effect;
        }
        of_columns
    }

    /// The position that a column had before `count` values replaced the triangles, unless it is one
    /// of those.
    pub(super) fn passed_on(&self, column: usize, count: usize) -> Option<usize> {
        if column < self.start {
            return Some(column);
        }
        self.end().checked_add((column - self.start).checked_sub(count)?)
    }

    /// The names of the columns, with `names` in place of the triangles'.
    pub(super) fn renamed(
        &self,
        input: &[String],
        names: impl Iterator<Item = String>,
    ) -> Vec<String> {
        if input.is_empty() {
            return Vec::new();
        }
        let before = input.iter().take(self.start).cloned();
        before.chain(names).chain(input.iter().skip(self.end()).cloned()).collect()
    }
}
