//! The report, in the paper's order.

mod figures;
mod leak;
mod speech;
mod tables;

use anyhow::Result;
use learn_core::Code;
use report::evaluation::add_findings;
use report::{Document, percent};

use crate::paper;
use crate::results::Results;
use crate::study::Study;

pub(crate) fn build(study: &Study, results: &Results) -> Result<Document> {
    let mut page = Document::new("Bispectral speech emotion recognition, reproduced");
    introduce(&mut page, study, results);
    page.heading("Scores");
    tables::add_table_1(&mut page, study, results);
    page.heading("Confusions");
    tables::add_tables_2_and_3(&mut page, study, results)?;
    figures::add_figure_5(&mut page, results);
    figures::add_figure_6(&mut page, study, results)?;
    page.heading("Other work");
    tables::add_table_4(&mut page, study, results);
    figures::add_figures_2_and_4(&mut page, study)?;
    if let Some(experiment) = &results.leak_experiment {
        leak::add(&mut page, experiment, &results.runs[0].assessment.evaluation.scores.classes);
    }
    if let Some(run) = &results.speech {
        speech::add(&mut page, run, &results.runs);
    }
    Ok(page)
}

fn introduce(page: &mut Document, study: &Study, results: &Results) {
    let first = &results.runs[0];
    let scores = &first.assessment.evaluation.scores;
    page.headline(format!(
        "Voiced frames with KNN: {} recall on {}. The paper reports {}% on eNTERFACE'05.",
        percent(scores.weighted.recall),
        if study.synthetic { "synthetic voices" } else { "this corpus" },
        paper::TABLE_1[0].1[0],
    ));
    if study.synthetic {
        page.notice(
            "synthetic",
            "These voices come from a seeded source-filter model. The scores show that the code \
             runs, and say nothing about real speech. For the paper's corpus, download \
             project2_database.zip (eNTERFACE'05, 0.8 GB) from enterface.net and run `cargo xtask \
             reproduce project2_database.zip`. RAVDESS and EmoDB work too.",
        );
    } else if !study.is_enterface() {
        page.notice(
            "other data",
            "This is the paper's method on other data, not on eNTERFACE'05. Its scores do not \
             compare directly with the paper's.",
        );
    } else if results.recordings != paper::RECORDINGS {
        let ours = results.recordings;
        let theirs = paper::RECORDINGS;
        page.notice(
            "incomplete",
            format!("This run has {ours} recordings; the paper has {theirs}."),
        );
    }
    let classes = scores.per_class.iter().map(|class| format!("{} ({})", class.class, class.n));
    page.paragraph(format!(
        "{} ({} layout): {} recordings of {} at {} Hz. Classes: {}. Chance is {}.",
        study.name,
        study.recordings.corpus.layout,
        results.recordings,
        if results.subjects == 0 {
            "unknown speakers".into()
        } else {
            format!("{} speakers", results.subjects)
        },
        first.rate.unwrap_or_default(),
        classes.collect::<Vec<_>>().join(", "),
        percent(scores.chance_uar),
    ));
    if !study.left_out.is_empty() {
        page.paragraph(format!(
            "Left out, as the paper does not have them: {}.",
            study.left_out.join(", ")
        ));
    }
    // The tables show both splits, so advice to change the split would only repeat them.
    let mut findings = first.assessment.evaluation.findings.clone();
    findings.retain(|finding| ![Code::SubjectOverlap, Code::SplitGap].contains(&finding.code));
    add_findings(page, &findings);
}
