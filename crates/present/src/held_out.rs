//! Each row's held-out prediction.

use delimited::Layout;
use evaluate::{Categories, Evaluation};
use learn_core::is_answered;
use pipeline::{Outcome, Outcomes};

use crate::predictions::{estimate_cells, exactly};

pub(crate) const HELD_OUT_CSV: Layout = Layout {
    first: &["id", "label", "predicted"],
    last: &["subject", "fold"],
    optional: &[&["abstained"]],
};

pub(crate) const HELD_OUT_NUMBERS_CSV: Layout =
    Layout { first: &["id", "label", "value", "low", "high"], optional: &[], ..HELD_OUT_CSV };

/// A header, and the cells of each row that was tested.
///
/// Each test corpus counts as a fold. A class that it was not scored on has no probability.
pub fn held_out_rows(outcomes: &Outcomes) -> (Vec<String>, Vec<Vec<String>>) {
    let results = Vec::from_iter(outcomes.0.iter().map(Outcome::best));
    let all_classes = Categories::new(
        results.iter().flat_map(|result| &result.run.assessment.evaluation.scores.classes),
    );
    let mut rows = Vec::new();
    for (earlier_folds, result) in results.iter().enumerate() {
        let Evaluation { predictions: tested, scores, abstention, .. } =
            &result.run.assessment.evaluation;
        let table = &result.dataset.table;
        let subjects = table.or_unknown(table.subjects());
        for (index, &row) in tested.rows.iter().enumerate() {
            let mut cells = vec![table.ids()[row].clone()];
            match &tested.numbers {
                Some(numbers) => {
                    cells.push(numbers[index].truth.to_string());
                    cells.extend(estimate_cells(numbers[index].estimate, exactly));
                }
                None => cells.extend(
                    [tested.truth[index], tested.predicted[index]]
                        .map(|class| scores.classes[class].clone()),
                ),
            }
            for class in all_classes.names() {
                let column = scores.classes.iter().position(|name| name == class);
                let probability = column.map(|column| tested.probabilities[[index, column]]);
                cells.push(
                    probability.map_or(String::new(), |probability| format!("{probability:?}")),
                );
            }
            let fold = earlier_folds + tested.folds[index] + 1;
            cells.extend([subjects[row].into(), fold.to_string()]);
            if let Some(abstention) = abstention {
                let probability = tested.probabilities[[index, tested.predicted[index]]];
                let is_answered =
                    is_answered(probability, tested.unfamiliar[index], abstention.below);
                cells.push((!is_answered).to_string());
            }
            rows.push(cells);
        }
    }
    let abstains =
        results.iter().any(|result| result.run.assessment.evaluation.abstention.is_some());
    let layout = if all_classes.names().is_empty() { HELD_OUT_NUMBERS_CSV } else { HELD_OUT_CSV };
    (layout.header(all_classes.names(), &[abstains]), rows)
}
