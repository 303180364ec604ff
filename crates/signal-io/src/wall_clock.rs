//! How a recording's timeline stands to the clock on the wall.

use dsp_core::Piece;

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
    pub(crate) ties: Vec<Piece>,
}

impl WallClock {
    /// A clock that runs with the timeline.
    pub(crate) fn starting(start: Option<Moment>) -> Self {
        Self { start, ties: Vec::new() }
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
    pub(crate) fn time_after(&self, elapsed: f64) -> f64 {
        if self.ties.is_empty() || elapsed < 0.0 {
            elapsed
        } else {
            Piece::offset_of(&self.ties, elapsed)
        }
    }

    /// How long this clock had run at the timeline's `time`.
    pub(crate) fn elapsed_at(&self, time: f64) -> f64 {
        Piece::time_of(&self.ties, time)
    }
}
