//! Matrix arithmetic that the learning crates share. Work is split between threads in pieces of
//! fixed size, so the thread count changes no result.

use std::borrow::Cow;

use fearless_simd::{f64x8, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, s};
use rayon::prelude::*;

use crate::Error;

/// Rows in one thread's piece of a product.
const PIECE: usize = 256;
/// Rows in one thread's piece of a symmetric product. Narrow pieces waste little on the diagonal.
const STRIP: usize = 64;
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

/// The inner product of each row with each. Only half of them are computed.
pub fn inner_products(rows: ArrayView2<'_, f64>) -> Array2<f64> {
    let count = rows.nrows();
    let mut out = Array2::zeros((count, count));
    let strips = Vec::from_iter(out.axis_chunks_iter_mut(Axis(0), STRIP).enumerate());
    strips.into_par_iter().with_max_len(1).for_each(|(index, mut strip)| {
        let start = index * STRIP;
        let end = start + strip.nrows();
        let up_to_strip = rows.slice(s![..end, ..]);
        let of_strip = rows.slice(s![start..end, ..]);
        general_mat_mul(1.0, &of_strip, &up_to_strip.t(), 0.0, &mut strip.slice_mut(s![.., ..end]));
    });
    for start in (STRIP..count).step_by(STRIP) {
        let end = count.min(start + STRIP);
        let (mut above, below) =
            out.multi_slice_mut((s![..start, start..end], s![start..end, ..start]));
        above.assign(&below.t());
    }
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
        return inner_products(centred.t());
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

/// The `chosen` rows, in that order. It is ndarray's `select`, several times as fast. Panics if one is past the end.
pub fn select_rows(rows: ArrayView2<'_, f64>, chosen: &[usize]) -> Array2<f64> {
    let mut values = Vec::with_capacity(chosen.len() * rows.ncols());
    for &row in chosen {
        values.extend_from_slice(&contiguous(rows.row(row)));
    }
    Array2::from_shape_vec((chosen.len(), rows.ncols()), values).unwrap_or_default()
}

#[inline]
fn contiguous(row: ArrayView1<'_, f64>) -> Cow<'_, [f64]> {
    row.to_slice().map_or_else(|| row.to_vec().into(), Cow::from)
}

/// The square of the distance between two rows, which have the same length.
pub fn squared_distance(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    let mut squared = [0.0];
    squared_distances_to(&contiguous(a), &contiguous(b), &mut squared);
    squared[0]
}

/// Writes the [`squared_distance`] from `row` to each of the `others`, which lie end to end.
pub fn squared_distances_to(row: &[f64], others: &[f64], out: &mut [f64]) {
    fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
        for (squared, other) in out.iter_mut().zip(others.chunks(row.len().max(1))) {
            *squared = sum_of_squared_gaps(simd, row, other);
        }
    });
}

/// It adds in the same order on every processor.
#[inline(always)]
fn sum_of_squared_gaps<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a_vectors, a_rest) = a.as_chunks::<8>();
    let (b_vectors, b_rest) = b.as_chunks::<8>();
    let mut sums = f64x8::splat(simd, 0.0);
    for (a, b) in a_vectors.iter().zip(b_vectors) {
        let gaps = f64x8::from_slice(simd, a) - f64x8::from_slice(simd, b);
        sums += gaps * gaps;
    }
    let (low, high) = sums.split();
    let (low, high) = (low + high).split();
    let pair = low + high;
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum();
    pair[0] + pair[1] + rest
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

/// The inverse hyperbolic sine, of a value limited to ±10¹⁰⁰. It is quicker than `f64::asinh`, which also keeps
/// the digits of tiny values.
#[inline]
pub fn asinh(value: f64) -> f64 {
    let size = value.abs().min(1e100);
    (size + (size * size + 1.0).sqrt()).ln().copysign(value)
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
    fn half_of_the_inner_products_give_them_all() {
        for count in [1, STRIP, 2 * STRIP + 5] {
            let rows = Array2::from_shape_fn((count, 9), |(i, j)| ((i * i + 3 * j) % 11) as f64);
            assert_eq!(inner_products(rows.view()), rows.dot(&rows.t()));
        }
    }

    #[test]
    fn rows_are_selected_as_ndarray_does_in_any_layout() {
        let rows = Array2::from_shape_fn((4, 5), |(i, j)| (7 * i + j) as f64);
        for view in [rows.view(), rows.t(), rows.slice(s![.., ..0])] {
            for chosen in [&[3, 0, 3][..], &[]] {
                assert_eq!(select_rows(view, chosen), view.select(Axis(0), chosen));
            }
        }
    }

    #[test]
    fn a_distance_is_the_same_in_any_layout() {
        let rows = Array2::from_shape_fn((2, 21), |(i, j)| ((i + 2) as f64 * j as f64).sin());
        let columns = rows.t().as_standard_layout().into_owned();
        let found = squared_distance(rows.row(0), rows.row(1));
        assert_eq!(found, squared_distance(columns.column(0), columns.column(1)));
        assert!((found - (&rows.row(0) - &rows.row(1)).pow2().sum()).abs() < 1e-12);
    }

    #[test]
    fn exp_matches_the_standard_library() {
        let x = Array2::from_shape_fn((999, 7), |(i, j)| (i as f64 - 499.0) * 0.2 * j as f64);
        let mut y = x.clone();
        exp_in_place(&mut y);
        assert!(x.iter().zip(y).all(|(x, y)| (y / x.exp() - 1.0).abs() < 2e-13));
    }
}
