//! The intervals between the events of a recording, such as its heartbeats.

/// Events closer than this, in seconds, count as this far apart.
const SHORTEST_INTERVAL: f64 = 1e-3;
/// How much shorter than the next one a premature event's interval is, as a difference of logarithms.
const PREMATURITY: f64 = 0.1;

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
