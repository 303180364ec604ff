//! Hashes of rows that are blind to rounding.
//!
//! A row is scaled, and projected on a few fixed directions. What is kept is a hash of the grid's cell
//! that it falls in. A row that was rounded lies very near, so the cells around it are looked up too.

use std::collections::BTreeSet;

use ndarray::{ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

const DIRECTIONS: usize = 6;
/// How far rounding may move a projection, in units of the columns' spread.
const TOLERANCE: f64 = 1e-3;
/// The side of a cell. It is over twice the tolerance, so only one neighbour is ever in reach.
const CELL: f64 = 5.0 * TOLERANCE;
/// Hashes keep this many bits, which any reader of JSON holds exactly.
const BITS: u32 = 48;
/// The columns' centres and spreads are those of at most this many evenly spaced rows.
const SCALED_ROWS: usize = 2000;
/// Two rows do not agree by luck in this many columns whose values mostly differ.
const FINE_COLUMNS: usize = 4;

/// SplitMix64's step. Saved hashes depend on it, so it never changes.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// From −1 to 1.
fn weight(column: usize, direction: usize) -> f64 {
    mix((column * DIRECTIONS + direction) as u64) as i64 as f64 / i64::MAX as f64
}

fn hash(cell: [i64; DIRECTIONS]) -> u64 {
    cell.into_iter().fold(0, |state, index| mix(state ^ index as u64)) >> (64 - BITS)
}

/// The hashes of some rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct RowHashes {
    /// Each column's centre and spread.
    scales: Vec<[f64; 2]>,
    /// In ascending order.
    hashes: Vec<u64>,
    /// The chance that a new row has one of the hashes, as a row of a few yes/no answers may well.
    pub(super) luck: f64,
}

impl RowHashes {
    pub(super) fn of(values: ArrayView2<'_, f64>) -> Self {
        let mut scales = Vec::new();
        let mut fine_columns = 0;
        for column in values.columns() {
            let sample = column.iter().copied().step_by(column.len().div_ceil(SCALED_ROWS).max(1));
            let mut distinct = Vec::from_iter(sample.filter(|value| !value.is_nan()));
            let count = distinct.len();
            distinct.sort_by(f64::total_cmp);
            distinct.dedup();
            fine_columns += usize::from(4 * distinct.len() > count);
            // The quartiles of the distinct values differ even where one value fills most of a column.
            let [low, centre, high] =
                [0.25, 0.5, 0.75].map(|share| quantile::linear_of_sorted(&distinct, share));
            scales.push([centre, high - low]);
        }
        let mut rows = Self { scales, hashes: Vec::new(), luck: 0.0 };
        let mut all = rows.hashes_of(values);
        all.sort_unstable();
        // Luck is how often a training row would be taken for another. Columns that follow from each other, as
        // a body mass index does from height and weight, make that likely however fine they are.
        let sample = values.rows().into_iter().step_by(all.len().div_ceil(SCALED_ROWS).max(1));
        let count_of = |hash: u64| {
            all.partition_point(|&other| other <= hash) - all.partition_point(|&other| other < hash)
        };
        let are_taken = Vec::from_iter(
            sample.map(|row| rows.hashes_near(row).into_iter().map(count_of).sum::<usize>() > 1),
        );
        // With coarse columns, that no two training rows met does not show that none can.
        let doubt = if fine_columns < FINE_COLUMNS { 2 } else { 0 };
        let taken = are_taken.iter().filter(|&&is_taken| is_taken).count();
        rows.luck = (taken + doubt) as f64 / (are_taken.len() + doubt).max(1) as f64;
        all.dedup();
        Self { hashes: all, ..rows }
    }

    /// A number that follows from all the rows.
    pub(super) fn checksum(&self) -> u32 {
        self.hashes.iter().fold(0, |state, &hash| mix(state ^ hash)) as u32
    }

    pub(super) fn add(&mut self, values: ArrayView2<'_, f64>) {
        self.hashes.extend(self.hashes_of(values));
        self.hashes.sort_unstable();
        self.hashes.dedup();
    }

    /// Whether `row` is one of the rows, to within rounding.
    pub(super) fn has(&self, row: ArrayView1<'_, f64>) -> bool {
        // Any study may have a row of zeros.
        let is_blank = row.iter().all(|&value| value == 0.0 || value.is_nan());
        !is_blank
            && self.hashes_near(row).iter().any(|hash| self.hashes.binary_search(hash).is_ok())
    }

    /// The hashes of the cells that rounding could have moved `row` from.
    fn hashes_near(&self, row: ArrayView1<'_, f64>) -> BTreeSet<u64> {
        let point = self.project(row);
        let of_corner = |corner: usize| {
            let reach = |direction: usize| {
                if corner >> direction & 1 == 1 { TOLERANCE } else { -TOLERANCE }
            };
            hash(std::array::from_fn(|direction| index_of(point[direction] + reach(direction))))
        };
        (0..1 << DIRECTIONS).map(of_corner).collect()
    }

    fn hashes_of(&self, values: ArrayView2<'_, f64>) -> Vec<u64> {
        values.rows().into_iter().map(|row| hash(self.project(row).map(index_of))).collect()
    }

    fn project(&self, row: ArrayView1<'_, f64>) -> [f64; DIRECTIONS] {
        let mut point = [0.0; DIRECTIONS];
        for (column, (value, &[centre, spread])) in row.iter().zip(&self.scales).enumerate() {
            // Far out, rounding is relative, and so is this.
            let scaled = ((value - centre) / spread).asinh();
            // A missing value and a constant column add nothing.
            if scaled.is_finite() {
                for (direction, sum) in point.iter_mut().enumerate() {
                    *sum += scaled * weight(column, direction);
                }
            }
        }
        point.map(|sum| sum / (self.scales.len() as f64).sqrt())
    }
}

fn index_of(projection: f64) -> i64 {
    (projection / CELL).floor() as i64
}
