//! Long sums, in the processor's widest vectors. Each adds in the same order on every processor.

use fearless_simd::{Level, dispatch};

use crate::Float;

/// Running sums that are enough to keep the widest adders busy.
const WIDE: usize = 32;
/// Running sums for what is too short for that.
const NARROW: usize = 8;

/// Σ a(n) b(n) over their common length.
#[inline]
pub fn dot<T: Float>(a: &[T], b: &[T]) -> T {
    sum_of(a, b, |a, b| a * b)
}

/// The mean of a frame, or 0 if it is empty.
///
/// It is exact for a constant frame, so subtracting it leaves exact zeros.
pub fn mean(frame: &[f64]) -> f64 {
    let first = frame.first().copied().unwrap_or(0.0);
    first + sum_of(frame, frame, |sample, _| sample - first) / frame.len().max(1) as f64
}

#[inline(always)]
fn sum_of<T: Float>(a: &[T], b: &[T], term: impl Fn(T, T) -> T + Copy) -> T {
    let length = a.len().min(b.len());
    if length < 2 * WIDE {
        return narrow_sum([T::default(); NARROW], &a[..length], &b[..length], term);
    }
    dispatch!(Level::new(), _simd => wide_sum(&a[..length], &b[..length], term))
}

#[inline(always)]
fn wide_sum<T: Float>(a: &[T], b: &[T], term: impl Fn(T, T) -> T + Copy) -> T {
    let (sums, a_rest, b_rest) = add_chunks([T::default(); WIDE], a, b, term);
    let quarter = |index: usize, lane: usize| sums[index * NARROW + lane];
    let folded = std::array::from_fn(|lane| {
        (quarter(0, lane) + quarter(2, lane)) + (quarter(1, lane) + quarter(3, lane))
    });
    narrow_sum(folded, a_rest, b_rest, term)
}

#[inline(always)]
fn narrow_sum<T: Float>(sums: [T; NARROW], a: &[T], b: &[T], term: impl Fn(T, T) -> T + Copy) -> T {
    let (sums, a_rest, b_rest) = add_chunks(sums, a, b, term);
    let rest = a_rest.iter().zip(b_rest).fold(T::default(), |sum, (&a, &b)| sum + term(a, b));
    sums.into_iter().fold(T::default(), |sum, lane| sum + lane) + rest
}

/// Adds each whole chunk's terms to `sums`, and gives back what is left over of `a` and `b`.
#[inline(always)]
fn add_chunks<'a, T: Float, const LANES: usize>(
    mut sums: [T; LANES],
    a: &'a [T],
    b: &'a [T],
    term: impl Fn(T, T) -> T,
) -> ([T; LANES], &'a [T], &'a [T]) {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + term(a[lane], b[lane]);
        }
    }
    (sums, a_rest, b_rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_length_gives_the_sums_of_whole_numbers() {
        for count in 1..200 {
            let numbers = Vec::from_iter((1..=count).map(f64::from));
            let squares = count * (count + 1) * (2 * count + 1) / 6;
            assert_eq!(dot(&numbers, &numbers), f64::from(squares));
            assert_eq!(mean(&numbers), f64::from(count + 1) / 2.0);
        }
    }
}
