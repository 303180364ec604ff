//! Lays a block of spectra out in the order that tiles read them.

use dsp_core::{Complex, Error};

use crate::aligned::Aligned;
use crate::region::{PANEL, TILE_ROWS};
use crate::{Real, Region};

/// The block's peak is scaled to about 2³⁶. Sums of its cube then stay under the 2¹²⁷ of `f32`,
/// and bins 2⁷⁸ times weaker stay clear of denormals.
const PEAK_EXPONENT: i32 = 36;
/// The exponents of normal `f32` numbers, to which a scale is confined.
const MIN_EXPONENT: f64 = -126.0;
const MAX_EXPONENT: f64 = 127.0;

/// X(l) for one panel and frame: re + im, im, re.
pub(super) type First<T> = [[T; PANEL]; 3];
/// X(m) for one tile and frame: re, −(re + im), im − re.
pub(super) type Second<T> = [[T; TILE_ROWS]; 3];
/// X(l + m) for two panels and one frame: re, im. Each overlaps the next by a panel.
pub(super) type Third<T> = [[T; THIRD_WIDTH]; 2];
/// Two panels and a little more: frames a power of two apart would compete for a few cache sets.
const THIRD_WIDTH: usize = 2 * PANEL + 16;

/// One block of frames. In each array, all the frames of a panel or tile stand together.
#[derive(Default)]
pub(super) struct Packed<T> {
    pub(super) frames: usize,
    pub(super) first: Aligned<T, PANEL, 3>,
    pub(super) second: Vec<Second<T>>,
    pub(super) third: Aligned<T, THIRD_WIDTH, 2>,
    /// Undoes the scaling of a triple product.
    pub(super) unscale: f64,
    /// Working memory: the scaled real and imaginary parts of one spectrum.
    planes: [Vec<T>; 2],
}

impl<T: Real> Packed<T> {
    /// Packs a block. `spectra` are the frames in the roles of X(l), X(m) and X(l + m).
    #[inline(always)]
    pub(super) fn fill(
        &mut self,
        region: Region,
        spectra: [&[Complex<T>]; 3],
    ) -> Result<(), Error> {
        let bins = region.spectrum_len();
        let origin = region.origin();
        let zero = T::default();
        let frames = spectra[0].len() / bins;
        // One signal in several roles is scanned and split only once.
        let repeats =
            [false, std::ptr::eq(spectra[0], spectra[1]), std::ptr::eq(spectra[1], spectra[2])];
        let mut scales = [zero; 3];
        for role in 0..3 {
            scales[role] = if repeats[role] { scales[role - 1] } else { scale_for(spectra[role])? };
        }
        self.unscale = scales.iter().fold(1.0, |gain, &scale| gain / scale.into());
        self.frames = frames;

        let panels = region.row(origin).len().div_ceil(PANEL);
        let tiles = region.rows().len().div_ceil(TILE_ROWS);
        let first = self.first.scratch(panels * frames);
        let third = self.third.scratch(panels * frames);
        self.second.resize(tiles * frames, [[zero; TILE_ROWS]; 3]);
        let second = &mut self.second[..];
        let [re, im] = &mut self.planes;
        re.resize(bins + 2 * PANEL, zero);
        im.resize(bins + 2 * PANEL, zero);
        let (re, im) = (&mut re[..], &mut im[..]);

        for frame in 0..frames {
            let spectrum = |role: usize| {
                (!repeats[role]).then(|| (&spectra[role][frame * bins..][..bins], scales[role]))
            };
            split(spectrum(0), re, im);
            for panel in 0..panels {
                let [re_l, im_l] = bins_from::<T, PANEL>(re, im, origin + panel * PANEL);
                let out = &mut first[panel * frames + frame];
                for i in 0..PANEL {
                    out[0][i] = re_l[i] + im_l[i];
                }
                out[1] = im_l;
                out[2] = re_l;
            }
            split(spectrum(1), re, im);
            // Eight tiles at a time, so that the arithmetic is on whole vectors.
            for first_tile in (0..tiles).step_by(PANEL / TILE_ROWS) {
                let [re_m, im_m] = bins_from::<T, PANEL>(re, im, origin + first_tile * TILE_ROWS);
                let mut parts = [re_m; 3];
                for i in 0..PANEL {
                    parts[1][i] = -(re_m[i] + im_m[i]);
                    parts[2][i] = im_m[i] - re_m[i];
                }
                let [a, b, c] =
                    [parts[0].as_chunks().0, parts[1].as_chunks().0, parts[2].as_chunks().0];
                for i in 0..(tiles - first_tile).min(PANEL / TILE_ROWS) {
                    second[(first_tile + i) * frames + frame] = [a[i], b[i], c[i]];
                }
            }
            split(spectrum(2), re, im);
            for panel in 0..panels {
                for (out, plane) in third[panel * frames + frame].iter_mut().zip([&*re, &*im]) {
                    let values = &plane[2 * origin + panel * PANEL..][..2 * PANEL];
                    let (from_chunks, _) = values.as_chunks::<16>();
                    let (out_chunks, _) = out.as_chunks_mut();
                    for (out, from) in out_chunks.iter_mut().zip(from_chunks) {
                        *out = *from;
                    }
                }
            }
        }
        Ok(())
    }
}

/// Scales a spectrum into its real and imaginary parts. With none, they stay as they are.
#[inline(always)]
fn split<T: Real>(spectrum: Option<(&[Complex<T>], T)>, re: &mut [T], im: &mut [T]) {
    if let Some((spectrum, scale)) = spectrum {
        for ((re, im), x) in re.iter_mut().zip(im).zip(spectrum) {
            (*re, *im) = (x.re * scale, x.im * scale);
        }
    }
}

/// `N` real parts and `N` imaginary parts, from bin `at` up.
#[inline(always)]
fn bins_from<T: Real, const N: usize>(re: &[T], im: &[T], at: usize) -> [[T; N]; 2] {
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
    let exponent =
        (f64::from(PEAK_EXPONENT) - peak.log2().ceil()).clamp(MIN_EXPONENT, MAX_EXPONENT);
    Ok(T::nearest(2f64.powi(exponent as i32)))
}
