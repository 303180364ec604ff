//! The bins of a rectangle of frequencies.

use std::ops::Range;

use dsp_core::Error;

/// In bins. It keeps an edge that lies on a bin from being rounded past it.
const ROUNDING_SLACK: f64 = 1e-6;

/// The bins whose frequencies lie within `[low, high]`, up to the Nyquist rate.
pub(super) fn bins_within(
    name: &'static str,
    [low, high]: [f64; 2],
    nfft: usize,
    rate: f64,
) -> Result<Range<usize>, Error> {
    let step = rate / nfft as f64;
    let first = (low / step - ROUNDING_SLACK).ceil() as usize;
    let last = ((high / step + ROUNDING_SLACK) as usize).min(nfft / 2);
    let allowed =
        format_args!("a range that holds a bin; they are {step} Hz apart, up to {} Hz", rate / 2.0);
    Error::require(
        low >= 0.0 && low <= high && first <= last,
        name,
        format_args!("{low} to {high} Hz"),
        allowed,
    )?;
    Ok(first..last + 1)
}

#[derive(Debug, Clone)]
pub(crate) struct Grid {
    pub(crate) f1: Range<usize>,
    pub(crate) f2: Range<usize>,
    nfft: usize,
    rate: f64,
}

impl Grid {
    pub(crate) fn new(f1: [f64; 2], f2: [f64; 2], nfft: usize, rate: f64) -> Result<Self, Error> {
        let grid = Self {
            f1: bins_within("f1", f1, nfft, rate)?,
            f2: bins_within("f2", f2, nfft, rate)?,
            nfft,
            rate,
        };
        let allowed = format_args!(
            "a range in which f2 can be at least f1, with their sum up to {} Hz",
            rate / 2.0
        );
        let seen = format_args!("{} to {} Hz", f2[0], f2[1]);
        Error::require(!grid.row(grid.f1.start).is_empty(), "f2", seen, allowed)?;
        Ok(grid)
    }

    /// The bins of f2 that go with this one of `f1`: those that are no lower, and whose sum with it exists.
    pub(crate) fn row(&self, f1: usize) -> Range<usize> {
        self.f2.start.max(f1)..self.f2.end.min((self.nfft / 2 + 1).saturating_sub(f1))
    }

    /// How many bins of each spectrum are read.
    pub(super) fn reach(&self) -> usize {
        (self.f1.end + self.f2.end).min(self.nfft / 2 + 1)
    }

    pub(super) fn hertz(&self, bins: &Range<usize>) -> Vec<f64> {
        bins.clone().map(|bin| bin as f64 * self.rate / self.nfft as f64).collect()
    }
}
