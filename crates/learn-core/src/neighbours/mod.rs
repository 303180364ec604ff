//! Nearest neighbours by Euclidean distance.
//!
//! A matrix product in single precision gives every distance to within rounding, and only rows that might be among the
//! nearest are then measured directly. Ties are therefore exact.

mod approximate;

pub use approximate::{near_each, nearest_each};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::Error;
use crate::matrix::{self, squared_distance};

/// Queries in one thread's piece of the search.
const QUERY_BLOCK: usize = 144;
/// Reference rows in one matrix product.
const REFERENCE_BLOCK: usize = 512;
/// Estimates that are compared with the bound at once.
const RUN: usize = 64;

/// A reference row near a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// The neighbour's number among the reference rows.
    pub row: usize,
    /// The square of its distance.
    pub squared: f64,
}

impl Neighbour {
    /// Orders by distance, and then by row. Numbers that are not negative have the order of their bits.
    fn rank(&self) -> (u64, usize) {
        (self.squared.to_bits(), self.row)
    }
}

/// Calls `summarise(query, neighbours)` for each query row, and gathers the results.
///
/// The neighbours are the `k` nearest rows for which `allowed(query, row)` holds, with any that
/// tie with the last, nearest first.
pub fn map_nearest<T: Send>(
    reference: ArrayView2<'_, f64>,
    queries: ArrayView2<'_, f64>,
    k: usize,
    allowed: impl Fn(usize, usize) -> bool + Sync,
    summarise: impl Fn(usize, &[Neighbour]) -> T + Sync,
) -> Result<Vec<T>, Error> {
    map_nearest_within(reference, queries, k, |_| f64::INFINITY, allowed, summarise)
}

/// The same as [`map_nearest`], but it passes over rows whose squared distance is above `bound(query)`.
fn map_nearest_within<T: Send>(
    reference: ArrayView2<'_, f64>,
    queries: ArrayView2<'_, f64>,
    k: usize,
    bound: impl Fn(usize) -> f64 + Sync,
    allowed: impl Fn(usize, usize) -> bool + Sync,
    summarise: impl Fn(usize, &[Neighbour]) -> T + Sync,
) -> Result<Vec<T>, Error> {
    matrix::check(queries, reference.ncols())?;
    Error::require(k > 0, "k", k, "at least 1")?;
    let rough = Rough::new(reference, queries);
    let candidates = rough.rows(reference);
    let norms = Rough::norms(&candidates);

    let search = |(index, block): (usize, ArrayView2<'_, f64>)| {
        let first_query = index * QUERY_BLOCK;
        let start_search = |query| Nearest::new(k, bound(first_query + query), rough.factor);
        let mut found = Vec::from_iter((0..block.nrows()).map(start_search));
        let rough_block = rough.rows(block);
        let query_norms = Rough::norms(&rough_block);
        let mut products = Array2::zeros((block.nrows(), REFERENCE_BLOCK));
        for start in (0..reference.nrows()).step_by(REFERENCE_BLOCK) {
            let end = reference.nrows().min(start + REFERENCE_BLOCK);
            let mut products = products.slice_mut(s![.., ..end - start]);
            general_mat_mul(
                -2.0,
                &rough_block,
                &candidates.slice(s![start..end, ..]).t(),
                0.0,
                &mut products,
            );
            for (query, nearest) in found.iter_mut().enumerate() {
                let products = products.row(query).to_slice().unwrap_or_default();
                let measure = |row: usize| {
                    let squared = || squared_distance(block.row(query), reference.row(row));
                    allowed(first_query + query, row).then(squared)
                };
                nearest.screen(products, &norms[start..end], start, query_norms[query], &measure);
            }
        }
        let queries = found.into_iter().zip(first_query..);
        queries.map(|(nearest, query)| summarise(query, &nearest.in_order())).collect::<Vec<T>>()
    };
    let blocks: Vec<_> = queries.axis_chunks_iter(Axis(0), QUERY_BLOCK).enumerate().collect();
    Ok(blocks.into_par_iter().flat_map_iter(search).collect())
}

/// Takes rows to single precision, about their centre and on a scale that cannot overflow.
struct Rough {
    centre: Array1<f64>,
    factor: f64,
}

impl Rough {
    fn new(reference: ArrayView2<'_, f64>, queries: ArrayView2<'_, f64>) -> Self {
        let largest = |rows: ArrayView2<'_, f64>| {
            rows.fold(
                1e-100,
                |largest: f64, value| if value.abs() > largest { value.abs() } else { largest },
            )
        };
        Self {
            centre: matrix::mean(reference),
            factor: largest(reference).max(largest(queries)).recip(),
        }
    }

    fn rows(&self, rows: ArrayView2<'_, f64>) -> Array2<f32> {
        let mut rough = Array2::zeros(rows.dim());
        ndarray::Zip::from(&mut rough)
            .and(&rows)
            .and_broadcast(&self.centre)
            .for_each(|rough, value, centre| *rough = ((value - centre) * self.factor) as f32);
        rough
    }

    /// Each row's squared length, less the worst rounding and underflow, so that a distance from them is a lower bound.
    fn norms(rows: &Array2<f32>) -> Vec<f32> {
        let terms = (rows.ncols() + 4) as f32;
        let shrink = 1.0 - 2.0 * terms * f32::EPSILON;
        rows.rows()
            .into_iter()
            .map(|row| row.dot(&row) * shrink - terms * f32::MIN_POSITIVE)
            .collect()
    }
}

