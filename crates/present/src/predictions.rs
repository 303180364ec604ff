//! Predictions as a table, and as a report.

mod explanations;

use std::collections::BTreeMap;

pub use explanations::{add_explanations, in_brief};
use learn_core::Episode;
use model::{Course, Decision, Decisions};
use pipeline::Predicted;
use report::evaluation::add_findings;
use report::time::Recording;
use report::{Document, Table, percent};

use signal_io::PREDICTIONS_CSV;
use talk::Mark;

use crate::Advise;

const MAX_REPORTED_ROWS: usize = 200;
const MAX_TOTALS: usize = 24;

/// A decision's class, or `?` if the model abstained. WFDB has the same mark for a beat or a rhythm
/// that was not classified.
pub fn shown_label<'a>(decisions: &'a Decisions, row: &Decision) -> &'a str {
    decisions.label(row).unwrap_or("?")
}

/// What to call the decisions that no summary counts.
fn doubtful_name(decisions: &Decisions) -> &'static str {
    if decisions.rows.iter().any(|row| row.abstained) { "Unanswered" } else { "Unfamiliar" }
}

/// Says what the model's threshold does, if it has one.
pub fn add_threshold(document: &mut Document, decisions: &Decisions) {
    if let Some(threshold) = decisions.threshold {
        document.paragraph(format!(
            "A row is called {} from a probability of {}, even if another class is more probable.",
            decisions.classes[threshold.class],
            percent(threshold.at_least)
        ));
    }
}

/// A report with the classes over time.
pub fn page(title: &str, predicted: &Predicted, advise: Advise) -> Document {
    let decisions = &predicted.decisions;
    let mut document = Document::new(title);
    add_findings(&mut document, &advise(&predicted.findings));
    add_sleep(&mut document, predicted);
    let courses = predicted.courses();
    let recordings = Vec::from_iter(courses.iter().map(over_time));
    report::time::add_timelines(
        &mut document,
        &decisions.classes,
        &recordings,
        doubtful_name(decisions),
    );

    let mut listed =
        Table::new(header(decisions)).rows(rows(decisions, percent).take(MAX_REPORTED_ROWS));
    if decisions.rows.len() > MAX_REPORTED_ROWS {
        listed =
            listed.caption(format!("The first {MAX_REPORTED_ROWS}. For all, save them as CSV"));
    }
    document.heading("Decisions");
    add_threshold(&mut document, decisions);
    if decisions.rows.iter().any(|row| row.utterance.is_some()) {
        // Different people, and one person's different visits, have nothing to add up to.
        for course in courses.iter().take(MAX_TOTALS) {
            document
                .paragraph(title_of(course))
                .table(totals(decisions, std::slice::from_ref(course)));
        }
        document.paragraph(
            "Overlap and music are left out. For smoothed curves, intervals and recordings side by side, \
             follow them as a conversation.",
        );
    } else {
        document.table(totals(decisions, &courses));
    }
    document.table(listed);
    add_explanations(&mut document, &decisions.rows[..decisions.rows.len().min(MAX_REPORTED_ROWS)]);
    document
}

fn title_of(course: &Course<'_>) -> String {
    match course.speaker {
        Some(speaker) => format!("{speaker} in {}", course.recording),
        None => course.recording.into(),
    }
}

/// All of a recording's classes, with the unfamiliar time tinted.
fn over_time<'a>(course: &Course<'a>) -> Recording<'a> {
    let all = course.familiar.iter().chain(&course.unfamiliar);
    let episodes = Episode::merged(all.map(|episode| (episode.span.clone(), &*episode.class)));
    Recording {
        name: title_of(course),
        series: vec![("", episodes)],
        tinted: course.unfamiliar.iter().map(|episode| episode.span.clone()).collect(),
    }
}

/// Which of the optional columns some decisions need.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Needed {
    pub(crate) lacking: bool,
    pub(crate) speaker: bool,
    pub(crate) mark: bool,
    pub(crate) cue: bool,
}

impl Needed {
    pub(crate) fn by(decisions: &Decisions) -> Self {
        let rows = || decisions.rows.iter();
        Self {
            lacking: rows().any(|row| !row.lacking.is_empty()),
            speaker: rows().any(|row| row.speaker.is_some()),
            mark: rows().any(|row| row.mark().is_some()),
            cue: rows().any(|row| row.cue.is_some()),
        }
    }

