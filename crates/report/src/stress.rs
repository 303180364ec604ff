//! The table and chart of a stress test.

use evaluate::{Evaluation, Stressed};

use crate::{Axis, Chart, Document, Table, percent};

/// Adds the scores under each degradation, the worst first, if there are any.
pub(crate) fn add_stress(document: &mut Document, evaluation: &Evaluation) {
    let Some((clean, degraded)) = evaluation.stress.split_first() else { return };
    let mut rows = Vec::from_iter(degraded);
    rows.sort_by(|a, b| a.uar.total_cmp(&b.uar));
    rows.insert(0, clean);

    let cells = |stressed: &&Stressed| {
        [
            format!("{}: {}", stressed.kind, stressed.description),
            percent(stressed.uar),
            // Adding zero turns a rounded −0 into 0.
            format!("{:+.1}", (1000.0 * (stressed.uar - clean.uar)).round() / 10.0 + 0.0),
            percent(stressed.accuracy),
            percent(stressed.confidence),
            stressed.unmeasured.to_string(),
        ]
    };
    let header = ["Test recordings", "UAR", "Change", "Accuracy", "Confidence", "Unmeasured"];
    document
        .heading("Stress test")
        .paragraph(
            "The same models classified each held-out row again, after one degradation at a time. A \
             row that could no longer be measured counts as wrong, and a change of a few rows is noise. The degradations are synthetic, \
             and a recipe with augmentation has trained on their like, so real equipment can do worse.",
        )
        .table(Table::new(header).rows(rows.iter().map(cells)));

    // The first category is drawn at the bottom.
    rows.reverse();
    let names = Axis::categories(rows.iter().map(|stressed| &stressed.kind));
    let size = (480.0, 20.0 * rows.len() as f64);
    let top = rows.len() as f64;
    let mut chart =
        Chart::sized("Where it breaks", Axis::linear("UAR (%)", 0.0, 100.0), names, size)
            .horizontal_bars(rows.iter().map(|stressed| 100.0 * stressed.uar));
    for level in [evaluation.scores.chance_uar, clean.uar] {
        chart = chart.guide((100.0 * level, -1.0), (100.0 * level, top));
    }
    document.figure([chart], "The dashed lines are chance and the clean score.");
}
