//! The scores at a threshold, and what other thresholds would give.

use evaluate::{Evaluation, Screening, Share};

use super::between;
use crate::{Axis, Chart, Document, Table, percent};

/// A share, with its interval if it has one.
pub(super) fn with_interval(share: Option<Share>) -> String {
    match share {
        None => "–".into(),
        Some(Share { value, interval: None, .. }) => percent(value),
        Some(Share { value, interval: Some(interval), .. }) => {
            format!("{} ({})", percent(value), between(interval))
        }
    }
}

/// Adds the rates that the thresholds gave.
pub(super) fn add_operating_point(document: &mut Document, point: &Screening) {
    let Screening { positive, thresholds, .. } = point;
    let lowest = thresholds.iter().copied().fold(f64::INFINITY, f64::min);
    let highest = thresholds.iter().copied().fold(0.0, f64::max);
    let how = match thresholds[..] {
        [_] => format!("The model's threshold is a probability of {lowest:.4}."),
        _ => format!(
            "Each fold chose its own threshold, from {lowest:.4} to {highest:.4}, in which no scored row had a say."
        ),
    };
    let rates = [
        ("Sensitivity", point.sensitivity),
        ("Specificity", point.specificity),
        ("Precision", point.precision),
        ("Negative predictive value", point.negative_predictive_value),
    ];
    let row = |(name, share): (&str, Option<Share>)| {
        [name.into(), with_interval(share), share.map_or(0, |share| share.n).to_string()]
    };
    document
        .heading(format!("Screening for {positive}"))
        .table(Table::new(["Rate", "Value (95% interval)", "Rows"]).rows(rates.map(row)))
        .paragraph(format!(
            "{how} All the scores here are of the decisions that it gave. \
             The last two rates hold only where {positive} is as common as in these rows."
        ));
}

/// Each class's precision against its recall, with a dot at any operating point.
pub(super) fn add_precision_and_recall(document: &mut Document, evaluation: &Evaluation) {
    let scores = &evaluation.scores;
    let [x, y] = ["Recall (sensitivity)", "Precision"].map(|label| Axis::linear(label, 0.0, 1.0));
    let mut chart = Chart::sized("Precision against recall", x, y, (420.0, 320.0));
    for class in &scores.per_class {
        if let (Some(roc), Some(average)) = (&class.roc, class.average_precision) {
            chart = chart.line(&format!("{} ({average:.2})", class.class), roc.precision_curve());
        }
    }
    if let Some(Screening { sensitivity: Some(recall), precision: Some(precision), .. }) =
        &evaluation.operating_point
    {
        chart = chart.ring("at the threshold", (recall.value, precision.value));
    }
    let caption = "Each class against the rest, with its average precision. Guessing gives a precision \
                   equal to the class's share of the rows.";
    document.heading("Precision and recall").figure([chart], caption);
}
