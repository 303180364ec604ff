//! The tables and charts of clusters and principal components.

mod anomalies;

use std::collections::HashMap;

use cluster::{Clustering, Dendrogram, Exploration, Projection, Trial};

use crate::{Axis, Chart, Document, Table, percent};

pub use anomalies::{Excerpt, add_excerpts};

const MAX_SCATTER_POINTS: usize = 3000;
const USUAL_SCREE_COMPONENTS: usize = 30;
const MAX_DENDROGRAM_LEAVES: usize = 40;
const MAX_LISTED_OUTLIERS: usize = 15;

/// Adds a scree plot, and a scatter plot of the rows on the first two components.
///
/// Rows are coloured by name. `codes` gives each row's position in `names`.
pub fn add_projection(
    document: &mut Document,
    projection: &Projection,
    names: &[String],
    codes: &[usize],
) {
    let charts = [scree_plot(&projection.explained, 0), scatter_plot(projection, names, codes)];
    let caption = "Principal components of all rows, after scaling. They describe the table, and \
                   play no part in any score.";
    document.figure(charts, caption);
}

/// The share of the variance in each component, and in all so far. It shows `at_least` so many, if there are.
pub(crate) fn scree_plot(explained: &[f64], at_least: usize) -> Chart {
    let mut each = Vec::new();
    let mut cumulative = Vec::new();
    let mut total = 0.0;
    for (index, share) in explained.iter().take(at_least.max(USUAL_SCREE_COMPONENTS)).enumerate() {
        let component = (index + 1) as f64;
        total += 100.0 * share;
        each.push((component, 100.0 * share));
        cumulative.push((component, total));
    }
    let x = Axis::counting("Component", 1, each.len());
    let y = Axis::linear("Variance (%)", 0.0, 100.0);
    Chart::new("Scree plot", x, y).marked_line("each", each).marked_line("so far", cumulative)
}

fn scatter_plot(projection: &Projection, names: &[String], codes: &[usize]) -> Chart {
    let label = |component: usize| {
        let share = projection.explained.get(component).copied().unwrap_or(0.0);
        format!("Component {} ({})", component + 1, percent(share))
    };
    let points = &projection.points;
    let x = Axis::covering(label(0), points.iter().map(|&(x, _)| x));
    let y = Axis::covering(label(1), points.iter().map(|&(_, y)| y));
    let stride = points.len().div_ceil(MAX_SCATTER_POINTS).max(1);
    let mut chart = Chart::new("PCA scatter", x, y);
    for (code, name) in names.iter().enumerate() {
        let shown = points.iter().zip(codes).step_by(stride);
        let with_this_name = shown.filter(|&(_, &row_code)| row_code == code);
        chart = chart.points(name, with_this_name.map(|(&point, _)| point));
    }
    chart
}

/// The top of the tree. A leaf that stands for several rows shows their number.
fn dendrogram(tree: &Dendrogram, ids: &[String]) -> Chart {
    // The rows are the first nodes, and merge i makes node `rows + i`.
    let merges = tree.merges();
    let rows = merges.len() + 1;
    let hidden_merges = merges.len().saturating_sub(MAX_DENDROGRAM_LEAVES - 1);
    let leaves = leaves_in_order(tree, hidden_merges);

    let mut places = HashMap::new();
    for (x, &node) in leaves.iter().enumerate() {
        places.insert(node, (x as f64, 0.0));
    }
    let mut brackets = Vec::new();
    for (index, merge) in merges.iter().enumerate().skip(hidden_merges) {
        let [(left_x, left_y), (right_x, right_y)] = merge.children.map(|child| places[&child]);
        let top = merge.height;
        places.insert(rows + index, ((left_x + right_x) / 2.0, top));
        brackets.push([(left_x, left_y), (left_x, top), (right_x, top), (right_x, right_y)]);
    }

    let name = |&node: &usize| match node.checked_sub(rows) {
        Some(merge) => format!("({})", merges[merge].size),
        None => ids.get(node).cloned().unwrap_or_default(),
    };
    let highest = merges.iter().map(|merge| merge.height).fold(0.0, f64::max);
    let x = Axis::categories(leaves.iter().map(name));
    let y = Axis::linear("Distance", 0.0, 1.04 * highest);
    Chart::sized("Dendrogram", x, y, (820.0, 260.0)).lines("", brackets)
}

