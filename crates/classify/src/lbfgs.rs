//! Limited-memory BFGS, for the smooth convex losses of linear models.

use std::collections::VecDeque;

use ndarray::{Array2, Zip};

/// The number of past steps that estimate the curvature.
const HISTORY: usize = 10;
/// The line search gives up after halving a step this many times.
const MAX_HALVINGS: i32 = 60;
/// Armijo's condition: a step must gain this share of the decrease that the slope predicts.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// When to stop.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    /// No entry of the gradient is larger than this.
    pub(crate) tolerance: f64,
    pub(crate) max_iterations: usize,
}

fn dot(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + a * b)
}

/// `objective` gives the value and the gradient at a point.
pub(crate) fn minimise(
    mut point: Array2<f64>,
    stop: Stop,
    objective: impl Fn(&Array2<f64>) -> (f64, Array2<f64>),
) -> Array2<f64> {
    let (mut value, mut gradient) = objective(&point);
    let mut history = History(VecDeque::new());
    for _ in 0..stop.max_iterations {
        if gradient.iter().all(|slope| slope.abs() <= stop.tolerance) {
            break;
        }
        let direction = history.direction(&gradient);
        let slope = dot(&direction, &gradient);
        let Some(next) = line_search(&point, value, &direction, slope, &objective) else {
            break;
        };
        point += &next.step;
        history.remember(next.step, &next.gradient - &gradient);
        value = next.value;
        gradient = next.gradient;
    }
    point
}

/// A step that the line search accepted, with the objective's value and gradient after it.
struct Accepted {
    step: Array2<f64>,
    value: f64,
    gradient: Array2<f64>,
}

/// Halves the step along `direction` until it lowers the objective enough.
fn line_search(
    point: &Array2<f64>,
    start_value: f64,
    direction: &Array2<f64>,
    slope: f64,
    objective: impl Fn(&Array2<f64>) -> (f64, Array2<f64>),
) -> Option<Accepted> {
    for halvings in 0..MAX_HALVINGS {
        let length = 0.5f64.powi(halvings);
        let step = direction * length;
        let (value, gradient) = objective(&(point + &step));
        if value < start_value + SUFFICIENT_DECREASE * length * slope {
            return Some(Accepted { step, value, gradient });
        }
    }
    None
}

struct PastStep {
    step: Array2<f64>,
    gradient_change: Array2<f64>,
    /// The dot product of the other two.
    curvature: f64,
}

/// Recent steps, the newest first.
struct History(VecDeque<PastStep>);

impl History {
    fn remember(&mut self, step: Array2<f64>, gradient_change: Array2<f64>) {
        let curvature = dot(&step, &gradient_change);
        if curvature > 0.0 {
            self.0.push_front(PastStep { step, gradient_change, curvature });
            self.0.truncate(HISTORY);
        }
    }

    /// The quasi-Newton direction of descent, by the two-loop recursion.
    fn direction(&self, gradient: &Array2<f64>) -> Array2<f64> {
        let mut direction = -gradient;
        let mut weights = Vec::new();
        for past in &self.0 {
            let weight = dot(&past.step, &direction) / past.curvature;
            direction.scaled_add(-weight, &past.gradient_change);
            weights.push(weight);
        }
        direction *= match self.0.front() {
            Some(last) => last.curvature / dot(&last.gradient_change, &last.gradient_change),
            None => dot(gradient, gradient).sqrt().recip(),
        };
        for (past, weight) in self.0.iter().zip(weights).rev() {
            let correction = dot(&past.gradient_change, &direction) / past.curvature;
            direction.scaled_add(weight - correction, &past.step);
        }
        direction
    }
}
