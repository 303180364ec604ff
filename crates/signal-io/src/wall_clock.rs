//! How a recording's timeline stands to the clock on the wall.

use dsp_core::{Annotation, Piece};

use crate::Moment;

/// Ties a recording's own times to times of day.
///
/// The two run together, unless the recording pauses where its format does not count the time, or
/// its samples come a little off their nominal rate.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WallClock {
    /// When the recording's first sample was taken, if it says.
    pub start: Option<Moment>,
    /// Where the two have come apart. Each has the seconds since the start by this clock as its
    /// `start`, and on the timeline as its `offset`.
    ties: Vec<Piece>,
    /// Whether the file shows this clock as its own times, in a column of stamps. Annotations in
    /// seconds then go by it too.
    pub(crate) is_shown: bool,
}

impl WallClock {
    /// A clock that runs with the timeline.
    pub(crate) fn starting(start: Option<Moment>) -> Self {
        Self { start, ..Self::default() }
    }

    /// The clock of a column of stamps.
    pub(crate) fn of_stamps(start: Option<Moment>) -> Self {
        Self { is_shown: true, ..Self::starting(start) }
    }

    /// How far this clock was ahead of the timeline at the latest tie.
    pub(crate) fn latest_lead(&self) -> f64 {
        self.ties.last().map_or(0.0, |last| last.start - last.offset)
    }

    /// Brings an annotation whose times are by this clock onto the timeline.
    pub(crate) fn convert(&self, annotation: &mut Annotation) {
        if !self.ties.is_empty() {
            let end = self.time_after(annotation.onset + annotation.duration);
            annotation.onset = self.time_after(annotation.onset);
            if annotation.duration.is_finite() {
                annotation.duration = end - annotation.onset;
            }
        }
    }

    /// Records that this clock had run for `elapsed` seconds at the timeline's `time`.
    pub(crate) fn tie(&mut self, time: f64, elapsed: f64) {
        if self.ties.is_empty() {
            self.ties.push(Piece::default());
        }
        if self.ties.last().is_some_and(|last| last.offset < time && last.start < elapsed) {
            self.ties.push(Piece { start: elapsed, offset: time });
        }
    }

    /// The time on the timeline at which this clock had run for `elapsed` seconds.
    fn time_after(&self, elapsed: f64) -> f64 {
        if elapsed < 0.0 { elapsed } else { Piece::offset_of(&self.ties, elapsed) }
    }

    /// How long this clock had run at the timeline's `time`.
    pub(crate) fn elapsed_at(&self, time: f64) -> f64 {
        Piece::time_of(&self.ties, time)
    }
}
