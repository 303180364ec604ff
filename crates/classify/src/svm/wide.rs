//! Linear one-against-the-rest machines, solved in the dual, which is the smaller problem where a
//! table has more columns than rows.
//!
//! The squared hinge loss is a hard margin on a kernel with 1 / 2C added to its diagonal.

use learn_core::{Training, map_jobs, matrix};
use ndarray::{Array1, Array2};

use super::smo::Dual;
use super::{Contest, Machines};
use crate::LinearModel;

/// The kernel is in single precision. Beside an entry this many times as large, too little of 1 / 2C is left.
const MAX_RANGE: f64 = 1e4;

/// Gives `None` where the dual is too badly conditioned to solve, as it is with unscaled columns or a large cost.
pub(super) fn solve(training: &Training, contests: &[Contest], costs: &[f64]) -> Option<Machines> {
    let labels = training.labels();
    // A large mean would use up the kernel's precision.
    let centre = matrix::mean(training.values());
    let centred = &training.values() - &centre;
    let mut kernel = matrix::inner_products(centred.view()).mapv(|product| product as f32);
    for (entry, &class) in kernel.diag_mut().iter_mut().zip(labels) {
        let slack = 0.5 / costs[class];
        if f64::from(*entry) > MAX_RANGE * slack || !(slack as f32).is_normal() {
            return None;
        }
        *entry += slack as f32;
    }

    let no_bounds = Array1::from_elem(labels.len(), f64::INFINITY);
    let solutions = map_jobs(contests.len(), |machine| {
        let (positive, _) = contests[machine];
        let side_of = |&class: &usize| if class == positive { 1.0 } else { -1.0 };
        let sides = Vec::from_iter(labels.iter().map(side_of));
        let mut dual = Dual::new(kernel.view(), &sides, None);
        let intercept = dual.solve(no_bounds.view());
        dual.has_converged.then(|| (dual.into_weights(), intercept))
    });
    let solutions: Vec<_> = solutions.into_iter().collect::<Option<_>>()?;
    let shape = (labels.len(), contests.len());
    let row_weights = Array2::from_shape_fn(shape, |(row, machine)| solutions[machine].0[row]);
    let intercepts = Array1::from_iter(solutions.iter().map(|&(_, intercept)| intercept));

    let coefficients = matrix::product(centred.t(), row_weights.view());
    let intercepts = intercepts - centre.dot(&coefficients);
    Some(Machines { basis: None, weights: LinearModel { coefficients, intercepts } })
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
        for costs in [[1.0; 3], [0.05, 0.2, 0.5]] {
            let dual = solve(&training, &contests, &costs).unwrap();
            let primal = primal::solve(&training, &contests, None, 0, &costs).unwrap();
            let gaps = primal.decide(new.view()).unwrap() - dual.decide(new.view()).unwrap();
            assert!(gaps.iter().all(|gap| gap.abs() < 5e-3), "{gaps}");
        }
    }

    #[test]
    fn what_single_precision_cannot_hold_is_left_to_the_primal() {
        let labels = Categories::new(["a", "b", "b"]);
        let contests = one_against_rest(&[0, 1]);
        let cases = [
            ([10_003.0, 10_004.0, -20_007.0], 1.0),
            ([1.0, 1.0, -2.0], 1e6),
            ([1.0, 2.0, 3.0], 1e-40),
        ];
        for (first_column, cost) in cases {
            let mut values = Array2::zeros((3, 4));
            values.column_mut(0).assign(&ndarray::aview1(&first_column));
            let training = Training::new(values, &labels).unwrap();
            assert!(solve(&training, &contests, &[cost; 2]).is_none(), "{first_column:?}");
        }
    }
}
