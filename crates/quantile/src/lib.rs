//! Quantiles, by two definitions that have the names of NumPy's methods.
//!
//! Of n sorted values, the quantile at `fraction` lies at position (n − 1) × `fraction`. When that
//! falls between two values, [`nearest`] takes the nearer one and [`linear`] interpolates.
//!
//! ```
//! let values = [40.0, 10.0, 30.0, 20.0];
//! assert_eq!(quantile::nearest(values, 0.25), 20.0);
//! assert_eq!(quantile::linear(values, 0.25), 17.5);
//!
//! // Sort once to take several quantiles.
//! let sorted = [10.0, 20.0, 30.0, 40.0];
//! assert_eq!(quantile::linear_of_sorted(&sorted, 0.5), 25.0);
//! ```
//!
//! These rules differ from NumPy's:
//!
//! - Halfway between two values, [`nearest`] takes the higher. NumPy takes the even position.
//! - The quantile of no values is 0.
//! - A fraction outside 0 to 1 is clamped.
//! - Values are ordered by [`f64::total_cmp`], which puts a NaN at one end. Leave out missing values
//!   first.

mod estimate;

use std::cmp::Ordering;

pub use estimate::Estimate;

/// The types that a quantile can be selected from: `f32` and `f64`. Their default is 0.
pub trait Float: Copy + Default {
    /// Orders all values, as [`f64::total_cmp`] does.
    fn total_cmp(&self, other: &Self) -> Ordering;
}

impl Float for f32 {
    #[inline]
    fn total_cmp(&self, other: &Self) -> Ordering {
        f32::total_cmp(self, other)
    }
}

impl Float for f64 {
    #[inline]
    fn total_cmp(&self, other: &Self) -> Ordering {
        f64::total_cmp(self, other)
    }
}

/// The value below which `fraction` of `values` lies, to the nearest rank; 0 if there are none.
pub fn nearest(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    nearest_in_place(&mut Vec::from_iter(values), fraction)
}

/// Like [`nearest`], but reorders `values` instead of copying them. It takes linear time.
pub fn nearest_in_place<T: Float>(values: &mut [T], fraction: f64) -> T {
    let rank = nearest_rank(values.len(), fraction);
    value_at_rank(values, rank)
}

/// The position, from 0, of the value that [`nearest`] takes from `count` sorted values.
#[inline]
pub fn nearest_rank(count: usize, fraction: f64) -> usize {
    position(count, fraction).round() as usize
}

/// The value that sorting would put at `rank`, or 0 if that is past the end. It reorders `values`.
pub fn value_at_rank<T: Float>(values: &mut [T], rank: usize) -> T {
    if rank >= values.len() {
        return T::default();
    }
    let (_, value, _) = values.select_nth_unstable_by(rank, T::total_cmp);
    *value
}

/// The value below which `fraction` of `values` lies, by linear interpolation; 0 if there are none.
pub fn linear(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut sorted = Vec::from_iter(values);
    sorted.sort_unstable_by(f64::total_cmp);
    linear_of_sorted(&sorted, fraction)
}

/// Like [`linear`], for values that are already in rising order.
pub fn linear_of_sorted(sorted: &[f64], fraction: f64) -> f64 {
    if sorted.is_empty() {
        return 0.0;
    }
    let position = position(sorted.len(), fraction);
    let below = sorted[position as usize];
    let above = sorted[position.ceil() as usize];
    below + (above - below) * position.fract()
}

/// Where the quantile lies among `count` sorted values, counting from 0.
#[inline]
fn position(count: usize, fraction: f64) -> f64 {
    count.saturating_sub(1) as f64 * fraction.clamp(0.0, 1.0)
}

/// The 97.5th percentile of the normal distribution.
pub const Z_95: f64 = 1.959_964;

/// Wilson's 95% interval for a `share` of this many `trials`, as its low and high ends.
pub fn wilson_interval(share: f64, trials: f64) -> [f64; 2] {
    let k = Z_95 * Z_95 / trials;
    let centre = (share + k / 2.0) / (1.0 + k);
    let reach = (k * share * (1.0 - share) + k * k / 4.0).sqrt() / (1.0 + k);
    [(centre - reach).max(0.0).min(share), (centre + reach).min(1.0).max(share)]
}

/// The chance that Student's t with this many degrees of `freedom` lies further from 0 than `t`.
///
/// ```
/// // The tabulated 5% points.
/// for (t, freedom) in [(12.706, 1), (4.303, 2), (2.571, 5), (2.228, 10), (1.984, 100)] {
///     assert!((quantile::student_two_sided(t, freedom) - 0.05).abs() < 1e-4);
/// }
/// ```
pub fn student_two_sided(t: f64, freedom: usize) -> f64 {
    // For whole degrees of freedom, the chance of lying within is a finite series in this angle's cosine.
    let angle = (t.abs() / (freedom.max(1) as f64).sqrt()).atan();
    let is_odd = !freedom.max(1).is_multiple_of(2);
    let mut term = if is_odd { angle.cos() } else { 1.0 };
    let mut sum = 0.0;
    for power in (usize::from(is_odd)..freedom.saturating_sub(1)).step_by(2) {
        sum += term;
        term *= angle.cos().powi(2) * (power + 1) as f64 / (power + 2) as f64;
    }
    let series = angle.sin() * sum;
    let within = if is_odd { (angle + series) * std::f64::consts::FRAC_2_PI } else { series };
    (1.0 - within).max(0.0)
}

/// The t that [`student_two_sided`] gives this `chance` for.
///
/// ```
/// assert!((quantile::student_point(0.1, 10) - 1.812).abs() < 1e-3);
/// ```
pub fn student_point(chance: f64, freedom: usize) -> f64 {
    // With more freedom than this, the point moves by under a thousandth, and the series grows long.
    const AMPLE: usize = 2000;
    let mut low: f64 = 0.0;
    let mut high = 1000.0;
    for _ in 0..40 {
        let middle = low.midpoint(high);
        if student_two_sided(middle, freedom.min(AMPLE)) > chance {
            low = middle
        } else {
            high = middle
        }
    }
    high
}
