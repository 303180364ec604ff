//! What fusion and adaptation add to a score.

use evaluate::Comparison;
use model::{Alone, Assessment};
use report::evaluation::points;
use report::{Table, percent};

fn cells(name: &str, rows: usize, uar: f64, gain: Option<&Comparison>) -> [String; 5] {
    [
        name.into(),
        rows.to_string(),
        percent(uar),
        gain.map_or(String::new(), points),
        gain.map_or(String::new(), |gain| format!("{:.3}", gain.p_value)),
    ]
}

/// Tables of each modality's own score, and of the score with no adaptation, where there are those.
pub(crate) fn gain_tables(assessment: &Assessment) -> Vec<Table> {
    let scores = &assessment.evaluation.scores;
    let mut tables = Vec::new();
    if !assessment.modalities.is_empty() {
        let alone = |modality: &Alone| {
            cells(
                &format!("{} alone", modality.name),
                modality.n,
                modality.uar,
                modality.fusion_gain.as_ref(),
            )
        };
        let table = Table::new(["Modality", "Rows", "UAR", "Points that fusion adds", "p"])
            .row(cells("All, fused", scores.n, scores.uar, None))
            .rows(assessment.modalities.iter().map(alone));
        tables.push(table.caption("Each modality alone, compared on the rows that have it"));
    }
    if let Some(adaptation) = &assessment.adaptation {
        let table = Table::new(["Model", "Rows", "UAR", "Points that adapting adds", "p"])
            .row(cells("Adapted", scores.n, scores.uar, None))
            .row(cells("Unadapted", scores.n, adaptation.unadapted_uar, adaptation.gain.as_ref()));
        tables.push(table.caption("With and without adaptation, on the same rows"));
    }
    tables
}
