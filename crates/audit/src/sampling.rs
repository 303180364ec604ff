//! What keeps a check quick and fair on any table.

use learn_core::{FeatureTable, map_jobs, seeded};
use ndarray::Array2;

/// About `most` rows, in their order, with copies left out. A class that the draw misses keeps its
/// first row, since a learner's settings may name it.
pub fn sample(table: &FeatureTable, most: usize, seed: u64) -> FeatureTable {
    let originals = table.originals();
    let distinct: Vec<usize> = (0..originals.len()).filter(|&row| originals[row] == row).collect();
    let mut is_kept = vec![false; originals.len()];
    let count = most.min(distinct.len());
    for pick in rand::seq::index::sample(&mut seeded(seed, 0), distinct.len(), count) {
        is_kept[distinct[pick]] = true;
    }
    if let Some(labels) = table.labels() {
        let mut has_class = vec![false; labels.names().len()];
        for &row in distinct.iter().filter(|&&row| is_kept[row]) {
            has_class[labels.codes()[row]] = true;
        }
        for row in distinct {
            is_kept[row] |= !std::mem::replace(&mut has_class[labels.codes()[row]], true);
        }
    }
    table.filter(|row| is_kept[row])
}

/// Each value's rank in its column, so that neither units nor heavy tails decide what is near.
pub(crate) fn ranks(table: &FeatureTable) -> Array2<f64> {
    let values = table.values();
    let columns = map_jobs(values.ncols(), |column| {
        let cells = values.column(column).into_iter().copied().zip(0..);
        let mut sorted: Vec<(f64, usize)> = cells.filter(|(value, _)| !value.is_nan()).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Ranks are doubled, so that ties have whole ones. A missing value stands in the middle.
        let mut ranks = vec![sorted.len() as f64; values.nrows()];
        let mut below = 0;
        for tied in sorted.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in tied {
                ranks[row] = (2 * below + tied.len()) as f64;
            }
            below += tied.len();
        }
        ranks
    });
    Array2::from_shape_fn(values.dim(), |(row, column)| columns[column][row])
}
