//! The scores of groups of rows, such as women's and men's.

use evaluate::PartScores;
use evaluate::learn_core::Task;

use super::screening::with_interval;
use super::{Units, p_value, points};
use crate::time::or_dash;
use crate::{Document, Table, number};

fn name_of(part: &PartScores) -> String {
    if part.value.is_empty() { "(unknown)".into() } else { part.value.clone() }
}

/// Adds the scores for each value of the `column`.
pub(super) fn add_scores_by(
    document: &mut Document,
    column: &str,
    parts: &[PartScores],
    task: Task,
) {
    let units = Units::of(task);
    let row = |part: &PartScores| {
        let comparison = part.against_rest.as_ref();
        [
            name_of(part),
            part.subjects.map_or("–".into(), |count| count.to_string()),
            part.n.to_string(),
            units.score(part.brief.score.value),
            units.between(part.interval),
            Units::second_of(&part.brief),
            comparison.map_or("–".into(), points),
            or_dash(comparison.map(|comparison| comparison.p_value), p_value),
        ]
        .into_iter()
        .chain(part.brief.bias.map(number))
    };
    let above = format!("{} above the rest", units.step);
    let mut header =
        vec![column, "People", "Rows", units.name, "95% interval", units.second, &above, "p"];
    if task == Task::Numbers {
        header.push("Mean error");
    }
    document.table(
        Table::new(header).rows(parts.iter().map(row)).caption(format!("Scores by {column}")),
    );
    if parts.iter().any(|part| part.against_rest.is_some()) {
        let manner = match task {
            Task::Classes => "over the classes that both have",
            Task::Numbers => "by its concordance, which is lower where the labels vary less",
        };
        document.paragraph(format!("Each group is compared with the rest {manner}. A large p does not show \
             that they fare alike; the interval says how far they may differ. No p is corrected for the number \
             of groups."));
    }
    if parts.iter().any(|part| part.sensitivity.or(part.specificity).is_some()) {
        let row = |part: &PartScores| {
            [name_of(part), with_interval(part.sensitivity), with_interval(part.specificity)]
        };
        let table = Table::new([column, "Sensitivity", "Specificity"]).rows(parts.iter().map(row));
        document.table(table.caption(format!("Screening by {column}")));
    }
}
