use learn_core::{Error, Fit, Training, matrix};
use ndarray::ArrayView2;
use serde::Serialize;

use crate::quality::silhouettes_of_each;
use crate::sample::RowSample;
use crate::{Dendrogram, KMeans, Linkage, cluster_sizes, renumber};

/// The largest k that is tried when none is given.
const MAX_TRIED: usize = 10;
/// Silhouettes are measured on a seeded sample of this many rows.
const SAMPLE: usize = 5000;
/// K-means finds its centres from a seeded sample of this many rows, and then assigns them all.
const FITTED_ROWS: usize = 20_000;

/// A way to cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// See [`KMeans`].
    KMeans,
    /// See [`Dendrogram`].
    Hierarchical(Linkage),
}

/// A number of clusters that was tried.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trial {
    /// The number of clusters.
    pub k: usize,
    /// The mean silhouette with that many clusters.
    pub silhouette: f64,
}

/// Each row's cluster, and how well the clusters are separated.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Clustering {
    /// The number of clusters. It is below the one asked for only if rows coincide.
    pub k: usize,
    /// Each row's cluster, numbered in order of first appearance.
    pub assignments: Vec<usize>,
    /// The number of rows in each cluster.
    pub sizes: Vec<usize>,
    /// The mean silhouette, on at most 5,000 rows.
    pub silhouette: f64,
    /// The mean silhouette within each cluster.
    pub cluster_silhouettes: Vec<f64>,
    /// Every k that was tried.
    pub trials: Vec<Trial>,
    /// The tree, if the method makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dendrogram: Option<Dendrogram>,
}

impl Clustering {
    /// Clusters `rows`. With no `k`, it takes the one from 2 to 10 with the highest silhouette.
    pub fn new(
        rows: ArrayView2<'_, f64>,
        method: Method,
        k: Option<usize>,
        seed: u64,
    ) -> Result<Self, Error> {
        let count = rows.nrows();
        Error::require(count >= 3, "the number of rows", count, "at least 3 for clustering")?;
        let fitted = if count > FITTED_ROWS {
            RowSample::draw(rows, FITTED_ROWS, seed).values
        } else {
            rows.to_owned()
        };
        let training = Training::unlabelled(fitted)?.with_seed(seed);
        let dendrogram = match method {
            Method::KMeans => None,
            Method::Hierarchical(linkage) => Some(Dendrogram::new(rows, linkage)?),
        };
        let sample = RowSample::draw(rows, SAMPLE, seed);
        let candidates = match k {
            Some(k) => k..=k,
            None => 2..=MAX_TRIED.min(count - 1),
        };
        let mut partitions = Vec::new();
        for k in candidates.clone() {
            partitions.push(match &dendrogram {
                Some(tree) => tree.cut(k)?,
                None => renumber(KMeans::new(k).fit(&training)?.assign(rows)?),
            });
        }
        let of_each = sample.silhouettes(&partitions)?;
        let mut trials = Vec::new();
        for (k, silhouettes) in candidates.zip(&of_each) {
            let silhouette = silhouettes.iter().sum::<f64>() / silhouettes.len() as f64;
            trials.push(Trial { k, silhouette });
        }
        let best = matrix::argmax(trials.iter().map(|trial| trial.silhouette));
        let assignments = partitions.swap_remove(best);

        let sizes = cluster_sizes(&assignments);
        let k = sizes.len();
        Ok(Self {
            k,
            cluster_silhouettes: sample.mean_by_cluster(&of_each[best], &assignments, k),
            assignments,
            sizes,
            silhouette: trials[best].silhouette,
            trials,
            dendrogram,
        })
    }
}

impl RowSample {
    /// Each sampled row's silhouette, under each of the `partitions` of all rows.
    fn silhouettes(&self, partitions: &[Vec<usize>]) -> Result<Vec<Vec<f64>>, Error> {
        let of_sample =
            |assignments: &Vec<usize>| self.rows.iter().map(|&row| assignments[row]).collect();
        silhouettes_of_each(self.values.view(), &Vec::from_iter(partitions.iter().map(of_sample)))
    }

    /// The mean of `silhouettes` in each of `k` clusters, or 0 for one with no sampled row.
    fn mean_by_cluster(&self, silhouettes: &[f64], assignments: &[usize], k: usize) -> Vec<f64> {
        let mut sums = vec![0.0; k];
        let mut counts = vec![0usize; k];
        for (&row, silhouette) in self.rows.iter().zip(silhouettes) {
            let cluster = assignments[row];
            sums[cluster] += silhouette;
            counts[cluster] += 1;
        }
        sums.into_iter().zip(counts).map(|(sum, count)| sum / count.max(1) as f64).collect()
    }
}
