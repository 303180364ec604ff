//! Limited-memory BFGS, for the smooth convex losses of linear models.

use std::collections::VecDeque;

use ndarray::{Array2, Zip};

const HISTORY: usize = 10;
const MAX_HALVINGS: usize = 60;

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
        let attempt = |halvings: usize| {
            let length = 0.5f64.powi(halvings as i32);
            let step = &direction * length;
            let (next_value, next_gradient) = objective(&(&point + &step));
            (next_value < value + 1e-4 * length * slope).then_some((
                step,
                next_value,
                next_gradient,
            ))
        };
        let Some((step, next_value, next_gradient)) = (0..MAX_HALVINGS).find_map(attempt) else {
            break;
        };
        point += &step;
        history.remember(step, &next_gradient - &gradient);
        (value, gradient) = (next_value, next_gradient);
    }
    point
}

/// Recent steps, each with its change of gradient and their dot product. The newest is first.
struct History(VecDeque<(Array2<f64>, Array2<f64>, f64)>);

impl History {
    fn remember(&mut self, step: Array2<f64>, change: Array2<f64>) {
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            self.0.push_front((step, change, curvature));
            self.0.truncate(HISTORY);
        }
    }

    /// The two-loop recursion.
    fn direction(&self, gradient: &Array2<f64>) -> Array2<f64> {
        let mut direction = -gradient;
        let mut weights = Vec::new();
        for (step, change, curvature) in &self.0 {
            weights.push(dot(step, &direction) / curvature);
            direction.scaled_add(-weights[weights.len() - 1], change);
        }
        direction *= match self.0.front() {
            Some((_, change, curvature)) => curvature / dot(change, change),
            None => dot(gradient, gradient).sqrt().recip(),
        };
        for ((step, change, curvature), weight) in self.0.iter().zip(weights).rev() {
            direction.scaled_add(weight - dot(change, &direction) / curvature, step);
        }
        direction
    }
}
