//! One-against-one machines, each solved exactly on its two classes' kernel matrix.

use learn_core::{Error, Fold, Training, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::kernel::{Basis, KERNEL_OVERFLOW, KernelFunction};
use super::smo::Dual;
use super::{Contest, Machines};
use crate::LinearModel;

/// Rows of the kernel matrix that are worked out at a time.
const BLOCK: usize = 256;

/// One two-class machine.
pub(super) struct Solution {
    /// The support vectors, as training rows with their signed weights.
    pub(super) support: Vec<(usize, f64)>,
    pub(super) intercept: f64,
}

/// Training rows that a fold held out, each with that fold's decision.
type HeldOut = Vec<(usize, f64)>;

/// Solves the machines. Also gives, for each training row that one of `folds` tests, the decisions
/// of machines that were trained without it.
pub(super) fn solve(
    training: &Training,
    contests: &[Contest],
    kernel: KernelFunction,
    costs: &[f64],
    folds: &[Fold],
) -> Result<(Machines, Array2<f64>), Error> {
    let solve = |machine: usize| {
        learn_core::halt::check()?;
        solve_pair(training, contests[machine], kernel, costs, folds)
    };
    let mut solutions = Vec::new();
    let mut decisions = Array2::zeros((training.labels().len(), contests.len()));
    for (machine, solved) in map_jobs(contests.len(), solve).into_iter().enumerate() {
        let (solution, held_out) = solved?;
        solutions.push(solution);
        for (row, decision) in held_out {
            decisions[[row, machine]] = decision;
        }
    }
    Ok((gather(training, &solutions, Some(kernel)), decisions))
}

/// Joins the machines, so that a support row that several share is kept once. With no `kernel`
/// they are linear, and each one's support rows are summed into a weight for each column.
pub(super) fn gather(
    training: &Training,
    solutions: &[Solution],
    kernel: Option<KernelFunction>,
) -> Machines {
    let weighted_rows = solutions.iter().flat_map(|solution| &solution.support);
    let mut support: Vec<usize> = weighted_rows.map(|&(row, _)| row).collect();
    support.sort_unstable();
    support.dedup();

    let mut coefficients = Array2::zeros((support.len(), solutions.len()));
    for (machine, solution) in solutions.iter().enumerate() {
        for &(row, weight) in &solution.support {
            let position = support.partition_point(|&earlier| earlier < row);
            coefficients[[position, machine]] = weight;
        }
    }
    let intercepts = solutions.iter().map(|solution| solution.intercept).collect();
    let rows = training.values().select(Axis(0), &support);
    let basis = match kernel {
        Some(kernel) if !support.is_empty() => Some(Basis { kernel, rows }),
        _ => {
            coefficients = matrix::product(rows.t(), coefficients.view());
            None
        }
    };
    Machines { basis, weights: LinearModel { coefficients, intercepts } }
}

/// The kernel matrix costs more than solving does, so the folds and the final machine share one.
fn solve_pair(
    training: &Training,
    (positive, negative): Contest,
    kernel: KernelFunction,
    costs: &[f64],
    folds: &[Fold],
) -> Result<(Solution, HeldOut), Error> {
    let labels = training.labels();
    let takes_part = |&row: &usize| labels[row] == positive || Some(labels[row]) == negative;
    let rows: Vec<usize> = (0..labels.len()).filter(takes_part).collect();
    let matrix = kernel_matrix(kernel, training.values().select(Axis(0), &rows).view())?;
    let sides: Vec<f64> =
        rows.iter().map(|&row| if labels[row] == positive { 1.0 } else { -1.0 }).collect();
    let costs: Array1<f64> = rows.iter().map(|&row| costs[labels[row]]).collect();

    let mut held_out = Vec::new();
    let mut dual = Dual::new(matrix.view(), &sides, None);
    for fold in folds {
        let is_tested = |at: &usize| fold.test.binary_search(&rows[*at]).is_ok();
        let tested: Vec<usize> = (0..rows.len()).filter(is_tested).collect();
        // A row that costs nothing gets no weight, and so has no say in the machine.
        let mut fold_costs = costs.clone();
        for &at in &tested {
            fold_costs[at] = 0.0;
        }
        dual = Dual::new(matrix.view(), &sides, None);
        let intercept = dual.solve(fold_costs.view());
        held_out.extend(tested.into_iter().map(|at| (rows[at], dual.sum_at(at) + intercept)));
    }
    // The last fold's solution is a good start.
    let intercept = dual.solve(costs.view());
    let support = rows.into_iter().zip(dual.into_weights()).filter(|&(_, weight)| weight != 0.0);
    Ok((Solution { support: support.collect(), intercept }, held_out))
}

/// The matrix is in single precision, as libsvm keeps it. Only one triangle is worked out.
pub(super) fn kernel_matrix(
    kernel: KernelFunction,
    rows: ArrayView2<'_, f64>,
) -> Result<Array2<f32>, Error> {
    let count = rows.nrows();
    let mut matrix = Array2::zeros((count, count));
    for start in (0..count).step_by(BLOCK) {
        let end = count.min(start + BLOCK);
        let block = kernel.between(rows.slice(s![start..end, ..]), rows.slice(s![start.., ..]));
        let block = block.mapv(|value| value as f32);
        if !block.sum().is_finite() {
            return Err(KERNEL_OVERFLOW);
        }
        matrix.slice_mut(s![start.., start..end]).assign(&block.t());
        matrix.slice_mut(s![start..end, start..]).assign(&block);
    }
    Ok(matrix)
}
