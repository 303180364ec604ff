use std::ops::Range;

use crate::BeatShape;
use crate::statistics::{centred, correlation, detrended, log_norm, quantile};

/// The core of an event reaches this far on each side, in seconds.
const CORE_SECONDS: f64 = 0.08;
/// A distance counts as at least this share of the template's size, as an event may be the template.
const LEAST_DISTANCE: f64 = 1e-3;

/// The usual event of one channel: the median of some, sample by sample.
#[derive(Debug, Clone, PartialEq)]
pub struct Template {
    shape: Vec<f64>,
    core: Range<usize>,
    /// The median of those events' log distances from it: before, in and after the core.
    usual_distances: [f64; 3],
}

impl Template {
    /// Each of `events` has `before` seconds ahead of its anchor. All are cut to the shortest.
    pub fn new(events: &[Vec<f64>], before: f64, rate: f64) -> Self {
        let length = events.iter().map(Vec::len).min().unwrap_or(0);
        let median_at = |n: usize| quantile(events.iter().map(|event| event[n]), 0.5);
        let sample_at = |seconds: f64| (((before + seconds) * rate) as usize).min(length);
        let mut template = Self {
            shape: (0..length).map(median_at).collect(),
            core: sample_at(-CORE_SECONDS)..sample_at(CORE_SECONDS),
            usual_distances: [0.0; 3],
        };
        let distances: Vec<_> = events.iter().map(|event| template.log_distances(event)).collect();
        template.usual_distances =
            [0, 1, 2].map(|part| quantile(distances.iter().map(|by_part| by_part[part]), 0.5));
        template
    }

    /// The usual event's samples.
    pub fn shape(&self) -> &[f64] {
        &self.shape
    }

    /// The samples within 80 ms of the anchor.
    pub fn core(&self) -> Range<usize> {
        self.core.clone()
    }

    /// How `event` compares with the template, and with the `previous` event.
    pub fn shape_of(&self, event: &[f64], previous: &[f64]) -> BeatShape {
        let lead_in =
            |samples: &[f64]| detrended(samples.get(..self.core.start).unwrap_or_default());
        BeatShape {
            likeness: correlation(
                event.get(self.core()).unwrap_or_default(),
                &self.shape[self.core()],
            ),
            atrial_repetition: correlation(&lead_in(event), &lead_in(previous)),
        }
    }

    /// `event` minus the template.
    pub fn residual(&self, event: &[f64]) -> Vec<f64> {
        event.iter().zip(&self.shape).map(|(sample, usual)| sample - usual).collect()
    }

    /// The logarithm of `event`'s distance from the template over the usual distance: before, in
    /// and after the core.
    pub fn oddness(&self, event: &[f64]) -> [f64; 3] {
        let distances = self.log_distances(event);
        [0, 1, 2].map(|part| distances[part] - self.usual_distances[part])
    }

    fn log_distances(&self, event: &[f64]) -> [f64; 3] {
        let residual = self.residual(event);
        let least = log_norm(&self.shape) + LEAST_DISTANCE.ln();
        let parts = [0..self.core.start, self.core(), self.core.end..self.shape.len()];
        parts.map(|part| log_norm(&centred(residual.get(part).unwrap_or_default())).max(least))
    }
}
