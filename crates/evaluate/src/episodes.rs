//! Scores of whole episodes, such as seizures, by the rules of the SzCORE framework.

use std::ops::Range;

use learn_core::Episode;
use serde::Serialize;

use crate::Timeline;

/// Times are counted in steps, of which a second has this many.
const SECOND: i64 = 10;
/// Episodes that are less than this apart are one.
const LEAST_GAP: i64 = 90 * SECOND;
/// A longer one counts as several.
const LONGEST: i64 = 300 * SECOND;
/// An alarm may come this long before an episode, or this long after.
const EARLY_TOLERANCE: i64 = 30 * SECOND;
const LATE_TOLERANCE: i64 = 60 * SECOND;
/// Later times are held to this many seconds, some three years.
const LATEST_SECONDS: f64 = 1e8;
const SECONDS_IN_DAY: f64 = 86_400.0;

/// How the episodes of one class fared, over all tested recordings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EpisodeScores {
    /// The class.
    pub class: String,
    /// The number of the class's true episodes.
    pub n: usize,
    /// The number of true episodes that an alarm overlaps or comes near.
    pub found: usize,
    /// The alarms that are near none.
    pub false_alarms: usize,
    /// The time that was scored.
    pub hours: f64,
    /// `found` over `n`, unless there was no episode.
    pub sensitivity: Option<f64>,
    /// `found` over itself and the false alarms, unless there was no alarm.
    pub precision: Option<f64>,
    /// The false alarms in 24 hours of scored time.
    pub false_alarms_per_day: f64,
}

impl EpisodeScores {
    pub(crate) fn of(class: &str, timelines: &[Timeline]) -> Self {
        let mut n = 0;
        let mut found = 0;
        let mut false_alarms = 0;
        let mut seconds = 0.0;
        for Timeline { annotated, predicted, .. } in timelines {
            let alarms = counted(predicted, class);
            let widened =
                |span: Range<i64>| span.start - EARLY_TOLERANCE..span.end + LATE_TOLERANCE;
            let mut truths = Vec::from_iter(counted(annotated, class).into_iter().map(widened));
            n += truths.len();
            truths.retain(|truth| overlaps_any(truth, &alarms));
            found += truths.len();
            false_alarms += alarms.iter().filter(|alarm| !overlaps_any(alarm, &truths)).count();
            seconds += predicted.iter().map(Episode::seconds).sum::<f64>();
        }
        let found_over = |count: usize| (count > 0).then(|| found as f64 / count as f64);
        Self {
            class: class.into(),
            n,
            found,
            false_alarms,
            hours: seconds / 3600.0,
            sensitivity: found_over(n),
            precision: found_over(found + false_alarms),
            false_alarms_per_day: false_alarms as f64 * SECONDS_IN_DAY / seconds,
        }
    }
}

/// The `episodes` of `class`, with near ones joined and then long ones divided.
fn counted(episodes: &[Episode], class: &str) -> Vec<Range<i64>> {
    let mut joined: Vec<Range<i64>> = Vec::new();
    for Episode { span, .. } in episodes.iter().filter(|episode| episode.class == class) {
        let [start, end] = [span.start, span.end]
            .map(|time| (time.clamp(0.0, LATEST_SECONDS) * SECOND as f64).round() as i64);
        match joined.last_mut() {
            Some(last) if start - last.end < LEAST_GAP => last.end = end,
            _ => joined.push(start..end),
        }
    }
    let mut divided = Vec::new();
    for mut span in joined {
        while span.end - span.start > LONGEST {
            divided.push(span.start..span.start + LONGEST);
            span.start += LONGEST;
        }
        divided.push(span);
    }
    divided
}

/// `others` are in time order.
fn overlaps_any(span: &Range<i64>, others: &[Range<i64>]) -> bool {
    let next = others.partition_point(|other| other.end <= span.start);
    others.get(next).is_some_and(|other| other.start < span.end)
}
