//! Each row's cluster, as CSV.

use std::path::Path;

use delimited::Layout;
use pipeline::cluster::Exploration;

use crate::files;

pub(crate) const CLUSTERS_CSV: Layout =
    Layout { first: &["id", "cluster"], last: &["outlier_factor"], optional: &[] };

/// Writes each row's cluster and outlier factor.
pub fn write_clusters(path: impl AsRef<Path>, found: &Exploration) -> Result<(), pipeline::Error> {
    let rows = (0..found.ids.len()).map(|row| {
        let cluster = found.clustering.assignments[row];
        vec![found.ids[row].clone(), cluster.to_string(), found.outlier_scores[row].to_string()]
    });
    files::write_csv(path, CLUSTERS_CSV.header(&[], &[]), rows)
}
