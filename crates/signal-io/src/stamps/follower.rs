//! Following one column of stamps or counts, row by row.
//!
//! A row's *lateness* is how many periods after its due time it is stamped. A stamp may be late, as
//! when a computer stamps samples on arrival, but never early. So the least lateness of the recent
//! rows, the *floor*, follows the true clock. Samples were lost where the lateness leaves the floor
//! and stays away. Where it comes back, the rows were only held up, or their stamps are garbled.

use std::collections::VecDeque;

use super::MAX_FILLED;
use super::rate::{Fit, Line};
use super::spacing::Spacing;

/// A row waits for no more than this many later ones.
const MAX_WAITING: usize = 1 << 14;
const ALLOWANCE_PER_ROW: usize = 32;
/// A reading further than this many periods from its due one is no reading at all.
const MAX_LATENESS: f64 = 1e15;

/// What was found for one row.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Verdict {
    /// The samples that were lost before it.
    pub(super) lost: f64,
    pub(super) has_restarted: bool,
    pub(super) is_garbled: bool,
    /// The periods since the first row, by the floor.
    pub(super) periods: f64,
}

#[derive(Clone, Copy)]
struct Row {
    reading: f64,
    /// Its place among the rows, with the samples that another clock knows to be lost.
    number: f64,
    /// How many of those come just before it.
    skipped: f64,
}

/// What the rows after one that is out of step have shown so far.
#[derive(Clone, Copy)]
struct Doubt {
    seen: usize,
    /// The least of their heights over the floor, and the position of the row that has it.
    lowest: f64,
    lowest_at: usize,
}

enum Outcome {
    /// The waiting row at this position is back at the floor.
    Returns(usize),
    /// The rows stay this many periods over the floor, or under it.
    Stays(f64),
}

pub(super) struct Follower {
    pub(super) spacing: Spacing,
    waiting: VecDeque<Row>,
    next_number: f64,
    /// The last row that was in step, and its lateness.
    anchor: Option<(Row, f64)>,
    /// The least lateness in the window of rows before this one, and in this one so far.
    floors: [f64; 2],
    rows_in_window: usize,
    /// All the samples that this clock has found to be lost.
    lost: f64,
    /// Whether the floor has moved since the last row that was in step.
    has_moved: bool,
    /// How many more rows it may look ahead to. This keeps the work in proportion to the rows.
    allowance: usize,
    doubt: Option<Doubt>,
    /// How many waiting rows come before one that is known to be back at the floor.
    excused: usize,
    line: Line,
}

impl Follower {
    pub(super) fn new(spacing: Spacing) -> Self {
        Self {
            spacing,
            waiting: VecDeque::new(),
            next_number: 0.0,
            anchor: None,
            floors: [0.0; 2],
            rows_in_window: 0,
            lost: 0.0,
            has_moved: false,
            allowance: MAX_WAITING,
            doubt: None,
            excused: 0,
            line: Line::default(),
        }
    }

    /// Takes a row before which this many samples are known to be `skipped`.
    pub(super) fn push(&mut self, reading: f64, skipped: f64) {
        let number = self.next_number + skipped;
        self.next_number = number + 1.0;
        self.waiting.push_back(Row { reading, number, skipped });
    }

    pub(super) fn fit(&self) -> Option<Fit> {
        self.line.fit(&self.spacing)
    }

    /// The verdict on the first waiting row, unless it depends on rows that are still to come.
    pub(super) fn judge(&mut self, has_ended: bool) -> Option<Verdict> {
        let row = *self.waiting.front()?;
        let mut verdict = Verdict { lost: row.skipped, ..Verdict::default() };
        if self.excused == 0 && self.is_out_of_step(row) {
            match self.look_ahead(has_ended)? {
                Outcome::Returns(position) => self.excused = position,
                Outcome::Stays(height) => self.move_floor(row, height, &mut verdict),
            }
        }
        if self.excused > 0 {
            verdict.is_garbled = self.is_out_of_order(row, self.waiting[self.excused]);
            self.excused -= 1;
        } else if !verdict.is_garbled && !self.height_of(row).is_nan() {
            self.accept(row);
        }
        self.waiting.pop_front();
        self.allowance = (self.allowance + ALLOWANCE_PER_ROW).min(MAX_WAITING);
        verdict.periods = row.number + self.lost + self.floor();
        Some(verdict)
    }

    fn floor(&self) -> f64 {
        self.floors[0].min(self.floors[1])
    }

