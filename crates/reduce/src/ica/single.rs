//! FastICA's update in single precision, for many rows of few columns.
//!
//! An update is two thin matrix products with the same data each time. So the data is laid out once,
//! in the order that each product reads it, and in blocks that stay in the processor's cache.

use fearless_simd::{Level, dispatch, prelude::*};
use learn_core::map_jobs;
use ndarray::{Array2, ArrayView2, Axis};

/// Rows in a block.
const BLOCK: usize = 128;
/// Blocks that a thread works on at a time. Their sums are short enough for single precision.
const BLOCKS_IN_PART: usize = 16;
/// A product works out this many of its rows at once.
const GROUP: usize = 4;
/// The sources are padded to a multiple of this, which is two of the widest vectors.
const PADDING: usize = 32;

/// The left side of a product: for each group of rows, each column's values in that group.
type Grouped = Vec<[f32; GROUP]>;

/// Whitened rows, ready for updates.
pub(super) struct Blocks {
    /// Each block, and its transpose. The last is filled up with zeros.
    blocks: Vec<[Grouped; 2]>,
    rows: usize,
}

/// `matrix`, filled up with zeros to this many `rows` and `columns`.
fn grouped(matrix: ArrayView2<'_, f64>, rows: usize, columns: usize) -> Grouped {
    let mut groups = vec![[0.0; GROUP]; rows.div_ceil(GROUP) * columns];
    for (index, row) in matrix.rows().into_iter().enumerate() {
        for (group, &value) in groups[index / GROUP * columns..].iter_mut().zip(row) {
            group[index % GROUP] = value as f32;
        }
    }
    groups
}

impl Blocks {
    pub(super) fn new(white: ArrayView2<'_, f64>) -> Self {
        let count = white.ncols();
        let both_ways = |block: ArrayView2<'_, f64>| {
            [grouped(block, BLOCK, count), grouped(block.t(), count, BLOCK)]
        };
        let blocks = white.axis_chunks_iter(Axis(0), BLOCK).map(both_ways).collect();
        Self { blocks, rows: white.nrows() }
    }

    /// The same step as the update in double precision.
    pub(super) fn update(&self, rotation: &Array2<f64>) -> Array2<f64> {
        let count = rotation.ncols();
        let width = count.next_multiple_of(PADDING);
        let mut padded = vec![0.0; count * width];
        for ((row, column), &value) in rotation.indexed_iter() {
            padded[row * width + column] = value as f32;
        }
        let parts = Vec::from_iter(self.blocks.chunks(BLOCKS_IN_PART));
        let sums_of_part = |index: usize| dispatch!(Level::new(), simd => sums(simd, parts[index], &padded, width));
        let mut step = rotation * -(self.rows as f64);
        for Sums { products, squares } in map_jobs(parts.len(), sums_of_part) {
            for ((row, column), value) in step.indexed_iter_mut() {
                *value += f64::from(products[row * width + column])
                    + f64::from(squares[column]) * rotation[[row, column]];
            }
        }
        step
    }
}

/// Sums over some rows x, with a column for each source w.
struct Sums {
    /// Of x tanh(wᵀx).
    products: Vec<f32>,
    /// Of tanh²(wᵀx).
    squares: Vec<f32>,
}

#[inline(always)]
fn sums<S: Simd>(simd: S, blocks: &[[Grouped; 2]], rotation: &[f32], width: usize) -> Sums {
    let count = rotation.len() / width;
    let mut products = vec![0.0; count.next_multiple_of(GROUP) * width];
    let mut squares = vec![0.0; width];
    let mut sources = vec![0.0; BLOCK * width];
    for [block, transposed] in blocks {
        sources.fill(0.0);
        add_product(simd, block, rotation, width, &mut sources);
        for row in sources.chunks_exact_mut(width) {
            for (source, square) in
                row.chunks_exact_mut(S::f32s::LEN).zip(squares.chunks_exact_mut(S::f32s::LEN))
            {
                let bent = tanh(simd, S::f32s::from_slice(simd, source));
                bent.store_slice(source);
                bent.mul_add(bent, S::f32s::from_slice(simd, square)).store_slice(square);
            }
        }
        add_product(simd, transposed, &sources, width, &mut products);
    }
    Sums { products, squares }
}

/// Adds `left` × `right` to `out`. The last two have rows of this `width`.
#[inline(always)]
fn add_product<S: Simd>(simd: S, left: &Grouped, right: &[f32], width: usize, out: &mut [f32]) {
    let lanes = S::f32s::LEN;
    let groups = left.chunks_exact(right.len() / width);
    for (group, out) in groups.zip(out.chunks_exact_mut(GROUP * width)) {
        for start in (0..width).step_by(2 * lanes) {
            // Eight sums that do not wait for each other keep the multipliers busy.
            let mut sums = [[S::f32s::splat(simd, 0.0); 2]; GROUP];
            for (factors, row) in group.iter().zip(right.chunks_exact(width)) {
                let (first, second) = row[start..][..2 * lanes].split_at(lanes);
                let first = S::f32s::from_slice(simd, first);
                let second = S::f32s::from_slice(simd, second);
                for (sums, &factor) in sums.iter_mut().zip(factors) {
                    let factor = S::f32s::splat(simd, factor);
                    *sums = [first.mul_add(factor, sums[0]), second.mul_add(factor, sums[1])];
                }
            }
            for (row, sums) in sums.into_iter().enumerate() {
                for (half, sum) in sums.into_iter().enumerate() {
                    let out = &mut out[row * width + start + half * lanes..][..lanes];
                    (sum + S::f32s::from_slice(simd, out)).store_slice(out);
                }
            }
        }
    }
}

/// Lambert's continued fraction for tanh, to seven terms. It is within 10⁻⁴.
#[inline(always)]
fn tanh<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    /// Here the fraction reaches 1.
    const LIMIT: f32 = 4.97;
    let x = x.max(S::f32s::splat(simd, -LIMIT)).min(S::f32s::splat(simd, LIMIT));
    let square = x * x;
    let above = ((square + 378.0) * square + 17_325.0) * square + 135_135.0;
    let below = ((square * 28.0 + 3150.0) * square + 62_370.0) * square + 135_135.0;
    x * above / below
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn an_update_agrees_with_double_precision() {
        let mut rng = learn_core::seeded(0, 0);
        for (rows, count) in [(1, 1), (127, 3), (5000, 32), (2049, 37)] {
            let mut random =
                |shape| Array2::from_shape_simple_fn(shape, || rng.gen_range(-2.0..2.0));
            let (white, rotation) = (random((rows, count)), random((count, count)));
            let gap = Blocks::new(white.view()).update(&rotation)
                - super::super::update(white.view(), &rotation);
            assert!(gap.iter().all(|gap| gap.abs() < 3e-4 * rows as f64), "{rows} × {count}");
        }
    }
}
