//! The dual problem of a two-class machine, or of a regression, by sequential minimal optimisation.
//!
//! Each step moves weight between two rows: the one whose decision is furthest too low, and the
//! partner that gains most with it (the second-order choice of Fan, Chen and Lin).

use ndarray::{ArrayView1, ArrayView2};

/// libsvm's tolerance. A tighter one takes far longer and changes no prediction.
pub(super) const TOLERANCE: f64 = 1e-3;
/// Stands in for the distance between two rows that are the same.
const LEAST_CURVATURE: f64 = 1e-12;
/// A huge cost on classes that overlap can otherwise take hours, for no gain.
const MAX_STEPS_PER_ROW: usize = 500;

pub(super) struct Dual<'a> {
    kernel: ArrayView2<'a, f32>,
    /// For each row, 1 or −1 for its side, or else its number.
    targets: &'a [f64],
    /// In a regression, an error of up to this costs nothing, and a weight may have either sign.
    tube: Option<f64>,
    /// Each row's weight, which has the sign of any side. They sum to 0.
    weights: Vec<f64>,
    /// Each row's target, less the weighted sum of its kernel values.
    errors: Vec<f64>,
    /// Whether the last solving reached the tolerance, and not the limit on its steps.
    pub(super) has_converged: bool,
}

/// How far each weight may go.
struct Bounds {
    lowest: Vec<f64>,
    highest: Vec<f64>,
    tube: f64,
    /// What the tube adds to the error if the weight can still rise, and else −∞. Adding it takes the place of a branch that the
    /// processor could not predict.
    unless_rising: Vec<f64>,
    /// The same if the weight can still fall, and else +∞.
    unless_falling: Vec<f64>,
}

impl Bounds {
    fn new(Dual { targets, tube, weights, .. }: &Dual<'_>, costs: ArrayView1<'_, f64>) -> Self {
        let limit = |sign: f64| {
            let of_row = |(target, cost): (&f64, &f64)| {
                if tube.is_some() || sign * target > 0.0 { sign * cost } else { 0.0 }
            };
            Vec::from_iter(targets.iter().zip(costs).map(of_row))
        };
        let mut bounds = Self {
            lowest: limit(-1.0),
            highest: limit(1.0),
            tube: tube.unwrap_or(0.0),
            unless_rising: vec![0.0; targets.len()],
            unless_falling: vec![0.0; targets.len()],
        };
        for (row, &weight) in weights.iter().enumerate() {
            bounds.note(row, weight);
        }
        bounds
    }

    fn note(&mut self, row: usize, weight: f64) {
        // The tube holds a weight back on its way from 0, and helps it on its way there.
        let on_rising = if weight < 0.0 { self.tube } else { -self.tube };
        let on_falling = if weight > 0.0 { -self.tube } else { self.tube };
        self.unless_rising[row] =
            if weight < self.highest[row] { on_rising } else { f64::NEG_INFINITY };
        self.unless_falling[row] =
            if weight > self.lowest[row] { on_falling } else { f64::INFINITY };
    }
}

impl<'a> Dual<'a> {
    /// Starts with no weight on any row.
    pub(super) fn new(kernel: ArrayView2<'a, f32>, targets: &'a [f64], tube: Option<f64>) -> Self {
        Self {
            kernel,
            targets,
            tube,
            weights: vec![0.0; targets.len()],
            errors: targets.to_vec(),
            has_converged: false,
        }
    }

    fn kernel_row(&self, row: usize) -> &'a [f32] {
        self.kernel.index_axis_move(ndarray::Axis(0), row).to_slice().unwrap_or_default()
    }

    /// Goes on from the present weights, which must be within `costs`. Gives the intercept.
    pub(super) fn solve(&mut self, costs: ArrayView1<'_, f64>) -> f64 {
        let mut bounds = Bounds::new(self, costs);
        let diagonal = self.kernel.diag().mapv(f64::from).to_vec();
        self.has_converged = false;
        for _ in 0..MAX_STEPS_PER_ROW * self.targets.len() {
            let (rising, top) = self.most_wanting(&bounds);
            let Some(falling) = self.partner(rising, top, &bounds, &diagonal) else {
                self.has_converged = true;
                break;
            };
            let [of_rising, of_falling] = [rising, falling].map(|row| self.kernel_row(row));
            let curvature =
                diagonal[rising] + diagonal[falling] - 2.0 * f64::from(of_rising[falling]);
            // A step ends at 0 on its way past, since the tube's pull changes there.
            let ceiling = if self.weights[rising] < 0.0 { 0.0 } else { bounds.highest[rising] };
            let floor = if self.weights[falling] > 0.0 { 0.0 } else { bounds.lowest[falling] };
            let room_above = ceiling - self.weights[rising];
            let room_below = self.weights[falling] - floor;
            let gap = top - (self.errors[falling] + bounds.unless_falling[falling]);
            let unbounded = gap / curvature.max(LEAST_CURVATURE);
            let step = unbounded.min(room_above).min(room_below);

            // A weight that reaches its bound is put exactly on it.
            self.weights[rising] =
                if step == room_above { ceiling } else { self.weights[rising] + step };
            self.weights[falling] =
                if step == room_below { floor } else { self.weights[falling] - step };
            for row in [rising, falling] {
                bounds.note(row, self.weights[row]);
            }
            for ((error, &up), &down) in self.errors.iter_mut().zip(of_rising).zip(of_falling) {
                *error -= step * (f64::from(up) - f64::from(down));
            }
        }
        self.intercept(&bounds)
    }

    /// The row with the largest error among those whose weight can rise, and that error.
    fn most_wanting(&self, bounds: &Bounds) -> (usize, f64) {
        let mut best = (0, f64::NEG_INFINITY);
        for (row, (error, mask)) in self.errors.iter().zip(&bounds.unless_rising).enumerate() {
            if error + mask > best.1 {
                std::hint::cold_path();
                best = (row, error + mask);
            }
        }
        best
    }

    /// Chooses the row to take weight from. Gives `None` if the solution is good enough.
    fn partner(&self, rising: usize, top: f64, bounds: &Bounds, diagonal: &[f64]) -> Option<usize> {
        let rising_square = diagonal[rising];
        let mut best = None;
        let mut best_gain = 0.0;
        let rows = self
            .errors
            .iter()
            .zip(&bounds.unless_falling)
            .zip(self.kernel_row(rising))
            .zip(diagonal);
        for (row, (((error, mask), &between), row_square)) in rows.enumerate() {
            let gap = top - (error + mask);
            let curvature = rising_square + row_square - 2.0 * f64::from(between) + LEAST_CURVATURE;
            // The gain is gap² / curvature, for a gap above 0.
            if gap * gap.abs() > best_gain * curvature.abs() && gap > TOLERANCE {
                std::hint::cold_path();
                best_gain = gap * gap / curvature.abs();
                best = Some(row);
            }
        }
        best
    }

    fn intercept(&self, bounds: &Bounds) -> f64 {
        let (_, above) = self.most_wanting(bounds);
        let errors = self.errors.iter().zip(&bounds.unless_falling);
        let below = errors.map(|(error, mask)| error + mask).fold(f64::INFINITY, f64::min);
        // A fold can lack one of the classes, or both.
        let ends: Vec<f64> = [above, below].into_iter().filter(|end| end.is_finite()).collect();
        ends.iter().sum::<f64>() / ends.len().max(1) as f64
    }

    /// A row's decision, without the intercept.
    pub(super) fn sum_at(&self, row: usize) -> f64 {
        self.targets[row] - self.errors[row]
    }

    pub(super) fn into_weights(self) -> Vec<f64> {
        self.weights
    }
}
