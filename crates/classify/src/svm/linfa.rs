//! One-against-one machines, each solved by `linfa-svm`.
//!
//! Only the support rows' weights and the intercept are taken from that crate. Its own fitted type
//! has two classes, is calibrated on its training rows, and does not always reload from JSON.

use learn_core::{ClassWeights, Error, Fit, Training, map_jobs};
use linfa::DatasetBase;
use linfa::traits::Fit as _;
use linfa_svm::SvmParams;
use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::exact::{Solution, gather};
use super::kernel::{KERNEL_OVERFLOW, KernelFunction};
use super::smo::TOLERANCE;
use super::{
    Contest, Kernel, MAX_EXACT_CLASSES, Machines, Svm, SvmModel, calibrate, calibration_folds,
    held_out_decisions, one_against_one, one_against_rest, regression,
};

/// A support vector machine solved by `linfa-svm`, one class against another.
///
/// It solves the same problem as scikit-learn's `SVC`, with every kernel. It is slower than
/// [`Svm`], and takes at most [`MAX_ROWS`](Self::MAX_ROWS) rows and 30 classes. Its probabilities
/// are calibrated on held-out training rows. Numbers are standardised, and go to that crate's own regression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinfaSvm {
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
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for LinfaSvm {
    fn default() -> Self {
        let Svm { kernel, c, gamma, degree, constant, epsilon, class_weights, .. } = Svm::default();
        Self { kernel, c, gamma, degree, constant, epsilon, class_weights }
    }
}

impl LinfaSvm {
    /// The most training rows. `linfa-svm` keeps 8 bytes for each pair of a machine's rows, even
    /// with the linear kernel, which at this limit is 200 MB on each thread.
    pub const MAX_ROWS: usize = 5000;

    /// The same settings for [`Svm`], which checks them and resolves the kernel.
    fn to_svm(&self) -> Svm {
        let Self { kernel, c, gamma, degree, constant, epsilon, class_weights } = self.clone();
        Svm { kernel, c, gamma, degree, constant, epsilon, class_weights, ..Svm::default() }
    }
}

impl Fit for LinfaSvm {
    type Fitted = SvmModel;

    fn check(&self) -> Result<(), Error> {
        self.to_svm().check()
    }

    fn fit(&self, training: &Training) -> Result<SvmModel, Error> {
        self.check()?;
        let counts = training.class_counts();
        let present: Vec<usize> = (0..counts.len()).filter(|&class| counts[class] > 0).collect();
        check_limit("the number of training rows", training.labels().len(), Self::MAX_ROWS)?;
        check_limit("the number of classes", present.len(), MAX_EXACT_CLASSES)?;

        let kernel = KernelFunction::new(&self.to_svm(), training.values());
        if let Some(numbers) = training.numbers() {
            return regression::in_standard_units(numbers, |targets| {
                let mut values = training.values().to_owned();
                let settings =
                    solver_settings::<f64>(kernel, &mut values)?.c_svr(self.c, Some(self.epsilon));
                let solved = settings.fit(&DatasetBase::new(values, Array1::from(targets)));
                Ok(gather(training, &[solution(0..numbers.len(), solved)?], kernel))
            });
        }
        let weights = training.class_weights(&self.class_weights)?;
        let costs: Vec<f64> = weights.iter().map(|weight| weight * self.c).collect();
        // A class in no contest has no probability, so a lone class stands against the rest.
        let contests =
            if present.len() == 1 { one_against_rest(&present) } else { one_against_one(&present) };
        let solve = |rows: &Training| solve_all(rows, &contests, kernel, &costs);

        let machines = solve(training)?;
        let folds = calibration_folds(training);
        let decisions = held_out_decisions(training, &folds, contests.len(), solve)?;
        let sigmoids = calibrate(training, &contests, &folds, &decisions, &weights);
        Ok(SvmModel { classes: counts.len(), contests, machines, sigmoids })
    }
}

fn check_limit(what: &'static str, count: usize, most: usize) -> Result<(), Error> {
    let allowed = format_args!("at most {most} for `linfa-svm`; use `svm`, which takes more");
    Error::require(count <= most, what, count, allowed)
}

fn solve_all(
    training: &Training,
    contests: &[Contest],
    kernel: Option<KernelFunction>,
    costs: &[f64],
) -> Result<Machines, Error> {
    let solve = |machine: usize| {
        learn_core::halt::check()?;
        solve_pair(training, contests[machine], kernel, costs)
    };
    let solutions = map_jobs(contests.len(), solve).into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(gather(training, &solutions, kernel))
}

