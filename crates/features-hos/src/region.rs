//! Which bins are computed, and how they are laid out in memory.

use std::ops::{Range, RangeInclusive};

use dsp_core::Error;

/// Values of l in a panel.
pub(crate) const PANEL: usize = 32;
/// Values of m in a tile.
pub(crate) const TILE_ROWS: usize = 4;
/// What an error asks of a band that is too narrow.
pub(crate) const WIDE_ENOUGH: &str = "an octave or wider; change min_hz or max_hz";

/// The bins (l, m) of a bispectrum.
///
/// For a real signal all of it follows by symmetry from the triangle 1 ≤ m ≤ l, l + m ≤ nfft/2,
/// which holds nfft²/16 bins.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Region {
    nfft: usize,
    /// The least l or m.
    lowest: usize,
    /// The greatest l + m.
    highest: usize,
    /// Whether only m ≤ l is kept.
    folded: bool,
}

impl Region {
    /// The largest `nfft`. Its bispectrum takes 270 MB.
    pub const MAX_NFFT: usize = 16_384;

    /// The whole non-redundant triangle.
    pub fn new(nfft: usize) -> Result<Self, Error> {
        let allowed = format_args!("4 to {}; change frame_seconds or the rate", Self::MAX_NFFT);
        Error::require((4..=Self::MAX_NFFT).contains(&nfft), "nfft", nfft, allowed)?;
        Ok(Self { nfft, lowest: 1, highest: nfft / 2, folded: true })
    }

    /// The part in which l, m and l + m all lie within `bins`.
    pub fn within(self, bins: RangeInclusive<usize>) -> Result<Self, Error> {
        let lowest = self.lowest.max(*bins.start());
        let highest = self.highest.min(*bins.end());
        let band = format_args!("bins {lowest} to {highest}");
        Error::require(lowest <= highest / 2, "the band", band, WIDE_ENOUGH)?;
        Ok(Self { lowest, highest, ..self })
    }

    /// Extends the region to both sides of the diagonal, as a cross-bispectrum needs.
    pub fn unfolded(self) -> Self {
        Self { folded: false, ..self }
    }

    /// Every (l, m), ordered by m and then by l.
    pub fn bins(self) -> impl Iterator<Item = (usize, usize)> {
        self.rows().flat_map(move |m| self.row(m).map(move |l| (l, m)))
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
        let last = if self.folded { self.highest / 2 } else { self.highest - self.lowest };
        self.lowest..last + 1
    }

    /// The values of l that go with `m`.
    pub fn row(self, m: usize) -> Range<usize> {
        let first = if self.folded { m } else { self.lowest };
        if self.rows().contains(&m) { first..self.highest - m + 1 } else { 0..0 }
    }

    /// Whether only m ≤ l is kept.
    pub(crate) fn is_folded(self) -> bool {
        self.folded
    }

    /// Values in a spectrum.
    pub(crate) fn spectrum_len(self) -> usize {
        self.nfft / 2 + 1
    }

    /// The lowest bin on either axis, from which panels and tiles are counted.
    pub(crate) fn origin(self) -> usize {
        self.lowest
    }

    /// The strips of [`PANEL`] values of l that cover the region.
    pub(crate) fn panels(self) -> Vec<Panel> {
        let mut panels = Vec::new();
        let mut first_row = 0;
        for first_l in self.row(self.origin()).step_by(PANEL) {
            let overlaps = |m: &usize| {
                let row = self.row(*m);
                row.start < first_l + PANEL && first_l < row.end
            };
            let row_count = self.rows().take_while(overlaps).count().next_multiple_of(TILE_ROWS);
            panels.push(Panel { first_l, rows: first_row..first_row + row_count });
            first_row += row_count;
        }
        panels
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
