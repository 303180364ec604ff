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

pub mod copies;
mod interpolated;
mod order;
mod rows;
mod sampling;
mod shortcuts;
mod smoothing;

use std::fmt::Display;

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
        findings.extend(rows::label_copies(table));
        findings.extend(attempt("made-up rows", interpolated::interpolated_rows(table, seed)));
    }
    findings.extend(duplicates(table));
    findings.extend(rows::constant_columns(table));
    tidied(findings)
}

/// The checks [of the table](of_table), and those for circumstances that give its classes away.
/// `parts_subjects` says whether the split has some subject on both of its sides.
pub fn of_study(
    table: &FeatureTable,
    provenance: &Provenance,
    parts_subjects: bool,
    seed: u64,
) -> Vec<Finding> {
    let measurement =
        if provenance.is_measured_alone { Measurement::Isolated } else { Measurement::Unknown };
    let mut findings = of_table(table, measurement, seed);
    // That patients differ from controls is the design, and does no harm while people are held out.
    if parts_subjects || !table.subjects_have_one_class() {
        findings.extend(shortcuts::subject(table, seed));
    }
    findings.extend(shortcuts::circumstances(table, provenance, seed));
    findings.extend(shortcuts::other_modalities(table, provenance, seed));
    findings.extend(shortcuts::missing(table, seed));
    tidied(findings)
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
