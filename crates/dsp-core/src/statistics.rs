//! Plain statistics of samples.

pub use quantile::nearest as quantile;
use quantile::{nearest_rank, value_at_rank};

use crate::{dot, mean};

/// The positions of the values that exceed `floor` and the value before, and are no less than the
/// value after. The first and last values are never peaks.
pub fn peaks_above(values: &[f32], floor: f32) -> Vec<usize> {
    const RUN: usize = 16;
    let is_peak = |before: f32, at: f32, after: f32| (at > floor) & (at > before) & (at >= after);
    let mut peaks = Vec::new();
    let mut first = 0;
    // Testing a run of values at once, with no branch, vectorises.
    while let Some(run) = values[first..].first_chunk::<{ RUN + 2 }>() {
        let mut marks = 0u32;
        for index in 0..RUN {
            marks |= u32::from(is_peak(run[index], run[index + 1], run[index + 2])) << index;
        }
        while marks != 0 {
            peaks.push(first + 1 + marks.trailing_zeros() as usize);
            marks &= marks - 1;
        }
        first += RUN;
    }
    for (position, &[before, at, after]) in (first + 1..).zip(values[first..].array_windows()) {
        if is_peak(before, at, after) {
            peaks.push(position);
        }
    }
    peaks
}

/// `x` minus its mean.
pub fn centred(x: &[f64]) -> Vec<f64> {
    let centre = mean(x);
    x.iter().map(|value| value - centre).collect()
}

/// `x` minus the straight line that fits it best.
pub fn detrended(x: &[f64]) -> Vec<f64> {
    let times = centred(&Vec::from_iter((0..x.len()).map(|n| n as f64)));
    let x = centred(x);
    let slope = dot(&x, &times) / dot(&times, &times).max(f64::MIN_POSITIVE);
    x.iter().zip(times).map(|(value, time)| value - slope * time).collect()
}

/// Pearson's correlation; 0 if either is flat.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b].map(centred);
    let scale = dot(&a, &a).sqrt() * dot(&b, &b).sqrt();
    if scale > 0.0 { dot(&a, &b) / scale } else { 0.0 }
}

/// The natural logarithm of the Euclidean norm of `x`. It is finite even if `x` is all zero.
pub fn log_norm(x: &[f64]) -> f64 {
    dot(x, x).max(f64::MIN_POSITIVE).ln() / 2.0
}

/// Finds the exact [`quantile()`] of more magnitudes than fit in memory, in up to four passes.
///
/// Magnitudes sort as their bits do. Each pass counts the candidates by their next 16 bits, and so
/// settles those bits of the answer. Once the candidates are few, they are simply kept.
#[derive(Debug, Clone)]
pub struct QuantileSearch {
    fraction: f64,
    /// The answer's leading bits, with the rest zero.
    prefix: u64,
    settled_bits: u32,
    /// The answer's rank among the candidates, once the first pass has counted them.
    rank: Option<usize>,
    kept: Vec<f64>,
    /// The candidates by their next digit. It is empty while they are few enough to keep.
    counts: Vec<usize>,
    found: Option<f64>,
}

impl QuantileSearch {
    const DIGIT_BITS: u32 = 16;
    const DIGITS: usize = 1 << Self::DIGIT_BITS;

    /// Starts the first pass.
    pub fn new(fraction: f64) -> Self {
        Self {
            fraction,
            prefix: 0,
            settled_bits: 0,
            rank: None,
            kept: Vec::new(),
            counts: Vec::new(),
            found: None,
        }
    }

    fn digit_shift(&self) -> u32 {
        u64::BITS - self.settled_bits - Self::DIGIT_BITS
    }

    /// Takes the magnitudes of the next values of this pass.
    pub fn see(&mut self, values: &[f64]) {
        if self.found.is_some() {
            return;
        }
        let settled = !(u64::MAX >> self.settled_bits);
        let prefix = self.prefix;
        let magnitudes = values.iter().map(|value| value.abs());
        if self.settled_bits == 0 {
            self.kept.extend(magnitudes);
        } else {
            self.kept.extend(magnitudes.filter(|value| value.to_bits() & settled == prefix));
        }
        if self.kept.len() > Self::DIGITS || !self.counts.is_empty() {
            self.counts.resize(Self::DIGITS, 0);
            let shift = self.digit_shift();
            for value in self.kept.drain(..) {
                self.counts[(value.to_bits() >> shift) as usize % Self::DIGITS] += 1;
            }
        }
    }

    /// Ends a pass. Gives the quantile, or else the same values must be seen again.
    pub fn end_pass(&mut self) -> Option<f64> {
        if self.found.is_some() {
            return self.found;
        }
        let counts = std::mem::take(&mut self.counts);
        let total = self.kept.len() + counts.iter().sum::<usize>();
        let mut rank = self.rank.unwrap_or(nearest_rank(total, self.fraction));
        if counts.is_empty() {
            self.found = Some(value_at_rank(&mut self.kept, rank));
            return self.found;
        }
        let mut digit = 0;
        while digit + 1 < counts.len() && rank >= counts[digit] {
            rank -= counts[digit];
            digit += 1;
        }
        self.rank = Some(rank);
        self.prefix |= (digit as u64) << self.digit_shift();
        self.settled_bits += Self::DIGIT_BITS;
        if self.settled_bits == u64::BITS {
            self.found = Some(f64::from_bits(self.prefix));
        }
        self.found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_are_found_wherever_they_lie() {
        for length in 0..60 {
            let values = Vec::from_iter((0..length).map(|n| [0.0, 2.0, 2.0, 0.0, 1.0][n % 5]));
            let expected = Vec::from_iter((1..length.saturating_sub(1)).step_by(5));
            assert_eq!(peaks_above(&values, 1.5), expected);
        }
    }

    #[test]
    fn the_search_finds_what_sorting_does() {
        let shapes: [fn(f64) -> f64; 4] =
            [|n| (n * n).sin() * n, |n| (n % 3.0) - 1.0, |n| 1.0 + n * 1e-15, |_| 0.0];
        for shape in shapes {
            for (count, fraction) in [(1, 0.99), (1000, 0.5), (300_000, 0.99), (300_000, 0.0)] {
                let values: Vec<f64> = (0..count).map(|n| shape(f64::from(n))).collect();
                let mut search = QuantileSearch::new(fraction);
                let found = (0..4).find_map(|_| {
                    values.chunks(7001).for_each(|block| search.see(block));
                    search.end_pass()
                });
                let mut sorted: Vec<f64> = values.iter().map(|value| value.abs()).collect();
                sorted.sort_by(f64::total_cmp);
                assert_eq!(found, Some(sorted[(f64::from(count - 1) * fraction).round() as usize]));
            }
        }
    }
}
