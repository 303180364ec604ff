//! An event, such as a heartbeat, among the others of its recording.

use std::sync::Arc;

use crate::{Multichannel, Runs, Template};

/// Events closer than this, in seconds, count as this far apart.
const SHORTEST_INTERVAL: f64 = 1e-3;
/// How much shorter than the next one a premature event's interval is, as a difference of logarithms.
const PREMATURITY: f64 = 0.1;

/// What a segment knows of the event that it was cut around. No label is among it.
#[derive(Debug, Clone)]
pub struct Event {
    /// Its position among the events.
    pub index: usize,
    /// When it happened, in seconds from the recording's start. For a beat, that is its R peak.
    pub time: f64,
    /// The intervals between all the recording's events.
    pub intervals: Arc<Intervals>,
    /// The usual event of each channel, if that was asked for.
    pub templates: Arc<[Template]>,
    /// The runs of early events, if those were asked for.
    pub runs: Arc<Runs>,
    /// The window around the event before. The first event has its own here.
    pub previous: Multichannel,
    /// The window around the event after. The last event has its own here.
    pub next: Multichannel,
}

/// The natural logarithms of the intervals between events, in seconds.
#[derive(Debug, Clone, PartialEq)]
pub struct Intervals(Vec<f64>);

impl Intervals {
    /// Takes the events' times, in order. With fewer than two, one interval of a second stands in.
    pub fn new(times: &[f64]) -> Self {
        let logarithm = |[earlier, later]: &[f64; 2]| (later - earlier).max(SHORTEST_INTERVAL).ln();
        let intervals: Vec<f64> = times.array_windows().map(logarithm).collect();
        Self(if intervals.is_empty() { vec![0.0] } else { intervals })
    }

    /// The interval that ends `shift` events after this one. At the ends, the nearest stands in.
    pub fn ending_at(&self, event: usize, shift: isize) -> f64 {
        self.0[event.saturating_add_signed(shift).saturating_sub(1).min(self.0.len() - 1)]
    }

    /// Up to `reach` intervals on each side of an event.
    pub fn near(&self, event: usize, reach: usize) -> &[f64] {
        let first = event.saturating_sub(reach).min(self.0.len() - 1);
        &self.0[first..self.0.len().min(event.saturating_add(reach))]
    }

    /// True for a premature beat: its interval is over 10% shorter than the next.
    pub fn is_premature(&self, event: usize) -> bool {
        self.ending_at(event, 0) <= self.ending_at(event, 1) - PREMATURITY
    }
}
