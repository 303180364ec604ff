//! Linear one-against-the-rest machines, solved in the dual, which is the smaller problem where a
//! table has more columns than rows.
//!
//! The squared hinge loss is a hard margin on a kernel with 1 / 2C added to its diagonal.

use learn_core::{Error, Training, map_jobs, matrix};
use ndarray::{Array1, Array2};

use super::kernel::KERNEL_OVERFLOW;
use super::smo::Dual;
use super::{Contest, Machines};
use crate::LinearModel;

pub(super) fn solve(
    training: &Training,
    contests: &[Contest],
    class_costs: &[f64],
) -> Result<Machines, Error> {
    let labels = training.labels();
    // The kernel is in single precision, which a large mean would use up.
    let centre = matrix::mean(training.values());
    let centred = &training.values() - &centre;
    let mut kernel = matrix::inner_products(centred.view());
    // A row that costs nothing gets no weight.
    let mut bounds = Array1::zeros(labels.len());
    for (row, &class) in labels.iter().enumerate() {
        if class_costs[class] > 0.0 {
            kernel[[row, row]] += 0.5 / class_costs[class];
            bounds[row] = f64::INFINITY;
        }
    }
    let kernel = kernel.mapv(|value| value as f32);
    if !kernel.diag().sum().is_finite() {
        return Err(KERNEL_OVERFLOW);
    }

    let solutions = map_jobs(contests.len(), |machine| {
        let (positive, _) = contests[machine];
        let side_of = |&class: &usize| if class == positive { 1.0 } else { -1.0 };
        let sides = Vec::from_iter(labels.iter().map(side_of));
        let mut dual = Dual::new(kernel.view(), &sides, None);
        let intercept = dual.solve(bounds.view());
        (dual.into_weights(), intercept)
    });
    let shape = (labels.len(), contests.len());
    let row_weights = Array2::from_shape_fn(shape, |(row, machine)| solutions[machine].0[row]);
    let intercepts = Array1::from_iter(solutions.iter().map(|&(_, intercept)| intercept));

    let coefficients = matrix::product(centred.t(), row_weights.view());
    let intercepts = intercepts - centre.dot(&coefficients);
    Ok(Machines { basis: None, weights: LinearModel { coefficients, intercepts } })
}

#[cfg(test)]
mod tests {
    use learn_core::Categories;
    use rand::Rng;

    use super::super::{one_against_rest, primal};
    use super::*;

    #[test]
    fn the_dual_and_the_primal_give_the_same_machines() {
        let mut rng = learn_core::seeded(0, 0);
        let mut draw = |rows| Array2::from_shape_fn((rows, 60), |_| rng.gen_range(0.0..1.0));
        let labels = Categories::new((0..30).map(|row| (row % 3).to_string()));
        let training = Training::new(draw(30), &labels).unwrap();
        let new = draw(10);
        let contests = one_against_rest(&[0, 1, 2]);
        for costs in [[1.0; 3], [0.05, 0.2, 0.0]] {
            let dual = solve(&training, &contests, &costs).unwrap();
            let primal = primal::solve(&training, &contests[..2], None, 0, &costs).unwrap();
            let found = dual.decide(new.view()).unwrap();
            let gaps = primal.decide(new.view()).unwrap() - found.slice(ndarray::s![.., ..2]);
            assert!(gaps.iter().all(|gap| gap.abs() < 5e-3), "{gaps}");
        }
    }
}
