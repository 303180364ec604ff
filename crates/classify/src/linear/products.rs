//! The two products in fitting a linear model. One side has only as many columns as there are
//! classes, so a general routine would spend most of its time packing the other.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

/// Outputs that are worked on together.
pub(super) const LANES: usize = 8;
/// Sums held in registers.
const CHAINS: usize = 6;

/// A value for each of [`LANES`] outputs.
pub(super) type Lanes = [f64; LANES];

/// Each row of `block` times `weights`, which has an entry for each column.
pub(super) fn scores(block: &[f64], weights: &[Lanes], out: &mut [Lanes]) {
    #[inline(always)]
    fn run<S: Simd>(simd: S, block: &[f64], weights: &[Lanes], out: &mut [Lanes]) {
        let width = weights.len();
        for (rows, out) in block.chunks(CHAINS * width).zip(out.chunks_mut(CHAINS)) {
            // Past the last row, that row is repeated.
            let rows: [&[f64]; CHAINS] =
                std::array::from_fn(|i| &rows[i.min(out.len() - 1) * width..][..width]);
            let mut sums = [f64x8::splat(simd, 0.0); CHAINS];
            for (column, weight) in weights.iter().enumerate() {
                for (sum, row) in sums.iter_mut().zip(rows) {
                    *sum = f64x8::from_slice(simd, weight).mul_add(row[column], *sum);
                }
            }
            for (out, sum) in out.iter_mut().zip(sums) {
                out.copy_from_slice(sum.as_slice());
            }
        }
    }
    dispatch!(Level::new(), simd => run(simd, block, weights, out));
}

/// Adds each column of `block` times `slopes`, which has an entry for each row.
pub(super) fn add_gradient(block: &[f64], slopes: &[Lanes], gradient: &mut [Lanes]) {
    /// Does so for the `N` columns from `first`.
    #[inline(always)]
    fn add<S: Simd, const N: usize>(
        simd: S,
        rows: std::slice::ChunksExact<'_, f64>,
        first: usize,
        slopes: &[Lanes],
        out: &mut [Lanes],
    ) {
        let mut sums: [_; N] = std::array::from_fn(|i| f64x8::from_slice(simd, &out[i]));
        for (row, slope) in rows.zip(slopes) {
            for (sum, &x) in sums.iter_mut().zip(&row[first..first + N]) {
                *sum = f64x8::from_slice(simd, slope).mul_add(x, *sum);
            }
        }
        for (out, sum) in out.iter_mut().zip(sums) {
            out.copy_from_slice(sum.as_slice());
        }
    }
    let rows = block.chunks_exact(gradient.len());
    let first_leftover = gradient.len() / CHAINS * CHAINS;
    dispatch!(Level::new(), simd => {
        for first in (0..first_leftover).step_by(CHAINS) {
            add::<_, CHAINS>(simd, rows.clone(), first, slopes, &mut gradient[first..]);
        }
        for first in first_leftover..gradient.len() {
            add::<_, 1>(simd, rows.clone(), first, slopes, &mut gradient[first..]);
        }
    });
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, aview2};

    use super::*;

    #[test]
    fn both_match_the_general_product_at_ragged_sizes() {
        for (rows, columns) in [(1, 1), (7, 13), (12, 6), (32, 5)] {
            let block =
                Array2::from_shape_fn((rows, columns), |(r, c)| (r * 5 + c * c) as f64 - 20.0);
            let weights: Vec<Lanes> = (0..columns)
                .map(|c| std::array::from_fn(|lane| (c + lane * lane) as f64))
                .collect();
            let mut found = vec![[f64::NAN; LANES]; rows];
            let mut gradient = weights.clone();
            scores(block.as_slice().unwrap(), &weights, &mut found);
            assert_eq!(aview2(&found), block.dot(&aview2(&weights)));
            add_gradient(block.as_slice().unwrap(), &found, &mut gradient);
            assert_eq!(aview2(&gradient), block.t().dot(&aview2(&found)) + aview2(&weights));
        }
    }
}
