//! Checks for the ways in which a score misleads.

mod design;
mod rows;

use learn_core::FeatureTable;

use crate::{Finding, Splits};

/// What is wrong with the rows and columns themselves.
pub fn of_table(table: &FeatureTable) -> Vec<Finding> {
    [rows::duplicates(table), rows::constant_columns(table)].into_iter().flatten().collect()
}

/// What is wrong with the way that they are split.
pub fn of_splits(table: &FeatureTable, splits: &Splits) -> Vec<Finding> {
    let checks = [design::subjects, design::small_classes, design::untrained_classes];
    checks.into_iter().filter_map(|check| check(table, splits)).collect()
}
