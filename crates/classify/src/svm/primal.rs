//! One-against-the-rest machines, solved in the primal. Time and memory are linear in the rows.

use learn_core::{Error, Training, seeded};

use ndarray::{Array2, ArrayView2, Axis};

use super::kernel::{Basis, KernelFunction};
use super::{Contest, Machines};
use crate::LinearModel;
use crate::cholesky::Cholesky;
use crate::lbfgs::Stop;

pub(super) const STOP: Stop = Stop { tolerance: 1e-4, max_iterations: 500 };
/// Added to the landmarks' kernel, relative to its diagonal, in case some are alike.
const JITTER: f64 = 1e-6;

pub(super) fn solve(
    training: &Training,
    contests: &[Contest],
    kernel: Option<KernelFunction>,
    landmarks: usize,
    costs: &[f64],
) -> Result<Machines, Error> {
    let fit = |rows: ArrayView2<'_, f64>| squared_hinge(rows, training.labels(), contests, costs);
    solve_with(training, kernel, landmarks, fit)
}

/// Has `fit` learn from the rows, or from features of them whose inner products approximate the `kernel`.
pub(super) fn solve_with(
    training: &Training,
    kernel: Option<KernelFunction>,
    landmarks: usize,
    fit: impl Fn(ArrayView2<'_, f64>) -> LinearModel,
) -> Result<Machines, Error> {
    let values = training.values();
    let Some(kernel) = kernel else { return Ok(Machines { basis: None, weights: fit(values) }) };

    let count = landmarks.min(values.nrows());
    let mut rng = seeded(training.seed(), 1);
    let picks = rand::seq::index::sample(&mut rng, values.nrows(), count);
    let basis = Basis { kernel, rows: values.select(Axis(0), &picks.into_vec()) };
    let whitening = whitening(kernel.between(basis.rows.view(), basis.rows.view()))?;
    let features = basis.map(values, count, |kernel_values| Ok(kernel_values.dot(&whitening)))?;
    let mut weights = fit(features.view());
    // With the whitening folded in, the weights apply to plain kernel values.
    weights.coefficients = whitening.dot(&weights.coefficients);
    Ok(Machines { basis: Some(basis), weights })
}

/// L⁻ᵀ, where L Lᵀ is the landmarks' kernel. After it, inner products approximate the kernel.
fn whitening(mut kernel: Array2<f64>) -> Result<Array2<f64>, Error> {
    let identity = Array2::eye(kernel.nrows());
    let mean_diagonal = kernel.diag().mean().unwrap_or(0.0);
    kernel.scaled_add(JITTER * mean_diagonal.max(JITTER), &identity);
    let Some(factor) = Cholesky::new(kernel) else {
        let advice = "scale the columns or lower gamma";
        return Err(Error::Numerical { what: "the kernel", advice });
    };
    Ok(factor.divide(identity).reversed_axes())
}

fn squared_hinge(
    rows: ArrayView2<'_, f64>,
    labels: &[usize],
    contests: &[Contest],
    costs: &[f64],
) -> LinearModel {
    // Dividing through by the mean cost lets one tolerance serve any C.
    let total: f64 = labels.iter().map(|&class| costs[class]).sum();
    LinearModel::minimise(rows, contests.len(), total.recip(), STOP, |row, mut scores| {
        let weight = costs[labels[row]] * labels.len() as f64 / total;
        let machine_loss = |(score, &(positive, _)): (&mut f64, &Contest)| {
            let side = if labels[row] == positive { 1.0 } else { -1.0 };
            let shortfall = (1.0 - side * *score).max(0.0);
            *score = -2.0 * weight * side * shortfall;
            weight * shortfall * shortfall
        };
        scores.iter_mut().zip(contests).map(machine_loss).sum()
    })
}