fn solve_pair(
    training: &Training,
    (positive, negative): Contest,
    kernel: Option<KernelFunction>,
    costs: &[f64],
) -> Result<Solution, Error> {
    let labels = training.labels();
    let has_positive = labels.contains(&positive);
    let negative = negative.filter(|class| labels.contains(class));
    // Given one class, linfa finds an infinite intercept, which JSON cannot hold.
    let negative = match (has_positive, negative) {
        (true, Some(negative)) => negative,
        (true, None) => return Ok(always(1.0)),
        (false, Some(_)) => return Ok(always(-1.0)),
        (false, None) => return Ok(always(0.0)),
    };

    let takes_part = |&row: &usize| labels[row] == positive || labels[row] == negative;
    let rows: Vec<usize> = (0..labels.len()).filter(takes_part).collect();
    let is_positive: Array1<bool> = rows.iter().map(|&row| labels[row] == positive).collect();
    let mut values = training.values().select(Axis(0), &rows);
    let settings = solver_settings::<bool>(kernel, &mut values)?
        .pos_neg_weights(costs[positive], costs[negative]);
    solution(rows, settings.fit(&DatasetBase::new(values, is_positive)))
}

/// What linfa `solved` on these training `rows`.
fn solution<Target>(
    rows: impl IntoIterator<Item = usize>,
    solved: Result<linfa_svm::Svm<f64, Target>, linfa_svm::SvmError>,
) -> Result<Solution, Error> {
    let solved =
        solved.map_err(|error| Error::Solver { name: "linfa-svm", cause: error.to_string() })?;
    if !solved.rho.is_finite() || solved.alpha.iter().any(|weight| !weight.is_finite()) {
        return Err(Error::Numerical { what: "the machine", advice: "lower c" });
    }
    let support = rows.into_iter().zip(solved.alpha).filter(|&(_, weight)| weight != 0.0);
    Ok(Solution { support: support.collect(), intercept: -solved.rho })
}

/// linfa's settings for `kernel`. The `values` that it will be given may have to be scaled for those.
fn solver_settings<Target>(
    kernel: Option<KernelFunction>,
    values: &mut Array2<f64>,
) -> Result<SvmParams<f64, Target>, Error> {
    if values.rows().into_iter().any(|row| overflows(kernel, row.dot(&row))) {
        return Err(KERNEL_OVERFLOW);
    }
    // linfa's default tolerance is 10,000 times tighter than libsvm's, and its shrinking gives wrong solutions.
    let settings = SvmParams::new().eps(TOLERANCE).shrinking(false);
    Ok(match kernel {
        None => settings.linear_kernel(),
        // linfa divides the squared distance by its argument.
        Some(KernelFunction::Rbf { gamma }) => settings.gaussian_kernel(gamma.recip()),
        // linfa's polynomial has no gamma, so each row of a product carries its root.
        Some(KernelFunction::Polynomial { gamma, constant, degree }) => {
            *values *= gamma.sqrt();
            settings.polynomial_kernel(constant, degree.into())
        }
    })
}

/// A machine that gives this `decision` for every row.
fn always(decision: f64) -> Solution {
    Solution { support: Vec::new(), intercept: decision }
}

/// Whether the kernel of a row with itself is past the range that [`Svm`] accepts. No value between
/// two rows is larger than both of theirs. linfa would go on with infinities, and report nothing.
fn overflows(kernel: Option<KernelFunction>, squared_length: f64) -> bool {
    let value = match kernel {
        None => squared_length,
        Some(KernelFunction::Rbf { .. }) => 1.0,
        Some(KernelFunction::Polynomial { gamma, constant, degree }) => {
            (gamma * squared_length + constant).powi(degree)
        }
    };
    value > f32::MAX.into()
}

#[cfg(test)]
mod tests {
    use linfa::ParamGuard;
    use linfa_svm::SolverParams;

    #[test]
    fn the_solver_stops_at_libsvms_tolerance_and_does_not_shrink() {
        let settings = super::solver_settings::<bool>(None, &mut ndarray::Array2::zeros((1, 1)))
            .unwrap()
            .check()
            .unwrap();
        assert_eq!(settings.solver_params(), &SolverParams { eps: 1e-3, shrinking: false });
    }
}
