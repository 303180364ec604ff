//! Support vector machines, by whichever route suits the problem's size.

mod calibration;
mod exact;
mod kernel;
mod linfa;
mod primal;
mod regression;
mod smo;
mod wide;

use learn_core::{ClassWeights, Error, Fit, Fold, Predict, Training, map_jobs};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

pub use self::linfa::LinfaSvm;
use crate::{Contrast, Explain, LinearModel};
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
/// | A kernel, and no two classes with over `exact_rows` together | Exact, one against one |
/// | A kernel, and more rows or over 30 classes | The kernel is approximated from `landmarks` rows (Nyström), then as below |
/// | Linear | Squared hinge loss, one against the rest: in the dual if it is well conditioned and the rows are fewer than the columns and than `exact_rows`, and else in the primal |
///
/// Numbers take the same routes, apart from the linear dual, with the loss of support vector regression. They are standardised first.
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
    /// With numbers as labels, an error of up to this many of their standard deviations costs nothing.
    pub epsilon: f64,
    /// The most rows in an exact two-class problem. Its kernel takes 4 bytes for each pair of rows.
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
            epsilon: 0.1,
            exact_rows: 4000,
            landmarks: 800,
            class_weights: ClassWeights::Equal,
        }
    }
}

/// A machine's positive class and its negative class. `None` stands for all other classes.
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
                let machines = self.weights.intercepts.len();
                basis.map(rows, machines, |kernel_values| self.weights.scores(kernel_values))
            }
            None => self.weights.scores(rows),
        }
    }
}

/// A fitted [`Svm`] or [`LinfaSvm`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SvmModel {
    /// It is 0 if the only machine gives a number.
    classes: usize,
    contests: Vec<Contest>,
    machines: Machines,
    sigmoids: Vec<Sigmoid>,
}

impl Fit for Svm {
    type Fitted = SvmModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_positive("c", self.c)?;
        Error::require_count("exact_rows", self.exact_rows, 20_000)?;
        Error::require_count("landmarks", self.landmarks, 10_000)?;
        if let Some(gamma) = self.gamma {
            Error::require_positive("gamma", gamma)?;
        }
        let constant_in_range = (0.0..1e6).contains(&self.constant);
        Error::require(constant_in_range, "constant", self.constant, "from 0 to a million")?;
        Error::require_count("degree", self.degree, 10)?;
        Error::require(
            (0.0..=10.0).contains(&self.epsilon),
            "epsilon",
            self.epsilon,
            "from 0 to 10",
        )?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<SvmModel, Error> {
        self.check()?;
        if let Some(numbers) = training.numbers() {
            return regression::in_standard_units(numbers, |targets| {
                regression::solve(self, training, &targets)
            });
        }
        let kernel = KernelFunction::new(self, training.values());
        let weights = training.class_weights(&self.class_weights)?;
        let costs: Vec<f64> = weights.iter().map(|weight| weight * self.c).collect();

        let counts = training.class_counts();
        let present: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0).collect();
        let can_be_exact = rows_of_largest_pair(&counts) <= self.exact_rows
            && (2..=MAX_EXACT_CLASSES).contains(&present.len());
        let exact_kernel = if can_be_exact { kernel } else { None };
        let contests = match exact_kernel {
            Some(_) => one_against_one(&present),
            None => one_against_rest(&present),
        };
        let folds = calibration_folds(training);
        let (machines, decisions) = match exact_kernel {
            Some(kernel) => exact::solve(training, &contests, kernel, &costs, &folds)?,
            None => {
                let (row_count, columns) = training.values().dim();
                let is_wide = kernel.is_none() && row_count < columns.min(self.exact_rows);
                let solve = |rows: &Training| {
                    if is_wide && let Some(machines) = wide::solve(rows, &contests, &costs) {
                        return Ok(machines);
                    }
                    primal::solve(rows, &contests, kernel, self.landmarks, &costs)
                };
                (solve(training)?, held_out_decisions(training, &folds, contests.len(), solve)?)
            }
        };
        let sigmoids = calibrate(training, &contests, &folds, &decisions, &weights);
        Ok(SvmModel { classes: counts.len(), contests, machines, sigmoids })
    }
}

/// The number of rows in the two largest classes together.
fn rows_of_largest_pair(class_counts: &[usize]) -> usize {
    let mut sorted = class_counts.to_vec();
    sorted.sort_unstable();
    sorted.iter().rev().take(2).sum()
}

fn one_against_one(classes: &[usize]) -> Vec<Contest> {
    let mut contests = Vec::new();
    for (index, &positive) in classes.iter().enumerate() {
        for &negative in &classes[index + 1..] {
            contests.push((positive, Some(negative)));
        }
    }
    contests
}

