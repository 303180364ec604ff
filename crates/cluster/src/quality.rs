//! How good a clustering is.

use std::collections::HashMap;
use std::hash::Hash;

use learn_core::{Error, map_jobs, matrix};
use ndarray::{Array2, ArrayView1, ArrayView2, s};

use crate::{centred, cluster_sizes, renumber};

/// Rows whose distances are held at a time by one thread.
const BLOCK: usize = 64;

/// Each row's silhouette, from −1 to 1: how much nearer it is to its own cluster than to the next.
///
/// A row that is alone in its cluster scores 0, as do all rows if there is one cluster. The time
/// grows as the square of the rows.
pub fn silhouettes(rows: ArrayView2<'_, f64>, assignments: &[usize]) -> Result<Vec<f64>, Error> {
    Ok(silhouettes_of_each(rows, &[assignments.to_vec()])?.concat())
}

/// The [`silhouettes`] under each of several `partitions`, which share the work of the distances.
pub(crate) fn silhouettes_of_each(
    rows: ArrayView2<'_, f64>,
    partitions: &[Vec<usize>],
) -> Result<Vec<Vec<f64>>, Error> {
    let mut numbered = Vec::new();
    for assignments in partitions {
        Error::same_size("assignments", rows.nrows(), assignments.len())?;
        let clusters = renumber(assignments.iter().copied());
        numbered.push((cluster_sizes(&clusters), clusters));
    }
    let rows = centred(rows)?;

    let score_block = |index: usize| {
        let span = index * BLOCK..rows.nrows().min((index + 1) * BLOCK);
        // With a column for each row of the block, the sums below add whole vectors.
        let mut distances =
            matrix::squared_distances(rows.view(), rows.slice(s![span.clone(), ..]));
        distances.mapv_inplace(f64::sqrt);
        for (column, row) in span.clone().enumerate() {
            distances[[row, column]] = 0.0;
        }
        let score_partition = |(sizes, clusters): &(Vec<usize>, Vec<usize>)| {
            let mut sums = Array2::zeros((sizes.len(), span.len()));
            for (to_row, &cluster) in distances.rows().into_iter().zip(clusters) {
                sums.row_mut(cluster).zip_mut_with(&to_row, |sum, distance| *sum += distance);
            }
            let of_block = sums.columns().into_iter().zip(&clusters[span.clone()]);
            Vec::from_iter(of_block.map(|(sums, &cluster)| silhouette(sums, cluster, sizes)))
        };
        Vec::from_iter(numbered.iter().map(score_partition))
    };
    let mut all = vec![Vec::new(); partitions.len()];
    for block in map_jobs(rows.nrows().div_ceil(BLOCK), score_block) {
        for (scores, of_block) in all.iter_mut().zip(block) {
            scores.extend(of_block);
        }
    }
    Ok(all)
}

/// The silhouette of a row in `row_cluster`, given the sum of its distances to each cluster's rows.
fn silhouette(sums: ArrayView1<'_, f64>, row_cluster: usize, sizes: &[usize]) -> f64 {
    let to_row_cluster = sums[row_cluster] / (sizes[row_cluster] - 1) as f64;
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
