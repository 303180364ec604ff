use learn_core::Error;
use learn_core::neighbours::{Neighbour, near_each, nearest_each};
use ndarray::ArrayView2;

/// The least spacing, as a share of the mean. A pile of identical rows has no spacing at all, which
/// would make its neighbours' scores infinite.
const LEAST_SPACING: f64 = 1e-6;
/// With more rows than this, comparing every pair takes too long.
const EXACT_ROWS: usize = 20_000;

/// Each row's local outlier factor: how much sparser its surroundings are than those of its
/// nearest `neighbours`.
///
/// About 1 is ordinary, and above 1.5 is unusual. Twenty neighbours suit most data. Past 20,000 rows
/// they are [found approximately](near_each).
pub fn outlier_scores(rows: ArrayView2<'_, f64>, neighbours: usize) -> Result<Vec<f64>, Error> {
    Error::require(rows.nrows() > 1, "the number of rows", rows.nrows(), "at least 2")?;
    let k = neighbours.min(rows.nrows() - 1);
    let nearest =
        if rows.nrows() > EXACT_ROWS { near_each(rows, k, 0)? } else { nearest_each(rows, k)? };

    // A row's spacing is its mean reachability distance: the inverse of its local density.
    let reachability = |neighbour: &Neighbour| {
        let to_its_kth = nearest[neighbour.row].last().map_or(0.0, |kth| kth.squared);
        neighbour.squared.max(to_its_kth).sqrt()
    };
    let spacings: Vec<f64> = nearest.iter().map(|found| mean(found, reachability)).collect();
    let total: f64 = spacings.iter().sum();
    let floor = (LEAST_SPACING * total / spacings.len() as f64).max(f64::MIN_POSITIVE);
    let spacing = |row: usize| spacings[row].max(floor);
    let score = |row: usize| mean(&nearest[row], |other| spacing(row) / spacing(other.row));
    Ok((0..rows.nrows()).map(score).collect())
}

fn mean(neighbours: &[Neighbour], value: impl Fn(&Neighbour) -> f64) -> f64 {
    neighbours.iter().map(value).sum::<f64>() / neighbours.len() as f64
}
