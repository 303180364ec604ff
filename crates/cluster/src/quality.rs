//! How good a clustering is.

use std::collections::HashMap;

use learn_core::{Error, map_jobs, matrix};
use ndarray::{ArrayView2, s};

use crate::{centred, renumber};

/// Rows whose distances are held at a time by one thread.
const BLOCK: usize = 64;

/// Each row's silhouette, from −1 to 1: how much nearer it is to its own cluster than to the next.
///
/// A row that is alone in its cluster scores 0, as do all rows if there is one cluster. The time
/// grows as the square of the rows.
pub fn silhouettes(rows: ArrayView2<'_, f64>, assignments: &[usize]) -> Result<Vec<f64>, Error> {
    Error::same_size("assignments", rows.nrows(), assignments.len())?;
    let (rows, clusters) = (centred(rows)?, renumber(assignments.iter().copied()));
    let mut sizes = vec![0.0; clusters.iter().max().map_or(0, |last| last + 1)];
    clusters.iter().for_each(|&cluster| sizes[cluster] += 1.0);

    let block = |index: usize| {
        let span = index * BLOCK..clusters.len().min((index + 1) * BLOCK);
        let mut distances =
            matrix::squared_distances(rows.slice(s![span.clone(), ..]), rows.view());
        distances.mapv_inplace(f64::sqrt);
        let silhouette = |(distances, row): (ndarray::ArrayView1<'_, f64>, usize)| {
            let (own, mut sums) = (clusters[row], vec![0.0; sizes.len()]);
            distances
                .iter()
                .zip(&clusters)
                .for_each(|(distance, &cluster)| sums[cluster] += distance);
            let within = (sums[own] - distances[row]) / (sizes[own] - 1.0);
            let others = (0..sizes.len()).filter(|&cluster| cluster != own);
            let next =
                others.map(|cluster| sums[cluster] / sizes[cluster]).fold(f64::INFINITY, f64::min);
            Some((next - within) / next.max(within))
                .filter(|value| value.is_finite())
                .unwrap_or(0.0)
        };
        distances.rows().into_iter().zip(span).map(silhouette).collect::<Vec<_>>()
    };
    Ok(map_jobs(clusters.len().div_ceil(BLOCK), block).concat())
}

/// How well two partitions of the same rows agree: 1 if they are the same, about 0 by chance.
pub fn adjusted_rand_index(a: &[usize], b: &[usize]) -> Result<f64, Error> {
    fn pairs_alike<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> f64 {
        let mut counts = HashMap::new();
        keys.for_each(|key| *counts.entry(key).or_insert(0u64) += 1);
        counts.values().map(|n| n * (n - 1) / 2).sum::<u64>() as f64
    }
    Error::same_size("assignments", a.len(), b.len())?;
    let (in_a, in_b, in_both) =
        (pairs_alike(a.iter()), pairs_alike(b.iter()), pairs_alike(a.iter().zip(b)));
    let expected = in_a * in_b / pairs_alike(a.iter().map(|_| ())).max(1.0);
    let room = (in_a + in_b) / 2.0 - expected;
    Ok(if room > 0.0 { (in_both - expected) / room } else { 1.0 })
}
