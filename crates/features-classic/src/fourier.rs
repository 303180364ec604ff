//! A window's Fourier coefficients, in which a band of the signal is a slice.

use std::ops::Range;

use dsp_core::{Complex, Error, Spectrum, SpectrumScratch};

/// The Fourier transform of windows of one length.
#[derive(Debug)]
pub(crate) struct Fourier {
    spectrum: Spectrum<f64>,
    /// The Hz from one bin to the next.
    spacing: f64,
}

impl Fourier {
    pub(crate) fn new(length: usize, rate: f64) -> Result<Self, Error> {
        Ok(Self {
            spectrum: Spectrum::new(vec![1.0; length], length)?,
            spacing: rate / length as f64,
        })
    }

    /// Each bin's real and imaginary part, once the mean is removed. By Parseval's theorem, the dot product of
    /// two signals' coefficients in a band is that of their parts in the band, times half their length.
    pub(crate) fn coefficients(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        let mut bins = vec![Complex::ZERO; self.spectrum.bins()];
        self.spectrum.transform(samples, &mut bins, &mut SpectrumScratch::default())?;
        Ok(bins.iter().flat_map(|bin| [bin.re, bin.im]).collect())
    }

    /// Where the coefficients are from `low` Hz to just under `high`.
    pub(crate) fn band(&self, [low, high]: [f64; 2]) -> Range<usize> {
        const ROUNDING: f64 = 1e-9;
        let position = |hertz: f64| {
            2 * ((hertz / self.spacing - ROUNDING).ceil() as usize).min(self.spectrum.bins())
        };
        position(low)..position(high)
    }
}