/// The nodes that are left after the first `hidden_merges`, in an order where no branches cross.
fn leaves_in_order(tree: &Dendrogram, hidden_merges: usize) -> Vec<usize> {
    let merges = tree.merges();
    let rows = merges.len() + 1;
    let root = rows + merges.len() - 1;
    let mut leaves = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node < rows + hidden_merges {
            leaves.push(node);
        } else {
            let [left, right] = merges[node - rows].children;
            pending.extend([right, left]);
        }
    }
    leaves
}

/// Adds the clusters, their silhouettes, their agreement with labels and subjects, the outliers
/// and the anomalies.
pub fn add_clusters(document: &mut Document, found: &Exploration) {
    let clustering = &found.clustering;
    let Clustering { k, silhouette, .. } = clustering;
    document.headline(format!("{k} clusters, with a mean silhouette of {silhouette:.2}"));
    document.paragraph(
        "Silhouettes run from −1 to 1. Under about 0.25, the rows form no clear clusters, and \
         these only divide them.",
    );
    add_agreement(document, "labels", found.label_agreement);
    add_agreement(document, "subjects", found.subject_agreement);
    document.table(cluster_table(clustering, &found.ids));
    add_choice_of_k(document, &clustering.trials);
    if let Some(tree) = &clustering.dendrogram {
        let caption = "The last merges of a hierarchical clustering, by Ward's linkage unless \
                       another was asked for. K-means does not use it. Brackets count rows.";
        document.figure([dendrogram(tree, &found.ids)], caption);
    }
    add_outliers(document, found);
    anomalies::add_anomalies(document, found);
}

fn add_agreement(document: &mut Document, with: &str, rand_index: Option<f64>) {
    let Some(index) = rand_index else { return };
    // Rounding first, and adding zero, prints a tiny negative value as 0.00 and not as -0.00.
    let index = (100.0 * index).round() / 100.0 + 0.0;
    document.paragraph(format!(
        "Agreement with the {with}: {index:.2} (adjusted Rand index; 0 is chance, and 1 exact)."
    ));
}

fn cluster_table(clustering: &Clustering, ids: &[String]) -> Table {
    let mut table = Table::new(["Cluster", "Rows", "Silhouette", "First row"]);
    for cluster in 0..clustering.k {
        let size = clustering.sizes[cluster].to_string();
        let silhouette = format!("{:.2}", clustering.cluster_silhouettes[cluster]);
        let first_row = clustering.assignments.iter().position(|&assigned| assigned == cluster);
        let first_id = first_row.map(|row| ids[row].clone()).unwrap_or_default();
        table = table.row([cluster.to_string(), size, silhouette, first_id]);
    }
    table
}

/// Adds the silhouette of each k, if more than one was tried.
fn add_choice_of_k(document: &mut Document, trials: &[Trial]) {
    let [first, .., last] = trials else { return };
    document.paragraph(format!(
        "The number of clusters was chosen from {} to {} by silhouette.",
        first.k, last.k
    ));
    let silhouettes = trials.iter().map(|trial| trial.silhouette);
    let x = Axis::counting("Clusters", first.k, last.k);
    let y = Axis::covering("Mean silhouette", silhouettes.chain([0.0]));
    let points = trials.iter().map(|trial| (trial.k as f64, trial.silhouette));
    let chart = Chart::new("Choosing k", x, y).marked_line("", points);
    document.figure([chart], "The mean silhouette for each number of clusters.");
}

fn add_outliers(document: &mut Document, found: &Exploration) {
    let outliers = found.outliers.len();
    let rows = found.ids.len();
    document.heading("Outliers").paragraph(format!(
        "Rows in much emptier space than their neighbours (local outlier factor above 1.5): \
         {outliers} of {rows}."
    ));
    if outliers == 0 {
        return;
    }
    let mut table = Table::new(["Row", "Factor"]);
    for outlier in found.outliers.iter().take(MAX_LISTED_OUTLIERS) {
        table = table.row([outlier.id.clone(), format!("{:.2}", outlier.score)]);
    }
    document.table(table);
}
