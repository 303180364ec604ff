//! The timeline of a file whose rows are being placed.

use dsp_core::Piece;

use super::{Break, Placing};
use crate::{Moment, WallClock};

/// The wall clock is tied again once it is this many periods off, and this many seconds.
const TIE_PERIODS: f64 = 1.5;
const TIE_SECONDS: f64 = 0.002;

/// Is given each row's placing, and keeps what the recording needs of them.
pub(crate) struct Ledger {
    rate: f64,
    rows: usize,
    /// The samples so far, with those that stand for lost ones.
    pub(crate) stored: usize,
    /// The pieces that follow a gap.
    pub(crate) pieces: Vec<Piece>,
    /// The same for every loss, with offsets that count rows alone.
    row_pieces: Vec<Piece>,
    pub(crate) clock: WallClock,
    gap_seconds: f64,
    /// The samples that were lost, the places at which that happened, and the garbled stamps.
    lost: f64,
    losses: usize,
    garbled: usize,
}

impl Ledger {
    pub(crate) fn new(rate: f64, start: Option<Moment>) -> Self {
        Self {
            rate,
            rows: 0,
            stored: 0,
            pieces: Vec::new(),
            row_pieces: Vec::new(),
            clock: WallClock::of_stamps(start),
            gap_seconds: 0.0,
            lost: 0.0,
            losses: 0,
            garbled: 0,
        }
    }

    pub(crate) fn add(&mut self, placing: Placing) {
        match placing.before {
            Some(Break::Lost(samples)) => self.stored += samples,
            Some(Break::Gap(seconds)) => self.gap_seconds += seconds,
            None => {}
        }
        let offset = self.stored as f64 / self.rate;
        let time = offset + self.gap_seconds;
        if let Some(before) = placing.before {
            self.row_pieces.push(Piece { start: time, offset: self.rows as f64 / self.rate });
            match before {
                Break::Lost(samples) => {
                    self.lost += samples as f64;
                    self.losses += 1;
                }
                Break::Gap(_) => self.pieces.push(Piece { start: time, offset }),
            }
        }
        if let Some(elapsed) = placing.elapsed
            && (elapsed - time - self.clock.latest_lead()).abs()
                > TIE_SECONDS.max(TIE_PERIODS / self.rate)
        {
            self.clock.tie(time, elapsed);
        }
        self.garbled += usize::from(placing.is_garbled);
        self.rows += 1;
        self.stored += 1;
    }

    /// When the row with this number was recorded.
    pub(crate) fn time_of(&self, row: usize) -> f64 {
        Piece::time_of(&self.row_pieces, row as f64 / self.rate)
    }

    /// Whether any sample has to be marked as missing.
    pub(crate) fn has_missing(&self) -> bool {
        self.losses + self.garbled > 0
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.losses > 0 {
            let Self { lost, losses, .. } = self;
            notes.push(format!(
                "its stamps or its counter show lost samples: {lost}, in {losses} places"
            ));
        }
        if self.garbled > 0 {
            notes
                .push(format!("rows with a garbled time stamp count as missing: {}", self.garbled));
        }
        notes
    }
}
