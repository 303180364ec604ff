use ndarray::{Array2, ArrayView2};

use crate::{Error, Training, matrix};

/// Settings that can learn from training rows.
pub trait Fit: Sync {
    /// What is learnt.
    type Fitted: Send;

    /// Fails if a setting is out of range whatever the rows are, so that a caller can tell before
    /// it has any. [`fit`](Self::fit) fails in the same way.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether it can be given [rows that lack values](Training::with_missing).
    fn takes_missing(&self) -> bool {
        false
    }

    /// Learns from `training`. The same rows and seed give the same result on any thread count.
    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error>;
}

/// A fitted change of columns. Each row is treated on its own.
pub trait Transform {
    /// The new values of `rows`.
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error>;

    /// The names of the new columns, given those of the old.
    fn columns(&self, input: &[String]) -> Vec<String>;
}

/// A fitted learner. Each row is treated on its own.
pub trait Predict {
    /// A probability for each row and class. Each row's sum to 1.
    ///
    /// A learner of [numbers](Training::with_numbers) gives each row's value in the first column instead. A
    /// model that has intervals gives their reach in the second.
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error>;

    /// Each row's value, from a learner of numbers.
    fn values(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<f64>, Error> {
        Ok(self.probabilities(rows)?.columns().into_iter().take(1).flatten().copied().collect())
    }

    /// Each row's most probable class, the first in a tie.
    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<usize>, Error> {
        Ok(matrix::row_argmax(self.probabilities(rows)?.view()))
    }
}
