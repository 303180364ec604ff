//! Classes over time, and what is read from them.

use std::ops::Range;

use evaluate::learn_core::Episode;
use evaluate::{EpisodeScores, Evaluation, Night, SleepStatistics};
use sleep_stage::Stage;

use crate::{Axis, Chart, Document, Table, percent};

/// More recordings than this are not drawn, and more classes than this cannot be.
const MAX_CHARTS: usize = 24;
const MAX_CLASSES: usize = 30;
const WIDTH: f64 = 820.0;
const CLASS_HEIGHT: f64 = 24.0;
/// Two series are drawn this far apart, in classes, so that neither hides the other.
const SERIES_OFFSET: f64 = 0.16;
/// Untested time of fewer seconds than this is only part of an epoch, and is not pointed out.
const LEAST_GAP: f64 = 20.0;

/// A line's name, and its episodes in time order.
pub type Series<'a> = (&'a str, Vec<Episode>);

/// What is drawn of one recording.
#[derive(Debug, Clone)]
pub struct Recording<'a> {
    /// The chart's title.
    pub name: String,
    /// A line for each series.
    pub series: Vec<Series<'a>>,
    /// The times that are tinted behind the lines, in seconds.
    pub tinted: Vec<Range<f64>>,
}

pub(crate) fn or_dash(value: Option<f64>, format: impl Fn(f64) -> String) -> String {
    value.map_or("–".into(), format)
}

/// Adds the scores of episodes, if the evaluation has any.
pub(crate) fn add_episodes(document: &mut Document, evaluation: &Evaluation) {
    let row = |scores: &EpisodeScores| {
        [
            scores.class.clone(),
            scores.n.to_string(),
            or_dash(scores.sensitivity, percent),
            or_dash(scores.precision, percent),
            scores.false_alarms.to_string(),
            format!("{:.1}", scores.false_alarms_per_day),
        ]
    };
    if let Some(first) = evaluation.episodes.first() {
        let table =
            Table::new(["Class", "Episodes", "Sensitivity", "Precision", "False alarms", "A day"])
                .rows(evaluation.episodes.iter().map(row));
        document.table(table.caption(format!("Episodes, in {:.1} scored hours", first.hours))).paragraph(
            "Episodes under 90 s apart are one, and one of over 5 minutes counts as several. An alarm \
             may come 30 s early or 60 s late.",
        );
    }
}

/// Adds the statistics of some nights, each under its name.
pub fn add_sleep(document: &mut Document, nights: &[(String, &SleepStatistics)]) {
    document.table(sleep_times(nights)).table(sleep_shares(nights));
}

fn sleep_shares(nights: &[(String, &SleepStatistics)]) -> Table {
    let mut stages =
        Vec::from_iter(nights.iter().flat_map(|(_, night)| night.minutes.keys()).cloned());
    stages.retain(|class| Stage::of(class) != Some(Stage::Wake));
    // From the lightest to the deepest, and then REM.
    stages.sort_by_key(|class| {
        (Stage::of(class) == Some(Stage::Rem), Stage::of(class), class.clone())
    });
    stages.dedup();

    let row = |(name, night): &(String, &SleepStatistics)| {
        let mut cells = vec![name.clone()];
        cells.extend(stages.iter().map(|stage| or_dash(night.shares.get(stage).copied(), percent)));
        cells
    };
    Table::new(["Night"].into_iter().chain(stages.iter().map(String::as_str)))
        .caption("Stages, as shares of the time asleep")
        .rows(nights.iter().map(row))
}

fn sleep_times(nights: &[(String, &SleepStatistics)]) -> Table {
    let minutes = |value: Option<f64>| or_dash(value, |minutes| format!("{minutes:.1}"));
    let has_unfamiliar = nights.iter().any(|(_, night)| night.unfamiliar > 0.0);
    let row = |(name, night): &(String, &SleepStatistics)| {
        // A night that is all unfamiliar is not one without sleep.
        let is_staged = !night.efficiency.is_nan();
        let mut cells = vec![name.clone(), minutes(Some(night.time_in_bed))];
        cells.push(minutes(is_staged.then_some(night.total_sleep)));
        cells.push(or_dash(is_staged.then_some(night.efficiency), percent));
        cells.extend([night.sleep_latency, night.waso, night.rem_latency].map(minutes));
        cells.push(if is_staged { night.awakenings.to_string() } else { "–".into() });
        cells.push(minutes(Some(night.unscored)));
        cells.extend(has_unfamiliar.then(|| minutes(Some(night.unfamiliar))));
        cells
    };
    let mut header = vec![
        "Night",
        "In bed",
        "Asleep",
        "Efficiency",
        "Latency",
        "WASO",
        "REM latency",
        "Wakings",
        "Unscored",
    ];
    header.extend(has_unfamiliar.then_some("Unfamiliar"));
    Table::new(header).caption("Sleep, in minutes").rows(nights.iter().map(row))
}

/// An axis from `start` to `end` seconds, and the seconds in its unit.
pub(crate) fn time_axis(start: f64, end: f64) -> (Axis, f64) {
    let (unit, seconds) = match end {
        7200.0.. => ("h", 3600.0),
        300.0.. => ("min", 60.0),
        _ => ("s", 1.0),
    };
    (Axis::linear(format!("Time ({unit})"), start / seconds, end / seconds), seconds)
}

