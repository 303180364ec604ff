use learn_core::{ClassWeights, Error, Fit, Fold, Training, matrix};
use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::LinearModel;

const MAX_RESPONSE: f64 = 3.0;
const INNER_FOLDS: usize = 5;
const ITERATION_LIMIT: usize = 100_000;

/// Weka's SimpleLogistic: LogitBoost over one-column linear regressions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SimpleLogistic {
    /// A fixed number of iterations. If unset, five inner folds choose it.
    pub iterations: Option<usize>,
    /// The most iterations that the inner folds try.
    pub max_iterations: usize,
    /// The inner folds stop after this many iterations without a gain.
    pub patience: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for SimpleLogistic {
    fn default() -> Self {
        let class_weights = ClassWeights::Equal;
        Self { iterations: None, max_iterations: 500, patience: 50, class_weights }
    }
}

impl Fit for SimpleLogistic {
    type Fitted = LinearModel;

    fn fit(&self, training: &Training) -> Result<LinearModel, Error> {
        let iterations = match self.iterations {
            Some(fixed) => fixed,
            None => self.choose_iterations(training)?,
        };
        Error::require_count("iterations", iterations, ITERATION_LIMIT)?;
        let mut booster = Booster::new(training, &self.class_weights)?;
        (0..iterations).for_each(|_| booster.step());
        Ok(booster.model())
    }
}

impl SimpleLogistic {
    fn choose_iterations(&self, training: &Training) -> Result<usize, Error> {
        Error::require_count("max_iterations", self.max_iterations, ITERATION_LIMIT)?;
        let mut folds = training.folds(INNER_FOLDS);
        if folds.is_empty() {
            // With a single group, only the training error can choose.
            let all: Vec<usize> = (0..training.labels().len()).collect();
            folds.push(Fold { train: all.clone(), test: all });
        }
        let weights = training.class_weights(&self.class_weights)?;
        let prepare = |fold: &Fold| {
            let booster = Booster::new(&training.subset(&fold.train)?, &self.class_weights)?;
            Ok((booster, training.subset(&fold.test)?))
        };
        let mut trials = folds.iter().map(prepare).collect::<Result<Vec<_>, Error>>()?;

        let (mut best, mut least_error) = (1, f64::INFINITY);
        for iteration in 1..=self.max_iterations {
            let advance = |(booster, test): &mut (Booster, Training)| {
                booster.step();
                let predicted = matrix::row_argmax(booster.model().scores(test.values())?.view());
                let missed = test.labels().iter().zip(predicted).filter(|(a, b)| *a != b);
                Ok(missed.map(|(&class, _)| weights[class]).sum())
            };
            let errors = trials.par_iter_mut().map(advance).collect::<Result<Vec<f64>, Error>>()?;
            let error: f64 = errors.iter().sum();
            if error < least_error {
                (best, least_error) = (iteration, error);
            } else if iteration - best >= self.patience {
                break;
            }
        }
        Ok(best)
    }
}

/// LogitBoost in progress. Columns are standardised, which changes no fitted line but keeps sums
/// of squares accurate.
struct Booster {
    values: Array2<f64>,
    squares: Array2<f64>,
    means: Array1<f64>,
    factors: Array1<f64>,
    labels: Vec<usize>,
    row_weights: Vec<f64>,
    scores: Array2<f64>,
    fitted: LinearModel,
}

impl Booster {
    fn new(training: &Training, class_weights: &ClassWeights) -> Result<Self, Error> {
        let (means, deviations) = matrix::mean_and_deviation(training.values());
        let factors = deviations.mapv(|d| if d.is_normal() { d.recip() } else { 0.0 });
        let values = (&training.values() - &means) * &factors;
        let ((rows, columns), classes) = (values.dim(), training.classes().len());
        Ok(Self {
            squares: &values * &values,
            values,
            means,
            factors,
            labels: training.labels().to_vec(),
            row_weights: training.row_weights(class_weights)?,
            scores: Array2::zeros((rows, classes)),
            fitted: LinearModel {
                coefficients: Array2::zeros((columns, classes)),
                intercepts: Array1::zeros(classes),
            },
        })
    }

    /// Each row's weight for each class, then its weight × response for each class.
    fn working_values(&self) -> Array2<f64> {
        let classes = self.scores.ncols();
        let mut working = Array2::zeros((self.labels.len(), 2 * classes));
        let mut probabilities = Array1::zeros(classes);
        for (row, (&label, &weight)) in self.labels.iter().zip(&self.row_weights).enumerate() {
            probabilities.assign(&self.scores.row(row));
            matrix::softmax(probabilities.view_mut());
            for (class, &p) in probabilities.iter().enumerate() {
                let (residual, response) =
                    if class == label { (1.0 - p, 1.0 / p) } else { (-p, -1.0 / (1.0 - p)) };
                working[[row, class]] =
                    weight * residual / response.clamp(-MAX_RESPONSE, MAX_RESPONSE);
                working[[row, classes + class]] = weight * residual;
            }
        }
        working
    }

    fn step(&mut self) {
        let classes = self.scores.ncols();
        let working = self.working_values();
        let totals = working.sum_axis(Axis(0));
        let sums = working.t().dot(&self.values);
        let square_sums = working.slice(s![.., ..classes]).t().dot(&self.squares);

        for class in (0..classes).filter(|&class| totals[class] > 0.0) {
            let (weight, response) = (totals[class], totals[classes + class]);
            let line = |column: usize| {
                let (sum, squares) = (sums[[class, column]], square_sums[[class, column]]);
                let spread = squares - sum * (sum / weight);
                let together = sums[[classes + class, column]] - sum * (response / weight);
                let slope = if spread > 1e-12 * squares { together / spread } else { 0.0 };
                (slope, (response - slope * sum) / weight, slope * together)
            };
            let column = matrix::argmax((0..self.values.ncols()).map(|column| line(column).2));
            let (slope, intercept, _) = line(column);

            // The line's share in each class, once outputs are centred and scaled by (J − 1)/J.
            let count = classes as f64;
            let share = |other| (f64::from(other == class) - 1.0 / count) * (count - 1.0) / count;
            let shares = Array1::from_shape_fn(classes, share);
            self.fitted.coefficients.row_mut(column).scaled_add(slope, &shares);
            self.fitted.intercepts.scaled_add(intercept, &shares);
            for (mut scores, x) in
                self.scores.rows_mut().into_iter().zip(self.values.column(column))
            {
                scores.scaled_add(slope * x + intercept, &shares);
            }
        }
    }

    /// The model so far, in the input's own units.
    fn model(&self) -> LinearModel {
        let coefficients = &self.fitted.coefficients * &self.factors.view().insert_axis(Axis(1));
        let intercepts = &self.fitted.intercepts - &self.means.dot(&coefficients);
        LinearModel { coefficients, intercepts }
    }
}