/// The nearest rows found so far for one query.
struct Nearest {
    k: usize,
    /// They are in no order, and some may be past the bound.
    rows: Vec<Neighbour>,
    /// The number of rows at which the farther ones are next dropped.
    prune_at: usize,
    /// A squared distance that the kth does not exceed.
    bound: f64,
    /// What distances are multiplied by in the [rough](Rough) rows.
    factor: f64,
}

impl Nearest {
    fn new(k: usize, bound: f64, factor: f64) -> Self {
        Self { k, rows: Vec::new(), prune_at: k, bound, factor }
    }

    /// Measures the rows that might be among the nearest, and keeps those that are.
    ///
    /// `products[i] + norms[i] + offset` is at most the rough squared distance of row `start + i`. `measure`
    /// gives a row's exact squared distance, or `None` if the row is not allowed.
    fn screen(
        &mut self,
        products: &[f32],
        norms: &[f32],
        start: usize,
        offset: f32,
        measure: &dyn Fn(usize) -> Option<f64>,
    ) {
        let limit_of = |nearest: &Self| {
            ((nearest.bound * nearest.factor * nearest.factor - f64::from(offset)) as f32).next_up()
        };
        let mut limit = limit_of(self);
        let level = Level::new();
        for ((products, norms), first) in
            products.chunks(RUN).zip(norms.chunks(RUN)).zip((start..).step_by(RUN))
        {
            let mut within = dispatch!(level, simd => bits_within(simd, products, norms, limit));
            while within != 0 {
                let place = within.trailing_zeros() as usize;
                within &= within - 1;
                if products[place] + norms[place] <= limit
                    && let Some(squared) = measure(first + place)
                    && squared <= self.bound
                {
                    self.insert(Neighbour { row: first + place, squared });
                    limit = limit_of(self);
                }
            }
        }
    }

    /// Dropping rows in batches is quicker than keeping them in order.
    fn insert(&mut self, neighbour: Neighbour) {
        self.rows.push(neighbour);
        if self.rows.len() >= self.prune_at {
            self.prune();
            self.prune_at = self.rows.len() + self.rows.len().div_ceil(2);
        }
    }

    /// Keeps the nearest `k`, and any that tie with the last.
    fn prune(&mut self) {
        if self.rows.len() >= self.k {
            let (_, kth, _) =
                self.rows.select_nth_unstable_by_key(self.k - 1, |near| near.squared.to_bits());
            let bound = kth.squared;
            self.rows.retain(|near| near.squared <= bound);
            self.bound = bound;
        }
    }

    fn in_order(mut self) -> Vec<Neighbour> {
        self.prune();
        self.rows.sort_unstable_by_key(Neighbour::rank);
        self.rows
    }
}

/// A bit for each of up to [`RUN`] rows, which is set if its product and its norm add up to no more than `limit`.
#[inline(always)]
fn bits_within<S: Simd>(simd: S, products: &[f32], norms: &[f32], limit: f32) -> u64 {
    const LANES: usize = 16;
    let (product_vectors, _) = products.as_chunks::<LANES>();
    let (norm_vectors, _) = norms.as_chunks::<LANES>();
    let mut bits = 0;
    for (index, (products, norms)) in product_vectors.iter().zip(norm_vectors).enumerate() {
        let estimates = f32x16::from_slice(simd, products) + f32x16::from_slice(simd, norms);
        bits |= estimates.simd_le(limit).to_bitmask() << (LANES * index);
    }
    for place in LANES * product_vectors.len()..products.len() {
        bits |= u64::from(products[place] + norms[place] <= limit) << place;
    }
    bits
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::seeded;

    #[test]
    fn matches_sorting_every_distance_even_with_ties_and_a_large_offset() {
        let mut rng = seeded(1, 0);
        for (offset, unit) in [(0.0, 1.0), (1e8, 1.0), (0.0, 1e-140), (0.3, 1e140), (1e30, 1e17)] {
            let mut draw = |_| offset + unit * f64::from(rng.gen_range(0..6));
            let reference = Array2::from_shape_fn((700, 4), &mut draw);
            let queries = Array2::from_shape_fn((150, 4), &mut draw);
            let allowed = |query: usize, row: usize| !(query + row).is_multiple_of(3);
            let found =
                map_nearest(reference.view(), queries.view(), 5, allowed, |_, n| n.to_vec());
            for (query, found) in found.unwrap().into_iter().enumerate() {
                let measure = |row| squared_distance(queries.row(query), reference.row(row));
                let rows = (0..700).filter(|&row| allowed(query, row));
                let mut all: Vec<_> =
                    rows.map(|row| Neighbour { row, squared: measure(row) }).collect();
                all.sort_by(|a, b| a.squared.total_cmp(&b.squared));
                let fifth = all[4].squared;
                all.retain(|neighbour| neighbour.squared <= fifth);
                assert_eq!(found, all);
            }
        }
    }
}
