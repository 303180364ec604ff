//! What fusion and adaptation add to a score.

use evaluate::{Alone, Comparison, Evaluation};

use crate::{Document, Table, percent};

/// A difference in UAR with its interval, in points.
pub(crate) fn points(comparison: &Comparison) -> String {
    let Comparison { uar_difference, interval, .. } = comparison;
    format!(
        "{:.1} ({:.1} to {:.1})",
        100.0 * uar_difference,
        100.0 * interval.low,
        100.0 * interval.high
    )
}

fn cells(name: &str, rows: usize, uar: f64, gain: Option<&Comparison>) -> [String; 5] {
    [
        name.into(),
        rows.to_string(),
        percent(uar),
        gain.map_or(String::new(), points),
        gain.map_or(String::new(), |own| format!("{:.3}", own.p_value)),
    ]
}

/// Adds each modality's own score, or the score with no adaptation, if the evaluation has either.
pub(crate) fn add_gains(document: &mut Document, evaluation: &Evaluation) {
    let scores = &evaluation.scores;
    if !evaluation.modalities.is_empty() {
        let alone = |own: &Alone| {
            cells(&format!("{} alone", own.name), own.n, own.uar, own.fusion_gain.as_ref())
        };
        let table = Table::new(["Modality", "Rows", "UAR", "Points that fusion adds", "p"])
            .row(cells("All, fused", scores.n, scores.uar, None))
            .rows(evaluation.modalities.iter().map(alone));
        document.table(table.caption("Each modality alone, compared on the rows that have it"));
    }
    if let Some(adaptation) = &evaluation.adaptation {
        let table = Table::new(["Model", "Rows", "UAR", "Points that adapting adds", "p"])
            .row(cells("Adapted", scores.n, scores.uar, None))
            .row(cells("Unadapted", scores.n, adaptation.unadapted_uar, adaptation.gain.as_ref()));
        document.table(table.caption("With and without adaptation, on the same rows"));
    }
}
