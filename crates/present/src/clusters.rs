//! Each row's cluster and scores as CSV, and the figures of a report on them.

mod signals;

use std::path::Path;

use delimited::Layout;
use pipeline::cluster::{Clustering, Exploration};
use pipeline::{Dataset, Input, Recipe, explore};
use report::Document;
use report::exploration::add_projection;

use crate::files;

/// Release 0.2 wrote no `anomaly`, and its files can still be replaced.
pub(crate) const CLUSTERS_CSV: Layout =
    Layout { first: &["id", "cluster"], last: &["outlier_factor"], optional: &[&["anomaly"]] };

/// Writes each row's cluster, outlier factor and anomaly score.
pub fn write_clusters(path: impl AsRef<Path>, found: &Exploration) -> Result<(), pipeline::Error> {
    let rows = (0..found.ids.len()).map(|row| {
        let cluster = found.clustering.assignments[row];
        let factor = found.outlier_scores[row];
        let anomaly = found.anomaly_scores[row];
        vec![found.ids[row].clone(), cluster.to_string(), factor.to_string(), anomaly.to_string()]
    });
    files::write_csv(path, CLUSTERS_CSV.header(&[], &[true]), rows)
}

/// Adds the signals at the strangest moments, if `input` is recordings, and a scatter plot of the
/// clusters. `dataset` is what `recipe` made of `input`.
pub fn add_cluster_figures(
    document: &mut Document,
    found: &Exploration,
    input: &Input,
    recipe: &Recipe,
    dataset: &Dataset,
    seed: u64,
) -> Result<(), pipeline::Error> {
    signals::add_strange_signals(document, found, input, recipe, dataset);
    if let Some(projection) = explore::projection(dataset, recipe, seed)? {
        let Clustering { k, assignments, .. } = &found.clustering;
        let names: Vec<_> = (0..*k).map(|cluster| format!("cluster {cluster}")).collect();
        add_projection(document.heading("The table"), &projection, &names, assignments);
    }
    Ok(())
}
