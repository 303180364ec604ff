//! Ridge regression, with its penalty chosen on held-out groups.

use learn_core::{Error, Fit, Predict, Training, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::lda::{check_side, smaller_square, solve};
use crate::{Contrast, Explain, LinearModel};

const FOLDS: usize = 5;
/// The penalties that are tried are a column's mean sum of squares times these powers of ten, in half steps.
const POWERS: std::ops::RangeInclusive<i32> = -10..=8;
/// Penalties are compared within this many directions. The directions that are left matter only to weak penalties.
const MAX_DIRECTIONS: usize = 80;

/// A straight line through all the columns, with a penalty on the squares of its slopes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ridge {
    /// The penalty's strength, as in scikit-learn. If unset, it is the one that errs least on held-out training groups.
    pub alpha: Option<f64>,
}

/// A fitted [`Ridge`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RidgeModel {
    alpha: f64,
    line: LinearModel,
}

/// The equations of some rows, in whichever of their two forms is the smaller.
struct Equations {
    centre: Array1<f64>,
    mean: f64,
    /// The rows, less their centre.
    rows: Array2<f64>,
    /// XᵀX, or XXᵀ if there are more columns than rows.
    square: Array2<f64>,
    /// Xᵀy, or y if there are more columns than rows.
    targets: Array1<f64>,
}

impl Equations {
    fn new(mut rows: Array2<f64>, numbers: ArrayView1<'_, f64>) -> Self {
        let centre = matrix::mean(rows.view());
        rows -= &centre;
        let mean = numbers.mean().unwrap_or(0.0);
        let mut targets = &numbers - mean;
        if rows.ncols() <= rows.nrows() {
            targets = matrix::product(targets.view().insert_axis(Axis(0)), rows.view())
                .remove_axis(Axis(0));
        }
        Self { centre, mean, square: smaller_square(&rows), rows, targets }
    }

    /// A line for each column of `solutions`.
    fn lines(&self, solutions: Array2<f64>) -> LinearModel {
        let is_wide = self.rows.ncols() > self.rows.nrows();
        let slopes =
            if is_wide { matrix::product(self.rows.t(), solutions.view()) } else { solutions };
        let intercepts = self.mean - self.centre.dot(&slopes);
        LinearModel::new(slopes, intercepts)
    }

    fn line(&self, alpha: f64) -> Result<LinearModel, Error> {
        let mut penalised = self.square.clone();
        penalised.diag_mut().mapv_inplace(|entry| entry + alpha);
        let solved = solve(&penalised, &self.targets.clone().insert_axis(Axis(1)));
        let advice = "scale the columns or raise alpha";
        Ok(self.lines(solved.map_err(|_| Error::Numerical { what: "the line", advice })?))
    }

    /// Nearly the line of each of `alphas`, at about the cost of one. They all lie close to the few directions
    /// that repeated multiplication by the square reaches from the targets (a Krylov space).
    fn lines_for_each(&self, alphas: &[f64]) -> LinearModel {
        let size = self.targets.len();
        let mut directions = Array2::<f64>::zeros((size.min(MAX_DIRECTIONS), size));
        let mut projected = Projected::default();
        let mut next = self.targets.clone();
        for index in 0..directions.nrows() {
            let length_before = next.dot(&next).sqrt();
            // Once leaves enough rounding to lead back to an earlier direction.
            for _ in 0..2 {
                for earlier in directions.rows().into_iter().take(index) {
                    next.scaled_add(-next.dot(&earlier), &earlier);
                }
            }
            let length = next.dot(&next).sqrt();
            if length <= 1e-10 * length_before {
                break;
            }
            directions.row_mut(index).assign(&(next / length));
            next = self.square.dot(&directions.row(index));
            projected.lengths.push(length);
            projected.diagonal.push(next.dot(&directions.row(index)));
        }

        let found = directions.slice(s![..projected.diagonal.len(), ..]);
        let mut solutions = Array2::zeros((found.nrows(), alphas.len()));
        for (mut solution, &alpha) in solutions.columns_mut().into_iter().zip(alphas) {
            solution.assign(&projected.solve(alpha));
        }
        self.lines(found.t().dot(&solutions))
    }
}

/// The equations within a Krylov space's directions, where they are tridiagonal (Lanczos).
#[derive(Default)]
struct Projected {
    diagonal: Vec<f64>,
    /// Each direction's length before it was scaled to 1. The first is the only target that is not zero.
    /// Each of the others is the entry that joins its direction to the one before.
    lengths: Vec<f64>,
}

