//! Checks for the ways in which a score misleads.
//!
//! Each finding says what was seen, why it matters and what to do. On a large table, the costly
//! checks work on a seeded sample of its rows.

mod design;
mod gap;
mod near;
mod order;
mod rows;
mod shortcuts;

use std::borrow::Cow;

pub use gap::split_gap;
use learn_core::{FeatureTable, map_jobs, seeded};
use ndarray::Array2;
pub use order::{Measurement, order_leak};
pub use rows::duplicates;
use shortcuts::{Probe, shortcut};

use crate::{Cv, Error, Finding, Splits};

/// What is known of a table's recordings besides their features.
#[derive(Debug, Clone, Copy)]
pub struct Known<'a> {
    /// How they were measured.
    pub measurement: Measurement,
    /// Each row's duration and rate.
    pub seconds_and_rates: Option<[&'a [f64]; 2]>,
}

/// Every check that needs no learner.
pub fn of_study(
    table: &FeatureTable,
    splits: Option<&Splits>,
    known: Known<'_>,
    seed: u64,
) -> Result<Vec<Finding>, Error> {
    let searched = searched(table, splits);
    let mut findings = of_table(&searched, known.measurement, seed)?;
    findings.extend(splits.into_iter().flat_map(|splits| of_splits(table, splits)));
    let rows = searched.ids().len();
    if let Some((seconds, rates)) = known
        .seconds_and_rates
        .and_then(|[seconds, rates]| seconds.get(..rows).zip(rates.get(..rows)))
    {
        findings.extend(
            [Probe::Duration(seconds), Probe::Rate(rates)]
                .into_iter()
                .filter_map(|probe| shortcut(&searched, probe, seed)),
        );
    }
    if rows < table.ids().len() && findings.iter().all(|finding| finding.code != "near-duplicates")
    {
        findings.extend(near::near_duplicates(table, seed)?);
    }
    Ok(findings)
}

/// The rows in which to look for leaks. Two corpora differ in many ways that are no fault, so of
/// those it is only the one trained on.
pub fn searched<'a>(table: &'a FeatureTable, splits: Option<&Splits>) -> Cow<'a, FeatureTable> {
    match splits.map(Splits::cv) {
        Some(&Cv::Across { training_rows, .. }) => {
            Cow::Owned(table.filter(|row| row < training_rows))
        }
        _ => Cow::Borrowed(table),
    }
}

/// What is wrong with the table, however it is split.
pub fn of_table(
    table: &FeatureTable,
    measurement: Measurement,
    seed: u64,
) -> Result<Vec<Finding>, Error> {
    let findings = [
        order_leak(table, measurement, seed)?,
        rows::label_copies(table),
        duplicates(table),
        near::near_duplicates(table, seed)?,
        shortcut(table, Probe::Subject, seed),
        rows::constant_columns(table),
    ];
    Ok(findings.into_iter().flatten().collect())
}

/// What is wrong with the way that it is split.
pub(crate) fn of_splits(table: &FeatureTable, splits: &Splits) -> Vec<Finding> {
    let checks =
        [design::subjects, design::small_classes, design::untrained_classes, design::given_split];
    checks.into_iter().filter_map(|check| check(table, splits)).collect()
}

/// At most `most` rows, in their order, with copies left out.
fn sample(table: &FeatureTable, most: usize, seed: u64) -> FeatureTable {
    let originals = table.originals();
    let distinct: Vec<usize> = (0..originals.len()).filter(|&row| originals[row] == row).collect();
    let mut kept = vec![false; originals.len()];
    let picks =
        rand::seq::index::sample(&mut seeded(seed, 0), distinct.len(), most.min(distinct.len()));
    picks.into_iter().for_each(|pick| kept[distinct[pick]] = true);
    table.filter(|row| kept[row])
}

/// Each value's rank in its column, so that neither units nor heavy tails decide what is near.
fn ranks(table: &FeatureTable) -> Array2<f64> {
    let values = table.values();
    let columns = map_jobs(values.ncols(), |column| {
        let mut sorted = values.column(column).to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        values.column(column).mapv(|x| {
            (sorted.partition_point(|&y| y < x) + sorted.partition_point(|&y| y <= x)) as f64
        })
    });
    Array2::from_shape_fn(values.dim(), |(row, column)| columns[column][row])
}

fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}
