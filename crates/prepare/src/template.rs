//! An event against the usual one of its own recording. No label is used.

use dsp_core::dot;

use crate::statistics::{centred, correlation, quantile};

pub(crate) const COLUMNS: [&str; 9] =
    ["whole", "core", "size", "width", "previous", "next", "odd_before", "odd_core", "odd_after"];
/// The core of an event reaches this far on each side, in seconds.
const CORE: f64 = 0.08;

/// The median of some events.
pub(crate) struct Template {
    shape: Vec<f64>,
    /// Where the core starts and ends.
    core: [usize; 2],
    /// How far those events usually lie from it: before, in and after the core.
    scatter: [f64; 3],
}

/// The logarithm of the length of `x`.
fn size(x: &[f64]) -> f64 {
    dot(x, x).max(f64::MIN_POSITIVE).ln() / 2.0
}

/// The same, with its mean removed.
fn variation(x: &[f64]) -> f64 {
    size(&centred(x))
}

impl Template {
    /// `events` are of one length, and each has `before` seconds ahead of its anchor.
    pub(crate) fn new(events: &[Vec<f64>], before: f64, rate: f64) -> Self {
        let length = events.first().map_or(0, Vec::len);
        let shape =
            (0..length).map(|n| quantile(events.iter().map(|event| event[n]), 0.5)).collect();
        let core = [-CORE, CORE].map(|seconds| (((before + seconds) * rate) as usize).min(length));
        let mut template = Self { shape, core, scatter: [0.0; 3] };
        let distances: Vec<_> = events.iter().map(|event| template.distances(event)).collect();
        template.scatter =
            [0, 1, 2].map(|part| quantile(distances.iter().map(|own| own[part]), 0.5));
        template
    }

    pub(crate) fn residual(&self, event: &[f64]) -> Vec<f64> {
        event.iter().zip(&self.shape).map(|(own, usual)| own - usual).collect()
    }

    /// Floored at a thousandth of the template's size, since an event may be the template itself.
    fn distances(&self, event: &[f64]) -> [f64; 3] {
        let (residual, [from, to], least) =
            (self.residual(event), self.core, size(&self.shape) + 1e-3f64.ln());
        [&residual[..from], &residual[from..to], &residual[to..]]
            .map(|part| variation(part).max(least))
    }

    /// The values of [`COLUMNS`].
    pub(crate) fn compare(
        &self,
        event: &[f64],
        [previous, next]: [&[f64]; 2],
    ) -> [f64; COLUMNS.len()] {
        let (core, distances) = (self.core[0]..self.core[1], self.distances(event));
        let width =
            |x: &[f64]| variation(x) - size(&Vec::from_iter(x.array_windows().map(|[a, b]| b - a)));
        [
            correlation(event, &self.shape),
            correlation(&event[core.clone()], &self.shape[core.clone()]),
            size(event) - size(&self.shape),
            width(&event[core.clone()]) - width(&self.shape[core]),
            correlation(event, previous),
            correlation(event, next),
            distances[0] - self.scatter[0],
            distances[1] - self.scatter[1],
            distances[2] - self.scatter[2],
        ]
    }
}
