//! The sums of a few columns bin by bin, and the best split that they show.
//!
//! Single precision makes adding a row one instruction, and lets a histogram stay in the fastest cache. It only
//! chooses the splits. Leaves take their values from exact sums.

use fearless_simd::{Level, dispatch, f32x4, prelude::*};

use super::bins::MAX_BINS;

/// The columns of one histogram.
pub(super) const COLUMNS: usize = 8;
/// A leaf with less curvature than this would take a step without bound.
pub(super) const LEAST_CURVATURE: f64 = 1e-3;

/// The loss's slope, its curvature, and the number of rows. The fourth is only padding.
pub(super) type Cell = [f32; 4];

#[repr(align(64))]
pub(super) struct Histogram([[Cell; COLUMNS]; MAX_BINS]);

/// What both sides of a split must have.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub(super) min_leaf: f32,
    pub(super) l2: f32,
}

/// A way to divide a leaf's rows.
#[derive(Clone, Copy)]
pub(super) struct Split {
    /// Twice the fall in the loss.
    pub(super) gain: f32,
    pub(super) column: usize,
    /// The last bin that goes left.
    pub(super) bin: usize,
}

impl Histogram {
    /// The sums of these `rows`, which have a cell each. `bins` has each column's bin for every row of the table.
    pub(super) fn of(bins: [&[u8]; COLUMNS], rows: &[u32], cells: &[Cell]) -> Box<Self> {
        let mut histogram = Box::new(Self([[[0.0; 4]; COLUMNS]; MAX_BINS]));
        dispatch!(Level::new(), simd => {
            // With one length for all, one check serves all.
            let bins = bins.map(|column| &column[..bins[0].len()]);
            for (&row, cell) in rows.iter().zip(cells) {
                let cell = f32x4::from_slice(simd, cell);
                for (column, bins) in bins.iter().enumerate() {
                    let sums = &mut histogram.0[usize::from(bins[row as usize])][column];
                    let added = f32x4::from_slice(simd, sums) + cell;
                    sums.copy_from_slice(added.as_slice());
                }
            }
        });
        histogram
    }

    pub(super) fn subtract(&mut self, part: &Self) {
        let wholes = self.0.as_flattened_mut().as_flattened_mut();
        dispatch!(Level::new(), _simd => {
            for (whole, part) in wholes.iter_mut().zip(part.0.as_flattened().as_flattened()) {
                *whole -= part;
            }
        });
    }

    /// The split that gains most, if any gains. Its column is a position within the histogram.
    pub(super) fn best_split(&self, limits: Limits) -> Option<Split> {
        dispatch!(Level::new(), _simd => self.search(limits))
    }

    /// Each loop here is free of branches, so that it vectorises.
    #[inline(always)]
    fn search(&self, Limits { min_leaf, l2 }: Limits) -> Option<Split> {
        const BINS_AT_A_TIME: usize = 32;
        let mut whole = [0.0f32; 4];
        for bin in &self.0 {
            whole.iter_mut().zip(bin[0]).for_each(|(sum, part)| *sum += part);
        }
        let [all_slope, all_curvature, all_rows, _] = whole;
        let undivided = all_slope * all_slope / (all_curvature + l2);
        let mut best: Option<Split> = None;
        let mut running = [[0.0f32; 4]; COLUMNS];
        let mut lefts = [running; BINS_AT_A_TIME];
        let mut worths = [0.0f32; BINS_AT_A_TIME * COLUMNS];
        for (bins, first_bin) in
            self.0.as_chunks::<BINS_AT_A_TIME>().0.iter().zip((0..).step_by(BINS_AT_A_TIME))
        {
            for (left, bin) in lefts.iter_mut().zip(bins) {
                running
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(bin.as_flattened())
                    .for_each(|(sum, part)| *sum += part);
                *left = running;
            }
            for (worth, &[slope, curvature, rows, _]) in worths.iter_mut().zip(lefts.as_flattened())
            {
                let right_slope = all_slope - slope;
                let right_curvature = all_curvature - curvature;
                let sum = slope * slope / (curvature + l2)
                    + right_slope * right_slope / (right_curvature + l2);
                let least = LEAST_CURVATURE as f32;
                let is_allowed = (rows >= min_leaf)
                    & (all_rows - rows >= min_leaf)
                    & (curvature >= least)
                    & (right_curvature >= least);
                *worth = if is_allowed { sum } else { 0.0 };
            }
            // Numbers that are not negative have the order of their bits.
            let highest = worths.iter().fold(0, |highest, worth| worth.to_bits().max(highest));
            let gain = f32::from_bits(highest) - undivided;
            if gain > best.map_or(0.0, |split| split.gain) {
                let place = worths.iter().position(|worth| worth.to_bits() == highest)?;
                best =
                    Some(Split { gain, column: place % COLUMNS, bin: first_bin + place / COLUMNS });
            }
        }
        best
    }
}
