//! How good a clustering is.

use std::collections::HashMap;
use std::hash::Hash;

use learn_core::{Error, map_jobs, matrix};
use ndarray::{ArrayView1, ArrayView2, s};

use crate::{centred, cluster_sizes, renumber};

/// Rows whose distances are held at a time by one thread.
const BLOCK: usize = 64;

/// Each row's silhouette, from −1 to 1: how much nearer it is to its own cluster than to the next.
///
/// A row that is alone in its cluster scores 0, as do all rows if there is one cluster. The time
/// grows as the square of the rows.
pub fn silhouettes(rows: ArrayView2<'_, f64>, assignments: &[usize]) -> Result<Vec<f64>, Error> {
    Error::same_size("assignments", rows.nrows(), assignments.len())?;
    let rows = centred(rows)?;
    let clusters = renumber(assignments.iter().copied());
    let sizes = cluster_sizes(&clusters);

    let score_block = |index: usize| {
        let span = index * BLOCK..clusters.len().min((index + 1) * BLOCK);
        let block = rows.slice(s![span.clone(), ..]);
        let mut distances = matrix::squared_distances(block, rows.view());
        distances.mapv_inplace(f64::sqrt);
        let mut scores = Vec::new();
        for (row, distances) in span.zip(distances.rows()) {
            scores.push(silhouette(row, distances, &clusters, &sizes));
        }
        scores
    };
    Ok(map_jobs(clusters.len().div_ceil(BLOCK), score_block).concat())
}

/// The silhouette of `row`, given its distance to every row.
fn silhouette(
    row: usize,
    distances: ArrayView1<'_, f64>,
    clusters: &[usize],
    sizes: &[usize],
) -> f64 {
    let mut sums = vec![0.0; sizes.len()];
    for (distance, &cluster) in distances.iter().zip(clusters) {
        sums[cluster] += distance;
    }
    let row_cluster = clusters[row];
    let to_row_cluster = (sums[row_cluster] - distances[row]) / (sizes[row_cluster] - 1) as f64;
    let mut to_next_cluster = f64::INFINITY;
    for cluster in (0..sizes.len()).filter(|&cluster| cluster != row_cluster) {
        to_next_cluster = to_next_cluster.min(sums[cluster] / sizes[cluster] as f64);
    }
    let score = (to_next_cluster - to_row_cluster) / to_next_cluster.max(to_row_cluster);
    if score.is_finite() { score } else { 0.0 }
}

/// How well two partitions of the same rows agree: 1 if they are the same, about 0 by chance.
pub fn adjusted_rand_index(a: &[usize], b: &[usize]) -> Result<f64, Error> {
    Error::same_size("assignments", a.len(), b.len())?;
    let together_in_a = equal_pairs(a);
    let together_in_b = equal_pairs(b);
    let together_in_both = equal_pairs(a.iter().zip(b));
    let all_pairs = pairs_among(a.len() as u64) as f64;
    let by_chance = together_in_a * together_in_b / all_pairs.max(1.0);
    let most_above_chance = (together_in_a + together_in_b) / 2.0 - by_chance;
    if most_above_chance > 0.0 {
        Ok((together_in_both - by_chance) / most_above_chance)
    } else {
        Ok(1.0)
    }
}

/// The number of pairs of `keys` that are equal.
fn equal_pairs<K: Hash + Eq>(keys: impl IntoIterator<Item = K>) -> f64 {
    let mut counts = HashMap::new();
    for key in keys {
        *counts.entry(key).or_insert(0) += 1;
    }
    counts.into_values().map(pairs_among).sum::<u64>() as f64
}

fn pairs_among(count: u64) -> u64 {
    count * count.saturating_sub(1) / 2
}
