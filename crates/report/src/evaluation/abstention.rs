//! The accuracy of a model that may leave rows unanswered.

use evaluate::{Abstention, Evaluation};

use super::screening::with_interval;
use crate::{Axis, Chart, Document, Table, percent};

/// The accuracy on fewer rows than this is mostly chance, and is not drawn.
const LEAST_ROWS: f64 = 10.0;

pub(super) fn add_scores(document: &mut Document, abstention: &Abstention) {
    let row = |name: &str, answered, accuracy| {
        [name.into(), with_interval(answered), with_interval(accuracy)]
    };
    let table = Table::new(["True class", "Answered (95% interval)", "Right, of those"])
        .row(row("(all)", abstention.answered, abstention.accuracy))
        .rows(
            abstention
                .per_class
                .iter()
                .map(|class| row(&class.class, class.answered, class.accuracy)),
        );
    document.heading("Abstaining").table(table).paragraph(format!(
        "A row is answered if it is familiar, and its class has a probability of {} or more. The other \
         scores here are of all rows. Quote this accuracy only beside the share that is answered.",
        percent(abstention.below)
    ));
}

pub(super) fn add_curve(document: &mut Document, evaluation: &Evaluation) {
    let rows = evaluation.scores.n as f64;
    let mut points = evaluation.predictions.accuracy_by_share_answered();
    points.retain(|(answered, _)| answered * rows >= LEAST_ROWS);
    if points.is_empty() {
        return;
    }
    let in_percent = |(answered, accuracy): (f64, f64)| (100.0 * answered, 100.0 * accuracy);
    let of_all = 100.0 * evaluation.scores.accuracy;
    let lowest = points.iter().map(|&(_, accuracy)| 100.0 * accuracy).fold(of_all, f64::min);
    let x = Axis::linear("Rows answered (%)", 0.0, 100.0);
    let y = Axis::linear("Right, of those (%)", (lowest - 5.0).max(0.0), 100.0);
    let mut chart = Chart::sized("Accuracy against the share answered", x, y, (420.0, 260.0))
        .guide((0.0, of_all), (100.0, of_all))
        .line("", points.into_iter().map(in_percent));
    if let Some(Abstention { below, answered: Some(answered), accuracy: Some(accuracy), .. }) =
        evaluation.abstention
    {
        chart = chart.ring(
            &format!("abstaining below {below}"),
            in_percent((answered.value, accuracy.value)),
        );
    }
    let caption = "The surest rows are answered first, and unfamiliar ones never. The dashed line is the \
                   accuracy if all are answered.";
    document.heading("If unsure rows got no class").figure([chart], caption);
}
