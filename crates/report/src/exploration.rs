//! The tables and charts of clusters and principal components.

use cluster::{Dendrogram, Exploration, Projection};

use crate::{Axis, Chart, Document, Table, percent};

/// Rows drawn in a scatter plot, components in a scree plot, and leaves in a dendrogram.
const POINTS: usize = 3000;
const COMPONENTS: usize = 30;
const LEAVES: usize = 40;
const LISTED_OUTLIERS: usize = 15;

/// A scree plot, and the rows on the first two components. `codes` gives each row's place in `names`.
pub fn add_projection(
    document: &mut Document,
    projection: &Projection,
    names: &[String],
    codes: &[usize],
) {
    let shares = &projection.explained[..projection.explained.len().min(COMPONENTS)];
    let mut held = 0.0;
    let running = shares.iter().map(|share| {
        held += 100.0 * share;
        held
    });
    let numbers = || (1..).map(f64::from);
    let scree = Chart::new(
        "Scree plot",
        Axis::counting("Component", 1, shares.len()),
        Axis::linear("Variance (%)", 0.0, 100.0),
    )
    .marked_line("each", numbers().zip(shares.iter().map(|share| 100.0 * share)))
    .marked_line("so far", numbers().zip(running));

    let label = |i: usize| {
        format!("Component {} ({})", i + 1, percent(shares.get(i).copied().unwrap_or(0.0)))
    };
    let points = &projection.points;
    let x = Axis::covering(label(0), points.iter().map(|point| point.0));
    let y = Axis::covering(label(1), points.iter().map(|point| point.1));
    let shown = || points.iter().zip(codes).step_by(points.len().div_ceil(POINTS).max(1));
    let scatter =
        names.iter().enumerate().fold(Chart::new("PCA scatter", x, y), |chart, (code, name)| {
            chart.points(name, shown().filter(|&(_, &own)| own == code).map(|(&point, _)| point))
        });
    document.figure([scree, scatter], "Principal components of all rows, after scaling. They describe the table, and play no part in any score.");
}

/// The top of the tree. A leaf that stands for several rows shows their number.
pub fn dendrogram(tree: &Dendrogram, ids: &[String]) -> Chart {
    let (merges, rows) = (tree.merges(), tree.merges().len() + 1);
    let first_shown = rows + merges.len().saturating_sub(LEAVES - 1);
    let (mut leaves, mut pending) = (Vec::new(), vec![rows + merges.len() - 1]);
    while let Some(node) = pending.pop() {
        match node >= first_shown {
            true => pending.extend(merges[node - rows].children.into_iter().rev()),
            false => leaves.push(node),
        }
    }
    let mut places: std::collections::HashMap<_, _> =
        leaves.iter().enumerate().map(|(x, &node)| (node, (x as f64, 0.0))).collect();
    let brackets = (first_shown..).zip(&merges[first_shown - rows..]).map(|(node, merge)| {
        let [a, b] = merge.children.map(|child| places[&child]);
        places.insert(node, ((a.0 + b.0) / 2.0, merge.height));
        [a, (a.0, merge.height), (b.0, merge.height), b]
    });
    let name = |&node: &usize| match node.checked_sub(rows) {
        Some(merge) => format!("({})", merges[merge].size),
        None => ids.get(node).cloned().unwrap_or_default(),
    };
    let top = merges.iter().map(|merge| merge.height).fold(0.0, f64::max);
    Chart::sized(
        "Dendrogram",
        Axis::categories(leaves.iter().map(name)),
        Axis::linear("Distance", 0.0, 1.04 * top),
        (820.0, 260.0),
    )
    .lines("", brackets)
}

/// Adds the clusters, how clear they are, what they follow, and the outliers.
pub fn add_clusters(document: &mut Document, found: &Exploration) {
    let clustering = &found.clustering;
    document.headline(format!(
        "{} clusters, with a mean silhouette of {:.2}",
        clustering.k, clustering.silhouette
    ));
    document.paragraph("Silhouettes run from −1 to 1. Under about 0.25, the rows form no clear clusters, and these only divide them.");
    for (what, agreement) in
        [("labels", found.label_agreement), ("subjects", found.subject_agreement)]
    {
        // Rounding first, and adding zero, keeps the sign off a value of about nothing.
        if let Some(index) = agreement.map(|index| (100.0 * index).round() / 100.0 + 0.0) {
            document.paragraph(format!("Agreement with the {what}: {index:.2} (adjusted Rand index; 0 is chance, and 1 exact)."));
        }
    }
    let row = |cluster: usize| {
        let example = clustering
            .assignments
            .iter()
            .position(|&own| own == cluster)
            .map(|row| found.ids[row].clone());
        let silhouette = format!("{:.2}", clustering.cluster_silhouettes[cluster]);
        [
            cluster.to_string(),
            clustering.sizes[cluster].to_string(),
            silhouette,
            example.unwrap_or_default(),
        ]
    };
    document.table(
        Table::new(["Cluster", "Rows", "Silhouette", "First row"]).rows((0..clustering.k).map(row)),
    );
    if let [first, .., last] = clustering.trials[..] {
        let trials = clustering.trials.iter();
        let y = Axis::covering(
            "Mean silhouette",
            trials.clone().map(|trial| trial.silhouette).chain([0.0]),
        );
        let chart = Chart::new("Choosing k", Axis::counting("Clusters", first.k, last.k), y)
            .marked_line("", trials.map(|trial| (trial.k as f64, trial.silhouette)));
        document.paragraph(format!(
            "The number of clusters was chosen from {} to {} by silhouette.",
            first.k, last.k
        ));
        document.figure([chart], "The mean silhouette for each number of clusters.");
    }
    if let Some(tree) = &clustering.dendrogram {
        let caption = "The last merges of a hierarchical clustering, by Ward's linkage unless another was asked for. \
                       K-means does not use it. Brackets count rows.";
        document.figure([dendrogram(tree, &found.ids)], caption);
    }
    document.heading("Outliers").paragraph(format!(
        "Rows in much emptier space than their neighbours (local outlier factor above 1.5): {} of {}.",
        found.outliers.len(),
        found.ids.len()
    ));
    if !found.outliers.is_empty() {
        let rows = found
            .outliers
            .iter()
            .take(LISTED_OUTLIERS)
            .map(|o| [o.id.clone(), format!("{:.2}", o.score)]);
        document.table(Table::new(["Row", "Factor"]).rows(rows));
    }
}
