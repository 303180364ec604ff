//! Rows that are almost copies: the same audio resampled, re-encoded or made louder.

use learn_core::FeatureTable;
use learn_core::neighbours::map_nearest;

use super::{ranks, sample};
use crate::{Error, Finding, list};

const MAX_ROWS: usize = 6000;
/// A twin is nearer than this share of the distance to the next row.
const TWIN: f64 = 0.3;
/// Coincidences are too common in fewer columns to tell twins by.
const LEAST_COLUMNS: usize = 5;

/// Looks for many rows with an almost identical twin, such as a louder or resampled copy.
///
/// Twins from one subject are left out when subjects are known: holding those out keeps them together.
pub(super) fn near_duplicates(table: &FeatureTable, seed: u64) -> Result<Option<Finding>, Error> {
    if table.columns().len() < LEAST_COLUMNS {
        return Ok(None);
    }
    let table = sample(table, MAX_ROWS, seed);
    let (values, recordings) = (ranks(&table), table.recordings());
    let groups = table.subjects().filter(|s| s.names().len() > 1).unwrap_or(&recordings).codes();
    let nearest = map_nearest(
        values.view(),
        values.view(),
        3,
        |a, b| groups[a] != groups[b],
        |row, n| {
            n.first_chunk().map(|[first, second, third]| {
                (row, first.row, [first, second, third].map(|n| n.squared.sqrt()))
            })
        },
    )?;
    let nearest: Vec<_> = nearest.into_iter().flatten().collect();
    let twins: Vec<_> =
        nearest.iter().filter(|(.., [first, second, _])| *first < TWIN * second).collect();

    // In d dimensions, chance gives the share TWIN^d, and the mean of ln(third/second) is 1/(2d).
    let rows = nearest.len() as f64;
    let spacing: f64 = nearest.iter().map(|(.., [_, second, third])| (third / second).ln()).sum();
    let expected = rows * TWIN.powf(rows / (2.0 * spacing));
    let ids = table.ids();
    let pairs = twins
        .iter()
        .filter(|(row, twin, _)| row < twin)
        .map(|(a, b, _)| format!("{} ≈ {}", ids[*a], ids[*b]));
    let message = format!(
        "{} rows have an almost identical twin from another subject or recording ({}). They may be \
         one recording resampled, re-encoded or made louder. A twin in training gives away the one \
         being tested. Remove the copies, or give both the same subject.",
        twins.len(),
        list(pairs)
    );
    Ok((twins.len() as f64 > 4.0 * expected + f64::max(5.0, 0.01 * rows))
        .then_some(Finding { code: "near-duplicates", message }))
}
