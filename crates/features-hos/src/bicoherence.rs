//! The bispectrum, divided so that it measures coupling and not amplitude.

use std::fmt;

use dsp_core::{Complex, Error};
use fearless_simd::dispatch;
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::kernel::BLOCK_FRAMES;
use crate::kernel::real::{self, Factors, PADDING};
use crate::region::PANEL;
use crate::{Accumulator, Bispectrum, Real, Region};

/// A block's peak counts as at least this, so that a silent block can be scaled by it.
const MIN_PEAK: f64 = 1e-100;
/// A block's peak is scaled to this. Sums of its fourth power then fit `f32`, and those of far
/// weaker bins stay clear of denormals.
const SCALED_PEAK: f64 = (1 << 28) as f64;

/// What |B| is divided by. X₁, X₂ and X₃ are the values at l, m and l + m, and E is the mean
/// over frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Normalisation {
    /// √(E|X₁X₂|² E|X₃|²), after Kim and Powers. At most 1.
    KimPowers,
    /// E|X₁X₂X₃|, after Hagihira. At most 1.
    Hagihira,
    /// ∛(E|X₁|³ E|X₂|³ E|X₃|³). At most 1.
    Threenorm,
    /// √(E|X₁|² E|X₂|² E|X₃|²), after Haubrich. It can exceed 1.
    Haubrich,
}

/// Adds spectra into a bicoherence, in memory that does not depend on their number.
pub struct BicoherenceAccumulator<T> {
    normalisation: Normalisation,
    triples: Accumulator<T>,
    /// The part of the divisor that does not factor into one term for each frequency.
    /// It is laid out as the bispectrum's rows are.
    joint: Vec<[f64; PANEL]>,
    /// For each of the three spectra, each bin's sum of squares or cubes.
    moments: [Vec<f64>; 3],
    /// Working memory: for each of the three spectra, its factor of `joint` in the current block.
    joint_factors: [Vec<T>; 3],
}

impl<T> fmt::Debug for BicoherenceAccumulator<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BicoherenceAccumulator")
            .field("normalisation", &self.normalisation)
            .field("triples", &self.triples)
            .finish_non_exhaustive()
    }
}

impl<T: Real> BicoherenceAccumulator<T> {
    /// An empty sum.
    pub fn new(region: Region, normalisation: Normalisation) -> Self {
        let triples = Accumulator::new(region);
        Self {
            normalisation,
            joint: vec![[0.0; PANEL]; triples.bispectrum().sums.records().len()],
            triples,
            moments: std::array::from_fn(|_| vec![0.0; region.spectrum_len()]),
            joint_factors: Default::default(),
        }
    }

    /// See [`Accumulator::add`].
    pub fn add(&mut self, spectra: &[Complex<T>]) -> Result<(), Error> {
        self.add_cross([spectra; 3])
    }

    /// See [`Accumulator::add_cross`].
    pub fn add_cross(&mut self, spectra: [&[Complex<T>]; 3]) -> Result<(), Error> {
        self.triples.add_cross(spectra)?;
        let level = self.triples.bispectrum().instruction_set.level;
        let step = BLOCK_FRAMES * self.moments[0].len();
        for start in (0..spectra[0].len()).step_by(step) {
            let blocks = spectra.map(|all| &all[start..all.len().min(start + step)]);
            dispatch!(level, _simd => self.add_divisors(blocks));
        }
        Ok(())
    }

    #[inline(always)]
    fn add_divisors(&mut self, spectra: [&[Complex<T>]; 3]) {
        let bins = self.moments[0].len();
        let [at_l, at_m, at_sum] = &mut self.joint_factors;
        let factors = match self.normalisation {
            Normalisation::Haubrich => {
                for (moments, block) in self.moments.iter_mut().zip(spectra) {
                    add_moments(moments, block, |power| power);
                }
                return;
            }
            Normalisation::Threenorm => {
                for (moments, block) in self.moments.iter_mut().zip(spectra) {
                    add_moments(moments, block, |power| power * power.sqrt());
                }
                return;
            }
            Normalisation::KimPowers => {
                add_moments(&mut self.moments[2], spectra[2], |power| power);
                let l_gain = fill_factors(at_l, spectra[0], bins, |power| power);
                if std::ptr::eq(spectra[0], spectra[1]) {
                    Factors { at_l, at_m: at_l, at_sum: None, gain: l_gain * l_gain }
                } else {
                    let m_gain = fill_factors(at_m, spectra[1], bins, |power| power);
                    Factors { at_l, at_m, at_sum: None, gain: l_gain * m_gain }
                }
            }
            Normalisation::Hagihira => {
                let gain = fill_factors(at_l, spectra[0], bins, f64::sqrt)
                    * fill_factors(at_m, spectra[1], bins, f64::sqrt)
                    * fill_factors(at_sum, spectra[2], bins, f64::sqrt);
                Factors { at_l, at_m, at_sum: Some(at_sum), gain }
            }
        };
        real::add_products(self.triples.bispectrum(), factors, &mut self.joint);
    }

    /// The bicoherence of the frames added. A bin with nothing to divide by is 0.
    pub fn finish(self) -> Bicoherence {
        let level = self.triples.bispectrum().instruction_set.level;
        dispatch!(level, _simd => self.divided())
    }

