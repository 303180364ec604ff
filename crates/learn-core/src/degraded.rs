//! A table's rows, measured again on degraded recordings.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};

use crate::Error;

/// Gives new values for some rows.
pub(crate) type ChangeRows<'a> = &'a dyn Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>, Error>;

/// What the degraded rows are for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Role {
    /// The rows are learnt from beside their sources, and never scored. The number tells the copies
    /// apart.
    Training(usize),
    /// The rows are scored in place of their sources, and never learnt from.
    Stress {
        /// The name of the degradation.
        kind: String,
        /// What it does, in a few words.
        description: String,
    },
}

impl Role {
    /// Whether both are the same copy, or the same kind of stress.
    pub(crate) fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stress { kind, .. }, Self::Stress { kind: other_kind, .. }) => {
                kind == other_kind
            }
            _ => self == other,
        }
    }
}

/// One degraded version of all of a table's rows. It goes wherever they do, so a row and its
/// versions cannot fall on two sides of a split.
#[derive(Debug, Clone)]
pub struct Degraded {
    /// What this version is for.
    pub role: Role,
    /// A row for each of the table's. It is all NaN if that row has no such version.
    pub values: Array2<f64>,
}

impl PartialEq for Degraded {
    fn eq(&self, other: &Self) -> bool {
        let same = |(a, b): (&f64, &f64)| a == b || a.is_nan() && b.is_nan();
        self.role == other.role
            && self.values.dim() == other.values.dim()
            && self.values.iter().zip(&other.values).all(same)
    }
}

impl Degraded {
    /// Whether this row of the table has such a version.
    pub fn has(&self, row: usize) -> bool {
        let is_present = |values: ArrayView1<'_, f64>| values.iter().any(|value| !value.is_nan());
        row < self.values.nrows() && is_present(self.values.row(row))
    }

    /// The rows that have such a version.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.values.nrows()).filter(|&row| self.has(row))
    }

    /// After `change`, which gives `width` columns.
    pub(crate) fn changed(&self, change: ChangeRows<'_>, width: usize) -> Result<Self, Error> {
        let rows = Vec::from_iter(self.rows());
        let mut values = Array2::from_elem((self.values.nrows(), width), f64::NAN);
        if !rows.is_empty() {
            let changed = change(self.values.select(Axis(0), &rows).view())?;
            Error::same_size("columns", width, changed.ncols())?;
            for (row, changed_row) in rows.into_iter().zip(changed.rows()) {
                values.row_mut(row).assign(&changed_row);
            }
        }
        Ok(Self { role: self.role.clone(), values })
    }

    /// The given rows or columns alone.
    pub(crate) fn select(&self, axis: Axis, indices: &[usize]) -> Self {
        let values = match axis {
            Axis(0) => crate::matrix::select_rows(self.values.view(), indices),
            _ => self.values.select(axis, indices),
        };
        Self { role: self.role.clone(), values }
    }
}
