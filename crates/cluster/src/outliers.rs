use learn_core::Error;
use learn_core::neighbours::{Neighbour, map_nearest};
use ndarray::ArrayView2;

/// The least spacing, as a share of the mean. A pile of identical rows has no spacing at all, which
/// would make its neighbours' scores infinite.
const LEAST_SPACING: f64 = 1e-6;

/// Each row's local outlier factor: how much sparser its surroundings are than those of its
/// nearest `neighbours`.
///
/// About 1 is ordinary, and above 1.5 is unusual. Twenty neighbours suit most data.
pub fn outlier_scores(rows: ArrayView2<'_, f64>, neighbours: usize) -> Result<Vec<f64>, Error> {
    Error::require(rows.nrows() > 1, "the number of rows", rows.nrows(), "at least 2")?;
    let k = neighbours.min(rows.nrows() - 1);
    let is_another_row = |a: usize, b: usize| a != b;
    let first_k = |_, found: &[Neighbour]| found[..k].to_vec();
    let nearest = map_nearest(rows, rows, k, is_another_row, first_k)?;

    // A row's spacing is its mean reachability distance: the inverse of its local density.
    let reachability = |neighbour: &Neighbour| {
        let its_kth = nearest[neighbour.row][k - 1];
        neighbour.squared.max(its_kth.squared).sqrt()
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
