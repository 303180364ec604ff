//! What a model's principal components keep, and what they lose.

use evaluate::ComponentSummary;
use evaluate::learn_core::Task;

use crate::exploration::scree_plot;
use crate::{Axis, Chart, Document, percent};

/// Says how many components were kept, and how much that loses.
pub fn describe_components(summary: &ComponentSummary) -> String {
    let fewest = summary.kept.iter().min().unwrap_or(&0);
    let most = summary.kept.iter().max().unwrap_or(&0);
    let kept = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
    let whose = if summary.modality.is_empty() {
        String::new()
    } else {
        format!(" of `{}`", summary.modality)
    };
    let held_out = summary
        .reconstruction_error
        .map_or(String::new(), |error| format!(", and {} of the held-out rows'", percent(error)));
    format!(
        "PCA keeps {kept} of {} components{whose}. Reconstruction from those loses {} of the training rows' variance{held_out}.",
        summary.explained.len(),
        percent(summary.training_error),
    )
}

pub(super) fn add_figures(document: &mut Document, summaries: &[ComponentSummary], task: Task) {
    if !summaries.is_empty() {
        document.heading("Principal components");
    }
    for summary in summaries {
        let kept = summary.kept.iter().sum::<usize>() as f64 / summary.kept.len() as f64;
        let scree = scree_plot(&summary.explained, 2 * kept as usize);
        let mut charts = vec![scree.guide((kept, 0.0), (kept, 100.0))];
        let mut caption =
            describe_components(summary) + " The dashed line is the mean number kept.";
        if !summary.searched.is_empty() {
            let mut points = Vec::from_iter(
                summary.searched.iter().map(|trial| (trial.components, 100.0 * trial.inner_score)),
            );
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            let x = Axis::covering("Components", points.iter().map(|point| point.0));
            let y = Axis::covering(
                if task == Task::Classes { "Inner UAR (%)" } else { "Inner R² (%)" },
                points.iter().map(|point| point.1),
            );
            charts.push(Chart::new("Score against the number kept", x, y).marked_line("", points));
            caption += " The search's scores are from within the training rows, so the best is a little high.";
        }
        document.figure(charts, caption);
    }
}
