//! Checks for the ways in which a score misleads.
//!
//! Each finding says what was seen, why it matters and what to do. On a large table, the costly
//! checks work on a seeded sample of its rows. A check that cannot be made is a finding too, and
//! never an error.

pub(crate) mod context;
mod design;
mod gap;
mod interpolated;
mod order;
mod rows;
mod shortcuts;

use std::borrow::Cow;

pub use gap::split_gap;
use learn_core::{Code, FeatureTable, Provenance, map_jobs, seeded, tidied};
use ndarray::Array2;
pub use order::{Measurement, order_leak};
pub use rows::duplicates;

use crate::{Cv, Error, Finding, Splits};

/// What is wrong with a table, however it is split.
pub fn of_table(table: &FeatureTable, measurement: Measurement, seed: u64) -> Vec<Finding> {
    let mut checks = Checks::default();
    checks.of_table(table, measurement, seed);
    checks.into_findings()
}

/// The audit of a table whose rows cannot be split, for the given `cause`.
pub fn without_splits(
    table: &FeatureTable,
    provenance: &Provenance,
    cause: &Error,
    seed: u64,
) -> Vec<Finding> {
    let mut checks = Checks::default();
    checks.of_study(table, provenance, None, seed);
    checks.add(provenance.notes(table));
    let message = format!(
        "The rows cannot be split, so the checks that need a split were left out: {cause}."
    );
    checks.add([Finding::new(Code::NotChecked, message)]);
    checks.into_findings()
}

/// Gathers what the checks find.
#[derive(Default)]
pub(crate) struct Checks(Vec<Finding>);

impl Checks {
    pub(crate) fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.0.extend(findings);
    }

    /// Takes the outcome of the check for `what`.
    pub(crate) fn attempt(
        &mut self,
        what: &str,
        outcome: Result<impl IntoIterator<Item = Finding>, Error>,
    ) {
        match outcome {
            Ok(findings) => self.add(findings),
            Err(cause) => {
                let message = format!("The check for {what} could not be made: {cause}.");
                self.add([Finding::new(Code::NotChecked, message)]);
            }
        }
    }

    pub(crate) fn into_findings(self) -> Vec<Finding> {
        tidied(self.0)
    }

    fn of_table(&mut self, table: &FeatureTable, measurement: Measurement, seed: u64) {
        self.attempt("features that follow the order", order_leak(table, measurement, seed));
        // What bispec measured is no code, even if a coarse feature happens to match the names.
        if measurement != Measurement::Isolated {
            self.add(rows::label_copies(table));
            self.attempt("made-up rows", interpolated::interpolated_rows(table, seed));
        }
        self.add(duplicates(table));
        self.add(rows::constant_columns(table));
    }

    /// Every check that needs no learner.
    pub(crate) fn of_study(
        &mut self,
        table: &FeatureTable,
        provenance: &Provenance,
        splits: Option<&Splits>,
        seed: u64,
    ) {
        let searched = searched(table, splits);
        let measurement =
            if provenance.is_measured_alone { Measurement::Isolated } else { Measurement::Unknown };
        self.of_table(&searched, measurement, seed);
        if let Some(splits) = splits {
            self.add(of_splits(table, splits));
            if provenance.has_rolling_columns {
                self.add(context::shared_recordings(table, splits));
            }
        }
        // That patients differ from controls is the design, and does no harm while people are held out.
        let is_by_design = searched.subjects_have_one_class()
            && self.0.iter().all(|finding| finding.code != Code::SubjectOverlap);
        if !is_by_design {
            self.add(shortcuts::subject(&searched, seed));
        }
        self.add(shortcuts::circumstances(&searched, provenance, seed));
        self.add(shortcuts::other_modalities(&searched, provenance, seed));
        self.add(shortcuts::missing(&searched, seed));
    }
}

/// The rows in which to look for leaks. Two corpora differ in many ways that are no fault, so of
/// those it is only the one trained on.
fn searched<'a>(table: &'a FeatureTable, splits: Option<&Splits>) -> Cow<'a, FeatureTable> {
    match splits.map(Splits::cv) {
        Some(&Cv::Across { training_rows, .. }) => {
            Cow::Owned(table.filter(|row| row < training_rows))
        }
        _ => Cow::Borrowed(table),
    }
}

/// What is wrong with the way that it is split.
pub(crate) fn of_splits(table: &FeatureTable, splits: &Splits) -> Vec<Finding> {
    let checks =
        [design::subjects, design::small_classes, design::untrained_classes, design::given_split];
    checks.into_iter().filter_map(|check| check(table, splits)).collect()
}

/// About `most` rows, in their order, with copies left out. A class that the draw misses keeps its
/// first row, since a learner's settings may name it.
fn sample(table: &FeatureTable, most: usize, seed: u64) -> FeatureTable {
    let originals = table.originals();
    let distinct: Vec<usize> = (0..originals.len()).filter(|&row| originals[row] == row).collect();
    let mut is_kept = vec![false; originals.len()];
    let count = most.min(distinct.len());
    for pick in rand::seq::index::sample(&mut seeded(seed, 0), distinct.len(), count) {
        is_kept[distinct[pick]] = true;
    }
    if let Some(labels) = table.labels() {
        let mut has_class = vec![false; labels.names().len()];
        for &row in distinct.iter().filter(|&&row| is_kept[row]) {
            has_class[labels.codes()[row]] = true;
        }
        for row in distinct {
            is_kept[row] |= !std::mem::replace(&mut has_class[labels.codes()[row]], true);
        }
    }
    table.filter(|row| is_kept[row])
}

/// Each value's rank in its column, so that neither units nor heavy tails decide what is near.
pub(crate) fn ranks(table: &FeatureTable) -> Array2<f64> {
    let values = table.values();
    let columns = map_jobs(values.ncols(), |column| {
        let mut sorted = values.column(column).to_vec();
        sorted.retain(|value| !value.is_nan());
        sorted.sort_unstable_by(f64::total_cmp);
        values.column(column).mapv(|x| {
            let rank = sorted.partition_point(|&y| y < x) + sorted.partition_point(|&y| y <= x);
            // A missing value stands in the middle.
            if x.is_nan() { sorted.len() as f64 } else { rank as f64 }
        })
    });
    Array2::from_shape_fn(values.dim(), |(row, column)| columns[column][row])
}

fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}
