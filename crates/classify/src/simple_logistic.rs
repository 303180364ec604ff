use learn_core::{ClassWeights, Error, Fit, Fold, Training, matrix};
use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::LinearModel;

/// LogitBoost's working responses are limited to this size, as in Weka.
const MAX_RESPONSE: f64 = 3.0;
const INNER_FOLDS: usize = 5;
const ITERATION_LIMIT: usize = 100_000;
/// A column whose variance is under this share of its mean square is taken to be constant.
const LEAST_SPREAD: f64 = 1e-12;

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
        Self {
            iterations: None,
            max_iterations: 500,
            patience: 50,
            class_weights: ClassWeights::Equal,
        }
    }
}

impl Fit for SimpleLogistic {
    type Fitted = LinearModel;

    fn check(&self) -> Result<(), Error> {
        match self.iterations {
            Some(fixed) => Error::require_count("iterations", fixed, ITERATION_LIMIT)?,
            None => Error::require_count("max_iterations", self.max_iterations, ITERATION_LIMIT)?,
        }
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<LinearModel, Error> {
        self.check()?;
        crate::check_has_classes(training, "simple-logistic")?;
        let iterations = match self.iterations {
            Some(fixed) => fixed,
            None => self.choose_iterations(training)?,
        };
        let mut booster = Booster::new(training, &self.class_weights)?;
        for _ in 0..iterations {
            booster.step();
        }
        Ok(booster.model())
    }
}

impl SimpleLogistic {
    /// The number of iterations with the least weighted error over the inner folds.
    fn choose_iterations(&self, training: &Training) -> Result<usize, Error> {
        let mut folds = training.folds(INNER_FOLDS);
        if folds.is_empty() {
            // With a single group, only the training error can choose.
            let all: Vec<usize> = (0..training.labels().len()).collect();
            folds.push(Fold { train: all.clone(), test: all });
        }
        let weights = training.class_weights(&self.class_weights)?;
        let mut trials = Vec::new();
        for fold in &folds {
            let booster = Booster::new(&training.subset(&fold.train)?, &self.class_weights)?;
            trials.push(Trial { booster, test: training.subset(&fold.test)? });
        }

        let mut best = 1;
        let mut least_error = f64::INFINITY;
        for iteration in 1..=self.max_iterations {
            let errors = trials.par_iter_mut().map(|trial| trial.advance(&weights));
            let errors: Vec<f64> = errors.collect::<Result<_, Error>>()?;
            let error: f64 = errors.iter().sum();
            if error < least_error {
                best = iteration;
                least_error = error;
            } else if iteration - best >= self.patience {
                break;
            }
        }
        Ok(best)
    }
}

/// One inner fold: a booster on its training rows, and its test rows.
struct Trial {
    booster: Booster,
    test: Training,
}

impl Trial {
    /// Boosts once more, and gives the total weight of the test rows that are then misclassified.
    fn advance(&mut self, class_weights: &[f64]) -> Result<f64, Error> {
        self.booster.step();
        let scores = self.booster.model().scores(self.test.values())?;
        let predictions = matrix::row_argmax(scores.view());
        let mut error = 0.0;
        for (&class, predicted) in self.test.labels().iter().zip(predictions) {
            if predicted != class {
                error += class_weights[class];
            }
        }
        Ok(error)
    }
}

/// A weighted least-squares fit of the working responses to one column.
struct Line {
    slope: f64,
    intercept: f64,
    /// How much it lowers the squared error, compared with a constant.
    gain: f64,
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
        let (rows, columns) = values.dim();
        let classes = training.classes().len();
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
                let residual = if class == label { 1.0 - p } else { -p };
                let response = if class == label { 1.0 / p } else { -1.0 / (1.0 - p) };
                working[[row, class]] =
                    weight * residual / response.clamp(-MAX_RESPONSE, MAX_RESPONSE);
                working[[row, classes + class]] = weight * residual;
            }
        }
        working
    }

    /// One iteration: for each class, adds the one-column line that fits its responses best.
    fn step(&mut self) {
        let classes = self.scores.ncols();
        let working = self.working_values();
        let totals = working.sum_axis(Axis(0));
        let sums = working.t().dot(&self.values);
        let square_sums = working.slice(s![.., ..classes]).t().dot(&self.squares);

        for class in (0..classes).filter(|&class| totals[class] > 0.0) {
            let weight = totals[class];
            let response = totals[classes + class];
            let fit_line = |column: usize| {
                let sum = sums[[class, column]];
                let squares = square_sums[[class, column]];
                let spread = squares - sum * (sum / weight);
                let covariation = sums[[classes + class, column]] - sum * (response / weight);
                let varies = spread > LEAST_SPREAD * squares;
                let slope = if varies { covariation / spread } else { 0.0 };
                let intercept = (response - slope * sum) / weight;
                Line { slope, intercept, gain: slope * covariation }
            };
            let gains = (0..self.values.ncols()).map(|column| fit_line(column).gain);
            let column = matrix::argmax(gains);
            self.add_line(class, column, fit_line(column));
        }
    }

    /// Adds `class`'s line on `column` to the model and to the training rows' scores.
    fn add_line(&mut self, class: usize, column: usize, line: Line) {
        // The line's share in each of J classes, once outputs are centred and scaled by (J − 1)/J.
        let classes = self.scores.ncols();
        let count = classes as f64;
        let share = |other| (f64::from(other == class) - 1.0 / count) * (count - 1.0) / count;
        let shares = Array1::from_shape_fn(classes, share);
        self.fitted.coefficients.row_mut(column).scaled_add(line.slope, &shares);
        self.fitted.intercepts.scaled_add(line.intercept, &shares);
        for (mut scores, x) in self.scores.rows_mut().into_iter().zip(self.values.column(column)) {
            scores.scaled_add(line.slope * x + line.intercept, &shares);
        }
    }

    /// The model so far, in the input's own units.
    fn model(&self) -> LinearModel {
        let coefficients = &self.fitted.coefficients * &self.factors.view().insert_axis(Axis(1));
        let intercepts = &self.fitted.intercepts - &self.means.dot(&coefficients);
        LinearModel { coefficients, intercepts }
    }
}
