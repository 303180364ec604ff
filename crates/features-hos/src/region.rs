//! Which bins are computed, and how they are laid out in memory.

use std::ops::Range;

use dsp_core::Error;

/// Values of l in a panel.
pub(crate) const PANEL: usize = 32;
/// Values of m in a tile.
pub(crate) const TILE_ROWS: usize = 4;

/// The bins (l, m) of a bispectrum.
///
/// For a real signal all of it follows by symmetry from the triangle 1 ≤ m ≤ l, l + m ≤ nfft/2,
/// which holds nfft²/16 bins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region {
    nfft: usize,
}

impl Region {
    /// The largest `nfft`. Its bispectrum takes 270 MB.
    pub const MAX_NFFT: usize = 16_384;

    /// The whole non-redundant triangle.
    pub fn new(nfft: usize) -> Result<Self, Error> {
        let allowed = format_args!("4 to {}; change frame_seconds or the rate", Self::MAX_NFFT);
        Error::require((4..=Self::MAX_NFFT).contains(&nfft), "nfft", nfft, allowed)?;
        Ok(Self { nfft })
    }

    /// The length of the FFT.
    pub fn nfft(self) -> usize {
        self.nfft
    }

    /// The number of bins.
    pub fn size(self) -> usize {
        self.rows().map(|m| self.row(m).len()).sum()
    }

    /// The values of m.
    pub fn rows(self) -> Range<usize> {
        1..self.nfft / 4 + 1
    }

    /// The values of l that go with `m`.
    pub fn row(self, m: usize) -> Range<usize> {
        if self.rows().contains(&m) { m..self.nfft / 2 - m + 1 } else { 0..0 }
    }

    /// Values in a spectrum.
    pub(crate) fn spectrum_len(self) -> usize {
        self.nfft / 2 + 1
    }

    /// The lowest bin on either axis, from which panels and tiles are counted.
    pub(crate) fn origin(self) -> usize {
        self.rows().start
    }

    /// The strips of [`PANEL`] values of l that cover the region.
    pub(crate) fn panels(self) -> Vec<Panel> {
        let mut stored = 0;
        let panel = |first_l: usize| {
            let overlaps = |m: &usize| {
                let row = self.row(*m);
                row.start < first_l + PANEL && first_l < row.end
            };
            let count = self.rows().take_while(overlaps).count().next_multiple_of(TILE_ROWS);
            stored += count;
            Panel { first_l, rows: stored - count..stored }
        };
        self.row(self.origin()).step_by(PANEL).map(panel).collect()
    }
}

/// A strip of the region, stored as one row for each m from the origin up.
#[derive(Debug, Clone)]
pub(crate) struct Panel {
    pub(crate) first_l: usize,
    /// Where its rows stand among those of all panels.
    pub(crate) rows: Range<usize>,
}

impl Panel {
    /// The lanes of row `m` that lie inside `region`.
    #[inline(always)]
    pub(crate) fn lanes(&self, region: Region, m: usize) -> Range<usize> {
        let lane = |l: usize| l.saturating_sub(self.first_l).min(PANEL);
        let row = region.row(m);
        lane(row.start)..lane(row.end)
    }
}
