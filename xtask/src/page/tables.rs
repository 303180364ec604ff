//! The counterparts of the paper's Tables 1 to 4.

use anyhow::Result;
use pipeline::Run;
use report::evaluation::confusion;
use report::{Document, Table, percent};

use crate::paper;
use crate::results::Results;
use crate::study::Study;

const HEADER: [&str; 5] =
    ["", "KNN, voiced", "KNN, entire", "SimpleLogistic, voiced", "SimpleLogistic, entire"];

/// For each protocol, its name and its four runs.
fn protocols(results: &Results) -> impl Iterator<Item = (&'static str, &[Run])> {
    ["the paper's five folds", "speakers held out"].into_iter().zip(results.runs.chunks(4))
}

pub(super) fn add_table_1(page: &mut Document, study: &Study, results: &Results) {
    for (index, (name, runs)) in protocols(results).enumerate() {
        let beside_paper = study.is_enterface() && index == 0;
        let row = |(metric, (label, printed)): (usize, (&str, [f64; 4]))| {
            let cells = runs.iter().zip(printed).map(move |(run, printed)| {
                let r = run.assessment.evaluation.scores.weighted;
                let rates = [r.recall, r.precision, r.f_measure, r.tp_rate, r.fp_rate];
                let ours = rates.get(metric).copied().or(r.roc_area).map_or("–".into(), percent);
                if beside_paper { format!("{ours} (paper {printed:.1}%)") } else { ours }
            });
            [label.to_owned()].into_iter().chain(cells)
        };
        let uar = runs.iter().map(|run| percent(run.assessment.evaluation.scores.uar));
        let evaluation = &runs[0].assessment.evaluation;
        let table = Table::new(HEADER)
            .caption(format!("Table 1, with {name} ({})", evaluation.cv))
            .rows(paper::TABLE_1.into_iter().enumerate().map(row))
            .row(["UAR".to_owned()].into_iter().chain(uar));
        page.table(table).paragraph(&evaluation.protocol);
    }
    page.paragraph(match results.runs.len() {
        4 => "There are not two known speakers, so none could be held out.",
        _ => {
            "The paper's folds put each speaker on both sides. Only the second table says how the \
              method does on a new voice."
        }
    });
}

pub(super) fn add_tables_2_and_3(
    page: &mut Document,
    study: &Study,
    results: &Results,
) -> Result<()> {
    let tables = [
        ("Table 2: voiced frames, KNN", 0, paper::TABLE_2),
        ("Table 3: entire signal, SimpleLogistic", 3, paper::TABLE_3),
    ];
    for (title, column, printed) in tables {
        for (name, runs) in protocols(results) {
            page.table(
                confusion(&runs[column].assessment.evaluation.scores)
                    .caption(format!("{title}, with {name}")),
            );
        }
        if study.is_enterface() {
            page.table(
                confusion(&paper::scores(printed)?)
                    .caption(format!("{title}, as the paper prints it")),
            );
        }
    }
    Ok(())
}

pub(super) fn add_table_4(page: &mut Document, study: &Study, results: &Results) {
    let data = match (study.synthetic, study.is_enterface()) {
        (true, _) => "synthetic voices",
        (_, true) => "eNTERFACE'05",
        _ => "other data",
    };
    let published =
        paper::TABLE_4.map(|[work, features, rate]| [work, features, "eNTERFACE'05", rate]);
    let ours = protocols(results).map(|(name, runs)| {
        let recall = percent(runs[0].assessment.evaluation.scores.weighted.recall);
        [format!("This run, {name}"), "13 bispectral".into(), data.into(), recall]
    });
    let table = Table::new(["Work", "Features", "Corpus", "Recognition rate"]).caption(
        "Table 4: published rates as the paper quotes them, and ours (voiced frames, KNN)",
    );
    page.table(table.rows(published).rows(ours));
}
