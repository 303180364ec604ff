use learn_core::Error;
use learn_core::neighbours::{Neighbour, map_nearest};
use ndarray::ArrayView2;

/// Each row's local outlier factor: how much sparser its surroundings are than those of its
/// nearest `neighbours`. About 1 is ordinary, and above 1.5 is unusual. Twenty neighbours suit most data.
pub fn outlier_scores(rows: ArrayView2<'_, f64>, neighbours: usize) -> Result<Vec<f64>, Error> {
    Error::require(rows.nrows() > 1, "the number of rows", rows.nrows(), "at least 2")?;
    let k = neighbours.min(rows.nrows() - 1);
    let nearest: Vec<Vec<Neighbour>> =
        map_nearest(rows, rows, k, |a, b| a != b, |_, n| n[..k].to_vec())?;
    let mean = |row: usize, value: &dyn Fn(&Neighbour) -> f64| {
        nearest[row].iter().map(value).sum::<f64>() / k as f64
    };
    let reach = |n: &Neighbour| n.squared.max(nearest[n.row][k - 1].squared).sqrt();
    let spacing: Vec<f64> = (0..rows.nrows()).map(|row| mean(row, &reach)).collect();
    // A pile of identical rows has no spacing at all, which would make its neighbours' scores infinite.
    let floor = (1e-6 * spacing.iter().sum::<f64>() / spacing.len() as f64).max(f64::MIN_POSITIVE);
    let score = |row: usize| mean(row, &|n| spacing[row].max(floor) / spacing[n.row].max(floor));
    Ok((0..rows.nrows()).map(score).collect())
}
