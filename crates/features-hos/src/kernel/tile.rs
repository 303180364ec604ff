//! The inner loops: a tile of sums held in registers while a block of frames streams past.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::PASS_FRAMES;
use super::pack::{First, Packed, Second, Third};
use crate::bispectrum::Row;
use crate::region::{PANEL, Panel, TILE_ROWS};
use crate::vector::{Vector, load};
use crate::{Real, Region};

/// Rows whose totals stay in cache from one pass to the next. It is a multiple of [`PANEL`].
const BAND_ROWS: usize = 64;

/// Adds a block's triple products to one panel's rows.
#[inline(always)]
pub(super) fn add_panel<T: Real, S: Simd>(
    simd: S,
    region: Region,
    panel: &Panel,
    packed: &Packed<T>,
    rows: &mut [Row],
) {
    for first_row in (0..rows.len()).step_by(BAND_ROWS) {
        let band = first_row..rows.len().min(first_row + BAND_ROWS);
        for first_frame in (0..packed.frames).step_by(PASS_FRAMES) {
            add_pass(simd, (region, panel), packed, first_frame, band.clone(), rows);
        }
    }
}

/// Adds up to [`PASS_FRAMES`] frames to a `band` of the panel's `rows`.
#[inline(always)]
fn add_pass<T: Real, S: Simd>(
    simd: S,
    (region, panel): (Region, &Panel),
    packed: &Packed<T>,
    first_frame: usize,
    band: Range<usize>,
    rows: &mut [Row],
) {
    let width = Vector::<T, S>::LEN;
    let frames = PASS_FRAMES.min(packed.frames - first_frame);
    let start_of = |record: usize| record * packed.frames + first_frame;
    let is_avx512 = size_of::<Vector<T, S>>() == 64;
    // A tile two vectors wide needs 32 registers, which AVX-512 and NEON have.
    let has_32_registers = is_avx512 || cfg!(target_arch = "aarch64");
    let l_offset = panel.first_l - region.origin();

    let first = &packed.first.records()[start_of(l_offset / PANEL)..][..frames];
    let tile_at = |m_offset: usize| Tile {
        first,
        second: &packed.second[start_of(m_offset / TILE_ROWS)..],
        block_frames: packed.frames,
        third: &packed.third.records()[start_of((l_offset + m_offset) / PANEL)..][..frames],
        m_offset,
        unscale: packed.unscale,
    };

    let strip_width = 2 * width;
    for strip in (0..PANEL).step_by(strip_width) {
        // Rows only narrow as m grows, so a tile's first row covers the others.
        let lanes_at = |m_offset: usize| {
            let lanes = panel.lanes(region, region.origin() + m_offset);
            strip.max(lanes.start / width * width)..lanes.end.min(strip + strip_width)
        };

        // Away from the region's edges, squares are as high as the strip is wide.
        let mut done = band.start;
        let needs_both_vectors = |m_offset: usize| lanes_at(m_offset).len() > width;
        while is_avx512 && done < band.end && needs_both_vectors(done + strip_width - TILE_ROWS) {
            for m_offset in (done..done + width).step_by(TILE_ROWS) {
                let tile = tile_at(m_offset);
                for row in 0..TILE_ROWS {
                    tile.add_rows_apart(simd, row, strip, rows);
                }
            }
            done += strip_width;
        }

        for m_offset in (done..band.end).step_by(TILE_ROWS) {
            let tile = tile_at(m_offset);
            let Range { start: mut lane, end } = lanes_at(m_offset);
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

/// What one tile reads. Each slice has an entry for every frame of the pass.
struct Tile<'a, T> {
    first: &'a [First<T>],
    /// It goes on with the entries of the tiles below.
    second: &'a [Second<T>],
    /// The entries that each tile has in `second`.
    block_frames: usize,
    third: &'a [Third<T>],
    /// The first of its four rows.
    m_offset: usize,
    unscale: f64,
}

#[expect(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]
impl<T: Real> Tile<'_, T> {
    /// Adds `VECTORS` vectors of each row, starting at `lane`.
    #[inline(always)]
    fn add<S: Simd, const VECTORS: usize>(&self, simd: S, lane: usize, rows: &mut [Row]) {
        let width = Vector::<T, S>::LEN;
        // These bounds already hold. Stating them removes every check from the loop.
        let lane = lane.min(PANEL - VECTORS * width);
        let shift = (self.m_offset % PANEL).min(PANEL - TILE_ROWS);
        let zero = Vector::<T, S>::splat(simd, T::default());
        let mut sums = [[[zero; 2]; VECTORS]; TILE_ROWS];

        for ((first, second), third) in self.first.iter().zip(self.second).zip(self.third) {
            for row in 0..TILE_ROWS {
                for vector in 0..VECTORS {
                    let at = lane + vector * width;
                    let [re, im] = first_product(simd, first, at, second, row);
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
                let totals = &mut rows[self.m_offset + row];
                self.add_to_totals::<S>(totals, lane + vector * width, sums[row][vector]);
            }
        }
    }

    /// Adds two vectors of one `row`, and of the row that lies a vector's width below it.
    ///
    /// The lower row's first vector has the X(l + m) of the upper row's second.
    #[inline(always)]
    fn add_rows_apart<S: Simd>(&self, simd: S, row: usize, lane: usize, rows: &mut [Row]) {
        let width = Vector::<T, S>::LEN;
        let row = row.min(TILE_ROWS - 1);
        let lane = lane.min(PANEL - 2 * width);
        let shift = (self.m_offset % PANEL + row).min(PANEL - width);
        let lower = &self.second[width / TILE_ROWS * self.block_frames..];
        let zero = Vector::<T, S>::splat(simd, T::default());
        let mut sums = [[[zero; 3]; 2]; 2];

        let seconds = self.second.iter().zip(lower);
        for ((first, (upper, lower)), third) in self.first.iter().zip(seconds).zip(self.third) {
            for below in 0..2 {
                for vector in 0..2 {
                    let at = lane + vector * width;
                    let [re, im] = first_product(simd, first, at, [upper, lower][below], row);
                    let third_re = load(simd, &third[0], at + shift + below * width);
                    let third_im = load(simd, &third[1], at + shift + below * width);
                    let [of_re, of_im, of_both] = &mut sums[below][vector];
                    *of_re = re.mul_add(third_re, *of_re);
                    *of_im = im.mul_add(third_im, *of_im);
                    *of_both = (re + im).mul_add(third_re - third_im, *of_both);
                }
            }
        }

        for below in 0..2 {
            for vector in 0..2 {
                let [of_re, of_im, of_both] = sums[below][vector];
                let parts = [of_re + of_im, of_both - of_re + of_im];
                let totals = &mut rows[self.m_offset + row + below * width];
                self.add_to_totals::<S>(totals, lane + vector * width, parts);
            }
        }
    }

    /// Adds the real and the imaginary `parts` of one vector.
    #[inline(always)]
    fn add_to_totals<S: Simd>(&self, totals: &mut Row, lane: usize, parts: [Vector<T, S>; 2]) {
        let width = Vector::<T, S>::LEN;
        for part in 0..2 {
            let totals = &mut totals[part][lane..][..width];
            for i in 0..width {
                totals[i] += parts[part].as_slice()[i].into() * self.unscale;
            }
        }
    }
}

/// The real and imaginary parts of X(l) X(m), by Gauss's three multiplications.
#[inline(always)]
fn first_product<T: Real, S: Simd>(
    simd: S,
    first: &First<T>,
    lane: usize,
    second: &Second<T>,
    row: usize,
) -> [Vector<T, S>; 2] {
    let shared = load(simd, &first[0], lane) * second[0][row];
    let re = load(simd, &first[1], lane).mul_add(second[1][row], shared);
    let im = load(simd, &first[2], lane).mul_add(second[2][row], shared);
    [re, im]
}