/// One recording's classes over time, with a line for each named series. Sleep stages stand as in a hypnogram.
/// The legend calls any tinted time `tint`.
pub fn timeline(recording: &Recording<'_>, classes: &[String], tint: &str) -> Chart {
    let Recording { name: title, series, tinted } = recording;
    let mut upwards = Vec::from_iter(classes.iter().rev());
    if Stage::are_all(classes) {
        upwards.sort_by_key(|class| std::cmp::Reverse(Stage::of(class)));
    }
    let spans = || series.iter().flat_map(|(_, episodes)| episodes).map(|episode| &episode.span);
    let start = spans().map(|span| span.start).fold(f64::INFINITY, f64::min);
    let end = spans().map(|span| span.end).fold(0.0, f64::max);
    let (time, seconds) = time_axis(start, end);
    let size = (WIDTH, CLASS_HEIGHT * upwards.len().max(3) as f64);
    let mut chart = Chart::sized(title, time, Axis::categories(&upwards), size);
    if !tinted.is_empty() {
        // One window of a long night would otherwise be too thin to see.
        let least = (end - start) / WIDTH;
        let ends =
            |span: &Range<f64>| (span.start / seconds, span.end.max(span.start + least) / seconds);
        chart = chart.spans(tint, tinted.iter().map(ends));
    }
    for (index, (name, episodes)) in series.iter().enumerate() {
        let offset = SERIES_OFFSET * ((series.len() - 1) as f64 / 2.0 - index as f64);
        let ends = |episode: &Episode| {
            let level = upwards.iter().position(|&class| *class == episode.class).unwrap_or(0);
            [episode.span.start, episode.span.end]
                .map(|time| (time / seconds, level as f64 + offset))
        };
        // Beats do not touch, so a line is broken only where it would show.
        let pixel = (end - start) / WIDTH;
        let unbroken = episodes.chunk_by(|a, b| b.span.start - a.span.end < pixel);
        chart = chart.lines(name, unbroken.map(|run| run.iter().flat_map(ends)));
    }
    chart
}

/// Adds a [`timeline`] for each of the first recordings.
pub fn add_timelines(
    document: &mut Document,
    classes: &[String],
    recordings: &[Recording<'_>],
    tint: &str,
) {
    if recordings.is_empty() || classes.len() > MAX_CLASSES {
        return;
    }
    let charts =
        recordings.iter().take(MAX_CHARTS).map(|recording| timeline(recording, classes, tint));
    let mut caption = String::from("A line breaks where no window was classified.");
    if recordings.len() > MAX_CHARTS {
        caption +=
            &format!(" These are the first {MAX_CHARTS} of {} recordings.", recordings.len());
    }
    document
        .heading(if Stage::are_all(classes) { "Hypnograms" } else { "Over time" })
        .figure(charts, caption);
}

/// Adds each tested recording's true and predicted classes, and any statistics of sleep.
pub(crate) fn add_figures(document: &mut Document, evaluation: &Evaluation) {
    let classes = &evaluation.scores.classes;
    let mut recordings = Vec::new();
    for timeline in &evaluation.timelines {
        let mut truth = timeline.annotated.clone();
        let mut tinted = Vec::new();
        if Stage::are_all(classes) {
            truth = timeline.hypnogram();
            truth.retain(|episode| classes.contains(&episode.class));
            tinted = untested(&truth, &timeline.predicted);
        }
        if truth.len().max(timeline.predicted.len()) > 1 {
            let series = vec![("True", truth), ("Predicted", timeline.predicted.clone())];
            recordings.push(Recording { name: timeline.recording.clone(), series, tinted });
        }
    }
    add_timelines(document, classes, &recordings, "Not tested");
    add_nights(document, &evaluation.sleep);
}

/// The stretches of a `hypnogram`'s time that the `predicted` episodes leave out.
fn untested(hypnogram: &[Episode], predicted: &[Episode]) -> Vec<Range<f64>> {
    let (Some(first), Some(last)) = (hypnogram.first(), hypnogram.last()) else {
        return Vec::new();
    };
    let starts =
        [first.span.start].into_iter().chain(predicted.iter().map(|episode| episode.span.end));
    let ends = predicted.iter().map(|episode| episode.span.start).chain([last.span.end]);
    starts
        .zip(ends)
        .map(|(start, end)| start..end)
        .filter(|gap| gap.end - gap.start >= LEAST_GAP)
        .collect()
}

/// Adds each night's statistics by its scorer and by the model, and says how far they compare.
fn add_nights(document: &mut Document, nights: &[Night]) {
    if nights.is_empty() {
        return;
    }
    let mut rows = Vec::new();
    for Night { recording, scored, predicted, scored_where_tested, .. } in nights {
        rows.push((format!("{recording}, true"), scored));
        if let Some(statistics) = scored_where_tested {
            rows.push((format!("{recording}, true where tested"), statistics));
        }
        rows.push((format!("{recording}, predicted"), predicted));
    }
    add_sleep(document, &rows);
    let most_assumed = nights.iter().map(|night| night.assumed_wake).fold(0.0, f64::max);
    if 60.0 * most_assumed >= LEAST_GAP {
        document.paragraph(format!(
            "The model was not tested on up to {most_assumed:.1} minutes of wake around a night. The \
             predicted figures count that as wake, so they lack any sleep that it would see there."
        ));
    }
    if nights.iter().any(|night| night.scored_where_tested.is_some()) {
        document.paragraph(
            "Where other epochs were not tested, compare the prediction with “true where tested”, \
             which leaves out the same time.",
        );
    }
}
