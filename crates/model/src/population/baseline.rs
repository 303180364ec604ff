//! Adapting from rows of one class, such as calm speech.
//!
//! Those rows show where the person's own class of that name lies, and nothing of their other classes.
//! A person who is always sad therefore stays sad, as they would not if all their rows were centred.

use learn_core::{Error, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// At most this share of the baseline's offset is taken to hold for the other classes too.
const SHARED_OFFSET: f64 = 0.9;
/// The noise in one row, as against the differences between people.
const ROW_NOISE: f64 = 0.5;
/// A new person's other classes lie this many times nearer to their baseline than the training people's
/// did, since a classifier knows only part of how they show each one.
const STRETCH: f64 = 1.6;

/// What moves one person's rows to where a classifier expects them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// A row is multiplied by `stretch`, and then `offset` is added.
    stretch: f64,
    offset: Array1<f64>,
}

impl Baseline {
    /// From a person's `rows` of a class whose training rows had the mean `usual`.
    pub(super) fn fit(rows: ArrayView2<'_, f64>, usual: ArrayView1<'_, f64>) -> Self {
        let count = rows.nrows() as f64;
        let trust = SHARED_OFFSET * count / (count + ROW_NOISE);
        let own = (matrix::mean(rows) - usual) * trust + usual;
        Self { stretch: STRETCH, offset: &usual - own * STRETCH }
    }

    /// The probabilities that `classify` gives for the person's `rows`, once they are moved.
    pub(crate) fn probabilities(
        &self,
        rows: ArrayView2<'_, f64>,
        classify: impl FnOnce(ArrayView2<'_, f64>) -> Result<Array2<f64>, Error>,
    ) -> Result<Array2<f64>, Error> {
        Error::intact(self.offset.len() == rows.ncols() && self.stretch > 0.0, "baseline")?;
        let mut probabilities = classify((&rows * self.stretch + &self.offset).view())?;
        // Stretching adds no evidence, so the confidence that it adds is taken back.
        for mut row in probabilities.rows_mut() {
            row.mapv_inplace(|probability| probability.powf(self.stretch.recip()));
            row /= row.sum();
        }
        Ok(probabilities)
    }
}
