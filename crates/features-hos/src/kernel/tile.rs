//! The inner loops: a tile of sums held in registers while a block of frames streams past.

use fearless_simd::prelude::*;

use super::SHORT_BLOCK;
use super::pack::{First, Packed, Second, Third};
use crate::bispectrum::Row;
use crate::region::{PANEL, Panel, TILE_ROWS};
use crate::vector::{Vector, load};
use crate::{Real, Region};

/// Adds a block's triple products to one panel's rows.
#[inline(always)]
pub(super) fn add_panel<T: Real, S: Simd>(
    simd: S,
    region: Region,
    panel: &Panel,
    packed: &Packed<T>,
    rows: &mut [Row],
) {
    let width = Vector::<T, S>::LEN;
    let frames = packed.frames;
    // A tile two vectors wide needs 32 registers, which AVX-512 and NEON have.
    let has_32_registers = size_of::<Vector<T, S>>() == 64 || cfg!(target_arch = "aarch64");
    let l_offset = panel.first_l - region.origin();

    let first = &packed.first.records()[l_offset / PANEL * frames..][..frames];
    let second_from = |m_offset: usize| &packed.second[m_offset / TILE_ROWS * frames..][..frames];
    let tile_at = |m_offset: usize, lower_offset: usize| Tile {
        first,
        second: [second_from(m_offset), second_from(lower_offset)],
        third: &packed.third.records()[(l_offset + m_offset) / PANEL * frames..][..frames],
        m_offset,
        unscale: packed.unscale,
    };

    // Away from the region's edges, a tile is two pairs of rows that lie a vector's width apart.
    let mut done = 0;
    let is_whole = |m_offset: usize| panel.lanes(region, region.origin() + m_offset).len() > width;
    while 2 * width == PANEL && done + PANEL <= rows.len() && is_whole(done + PANEL - TILE_ROWS) {
        for m_offset in (done..done + width).step_by(TILE_ROWS) {
            let tile = tile_at(m_offset, m_offset + width);
            tile.add::<S, 2, 0, true>(simd, 0, rows);
            tile.add::<S, 2, 2, true>(simd, 0, rows);
        }
        done += PANEL;
    }

    let strip_width = if frames == SHORT_BLOCK { 2 * width } else { PANEL };
    for strip in (0..PANEL).step_by(strip_width) {
        for m_offset in (done..rows.len()).step_by(TILE_ROWS) {
            let tile = tile_at(m_offset, m_offset);
            // Rows only narrow as m grows, so the tile's first row covers the others.
            let lanes = panel.lanes(region, region.origin() + m_offset);
            let mut lane = strip.max(lanes.start / width * width);
            let end = lanes.end.min(strip + strip_width);
            while lane < end {
                if has_32_registers && lane + width < end {
                    tile.add::<S, 2, 0, false>(simd, lane, rows);
                    lane += 2 * width;
                } else {
                    tile.add::<S, 1, 0, false>(simd, lane, rows);
                    lane += width;
                }
            }
        }
    }
}

/// What one tile reads. Each slice has an entry for every frame of the block.
struct Tile<'a, T> {
    first: &'a [First<T>],
    /// For its upper two rows, and for its lower two.
    second: [&'a [Second<T>]; 2],
    third: &'a [Third<T>],
    /// The first of the four rows that `second[0]` is for.
    m_offset: usize,
    unscale: f64,
}

impl<T: Real> Tile<'_, T> {
    /// Adds `VECTORS` vectors of four rows, starting at `lane`.
    ///
    /// If it is `SPLIT`, the rows are two from the `FIRST_ROW`, and the two that lie a vector's width
    /// below those. The lower pair's first vector then has the X(l + m) of the upper pair's second.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
    fn add<S: Simd, const VECTORS: usize, const FIRST_ROW: usize, const SPLIT: bool>(
        &self,
        simd: S,
        lane: usize,
        rows: &mut [Row],
    ) {
        let width = Vector::<T, S>::LEN;
        // These bounds already hold. Stating them removes every check from the loop.
        let lane = lane.min(PANEL - VECTORS * width);
        let shift = (self.m_offset % PANEL).min(if SPLIT { PANEL / 2 } else { PANEL } - TILE_ROWS);
        let in_second = |row: usize| if SPLIT { FIRST_ROW + row % 2 } else { row };
        let below = |row: usize| in_second(row) + if SPLIT { row / 2 * width } else { 0 };
        let zero = Vector::<T, S>::splat(simd, T::default());
        let mut sums = [[[zero; 2]; VECTORS]; TILE_ROWS];

        let seconds = self.second[0].iter().zip(self.second[usize::from(SPLIT)]);
        for ((first, (upper, lower)), third) in self.first.iter().zip(seconds).zip(self.third) {
            for row in 0..TILE_ROWS {
                let second = if row < 2 { upper } else { lower };
                for vector in 0..VECTORS {
                    let at = lane + vector * width;
                    // X(l) X(m), by Gauss's three multiplications.
                    let shared = load(simd, &first[0], at) * second[0][in_second(row)];
                    let re = load(simd, &first[1], at).mul_add(second[1][in_second(row)], shared);
                    let im = load(simd, &first[2], at).mul_add(second[2][in_second(row)], shared);
                    let third_re = load(simd, &third[0], at + shift + below(row));
                    let third_im = load(simd, &third[1], at + shift + below(row));
                    let [sum_re, sum_im] = &mut sums[row][vector];
                    *sum_re = im.mul_add(third_im, re.mul_add(third_re, *sum_re));
                    *sum_im = (-re).mul_add(third_im, im.mul_add(third_re, *sum_im));
                }
            }
        }

        for row in 0..TILE_ROWS {
            let both_parts = &mut rows[self.m_offset + below(row)];
            for vector in 0..VECTORS {
                for part in 0..2 {
                    let totals = &mut both_parts[part][lane + vector * width..][..width];
                    let sum = sums[row][vector][part];
                    for i in 0..width {
                        totals[i] += sum.as_slice()[i].into() * self.unscale;
                    }
                }
            }
        }
    }
}
