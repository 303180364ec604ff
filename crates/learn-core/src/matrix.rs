//! Matrix arithmetic that the learning crates share. Work is split between threads in pieces of
//! fixed size, so the thread count changes no result.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut1, Axis};
use rayon::prelude::*;

use crate::Error;

/// Rows in one thread's piece of a product.
const PIECE: usize = 256;
/// The most parts that [`scatter`] splits the rows into for threads.
const MAX_PARTS: usize = 16;
/// The largest magnitude accepted: its square, summed over any table, is still finite.
pub(crate) const LARGEST: f64 = 1e150;

/// Fails unless `rows` has `columns` columns of finite values.
pub fn check(rows: ArrayView2<'_, f64>, columns: usize) -> Result<(), Error> {
    check_each(rows, columns, |value| value.abs() < LARGEST)
}

/// The same as [`check`], but NaN may stand for a missing value.
pub fn check_or_missing(rows: ArrayView2<'_, f64>, columns: usize) -> Result<(), Error> {
    check_each(rows, columns, |value| value.is_nan() | (value.abs() < LARGEST))
}

fn check_each(
    rows: ArrayView2<'_, f64>,
    columns: usize,
    usable: impl Fn(&f64) -> bool,
) -> Result<(), Error> {
    Error::same_size("columns", columns, rows.ncols())?;
    // This pass has no early exit, so that it vectorises.
    if rows.fold(true, |all, value| all & usable(value)) {
        return Ok(());
    }
    let first_unusable = rows.indexed_iter().find(|(_, value)| !usable(value));
    let (row, column) = first_unusable.map_or((0, 0), |(position, _)| position);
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

/// Each column's mean of `term(value − centre)`.
fn mean_about(
    rows: ArrayView2<'_, f64>,
    centre: &Array1<f64>,
    term: impl Fn(f64) -> f64,
) -> Array1<f64> {
    let mut sums = Array1::zeros(rows.ncols());
    for row in rows.rows() {
        ndarray::azip!((sum in &mut sums, &x in &row, &c in centre) *sum += term(x - c));
    }
    sums / rows.nrows().max(1) as f64
}

/// Each column's mean. A constant column's is exact.
pub fn mean(rows: ArrayView2<'_, f64>) -> Array1<f64> {
    let first = match rows.rows().into_iter().next() {
        Some(row) => row.to_owned(),
        None => Array1::zeros(rows.ncols()),
    };
    mean_about(rows, &first, |offset| offset) + &first
}

/// Each column's mean and population standard deviation. A constant column's is exactly zero.
pub fn mean_and_deviation(rows: ArrayView2<'_, f64>) -> (Array1<f64>, Array1<f64>) {
    let mean = mean(rows);
    let deviation = mean_about(rows, &mean, |offset| offset * offset).mapv(f64::sqrt);
    (mean, deviation)
}

/// The position of the largest value, the first in a tie.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let mut best = 0;
    let mut largest = f64::NEG_INFINITY;
    for (position, value) in values.into_iter().enumerate() {
        if value > largest {
            best = position;
            largest = value;
        }
    }
    best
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

/// The sum over rows of (row − `centre`)ᵀ (row − `centre`). Panics unless their widths agree.
pub fn scatter(rows: ArrayView2<'_, f64>, centre: &Array1<f64>) -> Array2<f64> {
    if rows.ncols() > PIECE {
        let centred = &rows - centre;
        return product(centred.t(), centred.view());
    }
    let zeros = Array2::zeros((rows.ncols(), rows.ncols()));
    let scatter_of_part = |part: ArrayView2<'_, f64>| {
        let mut sum = zeros.clone();
        for piece in part.axis_chunks_iter(Axis(0), PIECE) {
            let centred = &piece - centre;
            general_mat_mul(1.0, &centred.t(), &centred, 1.0, &mut sum);
        }
        sum
    };
    let part_rows = rows.nrows().div_ceil(MAX_PARTS).max(PIECE);
    let parts: Vec<_> = rows.axis_chunks_iter(Axis(0), part_rows).collect();
    let sums: Vec<_> = parts.into_par_iter().map(scatter_of_part).collect();
    sums.iter().fold(zeros, |total, sum| total + sum)
}

/// The squared distance from each row of `a` to each of `b`, to within the rounding of their norms.
pub fn squared_distances(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
    let squared_norms = |rows: ArrayView2<'_, f64>| rows.map_axis(Axis(1), |row| row.dot(&row));
    let mut out = product(a, b.t());
    let b_norms = squared_norms(b);
    for (mut row, a_norm) in out.rows_mut().into_iter().zip(squared_norms(a)) {
        row.zip_mut_with(&b_norms, |dot, b_norm| *dot = (a_norm + b_norm - 2.0 * *dot).max(0.0));
    }
    out
}

/// Replaces each value by its exponential, with SIMD. Values are first limited to ±700.
pub fn exp_in_place(values: &mut Array2<f64>) {
    map_with_simd(values, exp);
}

/// Replaces each value by its hyperbolic tangent, with SIMD.
pub fn tanh_in_place(values: &mut Array2<f64>) {
    map_with_simd(
        values,
        #[inline(always)]
        |x| 1.0 - 2.0 / (exp(2.0 * x) + 1.0),
    );
}

fn map_with_simd(values: &mut Array2<f64>, function: impl Fn(f64) -> f64) {
    match values.as_slice_memory_order_mut() {
        Some(values) => {
            fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => for x in values {
                *x = function(*x);
            })
        }
        None => values.mapv_inplace(function),
    }
}

/// eˣ as 2ⁿ eʳ, where x = n ln 2 + r, and eʳ comes from its Taylor series.
///
/// It has no branch or call, so loops over it vectorise.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    const EXPONENT_BIAS: u64 = 1023;
    const MANTISSA_BITS: u32 = 52;
    /// The factorials from 11! down to 0!, the order that Horner's rule needs.
    const FACTORIALS: [f64; 12] = [
        39_916_800.0,
        3_628_800.0,
        362_880.0,
        40_320.0,
        5040.0,
        720.0,
        120.0,
        24.0,
        6.0,
        2.0,
        1.0,
        1.0,
    ];
    let x = x.clamp(-700.0, 700.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let remainder = x - (shifted - ROUNDER) * std::f64::consts::LN_2;
    let mut series = 0.0;
    for factorial in FACTORIALS {
        series = series * remainder + 1.0 / factorial;
    }
    let power_of_two = shifted.to_bits().wrapping_add(EXPONENT_BIAS) << MANTISSA_BITS;
    series * f64::from_bits(power_of_two)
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
