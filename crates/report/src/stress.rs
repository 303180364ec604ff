//! The table and chart of a stress test.

use evaluate::{Evaluation, Stressed};

use crate::evaluation::Units;
use crate::{Axis, Chart, Document, Table, percent};

/// Adds the scores under each degradation, the worst first, if there are any.
pub(crate) fn add_stress(document: &mut Document, evaluation: &Evaluation) {
    let Some((clean, degraded)) = evaluation.stress.split_first() else { return };
    let units = Units::of(clean.brief.score.task);
    let score = |stressed: &Stressed| stressed.brief.score.value;
    let mut rows = Vec::from_iter(degraded);
    rows.sort_by(|a, b| score(a).total_cmp(&score(b)));
    rows.insert(0, clean);

    let cells = |stressed: &&Stressed| {
        let change = units.difference(score(stressed) - score(clean));
        let mut cells = vec![
            format!("{}: {}", stressed.kind, stressed.description),
            units.score(score(stressed)),
            if change.starts_with('-') { change } else { format!("+{change}") },
            Units::second_of(&stressed.brief),
        ];
        cells.extend(stressed.confidence.map(percent));
        cells.push(stressed.unmeasured.to_string());
        cells
    };
    let mut header = vec!["Test recordings", units.name, "Change", units.second];
    header.extend(clean.confidence.map(|_| "Confidence"));
    header.push("Unmeasured");
    document
        .heading("Stress test")
        .paragraph(
            "The same models were given each held-out row again, after one degradation at a time. A \
             row that could no longer be measured counts as wrong, or as a guess of the mean, and a change of a few rows is noise. The degradations are synthetic, \
             and a recipe with augmentation has trained on their like, so real equipment can do worse.",
        )
        .table(Table::new(header).rows(rows.iter().map(cells)));

    // The first category is drawn at the bottom.
    rows.reverse();
    let names = Axis::categories(rows.iter().map(|stressed| &stressed.kind));
    let size = (480.0, 20.0 * rows.len() as f64);
    let top = rows.len() as f64;
    let mut chart =
        Chart::sized("Where it breaks", units.axis(rows.iter().copied().map(score)), names, size)
            .horizontal_bars(rows.iter().map(|stressed| units.scale * score(stressed)));
    for level in
        [evaluation.numbers.as_ref().map_or(evaluation.scores.chance_uar, |_| 0.0), score(clean)]
    {
        chart = chart.guide((units.scale * level, -1.0), (units.scale * level, top));
    }
    document.figure([chart], "The dashed lines are chance and the clean score.");
}
