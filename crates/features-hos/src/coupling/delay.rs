//! The delay between two channels, by the four methods of Nikias and Pan.
//!
//! If y is x delayed by τ, then Bxyx(f1, f2) is Bxxx(f1, f2) turned by −2π f2 τ. Each method takes that
//! turn out of the bispectra, sums it over f1, and transforms it back to time.

use std::ops::Range;

use dsp_core::{Complex, Error, inverse_transform};
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::grid::bins_within;
use super::row::{Rows, Terms};
use super::spectra::Spectra;
use super::{Epochs, ROUNDING, Triple, check_size};

/// The most triple products in one call, which is about an hour's work.
const MAX_PRODUCTS: f64 = 1e13;
/// Taking the phase of a sum costs as much as adding this many epochs to it.
const EPOCHS_IN_PHASE: usize = 50;

/// How Bxyx is compared with the channels' own bispectra.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DelayMethod {
    /// Its phase, less that of Bxxx.
    #[default]
    I,
    /// Its phase, less the mean of those of Bxxx and Byyy.
    II,
    /// Its ratio to Bxxx.
    III,
    /// Its ratio to the geometric mean of Bxxx and Byyy.
    IV,
}

impl DelayMethod {
    /// The method with this `number`, from 1 to 4.
    pub fn numbered(number: usize) -> Result<Self, Error> {
        Error::require((1..=4).contains(&number), "method", number, "from 1 to 4")?;
        Ok([Self::I, Self::II, Self::III, Self::IV][number - 1])
    }

    fn uses_both_channels(self) -> bool {
        matches!(self, Self::II | Self::IV)
    }

    /// The value's phase alone, if the method ignores magnitudes.
    fn weighted(self, value: Complex<f64>) -> Complex<f64> {
        let size = value.norm_sqr().sqrt();
        if matches!(self, Self::I | Self::II) && size > 0.0 { value / size } else { value }
    }

    /// What Bxyx is multiplied by for one channel's own bispectrum.
    fn factor(self, bispectrum: Complex<f64>) -> Complex<f64> {
        let divisor =
            self.weighted(if self.uses_both_channels() { bispectrum.sqrt() } else { bispectrum });
        if divisor.norm_sqr() > 0.0 { divisor.inv() } else { Complex::default() }
    }
}

/// How delays are estimated.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DelaySettings {
    /// The method.
    pub method: DelayMethod,
    /// The lowest and the highest frequency used, in Hz. If unset, all are.
    pub band: Option<[f64; 2]>,
    /// Whether Byxx is taken from Bxyx, which removes the peak at 0 that one source in both channels gives.
    pub antisymmetrise: bool,
}

/// How strongly each pair of channels suggests each delay.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Delays {
    /// The delays that are tried, in seconds. One is positive if the target follows the seed.
    pub seconds: Vec<f64>,
    /// Pairs × delays.
    pub values: Array2<f64>,
}

impl Delays {
    /// For each pair, the delay with the highest value; or NaN if all are 0, as with a flat channel.
    pub fn strongest(&self) -> Vec<f64> {
        let of_pair = |row: ndarray::ArrayView1<'_, f64>| {
            let best = row.iter().zip(&self.seconds).max_by(|a, b| a.0.total_cmp(b.0));
            match best {
                Some((&value, &seconds)) if value > 0.0 => seconds,
                _ => f64::NAN,
            }
        };
        self.values.rows().into_iter().map(of_pair).collect()
    }
}

impl Epochs<'_> {
    /// The delays from the first to the second channel of each of `pairs`, up to an epoch's length either way.
    pub fn delay(&self, pairs: &[[usize; 2]], settings: &DelaySettings) -> Result<Delays, Error> {
        let &DelaySettings { method, band, antisymmetrise } = settings;
        // Padding keeps a delay from wrapping round.
        let length = self.length();
        let nfft = 2 * length + 1;
        check_size(
            "the number of results",
            &[pairs.len(), nfft],
            "use fewer pairs or shorter epochs",
        )?;
        let bins = bins_within("the band", band.unwrap_or([0.0, self.rate]), nfft, self.rate)?;
        let bispectra = (pairs.len() + self.samples.dim().1) as f64;
        let terms = (self.samples.dim().0 + EPOCHS_IN_PHASE) as f64;
        let products = (bins.len() as f64).powi(2) * bispectra * terms;
        let allowed = format_args!(
            "at most {MAX_PRODUCTS:e}; use a narrower band, shorter epochs or fewer pairs"
        );
        let seen = format_args!("{products:.1e}");
        Error::require(products <= MAX_PRODUCTS, "the number of products", seen, allowed)?;
        let spectra = Spectra::new(self, pairs.as_flattened(), nfft, 2 * bins.end - 1)?;

        // One f1 at a time, so that no whole bispectrum is ever held.
        let mut turns = vec![vec![Complex::default(); bins.len()]; pairs.len()];
        for f1 in bins.clone() {
            dsp_core::halt::check()?;
            let factors_of = |channel: usize| {
                if spectra.channels[channel].magnitudes.is_empty() {
                    return Vec::new();
                }
                let bispectrum = self.row(&spectra, [channel; 3], false, f1, &bins);
                bispectrum.into_iter().map(|value| method.factor(value)).collect()
            };
            let factors: Vec<Vec<_>> =
                (0..spectra.channels.len()).into_par_iter().map(factors_of).collect();
            turns
                .par_iter_mut()
                .zip(pairs)
                .filter(|(_, [x, y])| x != y || !antisymmetrise)
                .for_each(|(sums, &[x, y])| {
                    let cross = self.row(&spectra, [x, y, x], antisymmetrise, f1, &bins);
                    for (at, (sum, value)) in sums.iter_mut().zip(cross).enumerate() {
                        let turn = method.weighted(value) * factors[x][at];
                        *sum +=
                            if method.uses_both_channels() { turn * factors[y][at] } else { turn };
                    }
                });
        }

        let mut values = Array2::zeros((pairs.len(), nfft));
        for (mut row, sums) in values.rows_mut().into_iter().zip(turns) {
            let mut spectrum = vec![Complex::default(); nfft];
            spectrum[bins.clone()].copy_from_slice(&sums);
            inverse_transform(&mut spectrum);
            spectrum.rotate_right(length);
            for (out, value) in row.iter_mut().zip(spectrum) {
                *out = value.norm();
            }
        }
        let seconds = (0..nfft).map(|index| (index as f64 - length as f64) / self.rate).collect();
        Ok(Delays { seconds, values })
    }

    /// One row of a triple's bispectrum, but for a constant factor.
    fn row(
        &self,
        spectra: &Spectra,
        triple: Triple,
        antisymmetrise: bool,
        f1: usize,
        f2: &Range<usize>,
    ) -> Vec<Complex<f64>> {
        let [k, m, n] = triple;
        let terms = Terms { antisymmetrise, normalise: antisymmetrise };
        let mut rows = Rows::new(spectra, terms, self.instruction_set);
        rows.compute(&[k], [m, n], f1, f2.clone());
        let sums = rows.of(0);
        let unit = spectra.unit_of(triple);
        let value = |at: usize| {
            let [re, im] = [sums.re[at], sums.im[at]];
            // What is left of terms that cancel, as they do where f1 is f2, has no phase.
            let is_rounding = re.abs().max(im.abs()) < ROUNDING * sums.magnitude[at];
            Complex::new(f64::from(re), f64::from(im)) * if is_rounding { 0.0 } else { unit }
        };
        (0..f2.len()).map(value).collect()
    }
}
