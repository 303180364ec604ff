//! Lays a block of spectra out in the order that tiles read them.

use dsp_core::{Complex, Error};

use crate::aligned::Aligned;
use crate::region::{PANEL, TILE_ROWS};
use crate::{Real, Region};

/// The block's peak is scaled to about 2³⁶. Sums of its cube then stay under the 2¹²⁷ of `f32`,
/// and bins 2⁷⁸ times weaker stay clear of denormals.
const PEAK_EXPONENT: i32 = 36;

/// X(l) for one panel and frame: re + im, im, re.
pub(super) type First<T> = [[T; PANEL]; 3];
/// X(m) for one tile and frame: re, −(re + im), im − re.
pub(super) type Second<T> = [[T; TILE_ROWS]; 3];
/// X(l + m) for two panels and one frame: re, im. Each overlaps the next by a panel.
pub(super) type Third<T> = [[T; 2 * PANEL]; 2];

/// One block of frames. In each array, all the frames of a panel or tile stand together.
#[derive(Default)]
pub(super) struct Packed<T> {
    pub(super) frames: usize,
    pub(super) first: Aligned<T, PANEL, 3>,
    pub(super) second: Vec<Second<T>>,
    pub(super) third: Aligned<T, { 2 * PANEL }, 2>,
    /// Undoes the scaling of a triple product.
    pub(super) unscale: f64,
    planes: [Vec<T>; 2],
}

impl<T: Real> Packed<T> {
    #[inline(always)]
    pub(super) fn fill(&mut self, region: Region, spectra: &[Complex<T>]) -> Result<(), Error> {
        let (bins, origin, zero) = (region.spectrum_len(), region.origin(), T::default());
        let frames = spectra.len() / bins;
        let scale = scale_for(spectra)?;
        self.unscale = scale.into().powi(-3);
        self.frames = frames;

        let panels = region.row(origin).len().div_ceil(PANEL);
        let tiles = region.rows().len().div_ceil(TILE_ROWS);
        let first = self.first.scratch(panels * frames);
        self.second.resize(tiles * frames, [[zero; TILE_ROWS]; 3]);
        let third = self.third.scratch(panels * frames);
        let [re, im] = &mut self.planes;
        re.resize(bins + 2 * PANEL, zero);
        im.resize(bins + 2 * PANEL, zero);

        for (frame, spectrum) in spectra.chunks_exact(bins).enumerate() {
            for ((re, im), x) in re.iter_mut().zip(im.iter_mut()).zip(spectrum) {
                (*re, *im) = (x.re * scale, x.im * scale);
            }
            for panel in 0..panels {
                let [re_l, im_l] = window::<T, PANEL>(re, im, origin + panel * PANEL);
                let sum = std::array::from_fn(|i| re_l[i] + im_l[i]);
                first[panel * frames + frame] = [sum, im_l, re_l];
                third[panel * frames + frame] = window(re, im, 2 * origin + panel * PANEL);
            }
            for tile in 0..tiles {
                let [re_m, im_m] = window::<T, TILE_ROWS>(re, im, origin + tile * TILE_ROWS);
                self.second[tile * frames + frame] = [
                    re_m,
                    std::array::from_fn(|i| -(re_m[i] + im_m[i])),
                    std::array::from_fn(|i| im_m[i] - re_m[i]),
                ];
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn window<T: Real, const N: usize>(re: &[T], im: &[T], at: usize) -> [[T; N]; 2] {
    let mut planes = [[T::default(); N]; 2];
    planes[0].copy_from_slice(&re[at..at + N]);
    planes[1].copy_from_slice(&im[at..at + N]);
    planes
}

/// A power of two, so that scaling by it rounds nothing.
#[inline(always)]
fn scale_for<T: Real>(spectra: &[Complex<T>]) -> Result<T, Error> {
    let peak = T::peak(spectra);
    if !peak.is_finite() {
        return Err(Error::OutOfRange);
    }
    let exponent = (f64::from(PEAK_EXPONENT) - peak.log2().ceil()).clamp(-126.0, 127.0);
    Ok(T::nearest(2f64.powi(exponent as i32)))
}
