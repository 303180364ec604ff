//! Support vector regression. It works on standardised numbers, so that `c` and `epsilon` suit any unit.

use learn_core::{Error, Training};
use ndarray::{Array1, ArrayView2};

use super::exact::{Solution, gather, kernel_matrix};
use super::kernel::KernelFunction;
use super::smo::Dual;
use super::{Machines, Svm, SvmModel, primal};
use crate::LinearModel;

/// The primal solver needs a smooth loss, so its corners are rounded off over this many deviations.
const ROUNDING: f64 = 0.1;

/// The model that `solve` finds for the standardised `numbers`, in their own unit.
pub(super) fn in_standard_units(
    numbers: &[f64],
    solve: impl FnOnce(Vec<f64>) -> Result<Machines, Error>,
) -> Result<SvmModel, Error> {
    let numbers = ndarray::aview1(numbers);
    let mean = numbers.mean().unwrap_or(0.0);
    let deviation = numbers.std(0.0);
    let unit = if deviation.is_normal() { deviation } else { 1.0 };
    let mut machines = solve(numbers.iter().map(|number| (number - mean) / unit).collect())?;
    machines.weights.coefficients *= unit;
    machines.weights.intercepts = machines.weights.intercepts * unit + mean;
    Ok(SvmModel { classes: 0, contests: Vec::new(), machines, sigmoids: Vec::new() })
}

pub(super) fn solve(
    settings: &Svm,
    training: &Training,
    targets: &[f64],
) -> Result<Machines, Error> {
    let kernel = KernelFunction::new(settings, training.values());
    let Some(exact_kernel) = kernel.filter(|_| targets.len() <= settings.exact_rows) else {
        return primal::solve_with(training, kernel, settings.landmarks, |rows| {
            line(settings, rows, targets)
        });
    };
    let matrix = kernel_matrix(exact_kernel, training.values())?;
    let mut dual = Dual::new(matrix.view(), targets, Some(settings.epsilon));
    let intercept = dual.solve(Array1::from_elem(targets.len(), settings.c).view());
    let support = dual.into_weights().into_iter().enumerate().filter(|&(_, weight)| weight != 0.0);
    Ok(gather(training, &[Solution { support: support.collect(), intercept }], kernel))
}

fn line(settings: &Svm, rows: ArrayView2<'_, f64>, targets: &[f64]) -> LinearModel {
    let penalty = (settings.c * targets.len() as f64).recip();
    LinearModel::minimise(rows, 1, penalty, primal::STOP, |row, mut score| {
        let error = score[0] - targets[row];
        let excess = (error.abs() - settings.epsilon).max(0.0);
        let slope = (excess / ROUNDING).min(1.0);
        score[0] = slope.copysign(error);
        slope * (excess - slope * ROUNDING / 2.0)
    })
}
