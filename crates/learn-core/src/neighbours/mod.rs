//! Nearest neighbours by Euclidean distance.
//!
//! A matrix product gives every distance to within rounding, and only rows that might be among the
//! nearest are then measured directly. Ties are therefore exact.

mod approximate;

pub use approximate::{near_each, nearest_each};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rayon::prelude::*;

use crate::{Error, matrix};

/// Queries in one thread's piece of the search.
const QUERY_BLOCK: usize = 128;
/// Reference rows in one matrix product.
const REFERENCE_BLOCK: usize = 512;
/// Estimates that are compared with the bound at once, and skipped together if none is within it.
const RUN: usize = 16;

/// A reference row near a query.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// The neighbour's number among the reference rows.
    pub row: usize,
    /// The square of its distance.
    pub squared: f64,
}

/// The square of the distance between two rows.
pub(crate) fn squared_distance(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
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
    matrix::check(queries, reference.ncols())?;
    Error::require(k > 0, "k", k, "at least 1")?;
    // Shrinking the norms by the worst rounding error makes each estimate a lower bound.
    let shrink = 1.0 - 4.0 * (reference.ncols() + 2) as f64 * f64::EPSILON;
    let norm = |row: ArrayView1<'_, f64>| row.dot(&row) * shrink;
    let norms: Array1<f64> = reference.rows().into_iter().map(norm).collect();

    let search = |(index, block): (usize, ArrayView2<'_, f64>)| {
        let first_query = index * QUERY_BLOCK;
        let mut found: Vec<Nearest> = (0..block.nrows()).map(|_| Nearest::new(k)).collect();
        let query_norms: Vec<f64> = block.rows().into_iter().map(norm).collect();
        let mut estimates = Array2::zeros((block.nrows(), REFERENCE_BLOCK));
        for start in (0..reference.nrows()).step_by(REFERENCE_BLOCK) {
            let end = reference.nrows().min(start + REFERENCE_BLOCK);
            let candidates = reference.slice(s![start..end, ..]);
            // |r|² − 2 q·r for each query q and candidate r. Screening adds |q|².
            let mut estimates = estimates.slice_mut(s![.., ..end - start]);
            estimates.assign(&norms.slice(s![start..end]));
            general_mat_mul(-2.0, &block, &candidates.t(), 1.0, &mut estimates);
            for (query, nearest) in found.iter_mut().enumerate() {
                let estimates = estimates.row(query).to_slice().unwrap_or_default();
                nearest.screen(estimates, start, query_norms[query], |row| {
                    let measure = || squared_distance(block.row(query), reference.row(row));
                    allowed(first_query + query, row).then(measure)
                });
            }
        }
        let queries = found.iter().zip(first_query..);
        queries.map(|(nearest, query)| summarise(query, &nearest.rows)).collect::<Vec<T>>()
    };
    let blocks: Vec<_> = queries.axis_chunks_iter(Axis(0), QUERY_BLOCK).enumerate().collect();
    Ok(blocks.into_par_iter().flat_map_iter(search).collect())
}

/// The nearest rows found so far for one query.
struct Nearest {
    k: usize,
    rows: Vec<Neighbour>,
    /// The squared distance of the kth.
    bound: f64,
}

impl Nearest {
    fn new(k: usize) -> Self {
        Self { k, rows: Vec::new(), bound: f64::INFINITY }
    }

    /// Measures the rows that might be among the nearest, and keeps those that are.
    ///
    /// `estimates[i] + offset` is at most the squared distance of row `start + i`. `measure` gives
    /// a row's exact squared distance, or `None` if the row is not allowed.
    fn screen(
        &mut self,
        estimates: &[f64],
        start: usize,
        offset: f64,
        measure: impl Fn(usize) -> Option<f64>,
    ) {
        for (run, first) in estimates.chunks(RUN).zip((start..).step_by(RUN)) {
            let limit = self.bound - offset;
            // This has no early exit, so that it vectorises.
            let any_within = run.iter().fold(false, |any, &estimate| any | (estimate <= limit));
            if !any_within {
                continue;
            }
            for (&estimate, row) in run.iter().zip(first..) {
                if estimate <= self.bound - offset
                    && let Some(squared) = measure(row)
                    && squared <= self.bound
                {
                    self.insert(Neighbour { row, squared });
                }
            }
        }
    }

    fn insert(&mut self, neighbour: Neighbour) {
        let position = self.count_within(neighbour.squared);
        self.rows.insert(position, neighbour);
        if let Some(kth) = self.rows.get(self.k - 1) {
            self.bound = kth.squared;
            self.rows.truncate(self.count_within(self.bound));
        }
    }

    fn count_within(&self, squared: f64) -> usize {
        self.rows.partition_point(|neighbour| neighbour.squared <= squared)
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::seeded;

    #[test]
    fn matches_sorting_every_distance_even_with_ties_and_a_large_offset() {
        let mut rng = seeded(1, 0);
        for offset in [0.0, 1e8] {
            let mut draw = |_| offset + f64::from(rng.gen_range(0..6));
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
