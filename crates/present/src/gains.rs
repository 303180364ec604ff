//! What fusion and adaptation add to a score.

use evaluate::{Comparison, Score};
use model::{Alone, Assessment};
use report::Table;
use report::evaluation::{Units, points};

/// A table with no rows yet. `subject` heads its first column, and `cause` is what adds to the score.
fn headed(subject: &str, cause: &str, score: Score) -> Table {
    let units = Units::of(score.task);
    Table::new([subject, "Rows", units.name, &format!("{} that {cause} adds", units.step), "p"])
}

fn cells(name: &str, rows: usize, score: Score, gain: Option<&Comparison>) -> [String; 5] {
    [
        name.into(),
        rows.to_string(),
        Units::of(score.task).score(score.value),
        gain.map_or(String::new(), points),
        gain.map_or(String::new(), |gain| format!("{:.3}", gain.p_value)),
    ]
}

/// Tables of each modality's own score, and of the score with no adaptation, where there are those.
pub(crate) fn gain_tables(assessment: &Assessment) -> Vec<Table> {
    let score = assessment.evaluation.score();
    let rows = assessment.evaluation.predictions.rows.len();
    let mut tables = Vec::new();
    if !assessment.modalities.is_empty() {
        let alone = |modality: &Alone| {
            cells(
                &format!("{} alone", modality.name),
                modality.n,
                modality.brief.score,
                modality.fusion_gain.as_ref(),
            )
        };
        let table = headed("Modality", "fusion", score)
            .row(cells("All, fused", rows, score, None))
            .rows(assessment.modalities.iter().map(alone));
        tables.push(table.caption("Each modality alone, compared on the rows that have it"));
    }
    if let Some(adaptation) = &assessment.adaptation {
        let table = headed("Model", "adapting", score)
            .row(cells("Adapted", rows, score, None))
            .row(cells("Unadapted", rows, adaptation.unadapted, adaptation.gain.as_ref()));
        tables.push(table.caption("With and without adaptation, on the same rows"));
    }
    tables
}
