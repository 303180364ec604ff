//! Matrix arithmetic that the learning crates share. Work is split between threads in pieces of
//! fixed size, so the thread count changes no result.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis};
use rayon::prelude::*;

use crate::Error;

/// Rows in one thread's piece of a product.
const PIECE: usize = 256;
/// The largest magnitude accepted: its square, summed over any table, is still finite.
const LARGEST: f64 = 1e150;

/// Fails unless `rows` has `columns` columns of finite values.
pub fn check(rows: ArrayView2<'_, f64>, columns: usize) -> Result<(), Error> {
    Error::same_size("columns", columns, rows.ncols())?;
    let usable = |value: &f64| value.abs() < LARGEST;
    if rows.fold(true, |all, value| all & usable(value)) {
        return Ok(());
    }
    let (row, column) = rows.indexed_iter().find(|(_, v)| !usable(v)).map_or((0, 0), |(at, _)| at);
    Err(Error::NotFinite { row, column })
}

/// The product `a` × `b`. Panics unless their inner sizes agree.
pub fn product(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    let pieces = a.axis_chunks_iter(Axis(0), PIECE).zip(out.axis_chunks_iter_mut(Axis(0), PIECE));
    let pieces: Vec<_> = pieces.collect();
    pieces.into_par_iter().for_each(|(a, mut out)| general_mat_mul(1.0, &a, &b, 0.0, &mut out));
    out
}

/// Each column's mean and population standard deviation. A constant column's is exactly zero.
pub fn mean_and_deviation(rows: ArrayView2<'_, f64>) -> (Array1<f64>, Array1<f64>) {
    let count = rows.nrows().max(1) as f64;
    let zeros = Array1::zeros(rows.ncols());
    let first = rows.rows().into_iter().next().map_or(zeros.clone(), |row| row.to_owned());
    let total = |centre: &Array1<f64>, term: fn(f64) -> f64| {
        let mut sums = zeros.clone();
        for row in rows.rows() {
            ndarray::azip!((sum in &mut sums, &x in &row, &c in centre) *sum += term(x - c));
        }
        sums / count
    };
    let mean = total(&first, |offset| offset) + &first;
    let deviation = total(&mean, |offset| offset * offset).mapv(f64::sqrt);
    (mean, deviation)
}

/// The position of the largest value, the first in a tie.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let larger = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), larger).0
}

/// [`argmax`] of each row.
pub fn row_argmax(rows: ArrayView2<'_, f64>) -> Vec<usize> {
    rows.rows().into_iter().map(|row| argmax(row.iter().copied())).collect()
}

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
pub fn softmax(mut scores: ArrayViewMut1<'_, f64>) -> f64 {
    let top = scores.fold(f64::NEG_INFINITY, |top, &score| top.max(score));
    scores.mapv_inplace(|score| (score - top).exp());
    let total = scores.sum();
    scores /= total;
    top + total.ln()
}

/// The value below which `fraction` of `sorted` lies, by linear interpolation; 0 if it is empty.
pub fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return 0.0 };
    let position = fraction.clamp(0.0, 1.0) * last as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// The product `a`ᵀ × `b`, for matrices with many rows. Panics unless they have as many each.
pub fn transposed_product(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    if a.ncols() > PIECE {
        return product(a.t(), b);
    }
    let rows = a.nrows().div_ceil(16).max(PIECE);
    let pieces: Vec<_> =
        a.axis_chunks_iter(Axis(0), rows).zip(b.axis_chunks_iter(Axis(0), rows)).collect();
    let parts: Vec<Array2<f64>> = pieces.into_par_iter().map(|(a, b)| a.t().dot(&b)).collect();
    parts.iter().fold(Array2::zeros((a.ncols(), b.ncols())), |sum, part| sum + part)
}

/// The squared distance from each row of `a` to each of `b`, to within the rounding of their norms.
pub fn squared_distances(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    let norms = |rows: ArrayView2<'_, f64>| rows.map_axis(Axis(1), |row| row.dot(&row));
    let (mut out, b_norms) = (product(a, b.t()), norms(b));
    for (mut row, a_norm) in out.rows_mut().into_iter().zip(norms(a)) {
        row.zip_mut_with(&b_norms, |dot, b_norm| *dot = (a_norm + b_norm - 2.0 * *dot).max(0.0));
    }
    out
}

/// Replaces each value by its exponential, with SIMD. Values are first limited to ±700.
pub fn exp_in_place(values: &mut Array2<f64>) {
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    #[inline(always)]
    fn exp(x: f64) -> f64 {
        let x = x.clamp(-700.0, 700.0);
        let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
        let rest = x - (shifted - ROUNDER) * std::f64::consts::LN_2;
        let mut series = 1.0;
        for order in (1..=12).rev() {
            series = 1.0 + series * (rest * (1.0 / f64::from(order)));
        }
        series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
    }
    match values.as_slice_memory_order_mut() {
        Some(values) => {
            fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => for x in values {
                *x = exp(*x);
            })
        }
        None => values.mapv_inplace(exp),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_matches_the_standard_library() {
        let x = Array2::from_shape_fn((999, 7), |(i, j)| (i as f64 - 499.0) * 0.2 * j as f64);
        let mut y = x.clone();
        exp_in_place(&mut y);
        assert!(x.iter().zip(y).all(|(x, y)| (y / x.exp() - 1.0).abs() < 2e-13));
    }
}
