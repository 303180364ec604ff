//! Where an event falls among its neighbours in time.

use dsp_core::statistics::quantile;
use dsp_core::{ChannelInfo, Error, Event, Segment, SegmentExtractor};
use serde::{Deserialize, Serialize};

const COLUMNS: [&str; 9] = [
    "before",
    "after_ratio",
    "earlier_ratio",
    "before_local",
    "after_local",
    "before_wide",
    "after_wide",
    "before_long",
    "irregularity",
];
/// The intervals on each side that make up the local rhythm, its irregularity, and the wide rhythm.
const LOCAL_REACH: usize = 5;
const IRREGULARITY_REACH: usize = 20;
const WIDE_REACH: usize = 100;
const LONG_QUANTILE: f64 = 0.85;
const IRREGULARITY_QUANTILE: f64 = 0.35;

/// The intervals to the neighbouring events. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IntervalsSettings {}

impl IntervalsSettings {
    /// Plans for segments that are cut from these channels.
    pub fn plan(&self, _channels: &[ChannelInfo]) -> Rhythm {
        Rhythm
    }
}

/// The intervals before and after an event, against those around it. All are logarithms.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rhythm;

/// The logarithm of the mean of the numbers that have these logarithms.
fn log_mean(logarithms: &[f64]) -> f64 {
    (logarithms.iter().map(|log| log.exp()).sum::<f64>() / logarithms.len() as f64).ln()
}

impl SegmentExtractor for Rhythm {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("rr.{name}")).to_vec()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let Event { index, intervals, .. } = segment.event.as_ref().ok_or(Error::OtherSegment)?;
        let [earlier, before, after] = [-1, 0, 1].map(|shift| intervals.ending_at(*index, shift));
        let local = log_mean(intervals.near(*index, LOCAL_REACH));
        let wide_intervals = intervals.near(*index, WIDE_REACH);
        let wide = log_mean(wide_intervals);
        let long = quantile(wide_intervals.iter().copied(), LONG_QUANTILE);
        let nearby = intervals.near(*index, IRREGULARITY_REACH);
        let changes = nearby.array_windows().map(|[a, b]| (b - a).abs());
        Ok(vec![
            before,
            after - before,
            earlier - before,
            before - local,
            after - local,
            before - wide,
            after - wide,
            before - long,
            quantile(changes, IRREGULARITY_QUANTILE),
        ])
    }
}
