//! One-against-one machines from `linfa-svm`'s solver.

use learn_core::{Error, Training, map_jobs};
use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_svm::{Svm, SvmError};
use ndarray::{Array1, Array2, Axis};

use super::kernel::{Basis, KernelFunction};
use super::{Contest, Machines};
use crate::LinearModel;

/// libsvm's tolerance. linfa's default of 10⁻⁷ takes far longer and changes no prediction.
const TOLERANCE: f64 = 1e-3;

/// One two-class machine.
struct Solution {
    /// The support vectors, as training rows with their signed weights.
    support: Vec<(usize, f64)>,
    intercept: f64,
}

pub(super) fn solve(
    training: &Training,
    contests: &[Contest],
    kernel: KernelFunction,
    costs: &[f64],
) -> Result<Machines, Error> {
    let solutions = map_jobs(contests.len(), |i| solve_pair(training, contests[i], kernel, costs));
    let solutions = solutions.into_iter().collect::<Result<Vec<_>, _>>()?;
    let weighted_rows = solutions.iter().flat_map(|solution| &solution.support);
    let mut support: Vec<usize> = weighted_rows.map(|&(row, _)| row).collect();
    support.sort_unstable();
    support.dedup();

    let mut coefficients = Array2::zeros((support.len(), contests.len()));
    for (machine, solution) in solutions.iter().enumerate() {
        for &(row, weight) in &solution.support {
            let position = support.partition_point(|&earlier| earlier < row);
            coefficients[[position, machine]] = weight;
        }
    }
    let intercepts = solutions.iter().map(|solution| solution.intercept).collect();
    let basis = Basis { kernel, rows: training.values().select(Axis(0), &support) };
    Ok(Machines { basis: Some(basis), weights: LinearModel { coefficients, intercepts } })
}

fn solve_pair(
    training: &Training,
    (positive, negative): Contest,
    kernel: KernelFunction,
    costs: &[f64],
) -> Result<Solution, Error> {
    let labels = training.labels();
    let negative = negative.unwrap_or(positive);
    let rows: Vec<usize> =
        (0..labels.len()).filter(|&row| [positive, negative].contains(&labels[row])).collect();
    let targets: Array1<bool> = rows.iter().map(|&row| labels[row] == positive).collect();
    if targets.iter().all(|&target| target == targets[0]) {
        // A calibration fold can lack one of the classes, or both.
        let intercept = match targets.first() {
            Some(true) => 1.0,
            Some(false) => -1.0,
            None => 0.0,
        };
        return Ok(Solution { support: Vec::new(), intercept });
    }
    // linfa's shrinking heuristic gives wrong solutions.
    let settings = Svm::<f64, bool>::params()
        .eps(TOLERANCE)
        .shrinking(false)
        .pos_neg_weights(costs[positive], costs[negative]);
    // linfa's kernels have no gamma, so the rows are scaled by its square root.
    let (gamma, settings) = match kernel {
        KernelFunction::Rbf { gamma } => (gamma, settings.gaussian_kernel(1.0)),
        KernelFunction::Polynomial { gamma, constant, degree } => {
            (gamma, settings.polynomial_kernel(constant, degree.into()))
        }
    };
    let values = training.values().select(Axis(0), &rows) * gamma.sqrt();
    let machine = settings
        .fit(&DatasetBase::new(values, targets))
        .map_err(|error: SvmError| Error::Solver { name: "linfa-svm", cause: error.to_string() })?;
    let support = rows.into_iter().zip(machine.alpha).filter(|&(_, weight)| weight != 0.0);
    Ok(Solution { support: support.collect(), intercept: -machine.rho })
}