fn one_against_rest(classes: &[usize]) -> Vec<Contest> {
    classes.iter().map(|&class| (class, None)).collect()
}

fn calibration_folds(training: &Training) -> Vec<Fold> {
    let mut folds = training.folds(CALIBRATION_FOLDS);
    let mut rows_at_hand = 0;
    folds.retain(|fold| {
        let is_needed = rows_at_hand < CALIBRATION_ROWS;
        rows_at_hand += fold.test.len();
        is_needed
    });
    folds
}

/// For each training row that one of `folds` tests, the decisions of machines trained without it.
fn held_out_decisions(
    training: &Training,
    folds: &[Fold],
    machines: usize,
    solve: impl Fn(&Training) -> Result<Machines, Error>,
) -> Result<Array2<f64>, Error> {
    let mut decisions = Array2::zeros((training.labels().len(), machines));
    for fold in folds {
        let test = training.values().select(Axis(0), &fold.test);
        let of_fold = solve(&training.subset(&fold.train)?)?.decide(test.view())?;
        for (&row, of_row) in fold.test.iter().zip(of_fold.rows()) {
            decisions.row_mut(row).assign(&of_row);
        }
    }
    Ok(decisions)
}

/// Fits each machine's sigmoid to its `decisions` on the training rows that `folds` held out.
fn calibrate(
    training: &Training,
    contests: &[Contest],
    folds: &[Fold],
    decisions: &Array2<f64>,
    class_weights: &[f64],
) -> Vec<Sigmoid> {
    let held_out: Vec<usize> = folds.iter().flat_map(|fold| &fold.test).copied().collect();
    let truth: Vec<usize> = held_out.iter().map(|&row| training.labels()[row]).collect();
    let decisions = decisions.select(Axis(0), &held_out);
    map_jobs(contests.len(), |machine| {
        Sigmoid::fit(decisions.column(machine), &truth, contests[machine], class_weights)
    })
}

impl SvmModel {
    /// Each machine's signed distance from its boundary, before calibration. Exact machines stand
    /// in the order (0, 1), (0, 2), …, (1, 2), …, and are positive for the first of their classes.
    pub fn decisions(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.machines.decide(rows)
    }

    /// Checks that the parts of a loaded model agree with each other.
    fn validate(&self) -> Result<(), Error> {
        let names_known_classes = |&(positive, negative): &Contest| {
            positive < self.classes && negative.is_none_or(|negative| negative < self.classes)
        };
        let machines = self.machines.weights.intercepts.len();
        if self.classes == 0 {
            return Error::intact(machines == 1, "machines");
        }
        let consistent = self.classes <= Training::MAX_CLASSES
            && self.contests.len() == machines
            && self.sigmoids.len() == machines
            && self.contests.iter().all(names_known_classes);
        Error::intact(consistent, "machines")
    }
}

/// The margin is that of the two classes' own machine, or the difference of each one's against the rest.
impl Explain for SvmModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        self.validate()?;
        let Machines { basis, weights } = &self.machines;
        Error::intact(weights.coefficients.ncols() == weights.intercepts.len(), "machines")?;
        let Contrast { class, rival, .. } = contrast;
        let sign = |&(positive, negative): &Contest| {
            let sets = |ours: usize, theirs: usize| {
                positive == ours && negative.is_none_or(|other| other == theirs)
            };
            f64::from(sets(class, rival)) - f64::from(sets(rival, class))
        };
        let signs = if self.classes == 0 {
            Array1::ones(1)
        } else {
            self.contests.iter().map(sign).collect()
        };
        let weights = weights.coefficients.dot(&signs);
        let Some(basis) = basis else {
            contrast.check(weights.len(), self.classes.max(1))?;
            return Ok(weights * contrast.change());
        };
        Error::intact(basis.rows.nrows() == weights.len(), "machines")?;
        contrast.check(basis.rows.ncols(), self.classes.max(1))?;
        Ok(basis.mean_slopes(&weights, contrast) * contrast.change())
    }

    fn is_exact(&self) -> bool {
        self.machines.basis.is_none()
    }
}

impl Predict for SvmModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let decisions = self.decisions(rows)?;
        self.validate()?;
        if self.classes == 0 {
            return Ok(decisions);
        }
        let mut probabilities = Array2::zeros((rows.nrows(), self.classes));
        for (decisions, mut out) in decisions.rows().into_iter().zip(probabilities.rows_mut()) {
            let wins = decisions.iter().zip(&self.sigmoids).map(|(&d, sigmoid)| sigmoid.apply(d));
            let outcomes = self.contests.iter().copied().zip(wins);
            out.assign(&calibration::combine(self.classes, outcomes));
        }
        Ok(probabilities)
    }
}
