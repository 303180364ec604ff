//! Rows that are almost copies: the same audio resampled, re-encoded or made louder.

use learn_core::neighbours::{Neighbour, map_nearest};
use learn_core::{Code, FeatureTable};

use super::{ranks, sample};
use crate::{Error, Finding, list};

const MAX_ROWS: usize = 6000;
/// A twin is nearer than this share of the distance to the next row.
const TWIN: f64 = 0.3;
/// Coincidences are too common in fewer columns to tell twins by.
const LEAST_COLUMNS: usize = 5;

/// A row's nearest neighbour, and its distances to the nearest three.
struct Nearest {
    row: usize,
    neighbour: usize,
    first: f64,
    second: f64,
    third: f64,
}

impl Nearest {
    fn new(row: usize, neighbours: &[Neighbour]) -> Option<Self> {
        let three: &[Neighbour; 3] = neighbours.first_chunk()?;
        let [first, second, third] = three.map(|neighbour| neighbour.squared.sqrt());
        Some(Self { row, neighbour: three[0].row, first, second, third })
    }
}

/// Looks for many rows with an almost identical twin, such as a louder or resampled copy.
///
/// Twins from one subject are left out when subjects are known: holding those out keeps them together.
pub(super) fn near_duplicates(table: &FeatureTable, seed: u64) -> Result<Option<Finding>, Error> {
    if table.columns().len() < LEAST_COLUMNS {
        return Ok(None);
    }
    let table = sample(table, MAX_ROWS, seed);
    let values = ranks(&table);
    let subjects = table.subjects().filter(|subjects| subjects.names().len() > 1);
    let groups = subjects.unwrap_or(table.recordings()).codes();
    let is_stranger = |a: usize, b: usize| groups[a] != groups[b];
    let nearest = map_nearest(values.view(), values.view(), 3, is_stranger, Nearest::new)?;
    let nearest: Vec<Nearest> = nearest.into_iter().flatten().collect();
    let twins: Vec<&Nearest> = nearest.iter().filter(|own| own.first < TWIN * own.second).collect();

    // In d dimensions, chance gives the share TWIN^d, and the mean of ln(third/second) is 1/(2d).
    let rows = nearest.len() as f64;
    let spacing: f64 = nearest.iter().map(|own| (own.third / own.second).ln()).sum();
    let expected = rows * TWIN.powf(rows / (2.0 * spacing));
    let ids = table.ids();
    let pairs = twins.iter().filter(|own| own.row < own.neighbour);
    let pairs = pairs.map(|own| format!("{} ≈ {}", ids[own.row], ids[own.neighbour]));
    let message = format!(
        "{} rows have an almost identical twin from another subject or recording ({}). They may be \
         one recording resampled, re-encoded or made louder. A twin in training gives away the one \
         being tested. Remove the copies, or give both the same subject.",
        twins.len(),
        list(pairs)
    );
    Ok((twins.len() as f64 > 4.0 * expected + f64::max(5.0, 0.01 * rows))
        .then_some(Finding::new(Code::NearDuplicates, message)))
}
