//! Sums of products of real factors, which the bicoherence is divided by.

use fearless_simd::{dispatch, prelude::*};
use rayon::prelude::*;

use crate::region::{PANEL, Panel, TILE_ROWS};
use crate::vector::{Vector, load};
use crate::{Bispectrum, Real};

/// Zeros after each frame's factors, which lanes and rows outside the region read.
pub(crate) const PADDING: usize = 2 * PANEL;

/// A block of frames. Each slice has a value for every bin, and then the padding, frame by frame.
#[derive(Clone, Copy)]
pub(crate) struct Factors<'a, T> {
    pub(crate) at_l: &'a [T],
    pub(crate) at_m: &'a [T],
    pub(crate) at_sum: Option<&'a [T]>,
    /// What each product is multiplied by.
    pub(crate) gain: f64,
}

/// Adds the products to `totals`, which are laid out as the rows of `layout` are.
pub(crate) fn add_products<T: Real>(
    layout: &Bispectrum,
    factors: Factors<'_, T>,
    mut totals: &mut [[f64; PANEL]],
) {
    let strips = layout.panels.iter().filter_map(|panel| totals.split_off_mut(..panel.rows.len()));
    let jobs: Vec<_> = layout.panels.iter().zip(strips).collect();
    jobs.into_par_iter().for_each(|(panel, rows)| {
        dispatch!(layout.instruction_set.level, simd => add_panel(simd, layout, panel, factors, rows));
    });
}

#[inline(always)]
fn add_panel<T: Real, S: Simd>(
    simd: S,
    layout: &Bispectrum,
    panel: &Panel,
    factors: Factors<'_, T>,
    rows: &mut [[f64; PANEL]],
) {
    let stride = layout.region.spectrum_len() + PADDING;
    let width = Vector::<T, S>::LEN;
    for (index, rows) in rows.as_chunks_mut::<TILE_ROWS>().0.iter_mut().enumerate() {
        let m = layout.region.origin() + index * TILE_ROWS;
        // Rows only narrow as m grows, so the tile's first row covers the others.
        let lanes = panel.lanes(layout.region, m);
        for lane in (lanes.start / width * width..lanes.end).step_by(width) {
            let sums = tile_sums(simd, factors, stride, panel.first_l + lane, m);
            for (row, sum) in rows.iter_mut().zip(sums) {
                for (total, &sum) in row[lane..][..width].iter_mut().zip(sum.as_slice()) {
                    *total += sum.into() * factors.gain;
                }
            }
        }
    }
}

/// The sums over frames for one vector of l and a few values of m.
#[inline(always)]
fn tile_sums<T: Real, S: Simd>(
    simd: S,
    factors: Factors<'_, T>,
    stride: usize,
    l: usize,
    m: usize,
) -> [Vector<T, S>; TILE_ROWS] {
    let mut sums = [Vector::<T, S>::splat(simd, T::default()); TILE_ROWS];
    let mut start = 0;
    while start < factors.at_l.len() {
        let at_l = load(simd, factors.at_l, start + l);
        let at_m = &factors.at_m[start + m..][..TILE_ROWS];
        for (row, sum) in sums.iter_mut().enumerate() {
            let others = match factors.at_sum {
                Some(at_sum) => at_l * load(simd, at_sum, start + l + m + row),
                None => at_l,
            };
            *sum = others.mul_add(at_m[row], *sum);
        }
        start += stride;
    }
    sums
}