impl Projected {
    /// Solves with `alpha` added to the diagonal, by elimination downwards and substitution upwards.
    fn solve(&self, alpha: f64) -> Array1<f64> {
        let size = self.diagonal.len();
        let mut pivots = Array1::from_iter(self.diagonal.iter().map(|entry| entry + alpha));
        let mut solution = Array1::zeros(size);
        for row in 0..size {
            let length = self.lengths[row];
            if row == 0 {
                solution[row] = length / pivots[row];
            } else {
                pivots[row] -= length * length / pivots[row - 1];
                solution[row] = -length * solution[row - 1] / pivots[row];
            }
        }
        for row in (1..size).rev() {
            solution[row - 1] -= self.lengths[row] * solution[row] / pivots[row - 1];
        }
        solution
    }
}

/// The penalty with the least squared error on the inner folds. With no folds it is a moderate one.
fn best_alpha(
    training: &Training,
    numbers: ArrayView1<'_, f64>,
    whole: &Equations,
) -> Result<f64, Error> {
    let sum_of_squares = whole.square.diag().sum() / whole.rows.ncols() as f64;
    let unit = if sum_of_squares.is_normal() { sum_of_squares } else { 1.0 };
    let alphas = Vec::from_iter(POWERS.map(|power| unit * 10f64.powf(f64::from(power) / 2.0)));
    let folds = training.folds(FOLDS);
    if folds.is_empty() {
        return Ok(unit / 10.0);
    }
    let errors_of_folds = map_jobs(folds.len(), |index| {
        learn_core::halt::check()?;
        let fold = &folds[index];
        let rows_of = |rows: &[usize]| matrix::select_rows(training.values(), rows);
        let equations =
            Equations::new(rows_of(&fold.train), numbers.select(Axis(0), &fold.train).view());
        let predicted = equations.lines_for_each(&alphas).scores(rows_of(&fold.test).view())?;
        let truth = numbers.select(Axis(0), &fold.test).insert_axis(Axis(1));
        Ok::<_, Error>((predicted - truth).pow2().sum_axis(Axis(0)))
    });
    let mut errors = Array1::<f64>::zeros(alphas.len());
    for of_fold in errors_of_folds {
        errors += &of_fold?;
    }
    Ok(alphas[matrix::argmax(-errors)])
}

impl Fit for Ridge {
    type Fitted = RidgeModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_positive("alpha", self.alpha.unwrap_or(1.0))
    }

    fn fit(&self, training: &Training) -> Result<RidgeModel, Error> {
        self.check()?;
        let numbers =
            ndarray::aview1(training.numbers().ok_or(training.task().refused_by("ridge"))?);
        check_side(training.values(), "ridge; select columns, or use svm")?;
        let equations = Equations::new(training.values().to_owned(), numbers);
        let alpha = match self.alpha {
            Some(alpha) => alpha,
            None => best_alpha(training, numbers, &equations)?,
        };
        Ok(RidgeModel { alpha, line: equations.line(alpha)? })
    }
}

impl RidgeModel {
    /// The penalty, as given or as chosen.
    pub fn alpha(&self) -> f64 {
        self.alpha
    }

    /// The slopes and the intercept, each as one column.
    pub fn line(&self) -> &LinearModel {
        &self.line
    }
}

impl Explain for RidgeModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        self.line.effects(contrast)
    }

    fn is_exact(&self) -> bool {
        true
    }
}

impl Predict for RidgeModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.line.scores(rows)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_lines_for_many_penalties_are_those_solved_one_by_one() {
        let mut rng = learn_core::seeded(0, 0);
        for shape in [(40, 7), (20, 50), (1, 3)] {
            let rows = Array2::from_shape_fn(shape, |_| rng.gen_range(-1.0..1.0));
            let numbers = Array1::from_shape_fn(shape.0, |_| rng.gen_range(-1.0..1.0));
            let equations = Equations::new(rows, numbers.view());
            let alphas = [1e-3, 1.0, 1e3];
            let together = equations.lines_for_each(&alphas);
            for (slopes, alpha) in together.coefficients().columns().into_iter().zip(alphas) {
                let gaps = &equations.line(alpha).unwrap().coefficients().column(0) - &slopes;
                assert!(gaps.iter().all(|gap| gap.abs() < 1e-8), "{shape:?}: {gaps}");
            }
        }
    }
}
