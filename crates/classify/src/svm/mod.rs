//! Support vector machines, by whichever route suits the problem's size.

mod calibration;
mod exact;
mod kernel;
mod primal;

use learn_core::{ClassWeights, Error, Fit, Predict, Training, map_jobs};
use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::LinearModel;
use calibration::Sigmoid;
pub use kernel::Kernel;
use kernel::{Basis, KernelFunction};

/// The number of one-against-one machines grows as the square of this.
const MAX_EXACT_CLASSES: usize = 30;
const CALIBRATION_FOLDS: usize = 3;
/// No further fold is fitted once this many held-out rows are at hand for calibration.
const CALIBRATION_ROWS: usize = 3000;

/// A support vector machine, with probabilities calibrated on held-out training rows.
///
/// | Problem | Route |
/// |---|---|
/// | A kernel, and no two classes with over `exact_rows` together | Exact, one against one, on `linfa-svm` |
/// | A kernel, and more rows or over 30 classes | The kernel is approximated from `landmarks` rows (Nyström), then as below |
/// | Linear | Squared hinge loss in the primal, one against the rest |
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Svm {
    /// The kernel.
    pub kernel: Kernel,
    /// The cost of a row on the wrong side of its margin.
    pub c: f64,
    /// The kernel's scale. If unset, 1 / (columns × the variance of all values).
    pub gamma: Option<f64>,
    /// The polynomial's degree.
    pub degree: usize,
    /// The polynomial's constant term.
    pub constant: f64,
    /// The most rows in an exact two-class problem. Its kernel takes 8 bytes for each pair of rows.
    pub exact_rows: usize,
    /// The rows that an approximate kernel is built from.
    pub landmarks: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Svm {
    fn default() -> Self {
        Self {
            kernel: Kernel::Rbf,
            c: 1.0,
            gamma: None,
            degree: 3,
            constant: 1.0,
            exact_rows: 4000,
            landmarks: 800,
            class_weights: ClassWeights::Equal,
        }
    }
}

/// The class that a machine scores as positive, and the one it scores against, or else all others.
type Contest = (usize, Option<usize>);

/// Two-class machines that share their support rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Machines {
    basis: Option<Basis>,
    /// A column for each machine.
    weights: LinearModel,
}

impl Machines {
    fn decide(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        match &self.basis {
            Some(basis) => {
                basis.map(rows, self.weights.intercepts.len(), |k| self.weights.scores(k))
            }
            None => self.weights.scores(rows),
        }
    }
}

/// A fitted [`Svm`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SvmModel {
    classes: usize,
    contests: Vec<Contest>,
    machines: Machines,
    sigmoids: Vec<Sigmoid>,
}

impl Fit for Svm {
    type Fitted = SvmModel;

    fn fit(&self, training: &Training) -> Result<SvmModel, Error> {
        Error::require_positive("c", self.c)?;
        Error::require_count("exact_rows", self.exact_rows, 20_000)?;
        Error::require_count("landmarks", self.landmarks, 10_000)?;
        let kernel = KernelFunction::new(self, training.values())?;
        let weights = training.class_weights(&self.class_weights)?;
        let costs: Vec<f64> = weights.iter().map(|weight| weight * self.c).collect();

        let mut counts = training.class_counts();
        let present: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0).collect();
        counts.sort_unstable();
        let small = counts.iter().rev().take(2).sum::<usize>() <= self.exact_rows;
        let exact = kernel.filter(|_| small && (2..=MAX_EXACT_CLASSES).contains(&present.len()));
        let contests: Vec<Contest> = match exact {
            Some(_) => present
                .iter()
                .flat_map(|&a| present.iter().filter(move |&&b| a < b).map(move |&b| (a, Some(b))))
                .collect(),
            None => present.iter().map(|&class| (class, None)).collect(),
        };
        let solve = |rows: &Training| match exact {
            Some(kernel) => exact::solve(rows, &contests, kernel, &costs),
            None => primal::solve(rows, &contests, kernel, self.landmarks, &costs),
        };

        let (mut decisions, mut truth) = (Array2::zeros((0, contests.len())), Vec::new());
        for fold in training.folds(CALIBRATION_FOLDS) {
            if truth.len() < CALIBRATION_ROWS {
                let test = training.subset(&fold.test)?;
                let held_out = solve(&training.subset(&fold.train)?)?.decide(test.values())?;
                decisions
                    .append(Axis(0), held_out.view())
                    .map_err(|_| Error::Damaged("machines"))?;
                truth.extend_from_slice(test.labels());
            }
        }
        let calibrate = |i: usize| Sigmoid::fit(decisions.column(i), &truth, contests[i], &weights);
        let sigmoids = map_jobs(contests.len(), calibrate);
        Ok(SvmModel { classes: counts.len(), machines: solve(training)?, contests, sigmoids })
    }
}

impl SvmModel {
    /// Each machine's signed distance from its boundary, before calibration. Exact machines stand
    /// in the order (0, 1), (0, 2), …, (1, 2), …, and are positive for the first of their classes.
    pub fn decisions(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.machines.decide(rows)
    }
}

impl Predict for SvmModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let decisions = self.decisions(rows)?;
        let in_range = self.contests.iter().all(|&(a, b)| a.max(b.unwrap_or(0)) < self.classes);
        let counts_agree = [self.contests.len(), self.sigmoids.len()] == [decisions.ncols(); 2];
        Error::intact(
            in_range && counts_agree && self.classes <= Training::MAX_CLASSES,
            "machines",
        )?;
        let mut probabilities = Array2::zeros((rows.nrows(), self.classes));
        for (decisions, mut out) in decisions.rows().into_iter().zip(probabilities.rows_mut()) {
            let wins = decisions.iter().zip(&self.sigmoids).map(|(&d, sigmoid)| sigmoid.apply(d));
            out.assign(&calibration::combine(
                self.classes,
                self.contests.iter().copied().zip(wins),
            ));
        }
        Ok(probabilities)
    }
}
