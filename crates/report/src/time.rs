//! Classes over time, and what is read from them.

use evaluate::learn_core::Episode;
use evaluate::{EpisodeScores, Evaluation, SleepStatistics};
use sleep_stage::Stage;

use crate::{Axis, Chart, Document, Table, percent};

/// More recordings than this are not drawn, and more classes than this cannot be.
const MAX_CHARTS: usize = 24;
const MAX_CLASSES: usize = 30;
const WIDTH: f64 = 820.0;
const CLASS_HEIGHT: f64 = 24.0;
/// Two series are drawn this far apart, in classes, so that neither hides the other.
const SERIES_OFFSET: f64 = 0.16;

/// A line's name, and its episodes in time order.
pub type Series<'a> = (&'a str, &'a [Episode]);

fn or_dash(value: Option<f64>, format: impl Fn(f64) -> String) -> String {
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

/// The statistics of some nights, each under its name.
pub fn sleep<'a>(nights: impl Iterator<Item = (String, &'a SleepStatistics)>) -> Table {
    let nights = Vec::from_iter(nights);
    let mut stages =
        Vec::from_iter(nights.iter().flat_map(|(_, night)| night.minutes.keys()).cloned());
    stages.retain(|class| Stage::of(class) != Some(Stage::Wake));
    // From the lightest to the deepest, and then REM.
    stages.sort_by_key(|class| {
        (Stage::of(class) == Some(Stage::Rem), Stage::of(class), class.clone())
    });
    stages.dedup();

    let minutes = |value: Option<f64>| or_dash(value, |minutes| format!("{minutes:.1}"));
    let row = |(name, night): (String, &SleepStatistics)| {
        let mut cells =
            vec![name, minutes(Some(night.time_in_bed)), minutes(Some(night.total_sleep))];
        cells.push(percent(night.efficiency));
        cells.extend([night.sleep_latency, night.wake_after_onset, night.rem_latency].map(minutes));
        cells.push(night.awakenings.to_string());
        cells.push(minutes(Some(night.unscored)));
        cells.extend(stages.iter().map(|stage| or_dash(night.shares.get(stage).copied(), percent)));
        cells
    };
    let measures = [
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
    Table::new(measures.into_iter().chain(stages.iter().map(String::as_str)))
        .caption("Sleep, in minutes and as shares of the time asleep")
        .rows(nights.into_iter().map(row))
}

/// One recording's classes over time, with a line for each named series. Sleep stages stand as in a hypnogram.
pub fn timeline(title: &str, classes: &[String], series: &[Series<'_>]) -> Chart {
    let mut upwards = Vec::from_iter(classes.iter().rev());
    if Stage::are_all(classes) {
        upwards.sort_by_key(|class| std::cmp::Reverse(Stage::of(class)));
    }
    let spans = || series.iter().flat_map(|(_, episodes)| *episodes).map(|episode| &episode.span);
    let start = spans().map(|span| span.start).fold(f64::INFINITY, f64::min);
    let end = spans().map(|span| span.end).fold(0.0, f64::max);
    let (unit, seconds) = match end {
        7200.0.. => ("h", 3600.0),
        300.0.. => ("min", 60.0),
        _ => ("s", 1.0),
    };
    let time = Axis::linear(format!("Time ({unit})"), start / seconds, end / seconds);
    let size = (WIDTH, CLASS_HEIGHT * upwards.len().max(3) as f64);
    let mut chart = Chart::sized(title, time, Axis::categories(&upwards), size);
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

/// Adds a [`timeline`] for each of the first recordings, each given as its name and its series.
pub fn add_timelines(
    document: &mut Document,
    classes: &[String],
    recordings: &[(&str, Vec<Series<'_>>)],
) {
    if recordings.is_empty() || classes.len() > MAX_CLASSES {
        return;
    }
    let charts =
        recordings.iter().take(MAX_CHARTS).map(|(name, series)| timeline(name, classes, series));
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
    let is_sleep = Stage::are_all(&evaluation.scores.classes);
    let mut recordings = Vec::new();
    for recording in &evaluation.timelines {
        // A hypnogram shows the epochs that were scored. Anything else shows even the briefest event.
        let truth = if is_sleep { &recording.labelled } else { &recording.annotated };
        if truth.len().max(recording.predicted.len()) > 1 {
            recordings.push((
                &*recording.recording,
                vec![("True", &truth[..]), ("Predicted", &recording.predicted[..])],
            ));
        }
    }
    add_timelines(document, &evaluation.scores.classes, &recordings);
    let nights = evaluation.sleep.iter().flat_map(|night| {
        [
            (format!("{}, true", night.recording), &night.scored),
            (format!("{}, predicted", night.recording), &night.predicted),
        ]
    });
    if !evaluation.sleep.is_empty() {
        document.table(sleep(nights)).paragraph(
            "These are of the scored epochs, so any wake that was trimmed is missing from the time in bed, the efficiency and the latency.",
        );
    }
}
