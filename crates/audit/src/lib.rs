//! Copies, confounds and leaks: the ways in which a table makes a score mislead.
//!
//! Each finding says what was seen, why it matters and what to do. On a large table, the costly
//! checks work on a seeded sample of its rows. A check that cannot be made is a finding too, and
//! never an error.
//!
//! ```
//! use audit::Measurement;
//! use learn_core::{Code, FeatureTable};
//!
//! // The one feature is only a code for the class.
//! let rows = (0..12).map(|row| ([f64::from(row % 2)], ["calm", "angry"][row as usize % 2], ""));
//! let findings = audit::of_table(&FeatureTable::from_rows(["code"], rows)?, Measurement::Unknown, 0);
//! assert_eq!(findings[0].code, Code::LabelInFeatures);
//! # Ok::<(), learn_core::Error>(())
//! ```

mod confounds;
pub mod copies;
mod disguises;
mod interpolated;
mod order;
mod rows;
mod sampling;

mod second_scores;
mod smoothing;

use std::fmt::Display;

pub use confounds::{Lead, Protocol, confounds};
pub use disguises::labels_in_disguise;
pub use learn_core;
use learn_core::{Code, Error, FeatureTable, Finding, Provenance, list, tidied};
pub use order::{Measurement, order_leak};
pub use rows::duplicates;
pub use sampling::sample;
pub use smoothing::runs_of_one_class;

/// What is wrong with a table's values, however it is split.
pub fn of_table(table: &FeatureTable, measurement: Measurement, seed: u64) -> Vec<Finding> {
    let mut findings =
        attempt("features that follow the order", order_leak(table, measurement, seed));
    // What bispec measured is no code, even if a coarse feature happens to match the names.
    if measurement != Measurement::Isolated {
        findings.extend(disguises::find(table));
        if let Some(numbers) = table.numbers() {
            findings.extend(second_scores::find(table, numbers));
        }
        findings.extend(attempt("made-up rows", interpolated::interpolated_rows(table, seed)));
    }
    findings.extend(duplicates(table));
    findings.extend(rows::constant_columns(table));
    tidied(findings)
}

/// The checks [of the table](of_table), and the one for classes that are uneven among its subjects.
/// `parts_subjects` says whether the split has some subject on both of its sides.
pub fn of_study(
    table: &FeatureTable,
    provenance: &Provenance,
    parts_subjects: bool,
    seed: u64,
) -> Vec<Finding> {
    let mut findings = of_table(table, Measurement::of(provenance), seed);
    // That patients differ from controls is the design, and does no harm while people are held out.
    // Nor does it matter that their numbers differ, which the scores say.
    if parts_subjects || !table.subjects_have_one_class() && table.numbers().is_none() {
        findings.extend(confounds::uneven_subjects(table, seed));
    }

    tidied(findings)
}

/// The check that is added when each person's own recordings are split between training and test.
pub fn of_personal_folds(table: &FeatureTable, provenance: &Provenance, seed: u64) -> Vec<Finding> {
    let found = order::order_leak_within_people(table, Measurement::of(provenance), seed);
    attempt("features that follow the order", found)
}

/// What the check for `what` found, or else a finding that says why it could not be made.
pub fn attempt(what: &str, outcome: Result<Option<Finding>, impl Display>) -> Vec<Finding> {
    match outcome {
        Ok(found) => Vec::from_iter(found),
        Err(cause) => {
            let message = format!("The check for {what} could not be made: {cause}.");
            vec![Finding::new(Code::NotChecked, message)]
        }
    }
}

fn percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}
