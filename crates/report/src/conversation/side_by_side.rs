//! One person's recordings, in order.

use talk::{Conversation, Summary};

use super::{MAX_DRAWN, SPEAKERS_COLOURS};
use crate::{Axis, Chart, Document};

/// A person with more recordings than this has only their latest drawn.
const MAX_RECORDINGS: usize = 40;
/// Half the width of a bar, as a share of its place.
const HALF_BAR: f64 = 0.35;
/// The axis of arousal reaches at least this far each way.
const LEAST_AROUSAL: f64 = 0.5;
const SIZE: (f64, f64) = (380.0, 150.0);

/// Adds a section for each person who is in several recordings.
pub fn add_side_by_side(document: &mut Document, conversation: &Conversation) {
    let mut people = conversation.by_person();
    people.retain(|_, summaries| summaries.len() > 1);
    for (person, all) in people.iter().take(MAX_DRAWN) {
        let latest = &all[all.len().saturating_sub(MAX_RECORDINGS)..];
        let mut caption =
            String::from("The recordings stand in the order in which they were given.");
        if latest.len() < all.len() {
            caption += &format!(" These are the last {MAX_RECORDINGS} of {}.", all.len());
        }
        let charts = charts(latest, &conversation.classes);
        document
            .heading(format!("{person}, from one recording to the next"))
            .figure(charts, caption);
    }
    if people.len() > MAX_DRAWN {
        document.paragraph(format!("These are the first {MAX_DRAWN} of {} people.", people.len()));
    }
}

fn charts(summaries: &[&Summary], classes: &[String]) -> Vec<Chart> {
    let recordings = Axis::categories(summaries.iter().map(|summary| &summary.recording));
    let line = |title: &str, label: &str, reach: &[f64], measure: fn(&Summary) -> Option<f64>| {
        let values = summaries.iter().enumerate();
        let points =
            Vec::from_iter(values.filter_map(|(at, summary)| Some((at as f64, measure(summary)?))));
        let axis = Axis::covering(
            label,
            points.iter().map(|(_, value)| *value).chain(reach.iter().copied()),
        );
        Chart::sized(title, recordings.clone(), axis, SIZE).marked_line("", points)
    };
    let mut charts = vec![
        line("Arousal", "", &[-LEAST_AROUSAL, LEAST_AROUSAL], |summary| summary.arousal),
        line("Pitch", "Hz", &[0.0], |summary| summary.pitch),
        line("Talk", "Minutes", &[0.0], |summary| Some(summary.seconds / 60.0)),
    ];
    if summaries.iter().any(|summary| summary.estimate.is_some()) {
        charts.push(line("The model's value", "", &[], |summary| Some(summary.estimate?.value)));
    }
    if !classes.is_empty() {
        charts.push(shares(summaries, classes, recordings));
    }
    charts
}

fn shares(summaries: &[&Summary], classes: &[String], recordings: Axis) -> Chart {
    // Each bar is followed by an empty column, up to the next.
    let bar_and_gap =
        |at: f64| [(at - HALF_BAR, at + HALF_BAR), (at + HALF_BAR, at + 1.0 - HALF_BAR)];
    let columns = Vec::from_iter((0..summaries.len()).flat_map(|at| bar_and_gap(at as f64)));
    let mut series = Vec::new();
    for class in classes {
        let share = |summary: &Summary| summary.shares.as_ref()?.shares.get(class).copied();
        let heights =
            summaries.iter().flat_map(|summary| [100.0 * share(summary).unwrap_or(0.0), 0.0]);
        series.push((&**class, heights.collect()));
    }
    let chart = Chart::sized(
        "What the model hears",
        recordings,
        Axis::linear("% of talk", 0.0, 100.0),
        SIZE,
    );
    chart.after_colours(SPEAKERS_COLOURS).stacked(&columns, &series, 0)
}
