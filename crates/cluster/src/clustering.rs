use learn_core::{Error, Fit, Training, matrix, seeded};
use ndarray::{ArrayView2, Axis};
use serde::Serialize;

use crate::{Dendrogram, KMeans, Linkage, renumber, silhouettes};

/// The largest k that is tried when none is given.
const MAX_TRIED: usize = 10;
/// Silhouettes are measured on a seeded sample of this many rows.
const SAMPLE: usize = 5000;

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
    /// Their mean silhouette.
    pub silhouette: f64,
}

/// Rows in clusters, and how clear those are.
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
    /// That mean within each cluster.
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
        let training = Training::unlabelled(rows.to_owned())?.with_seed(seed);
        let dendrogram = match method {
            Method::KMeans => None,
            Method::Hierarchical(linkage) => Some(Dendrogram::new(rows, linkage)?),
        };
        let sample =
            rand::seq::index::sample(&mut seeded(seed, 0), count, count.min(SAMPLE)).into_vec();
        let sampled = rows.select(Axis(0), &sample);
        let attempt = |k: usize| {
            let assignments = match &dendrogram {
                Some(tree) => tree.cut(k)?,
                None => renumber(KMeans::new(k).fit(&training)?.assign(rows)?),
            };
            let clusters: Vec<usize> = sample.iter().map(|&row| assignments[row]).collect();
            let values = silhouettes(sampled.view(), &clusters)?;
            Ok((
                Trial { k, silhouette: values.iter().sum::<f64>() / values.len() as f64 },
                assignments,
                values,
            ))
        };
        let ks = k.map_or(2..=MAX_TRIED.min(count - 1), |k| k..=k);
        let mut attempts = ks.map(attempt).collect::<Result<Vec<_>, Error>>()?;
        let trials: Vec<Trial> = attempts.iter().map(|attempt| attempt.0).collect();
        let (best, assignments, values) =
            attempts.swap_remove(matrix::argmax(trials.iter().map(|t| t.silhouette)));

        let k = assignments.iter().max().map_or(0, |last| last + 1);
        let (mut sizes, mut sums) = (vec![0; k], vec![(0.0, 0.0); k]);
        assignments.iter().for_each(|&cluster| sizes[cluster] += 1);
        for (&row, value) in sample.iter().zip(values) {
            let (sum, rows) = &mut sums[assignments[row]];
            (*sum, *rows) = (*sum + value, *rows + 1.0);
        }
        let cluster_silhouettes =
            sums.into_iter().map(|(sum, rows)| sum / f64::max(rows, 1.0)).collect();
        Ok(Self {
            k,
            assignments,
            sizes,
            silhouette: best.silhouette,
            cluster_silhouettes,
            trials,
            dendrogram,
        })
    }
}
