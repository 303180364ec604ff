//! The linear model that several classifiers share, and its fitting to any smooth loss.

mod objective;
mod products;

use learn_core::{Error, Predict, matrix};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, s};
use objective::Objective;
use serde::{Deserialize, Serialize};

use crate::{Contrast, Explain, lbfgs};

/// A linear score for each class, turned into probabilities by softmax.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LinearModel {
    pub(crate) coefficients: Array2<f64>,
    pub(crate) intercepts: Array1<f64>,
}

impl LinearModel {
    /// Takes a row of `coefficients` for each column of the input. They have a column, and there is
    /// an intercept, for each class.
    pub fn new(coefficients: Array2<f64>, intercepts: Array1<f64>) -> Self {
        Self { coefficients, intercepts }
    }

    /// One for each class.
    pub fn intercepts(&self) -> ndarray::ArrayView1<'_, f64> {
        self.intercepts.view()
    }

    /// A row for each column of the input, and a column for each class.
    pub fn coefficients(&self) -> ArrayView2<'_, f64> {
        self.coefficients.view()
    }

    /// Minimises the mean of `loss` plus `penalty`/2 times the squared coefficients.
    ///
    /// `loss(row, scores)` returns a row's loss, and replaces its scores by their derivatives.
    pub(crate) fn minimise(
        rows: ArrayView2<'_, f64>,
        outputs: usize,
        penalty: f64,
        stop: lbfgs::Stop,
        loss: impl Fn(usize, ArrayViewMut1<'_, f64>) -> f64 + Sync,
    ) -> Self {
        let columns = rows.ncols();
        let rows = rows.as_standard_layout();
        let values = rows.as_slice().unwrap_or_default();
        let objective = Objective { values, columns, outputs, penalty, loss };
        // The last row of the parameters is the intercepts.
        let start = Array2::zeros((columns + 1, outputs));
        let best = lbfgs::minimise(start, stop, |parameters| objective.evaluate(parameters));
        Self {
            coefficients: best.slice(s![..columns, ..]).to_owned(),
            intercepts: best.row(columns).to_owned(),
        }
    }

    pub(crate) fn scores(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.coefficients.ncols() == self.intercepts.len(), "coefficients")?;
        matrix::check(rows, self.coefficients.nrows())?;
        Ok(matrix::product(rows, self.coefficients.view()) + &self.intercepts)
    }
}

impl Explain for LinearModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        contrast.check(self.coefficients.nrows(), self.coefficients.ncols())?;
        let weights = self.coefficients.dot(&contrast.signs(self.coefficients.ncols()));
        Ok(weights * contrast.change())
    }

    fn is_exact(&self) -> bool {
        true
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
