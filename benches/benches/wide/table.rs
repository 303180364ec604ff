//! The results, as rows of a Markdown table.

use crate::measure::Timing;

/// A job should take at most this many times as long for ten times the work.
const MAX_GROWTH: f64 = 13.0;

pub(crate) const LEGEND: &str = "\
Two figures in a cell are for the usual size, and for ten times that. The ratio and the growth are
those of the crates, or else of the command.";

pub(crate) const HEADER: &str = "\
| Input | Job | Command, s | Python, s | Crates, s | Peer, s | Times as fast | Growth | MB | Score; the peer's |
|---|---|--:|--:|--:|--:|--:|--:|--:|--:|";

/// One job at one size. A side that lacks the job, or was not asked for, is `None`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    pub(crate) command: Option<Timing>,
    pub(crate) python: Option<Timing>,
    pub(crate) crates: Option<Timing>,
    pub(crate) peer: Option<Timing>,
    /// The command's peak, or else that of the crates.
    pub(crate) megabytes: Option<f64>,
}

impl Sides {
    /// The side that is held against the peer. A peer's time leaves out starting Python, as the crates'
    /// leaves out starting a process.
    fn ours(&self) -> Option<Timing> {
        self.crates.or(self.command).or(self.python)
    }

    fn is_any_slower(&self) -> bool {
        let Some(peer) = self.peer else { return false };
        [self.command, self.python, self.crates]
            .iter()
            .flatten()
            .any(|side| side.seconds > peer.seconds)
    }

    fn times_as_fast(&self) -> Option<f64> {
        Some(self.peer?.seconds / self.ours()?.seconds)
    }
}

/// One job at the usual size, and at ten times that.
pub(crate) struct Row {
    pub(crate) group: String,
    pub(crate) job: &'static str,
    pub(crate) sizes: [Sides; 2],
}

impl Row {
    fn growth(&self) -> Option<f64> {
        let [usual, large] = self.sizes;
        Some(large.ours()?.seconds / usual.ours()?.seconds)
    }

    /// Whether it is slower than its peer in any of our three ways, or grows too fast.
    pub(crate) fn falls_short(&self) -> bool {
        let is_slower = self.sizes.iter().any(Sides::is_any_slower);
        is_slower || self.growth().is_some_and(|growth| growth > MAX_GROWTH)
    }

    fn at_both_sizes(&self, decimals: usize, value: impl Fn(&Sides) -> Option<f64>) -> String {
        joined(self.sizes.iter().map(value), decimals)
    }
}

fn joined(values: impl IntoIterator<Item = Option<f64>>, decimals: usize) -> String {
    let texts = values.into_iter().flatten().map(|value| format!("{value:.decimals$}"));
    Vec::from_iter(texts).join("; ")
}

impl std::fmt::Display for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [_, large] = self.sizes;
        let cells = [
            self.at_both_sizes(3, |sides| Some(sides.command?.seconds)),
            self.at_both_sizes(3, |sides| Some(sides.python?.seconds)),
            self.at_both_sizes(3, |sides| Some(sides.crates?.seconds)),
            self.at_both_sizes(3, |sides| Some(sides.peer?.seconds)),
            self.at_both_sizes(1, Sides::times_as_fast),
            joined([self.growth()], 1),
            self.at_both_sizes(0, |sides| sides.megabytes),
            joined([large.ours(), large.peer].map(|timing| timing?.score), 2),
        ];
        write!(f, "| {} | {} | {} |", self.group, self.job, cells.join(" | "))
    }
}
