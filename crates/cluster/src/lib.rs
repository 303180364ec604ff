//! Structure without labels: k-means, hierarchical clustering, and scores of outliers and anomalies.
//!
//! Distances are Euclidean, so scale the columns first.
//!
//! [`learn_core`] and [`ndarray`] are re-exported, as are the traits and types that fitting needs,
//! so this crate can be your only dependency.
//!
//! ```
//! use cluster::{Clustering, Method};
//! use ndarray::array;
//!
//! let rows = array![[0.0], [0.2], [0.1], [5.0], [5.1], [5.3]];
//! // With no k given, the silhouette chooses it.
//! let clustering = Clustering::new(rows.view(), Method::KMeans, None, 0)?;
//! assert_eq!(clustering.k, 2);
//! assert_eq!(clustering.assignments, [0, 0, 0, 1, 1, 1]);
//! # Ok::<(), learn_core::Error>(())
//! ```

mod anomaly;
mod clustering;
mod exploration;
mod hierarchy;
mod kmeans;
mod moment;
mod outliers;
mod quality;
mod sample;
mod settling;

use std::collections::HashMap;

pub use anomaly::anomaly_scores;
pub use clustering::{Clustering, Method, Trial};
pub use exploration::{Exploration, Outlier, Projection};
pub use hierarchy::{Dendrogram, Linkage, Merge};
pub use kmeans::{Centroids, KMeans};
pub use learn_core;
use learn_core::matrix;
pub use learn_core::{Categories, Error, FeatureTable, Fit, Training};
pub use moment::Moment;
pub use ndarray;
use ndarray::{Array2, ArrayView2};
pub use outliers::outlier_scores;
pub use quality::{adjusted_rand_index, silhouettes};

/// Renumbers clusters in order of first appearance, so that equal partitions compare equal.
fn renumber(assignments: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let number = |cluster| {
        let next = numbers.len();
        *numbers.entry(cluster).or_insert(next)
    };
    assignments.into_iter().map(number).collect()
}

/// The number of rows in each cluster.
fn cluster_sizes(assignments: &[usize]) -> Vec<usize> {
    let count = assignments.iter().max().map_or(0, |last| last + 1);
    let mut sizes = vec![0; count];
    for &cluster in assignments {
        sizes[cluster] += 1;
    }
    sizes
}

/// Subtracts each column's mean, which keeps distances computed from inner products accurate.
fn centred(rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
    matrix::check(rows, rows.ncols())?;
    Ok(&rows - &matrix::mean(rows))
}
