//! The kernel: sums of triple products over frames.
//!
//! Frames are taken a block at a time and packed. The region is cut into panels of 32 values of
//! l, and each panel into tiles of four values of m. A tile's sums stay in registers for a pass over
//! some of those frames: lanes run along l, X(m) is broadcast, and X(l + m) is an unaligned load.
//!
//! Each frame's X(l + m) is stored twice, in overlapping records, so that no load crosses one. Loads
//! are nearly as scarce as arithmetic, so passes are short, and tiles go down a strip two vectors wide.
//!
//! X(l) X(m) takes three multiplications by Gauss's method, whose extra additions are done once
//! while packing. A triple product therefore costs seven operations.
//!
//! With AVX-512 every unaligned load crosses a cache line. Inside the region a tile is then two rows
//! that lie a vector's width apart, whose X(l + m) partly coincide. That leaves registers enough for
//! Gauss's method on the second product too: six multiplications, and two additions that processors
//! with separate adders do at no cost.
//!
//! Threads take whole panels, and each bin adds its frames in order, so the thread count cannot
//! change a result.

mod pack;
pub(crate) mod real;
mod tile;

use std::fmt;

use dsp_core::{Complex, Error};
use fearless_simd::dispatch;
use rayon::prelude::*;

use crate::{Bispectrum, InstructionSet, Real, Region};
use pack::Packed;

/// The most frames that are packed together.
pub(crate) const BLOCK_FRAMES: usize = 64;
/// Frames summed in registers before the sums are added to the `f64` totals. All that a strip reads of
/// so many stays in the first-level cache.
const PASS_FRAMES: usize = 32;
/// Up to this `nfft` a block is one pass. Past it, fetching the totals for each would cost more.
const ONE_PASS_MAX_NFFT: usize = 1024;

/// Adds spectra into a bispectrum, in memory that does not depend on their number.
///
/// ```
/// use dsp_core::Complex;
/// use features_hos::{Accumulator, Region};
///
/// // Two frames of nfft 8, so five bins each.
/// let spectra = [Complex::new(0.0f32, 2.0); 10];
/// let mut accumulator = Accumulator::new(Region::new(8)?);
/// accumulator.add(&spectra)?;
/// assert_eq!(accumulator.bispectrum().get(3, 1), Some(Complex::new(0.0, 8.0)));
/// # Ok::<(), dsp_core::Error>(())
/// ```
pub struct Accumulator<T> {
    bispectrum: Bispectrum,
    packed: Packed<T>,
}

impl<T> fmt::Debug for Accumulator<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Accumulator")
            .field("region", &self.bispectrum.region)
            .field("frames", &self.bispectrum.frames)
            .finish_non_exhaustive()
    }
}

/// Copies the sum, and not the working memory.
impl<T: Real> Clone for Accumulator<T> {
    fn clone(&self) -> Self {
        Self { bispectrum: self.bispectrum.clone(), packed: Packed::default() }
    }
}

impl<T: Real> Accumulator<T> {
    /// An empty sum that uses the processor's fastest instructions.
    pub fn new(region: Region) -> Self {
        Self::with_instruction_set(region, InstructionSet::best())
    }

    /// An empty sum that uses the given instructions.
    pub fn with_instruction_set(region: Region, instruction_set: InstructionSet) -> Self {
        Self { bispectrum: Bispectrum::empty(region, instruction_set), packed: Packed::default() }
    }

    /// Adds frames, given as one spectrum after another, each of bins 0 to nfft/2.
    pub fn add(&mut self, spectra: &[Complex<T>]) -> Result<(), Error> {
        self.add_cross([spectra; 3])
    }

    /// Adds X(l) Y(m) Z*(l + m) for the same frames of three signals.
    pub fn add_cross(&mut self, spectra: [&[Complex<T>]; 3]) -> Result<(), Error> {
        let Bispectrum { region, panels, sums, frames, is_cross, instruction_set } =
            &mut self.bispectrum;
        let region = *region;
        let level = instruction_set.level;
        let bins = region.spectrum_len();
        let length = spectra[0].len();
        let is_whole_frames =
            length.is_multiple_of(bins) && spectra.iter().all(|other| other.len() == length);
        let allowed =
            format_args!("a multiple of nfft/2 + 1 = {bins}, and the same for each signal");
        Error::require(is_whole_frames, "the number of spectral values", length, allowed)?;
        *is_cross |= spectra.iter().any(|&other| !std::ptr::eq(other, spectra[0]));

        let step =
            bins * if region.nfft() <= ONE_PASS_MAX_NFFT { PASS_FRAMES } else { BLOCK_FRAMES };
        for start in (0..length).step_by(step) {
            let block = spectra.map(|all| &all[start..length.min(start + step)]);
            let packed = &mut self.packed;
            dispatch!(level, _simd => packed.fill(region, block))?;
            // Each panel is given its own rows of the totals.
            let mut rest = sums.records_mut();
            let strips = panels.iter().filter_map(|panel| rest.split_off_mut(..panel.rows.len()));
            let jobs: Vec<_> = panels.iter().zip(strips).collect();
            let packed = &*packed;
            jobs.into_par_iter().with_max_len(1).for_each(|(panel, rows)| {
                dispatch!(level, simd => {
                    tile::add_panel(simd, region, panel, packed, rows)
                });
            });
            *frames += packed.frames;
        }
        Ok(())
    }

    /// The mean of the frames added so far.
    pub fn bispectrum(&self) -> &Bispectrum {
        &self.bispectrum
    }

    /// The mean of the frames added.
    pub fn finish(self) -> Bispectrum {
        self.bispectrum
    }
}
