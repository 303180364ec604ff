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

/// A machine: rows with their signed weights, and an intercept.
type Solution = (Vec<(usize, f64)>, f64);

pub(super) fn solve(
    training: &Training,
    contests: &[Contest],
    kernel: KernelFunction,
    costs: &[f64],
) -> Result<Machines, Error> {
    let solutions = map_jobs(contests.len(), |i| solve_pair(training, contests[i], kernel, costs));
    let solutions = solutions.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut support: Vec<usize> =
        solutions.iter().flat_map(|(rows, _)| rows).map(|&(row, _)| row).collect();
    support.sort_unstable();
    support.dedup();

    let mut coefficients = Array2::zeros((support.len(), contests.len()));
    for (machine, (rows, _)) in solutions.iter().enumerate() {
        for &(row, weight) in rows {
            coefficients[[support.partition_point(|&earlier| earlier < row), machine]] = weight;
        }
    }
    let intercepts = solutions.iter().map(|&(_, intercept)| intercept).collect();
    let basis = Basis { kernel, rows: training.values().select(Axis(0), &support) };
    Ok(Machines { basis: Some(basis), weights: LinearModel { coefficients, intercepts } })
}

fn solve_pair(
    training: &Training,
    (positive, negative): Contest,
    kernel: KernelFunction,
    costs: &[f64],
) -> Result<Solution, Error> {
    let (labels, negative) = (training.labels(), negative.unwrap_or(positive));
    let rows: Vec<usize> =
        (0..labels.len()).filter(|&row| [positive, negative].contains(&labels[row])).collect();
    let targets: Array1<bool> = rows.iter().map(|&row| labels[row] == positive).collect();
    if targets.iter().all(|&target| target == targets[0]) {
        // A calibration fold can lack one of the classes.
        return Ok((
            Vec::new(),
            targets.first().map_or(0.0, |&only| if only { 1.0 } else { -1.0 }),
        ));
    }
    // Its shrinking heuristic gives wrong solutions.
    let settings = Svm::<f64, bool>::params()
        .eps(TOLERANCE)
        .shrinking(false)
        .pos_neg_weights(costs[positive], costs[negative]);
    // Its kernels have no gamma, so the rows are scaled by its root.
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
    Ok((support.collect(), -machine.rho))
}
