//! The run of early beats that a beat is in, and whether the rhythm around it has any order.

use dsp_core::statistics::quantile;
use dsp_core::{ChannelInfo, Error, Event, Segment, SegmentExtractor};
use serde::{Deserialize, Serialize};

use crate::entropy::distances_to_repeat;

const COLUMNS: [&str; 7] =
    ["onset", "offset", "jump", "depth", "previous_likeness", "disorder", "atrial_repetition"];
/// The order of a rhythm is judged from this many beats on each side.
const REACH: usize = 20;

/// The run of early beats that each beat is in. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunsSettings {}

impl RunsSettings {
    /// Plans for segments that are cut from these channels.
    pub fn plan(&self, _channels: &[ChannelInfo]) -> EarlyRun {
        EarlyRun
    }
}

/// A beat against the intervals before and after its run. A beat in the middle of a long run thus
/// looks as a lone early one does, even where such beats are the usual ones.
#[derive(Debug, Clone, Copy, Default)]
pub struct EarlyRun;

impl SegmentExtractor for EarlyRun {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("run.{name}")).to_vec()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let Event { index, intervals, runs, .. } =
            segment.event.as_ref().ok_or(Error::OtherSegment)?;
        let shapes = runs.shapes();
        if *index >= shapes.len() {
            return Err(Error::OtherSegment);
        }
        let run = runs.around(*index);
        let beats = run.clone().unwrap_or(*index..index + 1);
        let interval = intervals.ending_at(*index, 0);
        let before = intervals.ending_at(beats.start, -1);
        // A run whose end is yet to come, as in a live signal, is taken to end as it began.
        let is_open = run.is_some() && beats.end == shapes.len();
        let after = if is_open { before } else { intervals.ending_at(beats.end, 0) };
        let jump = intervals.ending_at(beats.start, 0) - before;
        let depth = before.min(after) - interval;

        let repeats = distances_to_repeat(intervals.near(*index, REACH));
        let near = &shapes[index.saturating_sub(REACH)..shapes.len().min(index + REACH + 1)];
        Ok(vec![
            interval - before,
            after - interval,
            if run.is_some() { jump } else { 0.0 },
            if run.is_some() { depth } else { 0.0 },
            shapes[index.saturating_sub(1)].likeness,
            quantile(repeats, 0.5),
            quantile(near.iter().map(|shape| shape.atrial_repetition), 0.5),
        ])
    }
}
