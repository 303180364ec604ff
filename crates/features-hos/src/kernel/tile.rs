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

    let strip_width = if frames == SHORT_BLOCK { 2 * width } else { PANEL };
    for strip in (0..PANEL).step_by(strip_width) {
        for (index, rows) in rows.as_chunks_mut::<TILE_ROWS>().0.iter_mut().enumerate() {
            let m_offset = index * TILE_ROWS;
            let tile = Tile {
                first: &packed.first.records()[l_offset / PANEL * frames..][..frames],
                second: &packed.second[index * frames..][..frames],
                third: &packed.third.records()[(l_offset + m_offset) / PANEL * frames..][..frames],
                shift: m_offset % PANEL,
                unscale: packed.unscale,
            };
            // Rows only narrow as m grows, so the tile's first row covers the others.
            let lanes = panel.lanes(region, region.origin() + m_offset);
            let mut lane = strip.max(lanes.start / width * width);
            let end = lanes.end.min(strip + strip_width);
            while lane < end {
                if has_32_registers && lane + width < end {
                    tile.add::<S, 2>(simd, lane, rows);
                    lane += 2 * width;
                } else {
                    tile.add::<S, 1>(simd, lane, rows);
                    lane += width;
                }
            }
        }
    }
}

/// What one tile reads. Each slice has an entry for every frame of the block.
struct Tile<'a, T> {
    first: &'a [First<T>],
    second: &'a [Second<T>],
    third: &'a [Third<T>],
    /// Where X(l + m) starts in `third` for the tile's first row and lane.
    shift: usize,
    unscale: f64,
}

impl<T: Real> Tile<'_, T> {
    /// Adds `VECTORS` vectors of each row, starting at `lane`.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
    fn add<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        lane: usize,
        rows: &mut [Row; TILE_ROWS],
    ) {
        let width = Vector::<T, S>::LEN;
        // These bounds already hold. Stating them removes every check from the loop.
        let lane = lane.min(PANEL - VECTORS * width);
        let shift = self.shift.min(PANEL - TILE_ROWS);
        let zero = Vector::<T, S>::splat(simd, T::default());
        let mut sums = [[[zero; 2]; VECTORS]; TILE_ROWS];

        for ((first, second), third) in self.first.iter().zip(self.second).zip(self.third) {
            for row in 0..TILE_ROWS {
                for vector in 0..VECTORS {
                    let at = lane + vector * width;
                    // X(l) X(m), by Gauss's three multiplications.
                    let shared = load(simd, &first[0], at) * second[0][row];
                    let re = load(simd, &first[1], at).mul_add(second[1][row], shared);
                    let im = load(simd, &first[2], at).mul_add(second[2][row], shared);
                    let third_re = load(simd, &third[0], at + shift + row);
                    let third_im = load(simd, &third[1], at + shift + row);
                    let [sum_re, sum_im] = &mut sums[row][vector];
                    *sum_re = im.mul_add(third_im, re.mul_add(third_re, *sum_re));
                    *sum_im = (-re).mul_add(third_im, im.mul_add(third_re, *sum_im));
                }
            }
        }

        for row in 0..TILE_ROWS {
            for vector in 0..VECTORS {
                for part in 0..2 {
                    let totals = &mut rows[row][part][lane + vector * width..][..width];
                    let sum = sums[row][vector][part];
                    for i in 0..width {
                        totals[i] += sum.as_slice()[i].into() * self.unscale;
                    }
                }
            }
        }
    }
}
