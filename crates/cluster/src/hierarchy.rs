use learn_core::{Error, matrix};
use ndarray::{ArrayView2, s};
use serde::{Deserialize, Serialize};

use crate::{centred, renumber};

/// Rows whose distances are computed at a time.
const BLOCK: usize = 512;

/// How far apart two clusters are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Linkage {
    /// By how much joining them raises the sum of squares.
    Ward,
    /// The mean distance between their rows.
    Average,
    /// The largest distance between their rows.
    Complete,
    /// The smallest distance between their rows.
    Single,
    /// The mean of the distances of the two clusters that each was joined from.
    Weighted,
    /// The distance between their means.
    Centroid,
}

/// Two clusters becoming one. With n rows, clusters 0 to n − 1 are the rows, and the ith merge
/// makes cluster n + i, as in SciPy.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Merge {
    /// The clusters joined, the lower number first.
    pub children: [usize; 2],
    /// How far apart they were.
    pub height: f64,
    /// The number of rows in the joined cluster.
    pub size: usize,
}

/// Every step from single rows to one cluster.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Dendrogram(Vec<Merge>);

impl Dendrogram {
    /// The most rows that can be clustered. The distances between that many take 1.6 GB.
    pub const MAX_ROWS: usize = 20_000;

    /// Joins the nearest two clusters until one is left.
    pub fn new(rows: ArrayView2<'_, f64>, linkage: Linkage) -> Result<Self, Error> {
        let count = rows.nrows();
        let allowed =
            format_args!("1 to {} for hierarchical clustering; use k-means", Self::MAX_ROWS);
        let in_range = (1..=Self::MAX_ROWS).contains(&count);
        Error::require(in_range, "the number of rows", count, allowed)?;
        let mut distances = condensed_distances(centred(rows)?.view());
        let method = match linkage {
            Linkage::Ward => kodama::Method::Ward,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
            Linkage::Single => kodama::Method::Single,
            Linkage::Weighted => kodama::Method::Weighted,
            Linkage::Centroid => kodama::Method::Centroid,
        };
        let merge = |step: &kodama::Step<f64>| Merge {
            children: [step.cluster1, step.cluster2],
            // Rounding can take a centroid distance of zero below it, and its root to NaN.
            height: step.dissimilarity.max(0.0),
            size: step.size,
        };
        let tree = kodama::linkage(&mut distances, count, method);
        Ok(Self(tree.steps().iter().map(merge).collect()))
    }

    /// The merges, in the order that they were made.
    pub fn merges(&self) -> &[Merge] {
        &self.0
    }

    /// Each row's cluster when `k` are left.
    pub fn cut(&self, k: usize) -> Result<Vec<usize>, Error> {
        let rows = self.0.len() + 1;
        Error::require_count("k", k, rows)?;
        let merges_made = &self.0[..rows - k];
        // Going from the last merge to the first, each cluster hands its root down to its children.
        let mut roots: Vec<usize> = (0..rows + merges_made.len()).collect();
        for (index, merge) in merges_made.iter().enumerate().rev() {
            for child in merge.children {
                roots[child] = roots[rows + index];
            }
        }
        Ok(renumber(roots.into_iter().take(rows)))
    }

    /// Each row's cluster just before the first merge above `height`.
    pub fn cut_at(&self, height: f64) -> Result<Vec<usize>, Error> {
        let rows = self.0.len() + 1;
        let merges_made = self.0.iter().take_while(|merge| merge.height <= height).count();
        self.cut(rows - merges_made)
    }
}

/// The distance from each row to every later row, in the order of SciPy's `pdist`.
fn condensed_distances(rows: ArrayView2<'_, f64>) -> Vec<f64> {
    let count = rows.nrows();
    let mut distances = Vec::with_capacity(count * (count - 1) / 2);
    for start in (0..count).step_by(BLOCK) {
        let remaining = rows.slice(s![start.., ..]);
        let block = remaining.slice(s![..BLOCK.min(count - start), ..]);
        let squares = matrix::squared_distances(block, remaining);
        for (index, row) in squares.rows().into_iter().enumerate() {
            let to_later_rows = row.slice(s![index + 1..]);
            distances.extend(to_later_rows.iter().map(|squared| squared.sqrt()));
        }
    }
    distances
}