    /// How far its lateness is over the floor. It is NaN if the row has no reading.
    fn height_of(&self, row: Row) -> f64 {
        let (anchor, lateness) = self.anchor.unwrap_or((row, 0.0));
        let periods = (row.reading - anchor.reading) / self.spacing.period;
        let mut height = lateness + periods - (row.number - anchor.number) - self.floor();
        if let Some(cycle) = &self.spacing.cycle {
            height = (height - cycle.start).rem_euclid(cycle.end - cycle.start) + cycle.start;
        }
        if height.abs() < MAX_LATENESS { height } else { f64::NAN }
    }

    /// A slow drift away from the floor is not out of step. It takes a jump.
    fn is_out_of_step(&self, row: Row) -> bool {
        let Some((_, lateness)) = self.anchor else { return false };
        let height = self.height_of(row);
        let jump = height - (lateness - self.floor());
        let Spacing { least_loss, burst, .. } = self.spacing;
        // The first row of a burst is as late as the burst is long.
        (height < -least_loss || height > burst + least_loss) && jump.abs() > least_loss / 2.0
    }

    /// Whether it is stamped well before the last good row, or well after a `later` good one.
    fn is_out_of_order(&self, row: Row, later: Row) -> bool {
        let ahead_of_later =
            self.height_of(row) - self.height_of(later) - (later.number - row.number);
        self.height_of(row) < -self.spacing.wild || ahead_of_later > self.spacing.wild
    }

    /// Rows that were held up come in a rush, so it goes on looking for as long as they catch up.
    fn look_ahead(&mut self, has_ended: bool) -> Option<Outcome> {
        let Spacing { least_loss, patience, .. } = self.spacing;
        let first = self.height_of(self.waiting[0]);
        let mut doubt = self.doubt.take().unwrap_or(Doubt { seen: 1, lowest: first, lowest_at: 0 });
        while doubt.seen <= doubt.lowest_at + patience && doubt.seen < self.allowance {
            let Some(&row) = self.waiting.get(doubt.seen) else {
                if has_ended {
                    break;
                }
                self.doubt = Some(doubt);
                return None;
            };
            let height = self.height_of(row);
            // After a row that is too early, any row that is not will do.
            let is_back = height >= -least_loss && (first < 0.0 || height <= least_loss);
            if is_back {
                return Some(Outcome::Returns(doubt.seen));
            }
            if 0.0 < height && height < doubt.lowest {
                let is_catching_up = height < doubt.lowest - 0.5;
                if is_catching_up {
                    doubt.lowest_at = doubt.seen;
                }
                doubt.lowest = height;
            }
            doubt.seen += 1;
        }
        self.allowance = self.allowance.saturating_sub(doubt.seen);
        Some(Outcome::Stays(doubt.lowest))
    }

    /// Goes on from `row`, now that the lateness is known to have moved by `height` for good.
    fn move_floor(&mut self, row: Row, height: f64, verdict: &mut Verdict) {
        let Some((anchor, lateness)) = self.anchor else { return };
        let is_wild = height.abs() > self.spacing.wild;
        // Nothing bears out a jump to the last row.
        if is_wild && self.waiting.len() == 1 {
            verdict.is_garbled = true;
            return;
        }
        // Nor one from the first, which may be left over from before a board was reset.
        let is_first_at_fault = is_wild && anchor.number == 0.0;
        if height > 0.0 && !is_first_at_fault {
            verdict.lost += height;
            self.lost += height.round();
        }
        verdict.has_restarted = height < 0.0 && is_wild && !is_first_at_fault;
        // A short loss among exact stamps is a whole number of samples, so the line goes on through it.
        let is_counted = self.spacing.is_exact && (0.0..=MAX_FILLED).contains(&height);
        if !is_counted {
            self.line.end_run();
        }
        let shift = if is_counted { height.round() } else { height };
        self.anchor = Some((anchor, lateness - shift));
        self.has_moved = true;
        // A stamp may be garbled just where samples were lost.
        verdict.is_garbled =
            self.waiting.get(1).is_some_and(|&next| self.is_out_of_order(row, next));
    }

    fn accept(&mut self, row: Row) {
        let lateness = self.height_of(row) + self.floor();
        let previous = self.anchor.replace((row, lateness));
        match (self.spacing.least_wait, previous) {
            (None, _) => self.line.add(row.number + self.lost, lateness),
            // Of a burst, only the last row is stamped near its own time.
            (Some(wait), Some((last, its_lateness)))
                if row.reading - last.reading > wait && !self.has_moved =>
            {
                self.line.add(last.number + self.lost, its_lateness);
            }
            _ => {}
        }
        self.has_moved = false;
        self.floors[1] = self.floors[1].min(lateness);
        self.rows_in_window += 1;
        if self.rows_in_window >= self.spacing.window {
            self.floors = [self.floors[1], lateness];
            self.rows_in_window = 0;
        }
    }
}