    /// The cells of `row` up to where any times stand, with its probabilities in this `format`.
    pub(crate) fn first_cells(
        self,
        label: &str,
        row: &Decision,
        format: fn(f64) -> String,
    ) -> Vec<String> {
        let mut cells = vec![row.id.clone(), label.into()];
        cells.extend(row.probabilities.iter().copied().map(format));
        cells.push(row.unfamiliar.to_string());
        cells.extend(self.lacking.then(|| row.lacking.join(" ")));
        cells
    }

    /// The cells of `row` that follow any times.
    pub(crate) fn last_cells(self, row: &Decision) -> Vec<String> {
        let mut cells =
            Vec::from_iter(self.speaker.then(|| row.speaker.clone().unwrap_or_default()));
        cells.extend(self.mark.then(|| row.mark().map_or("", Mark::name).into()));
        cells.extend(self.cue.then(|| row.cue.clone().unwrap_or_default()));
        cells
    }
}

/// The names of the cells of [`rows`].
pub fn header(decisions: &Decisions) -> Vec<String> {
    let Needed { lacking, speaker, mark, cue } = Needed::by(decisions);
    PREDICTIONS_CSV.header(&decisions.classes, &[lacking, false, speaker, mark, cue])
}

/// The cells of each decision, with its probabilities in this `format`.
pub fn rows(decisions: &Decisions, format: fn(f64) -> String) -> impl Iterator<Item = Vec<String>> {
    let needed = Needed::by(decisions);
    let cells = move |row| {
        [needed.first_cells(shown_label(decisions, row), row, format), needed.last_cells(row)]
            .concat()
    };
    decisions.rows.iter().map(cells)
}

/// Adds each night's statistics, if the classes are stages of sleep.
pub fn add_sleep(document: &mut Document, predicted: &Predicted) {
    let nights = predicted.sleep();
    if !nights.is_empty() {
        let named = Vec::from_iter(nights.iter().map(|(&id, statistics)| (id.into(), statistics)));
        report::time::add_sleep(document, &named);
        document.paragraph("All of a recording counts as time in bed. Cut it to the lights for a true latency, WASO and efficiency.");
    }
    if nights.values().any(|night| night.unfamiliar > 0.0) {
        document.paragraph(format!(
            "{} epochs count as neither sleep nor wake, so the other times can be wrong by that \
             much. The efficiency is that of the rest.",
            doubtful_name(&predicted.decisions)
        ));
    }
}

/// How much of each class there is among the familiar decisions: by time for windows, and otherwise by count.
fn totals(decisions: &Decisions, courses: &[Course<'_>]) -> Table {
    let is_by_time = decisions.rows.iter().all(|row| row.key.span.is_some() && row.time.is_none());
    let mut amounts = BTreeMap::<&String, f64>::new();
    let mut unfamiliar = 0.0;
    if is_by_time {
        for course in courses {
            for episode in &course.familiar {
                *amounts.entry(&episode.class).or_default() += episode.seconds() / 60.0;
            }
            unfamiliar += course.unfamiliar.iter().map(Episode::seconds).sum::<f64>() / 60.0;
        }
    } else {
        for row in &decisions.rows {
            if row.is_doubtful() {
                unfamiliar += 1.0;
            } else {
                *amounts.entry(&decisions.classes[row.class]).or_default() += 1.0;
            }
        }
    }

    let total: f64 = amounts.values().sum();
    let decimals = usize::from(is_by_time);
    let row = |name: &String| {
        let amount = amounts.get(name).copied().unwrap_or(0.0);
        let share = if total > 0.0 { percent(amount / total) } else { "–".into() };
        [name.clone(), format!("{amount:.decimals$}"), share]
    };
    let table = Table::new(["Class", if is_by_time { "Minutes" } else { "Decisions" }, "Share"])
        .rows(decisions.classes.iter().map(row));
    if unfamiliar == 0.0 {
        return table;
    }
    let name = doubtful_name(decisions);
    let left_out = percent(unfamiliar / (unfamiliar + total));
    table
        .rows([[name.into(), format!("{unfamiliar:.decimals$}"), "–".into()]])
        .caption(format!("Shares leave out the {left_out} that is {}", name.to_lowercase()))
}
