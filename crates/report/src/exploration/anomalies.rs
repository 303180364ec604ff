//! The strangest rows: their list, their scores over time, and their signals.

use std::collections::{HashMap, HashSet};

use cluster::{Exploration, Moment};

use crate::time::{or_dash, time_axis};
use crate::{Axis, Chart, Document, Table};

const MAX_RECORDINGS: usize = 6;
const MAX_DOTS: usize = 3000;
const SCORES_SIZE: (f64, f64) = (820.0, 170.0);
const SIGNAL_SIZE: (f64, f64) = (380.0, 130.0);

/// The signal at a moment and around it.
#[derive(Debug, Clone)]
pub struct Excerpt<'a> {
    /// The row that it shows.
    pub moment: &'a Moment,
    /// The time of the first sample, in seconds.
    pub start: f64,
    /// The samples in a second.
    pub rate: f64,
    /// The samples.
    pub samples: Vec<f64>,
}

/// Adds the list of the strangest rows, and charts of every row's score.
pub(super) fn add_anomalies(document: &mut Document, found: &Exploration) {
    document.heading("Anomalies").paragraph(
        "The strangest rows, whether alone or in a rare group. A score of about 1 is ordinary, and \
         a row that scores 3 is three times as far from the others as is usual.",
    );
    document.table(strangest_table(found));

    let listed = HashSet::from_iter(found.anomalies.iter().map(|moment| moment.row));
    let recordings = recordings_over_time(&found.moments);
    let mut charts = Vec::new();
    for moments in recordings.iter().take(MAX_RECORDINGS) {
        charts.push(scores_over_time(moments, &listed));
    }
    let mut caption = String::from("Each row's anomaly score.");
    if recordings.len() > MAX_RECORDINGS {
        caption += &format!(
            " Of {} recordings, these {MAX_RECORDINGS} have the highest.",
            recordings.len()
        );
    }
    let rows_over_time: usize = recordings.iter().map(Vec::len).sum();
    if rows_over_time < found.moments.len() {
        charts.push(scores_by_row(&found.moments, &listed));
    }
    if found.moments.len() > MAX_DOTS {
        caption += &format!(
            " In a chart of over {MAX_DOTS} rows, a dot is the highest of several in succession."
        );
    }
    document.figure(charts, caption);
}

fn strangest_table(found: &Exploration) -> Table {
    let has_times = found.anomalies.iter().any(|moment| moment.time.is_some());
    let has_labels = found.anomalies.iter().any(|moment| moment.label.is_some());
    let mut header = if has_times { vec!["Recording", "Time (s)"] } else { vec!["Row"] };
    header.extend(["Anomaly", "Cluster"]);
    header.extend(has_labels.then_some("Label"));
    let row = |moment: &Moment| {
        let mut cells = if has_times {
            vec![moment.recording.clone(), or_dash(moment.time, |time| format!("{time:.3}"))]
        } else {
            vec![moment.id.clone()]
        };
        cells.push(format!("{:.2}", moment.score));
        cells.push(found.clustering.assignments[moment.row].to_string());
        cells.extend(moment.label.clone());
        cells
    };
    Table::new(header).rows(found.anomalies.iter().map(row))
}

/// The moments of each recording that has several times. The one with the highest score is first.
fn recordings_over_time(moments: &[Moment]) -> Vec<Vec<&Moment>> {
    let mut positions = HashMap::new();
    let mut recordings: Vec<Vec<&Moment>> = Vec::new();
    for moment in Moment::strangest_first(moments) {
        if moment.time.is_none() {
            continue;
        }
        let position = *positions.entry(&moment.recording).or_insert(recordings.len());
        if position == recordings.len() {
            recordings.push(Vec::new());
        }
        recordings[position].push(moment);
    }
    recordings.retain(|moments| moments.len() > 1);
    recordings
}

/// `moments` are those of one recording, and there is at least one.
fn scores_over_time(moments: &[&Moment], listed: &HashSet<usize>) -> Chart {
    let start = moments.iter().filter_map(|moment| moment.start).fold(f64::INFINITY, f64::min);
    let end = moments.iter().filter_map(|moment| moment.end).fold(start, f64::max);
    let (axis, unit_seconds) = time_axis(start, end);
    let place = |moment: &Moment| moment.time.unwrap_or(start) / unit_seconds;
    score_chart(&moments[0].recording, axis, moments, place, listed)
}

fn scores_by_row(moments: &[Moment], listed: &HashSet<usize>) -> Chart {
    let axis = Axis::linear("Row", 0.0, moments.len() as f64 + 1.0);
    let place = |moment: &Moment| moment.row as f64 + 1.0;
    score_chart("All rows", axis, &Vec::from_iter(moments), place, listed)
}

/// A dot for each of the `moments`, at its `place` on `x`. The `listed` rows have their own colour.
fn score_chart(
    title: &str,
    x: Axis,
    moments: &[&Moment],
    place: impl Fn(&Moment) -> f64,
    listed: &HashSet<usize>,
) -> Chart {
    let mut strangest = Vec::new();
    let mut others = Vec::new();
    for moment in moments {
        let dots = if listed.contains(&moment.row) { &mut strangest } else { &mut others };
        dots.push((place(moment), moment.score));
    }
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    let rows_per_dot = others.len().div_ceil(MAX_DOTS).max(1);
    let highest = |run: &[(f64, f64)]| run.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1));
    let y = Axis::covering("Anomaly", moments.iter().map(|moment| moment.score).chain([0.0]));
    Chart::sized(title, x, y, SCORES_SIZE)
        .points("", others.chunks(rows_per_dot).filter_map(highest))
        .points(if strangest.is_empty() { "" } else { "listed above" }, strangest)
}

/// Adds the signal at an `ordinary` moment, and then at each `strange` one.
pub fn add_excerpts(document: &mut Document, ordinary: &Excerpt<'_>, strange: &[Excerpt<'_>]) {
    let mut charts = vec![signal_chart("Ordinary", ordinary)];
    charts.extend(strange.iter().map(|excerpt| signal_chart("Strange", excerpt)));
    let caption = "The first channel in use, before any cleaning, at an ordinary moment and at \
                   the strangest. Each title gives the anomaly score, and each chart has its own scale.";
    document.figure(charts, caption);
}

fn signal_chart(kind: &str, excerpt: &Excerpt<'_>) -> Chart {
    let Excerpt { moment, start, rate, samples } = excerpt;
    let title = format!("{kind} ({:.2}): {}", moment.score, moment.recording);
    let end = start + samples.len() as f64 / rate;
    let time = Axis::linear("Time (s)", *start, end);
    let amplitude = Axis::covering("Amplitude", samples.iter().copied());
    let mut chart = Chart::sized(title, time, amplitude, SIGNAL_SIZE);
    // A row that fills its chart, to within a sample or two, needs no tint.
    if let Some((from, to)) = moment.start.zip(moment.end)
        && (from - start).max(end - to) > 2.0 / rate
    {
        chart = chart.spans("the row", [(from, to)]);
    }
    chart.waveform("", samples, *start, *rate)
}
