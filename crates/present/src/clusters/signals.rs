//! Choosing the moments whose signals a report draws, and reading those signals again.

use std::collections::HashMap;
use std::ops::Range;

use corpus::Entry;
use dsp_core::Source;
use learn_core::{Provenance, RowKey};
use pipeline::cluster::{Exploration, Moment};
use pipeline::{Dataset, Input, Recipe};
use report::Document;
use report::exploration::{Excerpt, add_excerpts};

/// With the ordinary one, these fill three lines of two charts.
const STRANGE_MOMENTS: usize = 5;
/// Rows this near to a drawn one are drawn with it, since an early beat shows only beside others.
const CONTEXT_SECONDS: f64 = 3.0;
/// Only the start of a longer row is drawn.
const MAX_SECONDS: f64 = 120.0;

/// A moment, and the stretch of its recording that is drawn for it.
struct View<'a> {
    moment: &'a Moment,
    span: Range<f64>,
}

/// Adds the signal at the strangest moments and at an ordinary one, if `input` is recordings.
/// `dataset` is what `recipe` made of it. If it cannot be read again, the page says why.
pub(super) fn add_strange_signals(
    document: &mut Document,
    found: &Exploration,
    input: &Input,
    recipe: &Recipe,
    dataset: &Dataset,
) {
    let Some(recordings) = input.recordings() else { return };
    let views = choose_views(&found.moments, |moment| {
        let extent = extent_of(&moment.recording, &recordings.corpus.entries, &dataset.provenance);
        drawn_span(moment, &found.moments, extent)
    });
    match read_excerpts(&views, input, recipe, dataset) {
        Ok(excerpts) => {
            if let Some((ordinary, strange)) = excerpts.split_last() {
                add_excerpts(document, ordinary, strange);
            }
        }
        Err(error) => {
            document.notice("The signals are not drawn", error.to_string());
        }
    }
}

/// The strangest moments that do not show each other, and last an ordinary one.
fn choose_views(moments: &[Moment], span_of: impl Fn(&Moment) -> Range<f64>) -> Vec<View<'_>> {
    let view = |moment| View { moment, span: span_of(moment) };
    let ranked = Moment::strangest_first(moments);
    let (stranger_half, ordinary_half) = ranked.split_at(ranked.len() / 2);
    let mut views: Vec<View<'_>> = Vec::new();
    for &moment in stranger_half {
        if views.len() == STRANGE_MOMENTS {
            break;
        }
        if !views.iter().any(|view| view.shows(moment)) {
            views.push(view(moment));
        }
    }
    // The fairest comparison is with the same recording as the strangest moment.
    let is_alongside = |moment: &&&Moment| moment.recording == ranked[0].recording;
    let ordinary = ordinary_half.iter().rfind(is_alongside).or(ordinary_half.last());
    views.extend(ordinary.map(|&moment| view(moment)));
    views
}

impl View<'_> {
    /// Whether any of the `other` moment's window is in view.
    fn shows(&self, other: &Moment) -> bool {
        let Some((start, end)) = other.start.zip(other.end) else { return false };
        other.recording == self.moment.recording && start < self.span.end && self.span.start < end
    }
}

/// Where a recording lies in its file, of which it may be one span or epoch.
fn extent_of(recording: &str, entries: &[Entry], provenance: &Provenance) -> Range<f64> {
    let entry = entries.iter().find(|entry| entry.id == recording);
    let start = entry.and_then(|entry| entry.span.as_ref()).map_or(0.0, |span| span.stored.start);
    start..start + provenance.recordings.get(recording).map_or(0.0, |facts| facts.seconds)
}

/// The moment's window with any rows close around it, or else its recording's whole `extent`.
fn drawn_span(moment: &Moment, all: &[Moment], extent: Range<f64>) -> Range<f64> {
    let (own_start, own_end) = moment.start.zip(moment.end).unwrap_or((extent.start, extent.end));

    // Going no farther than other rows do keeps the chart out of long gaps.
    let mut span = own_start..own_end;
    for other in all.iter().filter(|other| other.recording == moment.recording) {
        let Some((start, end)) = other.start.zip(other.end) else { continue };
        if start >= own_start - CONTEXT_SECONDS && end <= own_end + CONTEXT_SECONDS {
            span = span.start.min(start)..span.end.max(end);
        }
    }
    // The window of a first or last beat can overhang its recording.
    let start = span.start.max(extent.start);
    start..span.end.min(extent.end).min(start + MAX_SECONDS)
}

/// The channel of whoever speaks, if the moment is an utterance of someone who has their own.
fn speakers_channel(moment: &Moment, provenance: &Provenance) -> Option<usize> {
    provenance.utterance(&moment.recording, &(moment.start?..moment.end?))?.channel
}

/// The signal in each of the `views`, in their order.
fn read_excerpts<'a>(
    views: &[View<'a>],
    input: &Input,
    recipe: &Recipe,
    dataset: &Dataset,
) -> Result<Vec<Excerpt<'a>>, extract::Error> {
    let Some(extraction) = dataset.extraction() else { return Ok(Vec::new()) };
    let key = |view: &View<'_>| RowKey {
        span: Some(view.span.clone()),
        ..RowKey::new(&view.moment.recording)
    };
    // A recording is read once, from its start.
    let mut in_time_order = Vec::from_iter(views);
    in_time_order.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    let keys = Vec::from_iter(in_time_order.iter().copied().map(key));
    let channels =
        in_time_order.iter().map(|view| speakers_channel(view.moment, &dataset.provenance));
    let mut signals = HashMap::new();
    extract::for_each_clip(
        &[input],
        (recipe, extraction),
        keys.iter().zip(channels),
        |key, signal| {
            signals.insert(key.id(), signal.clone());
            Ok::<(), extract::Error>(())
        },
    )?;

    let mut excerpts = Vec::new();
    for view in views {
        let signal = signals.get(&key(view).id());
        let signal = signal.ok_or(extract::Error::NeedsRecordings("drawing a signal"))?;
        excerpts.push(Excerpt {
            moment: view.moment,
            start: view.span.start,
            rate: signal.rate(),
            samples: signal.samples().to_vec(),
        });
    }
    Ok(excerpts)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row for each second of one recording, with these scores.
    fn seconds(scores: impl Iterator<Item = f64>) -> Vec<Moment> {
        let moment = |(row, score)| Moment {
            row,
            id: String::new(),
            recording: "a".into(),
            start: Some(row as f64),
            end: Some(row as f64 + 1.0),
            time: Some(row as f64),
            label: None,
            score,
        };
        scores.enumerate().map(moment).collect()
    }

    #[test]
    fn a_burst_is_drawn_once_and_no_view_leaves_the_recording() {
        let score = |row| match row {
            20..=22 => 9.0,
            0 => 8.0,
            59 => 7.0,
            40 => 0.5,
            _ => 1.0,
        };
        let moments = seconds((0..60).map(score));
        let views = choose_views(&moments, |moment| drawn_span(moment, &moments, 0.0..59.5));
        let spans = Vec::from_iter(views.iter().map(|view| view.span.clone()));
        assert_eq!(spans[..3], [17.0..24.0, 0.0..4.0, 56.0..59.5]);
        assert_eq!((spans.len(), spans.last()), (STRANGE_MOMENTS + 1, Some(&(37.0..44.0))));
    }
}
