//! Recordings whose features are much nearer to each other's than to any other's.

use learn_core::FeatureTable;
use learn_core::neighbours::{Neighbour, near_each};
use ndarray::{Array2, Axis};

use super::Link;
use crate::Error;
use crate::sampling::ranks;

/// A family can be seen if it has no more members than this. Large ones are looked for apart, since
/// a gap that far out may be that around a whole class, which would hide the small ones within it.
pub(super) const SMALL: usize = 24;
pub(super) const LARGE: usize = 64;
/// A family is no wider than this share of the distance to the next recording,
const WIDEST: f64 = 0.5;
/// and so tight that only this share of rows would be in one by luck.
const BY_LUCK: f64 = 0.001;
/// Coincidences are too common in fewer columns to tell copies by.
const LEAST_COLUMNS: usize = 5;

/// The recordings near each, by the mean of their rows' ranks.
pub(super) fn neighbours(table: &FeatureTable, seed: u64) -> Result<Vec<Vec<Neighbour>>, Error> {
    let recordings = table.recordings();
    let mut means = Array2::zeros((recordings.names().len(), table.columns().len()));
    let counts = recordings.counts();
    for (row, &recording) in ranks(table).axis_iter(Axis(0)).zip(recordings.codes()) {
        means.row_mut(recording).scaled_add(1.0 / counts[recording] as f64, &row);
    }
    near_each(means.view(), LARGE, seed)
}

pub(super) fn links(neighbours: &[Vec<Neighbour>], columns: usize, largest: usize) -> Vec<Link> {
    if columns < LEAST_COLUMNS {
        return Vec::new();
    }
    // In d dimensions, luck puts a row within the share r of the next one's distance r^d of the time.
    let widest = WIDEST.min(BY_LUCK.powf(dimensions(neighbours).recip()));
    // The widest such gap is looked for, since several copies are each other's nearest neighbours.
    let family_size = |nearest: &[Neighbour]| {
        let is_gap = |[near, next]: &[Neighbour; 2]| near.squared < widest * widest * next.squared;
        nearest[..nearest.len().min(largest)]
            .array_windows()
            .rposition(is_gap)
            .map_or(0, |last| last + 1)
    };
    let families: Vec<&[Neighbour]> =
        neighbours.iter().map(|nearest| &nearest[..family_size(nearest)]).collect();
    let mut links = Vec::new();
    for (recording, family) in families.iter().enumerate() {
        let is_mutual =
            |other: &&Neighbour| families[other.row].iter().any(|back| back.row == recording);
        links.extend(family.iter().filter(is_mutual).map(|other| (recording, other.row)));
    }
    links
}

/// The number of dimensions that the rows fill. In d of them, taking in twice as many neighbours
/// takes a distance 2^(1/d) times as long.
fn dimensions(neighbours: &[Vec<Neighbour>]) -> f64 {
    let growth = |nearest: &Vec<Neighbour>| {
        let nearest = &nearest[..nearest.len().min(SMALL)];
        let ratio = nearest.last()?.squared / nearest[(nearest.len() - 1) / 2].squared;
        ratio.is_finite().then(|| ratio.log2() / 2.0)
    };
    let mut growths: Vec<f64> = neighbours.iter().filter_map(growth).collect();
    growths.sort_by(f64::total_cmp);
    quantile::linear_of_sorted(&growths, 0.5).recip()
}
