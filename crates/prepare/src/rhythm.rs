//! Where an event falls among its neighbours in time.

use crate::statistics::quantile;

pub(crate) const COLUMNS: [&str; 9] = [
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
/// Intervals on each side that make up the local and the wide rhythm.
const LOCAL: usize = 5;
const WIDE: usize = 100;

/// The natural logarithms of the intervals between events.
pub(crate) struct Rhythm(Vec<f64>);

impl Rhythm {
    pub(crate) fn new(times: &[f64]) -> Self {
        let intervals: Vec<f64> =
            times.array_windows().map(|[a, b]| (b - a).max(1e-3).ln()).collect();
        Self(if intervals.is_empty() { vec![0.0] } else { intervals })
    }

    /// The interval that ends `shift` events after this one. At the ends, the nearest stands in.
    fn interval(&self, event: usize, shift: isize) -> f64 {
        self.0[event.saturating_add_signed(shift - 1).min(self.0.len() - 1)]
    }

    fn near(&self, event: usize, reach: usize) -> impl Iterator<Item = f64> + Clone {
        self.0[event.saturating_sub(reach).min(self.0.len() - 1)..self.0.len().min(event + reach)]
            .iter()
            .copied()
    }

    /// Whether the event comes no sooner than the next does after it, within 10%, as an ordinary beat does.
    pub(crate) fn is_on_time(&self, event: usize) -> bool {
        self.interval(event, 0) > self.interval(event, 1) - 0.1
    }

    pub(crate) fn values(&self, event: usize) -> [f64; 9] {
        let [earlier, before, after] = [-1, 0, 1].map(|shift| self.interval(event, shift));
        let local = self.near(event, LOCAL);
        let local = (local.clone().map(f64::exp).sum::<f64>() / local.count() as f64).ln();
        let wide = self.near(event, WIDE);
        let (usual, long) = (
            (wide.clone().map(f64::exp).sum::<f64>() / wide.clone().count() as f64).ln(),
            quantile(wide, 0.85),
        );
        let nearby = self.near(event, 4 * LOCAL);
        let irregularity =
            quantile(nearby.clone().zip(nearby.skip(1)).map(|(a, b)| (b - a).abs()), 0.35);
        [
            before,
            after - before,
            earlier - before,
            before - local,
            after - local,
            before - usual,
            after - usual,
            before - long,
            irregularity,
        ]
    }
}
