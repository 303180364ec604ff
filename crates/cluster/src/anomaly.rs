//! A score for strays and rare groups alike.
//!
//! A row's *reach* is the radius of the ball around it that holds a given share of the table. A
//! stray has a long reach even for a small share. A member of a rare group has close neighbours,
//! which hide it from a local outlier factor, but it must reach far for any share that is larger
//! than its group. So each row is judged at several shares, and its worst one counts.

use learn_core::{Error, halt, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::sample::RowSample;

/// The shares of the table that a row must reach, largest first.
const SHARES: [f64; 3] = [0.5, 0.2, 0.05];
/// Reaches are measured to a seeded sample of this many rows, which keeps the time linear.
const SAMPLED_ROWS: usize = 256;
/// This share of a column's whole variance is added to that of its ordinary rows, which may be 0.
const ADDED_VARIANCE: f64 = 0.03;
/// Past about this many ordinary deviations, a value counts by its logarithm. Otherwise one column
/// with a long tail would decide every score.
const LINEAR_DEVIATIONS: f64 = 2.0;
/// Repeated rows have a reach of 0, by which nothing can be divided.
const LEAST_REACH: f64 = 0.01;
/// The rows in one job. Their distances to the sample stay in the processor's cache.
const BLOCK_ROWS: usize = 128;

/// A row's reach for each of [`SHARES`].
type Reaches = [f64; SHARES.len()];

/// How strange each row is: how many times farther than the median row it must reach to take in a
/// twentieth, a fifth or half of the table, whichever gives most.
///
/// About 1 is ordinary, and higher is stranger. It finds lone rows, and groups of under half of the
/// rows. The columns' units do not matter. Past 256 rows, `seed` chooses those that stand for the
/// table.
///
/// ```
/// use cluster::ndarray::Array2;
///
/// // Ninety rows are spread from 0 to 1, and ten are piled up at 3.
/// let value = |(row, _)| if row < 90 { row as f64 / 90.0 } else { 3.0 };
/// let scores = cluster::anomaly_scores(Array2::from_shape_fn((100, 1), value).view(), 0)?;
/// assert!(scores[45] < 1.5 && scores[95] > 3.0);
/// # Ok::<(), cluster::Error>(())
/// ```
pub fn anomaly_scores(rows: ArrayView2<'_, f64>, seed: u64) -> Result<Vec<f64>, Error> {
    Error::require(rows.nrows() > 1, "the number of rows", rows.nrows(), "at least 2")?;
    matrix::check(rows, rows.ncols())?;
    let sample = RowSample::draw(rows, SAMPLED_ROWS, seed).values;

    // Strange rows widen the very columns in which they differ. So a first pass finds the more
    // ordinary half of the sample, and the second measures every row in that half's spread.
    let whole = Scale::of_all(rows);
    let first_scores = relative_reaches(sample.view(), sample.view(), &whole)?;
    let median = quantile::nearest(first_scores.iter().copied(), 0.5);
    let ordinary = Vec::from_iter((0..sample.nrows()).filter(|&row| first_scores[row] <= median));
    let narrowed = whole.narrowed_to(sample.select(Axis(0), &ordinary).view());
    relative_reaches(rows, sample.view(), &narrowed)
}

/// How columns are put on a common footing before distances are taken.
struct Scale {
    centres: Array1<f64>,
    deviations: Array1<f64>,
    shortens_tails: bool,
}

impl Scale {
    fn of_all(rows: ArrayView2<'_, f64>) -> Self {
        let (centres, deviations) = matrix::mean_and_deviation(rows);
        Self { centres, deviations, shortens_tails: false }
    }

    /// The scale of the `ordinary` rows, which are some of those that `self` was measured on.
    fn narrowed_to(&self, ordinary: ArrayView2<'_, f64>) -> Self {
        let (centres, deviations) = matrix::mean_and_deviation(ordinary);
        let variances = deviations.pow2() + ADDED_VARIANCE * self.deviations.pow2();
        Self { centres, deviations: variances.sqrt(), shortens_tails: true }
    }

    fn apply(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        // A constant column adds nothing to any distance.
        let weights = self.deviations.mapv(|spread| if spread > 0.0 { 1.0 / spread } else { 0.0 });
        let mut scaled = (&rows - &self.centres) * &weights;
        if self.shortens_tails {
            scaled.mapv_inplace(shorten_tail);
        }
        scaled
    }
}

/// The inverse hyperbolic sine of so many `deviations`, in units of [`LINEAR_DEVIATIONS`].
fn shorten_tail(deviations: f64) -> f64 {
    matrix::asinh(deviations / LINEAR_DEVIATIONS)
}

/// Each row's largest ratio of its own reach into `sample` to the median row's.
fn relative_reaches(
    rows: ArrayView2<'_, f64>,
    sample: ArrayView2<'_, f64>,
    scale: &Scale,
) -> Result<Vec<f64>, Error> {
    let sample = scale.apply(sample);
    let measure_block = |block: usize| -> Result<Vec<Reaches>, Error> {
        halt::check()?;
        let first = block * BLOCK_ROWS;
        let scaled = scale.apply(rows.slice(s![first..rows.nrows().min(first + BLOCK_ROWS), ..]));
        let squared = matrix::squared_distances(scaled.view(), sample.view());
        Ok(squared.rows().into_iter().map(|row| reaches(row.to_vec())).collect())
    };
    let mut all = Vec::with_capacity(rows.nrows());
    for block in map_jobs(rows.nrows().div_ceil(BLOCK_ROWS), measure_block) {
        all.extend(block?);
    }

    let mut scores = vec![0.0; all.len()];
    for share in 0..SHARES.len() {
        let median = quantile::nearest(all.iter().map(|reaches| reaches[share]), 0.5);
        for (score, reaches) in scores.iter_mut().zip(&all) {
            *score = f64::max(*score, reaches[share] / median);
        }
    }
    Ok(scores)
}

/// One row's reaches, from its squared distances to at least two sampled rows.
fn reaches(squared_distances: Vec<f64>) -> Reaches {
    let count = squared_distances.len();
    // The bits of numbers that are not negative are in the same order, and quicker to compare.
    let mut nearest = Vec::from_iter(squared_distances.into_iter().map(f64::to_bits));
    SHARES.map(|share| {
        // Rank 0 may be the row itself.
        let rank = ((share * count as f64) as usize).max(1);
        let (_, &mut bits, _) = nearest.select_nth_unstable(rank);
        // The next share is smaller, so it lies among these.
        nearest.truncate(rank + 1);
        f64::from_bits(bits).sqrt().max(LEAST_REACH)
    })
}
