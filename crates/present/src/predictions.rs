//! Predictions as a table, and as a report.

mod explanations;

use std::collections::BTreeMap;

use delimited::Layout;
pub use explanations::{add_explanations, in_brief};
use learn_core::{Episode, Estimate, Task};
use model::{Course, Decision, Decisions};
use pipeline::Predicted;
use report::evaluation::{add_findings, course};
use report::time::Recording;
use report::{Axis, Document, Table, number, percent};

use signal_io::{PREDICTED_NUMBERS_CSV, PREDICTIONS_CSV};
use talk::Mark;

use crate::Advise;

const MAX_REPORTED_ROWS: usize = 200;
const MAX_TOTALS: usize = 24;

/// A decision's class or number, or `?` if the model abstained. WFDB has the same mark for a beat or a rhythm
/// that was not classified.
pub fn shown_label(decisions: &Decisions, row: &Decision) -> String {
    match row.estimate {
        Some(estimate) => number(estimate.value),
        None => decisions.label(row).unwrap_or("?").into(),
    }
}

/// The probability of a decision's class, or its number's interval.
pub fn shown_confidence(row: &Decision) -> String {
    match row.estimate {
        Some(Estimate { low, high, .. }) => format!("{} to {}", number(low), number(high)),
        None => percent(row.probabilities[row.class]),
    }
}

/// A number with all its digits.
pub(crate) fn exactly(value: f64) -> String {
    format!("{value:?}")
}

pub(crate) fn estimate_cells(
    Estimate { value, low, high }: Estimate,
    format: fn(f64) -> String,
) -> [String; 3] {
    [value, low, high].map(format)
}

pub(crate) fn layout_for(decisions: &Decisions) -> Layout {
    match decisions.task() {
        Task::Classes => PREDICTIONS_CSV,
        Task::Numbers => PREDICTED_NUMBERS_CSV,
    }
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

    let mut listed = Table::new(header(decisions)).rows(rows(decisions).take(MAX_REPORTED_ROWS));
    if decisions.rows.len() > MAX_REPORTED_ROWS {
        listed =
            listed.caption(format!("The first {MAX_REPORTED_ROWS}. For all, save them as CSV"));
    }
    document.heading("Decisions");
    add_threshold(&mut document, decisions);
    if decisions.task() == Task::Numbers {
        add_values_over_time(&mut document, decisions);
    } else if decisions.rows.iter().any(|row| row.utterance.is_some()) {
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

/// Adds a chart for each speaker of each recording that has several windows.
fn add_values_over_time(document: &mut Document, decisions: &Decisions) {
    let mut courses: BTreeMap<String, Vec<(f64, Estimate)>> = BTreeMap::new();
    for row in decisions.rows.iter().filter(|row| row.mark().is_none()) {
        let key = row.key_in_file();
        let (Some(span), Some(estimate)) = (key.span, row.estimate) else { continue };
        let title = row
            .own_speaker()
            .map_or(key.recording.clone(), |speaker| format!("{speaker} in {}", key.recording));
        courses
            .entry(title)
            .or_default()
            .push((row.time.unwrap_or(span.start.midpoint(span.end)), estimate));
    }
    courses.retain(|_, estimates| estimates.len() > 1);
    for (title, estimates) in courses.iter_mut().take(MAX_TOTALS) {
        estimates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let usual_reach =
            quantile::linear(estimates.iter().map(|(_, estimate)| estimate.reach()), 0.5);
        let ends = estimates
            .iter()
            .flat_map(|(_, estimate)| [estimate.value - usual_reach, estimate.value + usual_reach]);
        let chart = course(title, "Time (s)", Axis::covering("", ends), (760.0, 180.0), estimates);
        document
            .figure([chart], "The band is the 90% interval, which widens for unfamiliar input.");
    }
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

    /// The cells of `row` up to where any times stand, with its probabilities or numbers in this `format`.
    pub(crate) fn first_cells(
        self,
        label: &str,
        row: &Decision,
        format: fn(f64) -> String,
    ) -> Vec<String> {
        let mut cells = vec![row.id.clone()];
        match row.estimate {
            Some(estimate) => cells.extend(estimate_cells(estimate, format)),
            None => cells.push(label.into()),
        }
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
    layout_for(decisions).header(&decisions.classes, &[lacking, false, speaker, mark, cue])
}

/// The cells of each decision, as people are shown them.
pub fn rows(decisions: &Decisions) -> impl Iterator<Item = Vec<String>> {
    let format = if decisions.task() == Task::Numbers { number } else { percent };
    let needed = Needed::by(decisions);
    let cells = move |row| {
        [needed.first_cells(&shown_label(decisions, row), row, format), needed.last_cells(row)]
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
