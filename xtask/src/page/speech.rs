//! What to use in place of the paper's features.

use learn_core::Code;
use pipeline::Run;
use report::evaluation::add_findings;
use report::{Document, percent};

/// `papers` are the paper's runs, of which those on the same folds are shown beside `speech`.
pub(super) fn add(page: &mut Document, speech: &Run, papers: &[Run]) {
    let evaluation = &speech.assessment.evaluation;
    let alike = papers.iter().filter(|run| run.assessment.evaluation.cv == evaluation.cv);
    let best = alike.map(|run| run.assessment.evaluation.scores.uar).fold(0.0, f64::max);
    let interval = evaluation.intervals.as_ref().map_or(String::new(), |i| {
        format!(" (95% interval {} to {})", percent(i.uar.low), percent(i.uar.high))
    });
    page.heading("What to use instead").paragraph(format!(
        "This is not from the paper. On the same recordings and folds, the `speech` recipe has a UAR \
         of {}{interval}, where the best of the paper's four runs has {}. {} It is the default of \
         `bispec evaluate` and `bispec train`.",
        percent(evaluation.scores.uar),
        percent(best),
        evaluation.protocol,
    ));
    let caveats = evaluation.findings.iter().filter(|finding| {
        [Code::Skipped, Code::NoSubjects, Code::OneSubject].contains(&finding.code)
    });
    add_findings(page, &Vec::from_iter(caveats.cloned()));
}
