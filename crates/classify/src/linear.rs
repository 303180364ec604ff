use learn_core::{Error, Predict, matrix};
use ndarray::{Array1, Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// A linear score for each class, turned into probabilities by softmax.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    pub(crate) coefficients: Array2<f64>,
    pub(crate) intercepts: Array1<f64>,
}

impl LinearModel {
    /// A row for each column of the input, and a column for each class.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.coefficients.view()
    }

    pub(crate) fn scores(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.coefficients.ncols() == self.intercepts.len(), "coefficients")?;
        matrix::check(rows, self.coefficients.nrows())?;
        Ok(matrix::product(rows, self.coefficients.view()) + &self.intercepts)
    }
}

impl Predict for LinearModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let mut scores = self.scores(rows)?;
        for row in scores.rows_mut() {
            matrix::softmax(row);
        }
        Ok(scores)
    }
}