    #[inline(always)]
    fn divided(self) -> Bicoherence {
        use Normalisation::{Hagihira, Haubrich, KimPowers, Threenorm};
        let bispectrum = self.triples.finish();
        let root = if self.normalisation == Threenorm { f64::cbrt } else { f64::sqrt };
        // The padding lets whole rows be divided, which vectorises.
        let [first, second, third] = self
            .moments
            .map(|sums| Vec::from_iter(sums.into_iter().map(root).chain([0.0; PADDING])));
        let root_frames = (bispectrum.frames as f64).sqrt();
        // Rounding alone could take the bounded ones just past 1.
        let upper_bound = if self.normalisation == Haubrich { f64::MAX } else { 1.0 };

        let mut values = self.joint;
        for run in bispectrum.runs() {
            let [re, im] = &bispectrum.sums.records()[run.row];
            let row = &mut values[run.row];
            let first_l = run.first_l - run.lanes.start;
            let at_l = &first[first_l..][..PANEL];
            let at_sum = &third[first_l + run.m..][..PANEL];
            let at_m = second[run.m];
            for lane in 0..PANEL {
                let divisor = match self.normalisation {
                    KimPowers => row[lane].sqrt() * at_sum[lane],
                    Hagihira => row[lane],
                    Threenorm => at_l[lane] * at_m * at_sum[lane],
                    Haubrich => at_l[lane] * at_m * at_sum[lane] / root_frames,
                };
                let magnitude = (re[lane] * re[lane] + im[lane] * im[lane]).sqrt();
                row[lane] =
                    if divisor > 0.0 { (magnitude / divisor).min(upper_bound) } else { 0.0 };
            }
        }
        Bicoherence { bispectrum, values }
    }
}

#[inline(always)]
fn power<T: Real>(value: &Complex<T>) -> f64 {
    Complex::<f64>::new(value.re.into(), value.im.into()).norm_sqr()
}

/// Lays out `term` of each bin's power, scaled to suit `T`. Gives the gain that undoes the scaling.
#[inline(always)]
fn fill_factors<T: Real>(
    factors: &mut Vec<T>,
    block: &[Complex<T>],
    bins: usize,
    term: impl Fn(f64) -> f64,
) -> f64 {
    let scale = (SCALED_PEAK / T::peak(block).max(MIN_PEAK)).powi(2);
    factors.resize(block.len() / bins * (bins + PADDING), T::default());
    for (frame_factors, frame) in
        factors.chunks_exact_mut(bins + PADDING).zip(block.chunks_exact(bins))
    {
        for (factor, value) in frame_factors.iter_mut().zip(frame) {
            *factor = T::nearest(term(power(value) * scale));
        }
    }
    term(scale).recip()
}

/// Adds `term` of each bin's power, in every frame of `block`, to that bin's sum.
#[inline(always)]
fn add_moments<T: Real>(sums: &mut [f64], block: &[Complex<T>], term: impl Fn(f64) -> f64) {
    for frame in block.chunks_exact(sums.len()) {
        for (sum, value) in sums.iter_mut().zip(frame) {
            *sum += term(power(value));
        }
    }
}

/// How strongly the phases at l, m and l + m are locked: 0 for not at all, and 1 for wholly.
///
/// This is the magnitude. Some authors give its square.
#[derive(Debug, Clone)]
pub struct Bicoherence {
    pub(crate) bispectrum: Bispectrum,
    /// Laid out as the bispectrum's rows are. Lanes outside the region hold no meaning.
    pub(crate) values: Vec<[f64; PANEL]>,
}

impl Bicoherence {
    /// The bispectrum that was divided.
    pub fn bispectrum(&self) -> &Bispectrum {
        &self.bispectrum
    }

    /// The value at (l, m), or `None` outside the region.
    pub fn get(&self, l: usize, m: usize) -> Option<f64> {
        self.bispectrum.place(l, m).map(|(row, lane)| self.values[row][lane])
    }

    /// Every (l, m, value), ordered by m and then by l.
    pub fn bins(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        self.bispectrum.region.bins().filter_map(|(l, m)| Some((l, m, self.get(l, m)?)))
    }

    /// A square array of side nfft/2 + 1, indexed `[l, m]`, with 0 outside the region.
    ///
    /// The bicoherence of one signal is mirrored across the diagonal. That of three is not.
    pub fn to_array(&self) -> Array2<f64> {
        self.bispectrum.square_array(self.bins())
    }

    /// The Kim–Powers bicoherence that one bin of stationary Gaussian noise exceeds with chance
    /// `alpha`, given a number of independent frames. Its square follows Beta(1, frames − 1).
    ///
    /// [`Estimator::significance_level`](crate::Estimator::significance_level) allows for overlap.
    pub fn significance_level(alpha: f64, independent_frames: f64) -> Result<f64, Error> {
        Error::require(alpha > 0.0 && alpha < 1.0, "alpha", alpha, "between 0 and 1")?;
        Ok(if independent_frames > 1.0 {
            (1.0 - alpha.powf((independent_frames - 1.0).recip())).sqrt()
        } else {
            1.0
        })
    }
}
