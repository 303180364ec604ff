//! What time stamps and sample counters say of a recording's rate and gaps.
//!
//! The first rows show how the stamps are [spaced](Spacing). A [`Placer`] then takes the rows one by
//! one, from a file or a pipe alike, and says where each lies in time.

mod cadence;
mod follower;
mod ledger;
mod rate;
mod spacing;

use std::collections::VecDeque;

use follower::{Follower, Verdict};
pub(crate) use ledger::Ledger;
pub(crate) use rate::Fit;
pub(crate) use spacing::{Scale, Spacing};

/// Up to this many lost samples are stored as missing ones. A longer loss starts a new piece.
const MAX_FILLED: f64 = 64.0;

/// What places a row in time. Either is NaN if the row has none.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Readings {
    pub(crate) stamp: f64,
    pub(crate) count: f64,
}

/// What comes between a row and the one before it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Break {
    /// This many samples were lost.
    Lost(usize),
    /// This many seconds were lost. With none, the clock has started again.
    Gap(f64),
}

/// Where one row lies.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Placing {
    pub(crate) before: Option<Break>,
    /// Whether its stamp is garbled, so that its samples cannot be trusted either.
    pub(crate) is_garbled: bool,
    /// The seconds since the first row by the stamps, without their jitter.
    pub(crate) elapsed: Option<f64>,
}

/// How a recording's stamps and its counter advance, if it has them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Clocks {
    pub(crate) stamps: Option<Spacing>,
    counter: Option<Spacing>,
}

impl Clocks {
    /// Learns that from the `opening` rows.
    pub(crate) fn new(opening: &[Readings], scale: Scale) -> Self {
        let counter = Spacing::of_counter(&Vec::from_iter(opening.iter().map(|row| row.count)));
        let mut follower = counter.clone().map(Follower::new);
        for row in opening {
            follower.iter_mut().for_each(|follower| follower.push(row.count, 0.0));
        }
        let mut sample = 0.0;
        let mut stamped = Vec::new();
        for row in opening {
            let verdict = follower.as_mut().and_then(|follower| follower.judge(true));
            sample += verdict.map_or(0.0, |verdict| verdict.lost.round());
            if row.stamp.is_finite() {
                stamped.push((sample, row.stamp));
            }
            sample += 1.0;
        }
        let stamps = Spacing::of_stamps(&stamped, scale, counter.is_some());
        // Exact stamps show every loss themselves, and a counter may skip for other reasons.
        let counter = counter.filter(|_| !stamps.as_ref().is_some_and(|stamps| stamps.is_exact));
        Self { stamps, counter }
    }

    /// Fits a rate to the stamps of all these `rows`.
    pub(crate) fn fit(&self, rows: &[Readings]) -> Option<Fit> {
        let mut placer = Placer::new(self, 1.0);
        for &row in rows {
            placer.push(row);
        }
        placer.finish();
        placer.fit()
    }
}

/// Is pushed rows, and gives each one's [`Placing`] in turn. Only a row that seems to be out of step
/// has to wait for later ones.
pub(crate) struct Placer {
    rate: f64,
    counter: Option<Follower>,
    stamps: Option<Follower>,
    /// The stamps of the rows that wait for the counter's verdict.
    waiting_stamps: VecDeque<f64>,
    placings: VecDeque<Placing>,
}

impl Placer {
    pub(crate) fn new(clocks: &Clocks, rate: f64) -> Self {
        Self {
            rate,
            counter: clocks.counter.clone().map(Follower::new),
            stamps: clocks.stamps.clone().map(Follower::new),
            waiting_stamps: VecDeque::new(),
            placings: VecDeque::new(),
        }
    }

    pub(crate) fn push(&mut self, row: Readings) {
        match &mut self.counter {
            Some(counter) => {
                counter.push(row.count, 0.0);
                self.waiting_stamps.push_back(row.stamp);
            }
            None => self.pass_on(row.stamp, 0.0),
        }
        self.collect(false);
    }

    /// Places the rows that were waiting for later ones.
    pub(crate) fn finish(&mut self) {
        self.collect(true);
    }

    pub(crate) fn next_placing(&mut self) -> Option<Placing> {
        self.placings.pop_front()
    }

    /// The rate of the stamps so far.
    pub(crate) fn fit(&self) -> Option<Fit> {
        self.stamps.as_ref()?.fit()
    }

    /// Takes the stamp of a row before which the counter has `skipped` some samples.
    fn pass_on(&mut self, stamp: f64, skipped: f64) {
        match &mut self.stamps {
            Some(stamps) => stamps.push(stamp, skipped),
            None => {
                let before = break_of(skipped, skipped / self.rate);
                self.placings.push_back(Placing { before, ..Placing::default() });
            }
        }
    }

    fn collect(&mut self, has_ended: bool) {
        while let Some(verdict) = self.counter.as_mut().and_then(|counter| counter.judge(has_ended))
        {
            let stamp = self.waiting_stamps.pop_front().unwrap_or(f64::NAN);
            self.pass_on(stamp, verdict.lost.round());
        }
        let Some(stamps) = &mut self.stamps else { return };
        let seconds_each = stamps.spacing.seconds_each(self.rate);
        while let Some(verdict) = stamps.judge(has_ended) {
            let Verdict { lost, has_restarted, is_garbled, periods } = verdict;
            let before =
                break_of(lost, lost * seconds_each).or(has_restarted.then_some(Break::Gap(0.0)));
            self.placings.push_back(Placing {
                before,
                is_garbled,
                elapsed: Some(periods * seconds_each),
            });
        }
    }
}

fn break_of(lost_samples: f64, seconds: f64) -> Option<Break> {
    if lost_samples < 0.5 {
        None
    } else if lost_samples <= MAX_FILLED {
        Some(Break::Lost(lost_samples.round() as usize))
    } else {
        Some(Break::Gap(seconds))
    }
}
