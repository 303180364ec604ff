//! An event, such as a heartbeat, among the others of its recording.

use std::sync::Arc;

use crate::{Intervals, Multichannel, Runs, Template};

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
