//! The bispectrum, divided so that it measures coupling and not amplitude.

use std::fmt;

use dsp_core::{Complex, Error};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::kernel::BLOCK_FRAMES;
use crate::region::PANEL;
use crate::{Accumulator, Bispectrum, Real, Region};

/// A block's peak counts as at least this, so that a silent block can be scaled by it.
const MIN_PEAK: f64 = 1e-100;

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
    joint: Accumulator<T>,
    /// For each of the three spectra, each bin's sum of squares or cubes.
    moments: [Vec<f64>; 3],
    /// Working memory: for each of the three spectra, its factor of `joint` in the current block.
    joint_factors: [Vec<Complex<T>>; 3],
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
        Self {
            normalisation,
            triples: Accumulator::new(region),
            joint: Accumulator::new(region),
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
        let step = BLOCK_FRAMES * self.moments[0].len();
        for start in (0..spectra[0].len()).step_by(step) {
            let blocks = spectra.map(|all| &all[start..all.len().min(start + step)]);
            self.add_divisors(blocks)?;
        }
        Ok(())
    }

    fn add_divisors(&mut self, spectra: [&[Complex<T>]; 3]) -> Result<(), Error> {
        use Normalisation::{Hagihira, Haubrich, KimPowers, Threenorm};
        let real = |value: f64| Complex::new(T::nearest(value), T::default());
        // Factors are taken relative to the peak, so that squaring cannot leave the range of `T`.
        // The gain undoes that.
        let mut gain = 1.0;
        for (role, block) in spectra.into_iter().enumerate() {
            let moments = &mut self.moments[role];
            let factors = &mut self.joint_factors[role];
            let is_sum_frequency = role == 2;
            factors.clear();
            match self.normalisation {
                Haubrich => add_moments(moments, block, |power| power),
                Threenorm => add_moments(moments, block, |power| power * power.sqrt()),
                KimPowers if is_sum_frequency => {
                    add_moments(moments, block, |power| power);
                    factors.resize(block.len(), real(1.0));
                }
                KimPowers => {
                    let scale = T::peak(block).max(MIN_PEAK).powi(-2);
                    factors.extend(block.iter().map(|x| real(power(x) * scale)));
                    gain /= scale;
                }
                Hagihira => {
                    let scale = T::peak(block).max(MIN_PEAK).recip();
                    factors.extend(block.iter().map(|x| real(power(x).sqrt() * scale)));
                    gain /= scale;
                }
            }
        }
        let factors = self.joint_factors.each_ref().map(Vec::as_slice);
        self.joint.add_products::<true>(factors, gain)
    }

    /// The bicoherence of the frames added. A bin with nothing to divide by is 0.
    pub fn finish(self) -> Bicoherence {
        use Normalisation::{Hagihira, Haubrich, KimPowers, Threenorm};
        let bispectrum = self.triples.finish();
        let joint = self.joint.finish();
        let root = if self.normalisation == Threenorm { f64::cbrt } else { f64::sqrt };
        let [first, second, third] =
            self.moments.map(|sums| sums.into_iter().map(root).collect::<Vec<_>>());
        let root_frames = (bispectrum.frames as f64).sqrt();
        // Rounding alone could take the bounded ones just past 1.
        let upper_bound = if self.normalisation == Haubrich { f64::MAX } else { 1.0 };

        let mut values = vec![[0.0; PANEL]; bispectrum.sums.records().len()];
        for run in bispectrum.runs() {
            let [re, im] = &bispectrum.sums.records()[run.row];
            let [joint, _] = &joint.sums.records()[run.row];
            for (lane, l) in run.lanes.zip(run.first_l..) {
                let separate = || first[l] * second[run.m] * third[l + run.m];
                let divisor = match self.normalisation {
                    KimPowers => joint[lane].sqrt() * third[l + run.m],
                    Hagihira => joint[lane],
                    Threenorm => separate(),
                    Haubrich => separate() / root_frames,
                };
                let magnitude = (re[lane] * re[lane] + im[lane] * im[lane]).sqrt();
                values[run.row][lane] =
                    if divisor > 0.0 { (magnitude / divisor).min(upper_bound) } else { 0.0 };
            }
        }
        Bicoherence { bispectrum, values }
    }
}

fn power<T: Real>(value: &Complex<T>) -> f64 {
    Complex::<f64>::new(value.re.into(), value.im.into()).norm_sqr()
}

/// Adds `term` of each bin's power, in every frame of `block`, to that bin's sum.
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
    /// Laid out as the bispectrum's rows are.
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
