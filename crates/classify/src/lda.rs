//! Linear discriminant analysis, with shrinkage.

use learn_core::{ClassWeights, Error, Fit, Training, matrix};

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::LinearModel;
use crate::cholesky::Cholesky;

/// This much shrinkage keeps that square invertible.
const LEAST_SHRINKAGE: f64 = 1e-6;
/// A column's deviation within the classes counts as at least this share of its whole deviation.
const LEAST_SPREAD: f64 = 1e-3;
/// With this many rows for each column, shrinkage hardly matters, and is not sought class by class.
const AMPLE_ROWS: usize = 100;
/// The score of a class that has no rows.
const NEVER: f64 = -1e100;

/// Classes as Gaussian clouds of one shape. The correlations between columns are shrunk towards none,
/// so it also works with more columns than rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lda {
    /// How far they are shrunk, above 0 and up to 1. If unset, Ledoit and Wolf's formula gives it,
    /// class by class as in scikit-learn.
    pub shrinkage: Option<f64>,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Fit for Lda {
    type Fitted = LinearModel;

    fn check(&self) -> Result<(), Error> {
        if let Some(shrinkage) = self.shrinkage {
            let is_valid = shrinkage > 0.0 && shrinkage <= 1.0;
            Error::require(is_valid, "shrinkage", shrinkage, "above 0 and at most 1")?;
        }
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<LinearModel, Error> {
        self.check()?;
        crate::check_has_classes(training, "lda")?;
        let values = training.values();
        check_side(values, "lda; select columns, or use logistic")?;

        let weights = training.row_weights(&self.class_weights)?;
        let shares = Array1::from(weights) / values.nrows() as f64;
        let (priors, means) = priors_and_means(training, &shares);
        let mut residuals = means.select(Axis(0), training.labels());
        residuals.zip_mut_with(&values, |mean, value| *mean = value - *mean);
        residuals *= &shares.sqrt().insert_axis(Axis(1));

        // In units of each column's deviation within the classes, the covariances are correlations.
        let (centre, whole_deviations) = matrix::mean_and_deviation(values);
        let mut scales = residuals.fold_axis(Axis(0), 0.0, |sum, x| sum + x * x).sqrt();
        scales.zip_mut_with(&whole_deviations, |scale, whole| {
            *scale = if whole.is_normal() { scale.max(LEAST_SPREAD * whole).recip() } else { 0.0 };
        });
        residuals *= &scales;
        let offsets = ((means - &centre) * &scales).reversed_axes();

        let directions = self.divided_by_covariance(&residuals, training.labels(), &offsets)?;
        let half_distances = (&directions * &offsets).sum_axis(Axis(0)) / 2.0;
        let coefficients = directions * &scales.insert_axis(Axis(1));
        let log_priors = priors.mapv(|prior| prior.ln().max(NEVER));
        let intercepts = log_priors - half_distances - centre.dot(&coefficients);
        Ok(LinearModel { coefficients: coefficients.as_standard_layout().into_owned(), intercepts })
    }
}

impl Lda {
    /// ((1 − s) RᵀR + s I)⁻¹ `offsets`, where R is `residuals` and s is the shrinkage.
    fn divided_by_covariance(
        &self,
        residuals: &Array2<f64>,
        labels: &[usize],
        offsets: &Array2<f64>,
    ) -> Result<Array2<f64>, Error> {
        let is_wide = residuals.ncols() > residuals.nrows();
        let mut square = smaller_square(residuals);
        let by_formula = || {
            // A class of two rows shows no noise of its own, so all the rows together set a floor.
            let least = ledoit_wolf(residuals, &square);
            let is_ample = residuals.nrows() >= AMPLE_ROWS * residuals.ncols();
            if is_ample { least } else { ledoit_wolf_by_class(residuals, labels).max(least) }
        };
        let shrinkage = self.shrinkage.unwrap_or_else(by_formula);
        let shrinkage = shrinkage.max(LEAST_SHRINKAGE);
        square *= 1.0 - shrinkage;
        square.diag_mut().mapv_inplace(|entry| entry + shrinkage);
        if !is_wide {
            return solve(&square, offsets);
        }
        // Woodbury's identity needs only a square as large as the number of rows.
        let by_row = solve(&square, &matrix::product(residuals.view(), offsets.view()))?;
        let explained = matrix::product(residuals.t(), by_row.view());
        Ok((offsets - explained * (1.0 - shrinkage)) / shrinkage)
    }
}

/// Each class's share of the weight, and its mean row. `shares` has each row's share.
fn priors_and_means(training: &Training, shares: &Array1<f64>) -> (Array1<f64>, Array2<f64>) {
    let values = training.values();
    let counts = training.class_counts();
    let mut priors = Array1::zeros(counts.len());
    let mut means = Array2::zeros((counts.len(), values.ncols()));
    for ((row, &class), share) in values.rows().into_iter().zip(training.labels()).zip(shares) {
        priors[class] += share;
        means.row_mut(class).scaled_add(1.0 / counts[class] as f64, &row);
    }
    (priors, means)
}

/// Fails if both sides of the table are too large to factor a square of. `advice` names the learner, and another.
pub(crate) fn check_side(values: ArrayView2<'_, f64>, advice: &str) -> Result<(), Error> {
    const MAX_SIDE: usize = 8000;
    let side = values.nrows().min(values.ncols());
    Error::require(
        side <= MAX_SIDE,
        "the table's smaller side",
        side,
        format_args!("at most {MAX_SIDE} for {advice}"),
    )
}

/// RᵀR or RRᵀ, whichever is smaller, where R is `residuals`.
pub(crate) fn smaller_square(residuals: &Array2<f64>) -> Array2<f64> {
    if residuals.ncols() > residuals.nrows() {
        return matrix::inner_products(residuals.view());
    }
    matrix::scatter(residuals.view(), &Array1::zeros(residuals.ncols()))
}

/// The mean over the rows of their class's own shrinkage. It is more than that of all rows together,
/// and classifies far better where columns are many.
fn ledoit_wolf_by_class(residuals: &Array2<f64>, labels: &[usize]) -> f64 {
    let mut rows = Vec::from_iter(0..labels.len());
    rows.sort_by_key(|&row| labels[row]);
    let mut sum = 0.0;
    for class in rows.chunk_by(|&a, &b| labels[a] == labels[b]) {
        let of_class = residuals.select(Axis(0), class);
        sum += class.len() as f64 * ledoit_wolf(&of_class, &smaller_square(&of_class));
    }
    sum / labels.len() as f64
}

/// The noise in the covariances, as a share of their distance from a multiple of the identity.
/// `square` is RᵀR or RRᵀ, which have the same norm and trace.
fn ledoit_wolf(residuals: &Array2<f64>, square: &Array2<f64>) -> f64 {
    let (rows, columns) = residuals.dim();
    let squared_norm = square.fold(0.0, |sum, entry| sum + entry * entry);
    let fourth_powers: f64 = residuals.rows().into_iter().map(|row| row.dot(&row).powi(2)).sum();
    let noise = fourth_powers - squared_norm / rows as f64;
    let distance = squared_norm - square.diag().sum().powi(2) / columns as f64;
    if noise < distance { noise / distance } else { 1.0 }
}

/// `square`⁻¹ `targets`, for a symmetric and positive definite `square`. Panics unless their sizes agree.
pub fn solve(square: &Array2<f64>, targets: &Array2<f64>) -> Result<Array2<f64>, Error> {
    let factor = Cholesky::new(square.clone());
    let factor =
        factor.ok_or(Error::Numerical { what: "the covariance", advice: "raise shrinkage" })?;
    Ok(factor.solve(targets.clone()))
}

#[cfg(test)]
mod tests {
    use learn_core::{Categories, Predict};
    use nalgebra::{DMatrix, DVector};
    use rand::Rng;

    use super::*;

    /// Bayes's rule for Gaussians, with the covariance written out and inverted.
    fn by_definition(training: &Training, shrinkage: f64, point: &DVector<f64>) -> Vec<f64> {
        let (count, width) = training.values().dim();
        let row = |row: usize| DVector::from_iterator(width, training.values().row(row).to_vec());
        let members = |class: usize| (0..count).filter(move |&row| training.labels()[row] == class);
        let mean =
            |class| members(class).map(row).sum::<DVector<f64>>() / members(class).count() as f64;
        let mut covariance = DMatrix::zeros(width, width);
        for (index, &class) in training.labels().iter().enumerate() {
            let residual = row(index) - mean(class);
            covariance += &residual * residual.transpose() / count as f64;
        }
        let diagonal = DMatrix::from_diagonal(&covariance.diagonal());
        let inverse =
            (covariance * (1.0 - shrinkage) + diagonal * shrinkage).try_inverse().unwrap();
        let weight = |class: usize| {
            let offset = point - mean(class);
            members(class).count() as f64 * (-offset.dot(&(&inverse * &offset)) / 2.0).exp()
        };
        let total: f64 = (0..3).map(weight).sum();
        (0..3).map(|class| weight(class) / total).collect()
    }

    #[test]
    fn tall_and_wide_tables_follow_the_definition() {
        let mut rng = learn_core::seeded(0, 0);
        for (count, width) in [(40, 5), (10, 14)] {
            let labels = Categories::new((0..count).map(|row| (row % 4 % 3).to_string()));
            let entry = |(row, column): (usize, usize)| {
                (column + 1) as f64 * (rng.gen_range(0.0..1.0) + (row as f64).sin()) + 50.0
            };
            let training =
                Training::new(Array2::from_shape_fn((count, width), entry), &labels).unwrap();
            let model = Lda { shrinkage: Some(0.3), ..Lda::default() }.fit(&training).unwrap();
            let point = matrix::mean(training.values()) + 0.4;
            let expected = by_definition(&training, 0.3, &DVector::from_vec(point.to_vec()));
            let found = model.probabilities(point.insert_axis(Axis(0)).view()).unwrap();
            ::tests::assert_close("probabilities", found, expected, 1e-9);
        }
    }

    #[test]
    fn the_shrinkage_is_scikit_learn_s() {
        let rows = Array2::from_shape_fn((12, 3), |(row, column)| {
            (row as f64).sin() + 0.5 * ((row * (column + 2)) as f64).cos()
        });
        let residuals = rows / 12f64.sqrt();
        let found = ledoit_wolf(&residuals, &residuals.t().dot(&residuals));
        // From `sklearn.covariance.ledoit_wolf_shrinkage(rows, assume_centered=True)`.
        assert!((found - 0.166_424_896_549).abs() < 1e-9, "{found}");
    }
}
