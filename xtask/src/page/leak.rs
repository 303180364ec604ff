//! The section on the carried-over buffer.

use evaluate::Scores;
use report::evaluation::confusion;
use report::{Document, Table, percent};

use crate::leak::{Experiment, Outcome};
use crate::paper;

pub(super) fn add(page: &mut Document, experiment: &Experiment, classes: &[String]) {
    let optional = |share: Option<f64>| share.map_or("–".into(), percent);
    let row = |outcome: &Outcome| {
        [
            format!(
                "{} ({})",
                outcome.buffer,
                if outcome.buffer == "cleared" { "right" } else { "WRONG" }
            ),
            percent(outcome.knn_accuracy),
            percent(outcome.simple_logistic_accuracy),
            optional(outcome.knn_accuracy_speakers_held_out),
            format!("{} of {}", optional(outcome.neighbour_share), outcome.knn_errors),
        ]
    };
    let [knn, _, logistic, _] = paper::TABLE_1[0].1.map(|recall| format!("{recall:.1}%"));
    let header = [
        "Buffer",
        "KNN",
        "SimpleLogistic",
        "KNN, speakers held out",
        "KNN errors between neighbours",
    ];
    let table = Table::new(header)
        .caption("Accuracy on voiced frames")
        .rows(experiment.buffers.iter().map(row))
        .row(["the paper", &knn, &logistic, "–", &percent(experiment.paper_neighbour_share)])
        .row(["errors by chance", "–", "–", "–", &percent(experiment.chance_neighbour_share)]);

    page.heading("Deliberately wrong: a buffer carried from file to file")
        .notice(
            "not a result",
            "This section makes a mistake on purpose. Files are taken class by class, and their \
             voiced frames go into a buffer that is never cleared: either over its start, or onto \
             its end. Each file's features then tell where it stood in the list, and so its class.",
        )
        .paragraph(
            "Such a leak leaves a mark: errors fall between classes that are neighbours in the \
             alphabet. The paper's Table 2 has that mark.",
        )
        .table(table);
    if let [_, overwritten, _] = &experiment.buffers[..] {
        let scores = Scores::new(classes, overwritten.knn_confusion.clone(), Vec::new());
        page.table(confusion(&scores).caption("KNN with the overwritten buffer (wrong)"));
        page.paragraph(if experiment.telling_accuracy().is_some() {
            "Here a carried-over buffer gives both a jump in accuracy and errors between \
             neighbours, as the paper shows. That is evidence that its headline comes from a leak \
             of this kind, not proof: the authors' code is not available."
        } else {
            "Here a carried-over buffer does not clearly give both a jump in accuracy and errors \
             between neighbours, so this corpus adds no evidence about the paper's headline, and \
             no proof either way."
        });
    }
}
