//! The rows that a test may take as separate observations.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use crate::{FeatureTable, Skipped};

/// Windows that share fewer seconds than this only touch.
const SLACK: f64 = 1e-3;

impl FeatureTable {
    /// The positions of the rows that neither overlap an earlier window of their recording, nor have
    /// the very values of a row of another; and the rest, each with its cause.
    pub fn independent_rows(&self) -> (Vec<usize>, Vec<Skipped>) {
        let mut kept = Vec::new();
        let mut dependent = Vec::new();
        let mut ends: HashMap<String, f64> = HashMap::new();
        let mut owners: HashMap<u64, String> = HashMap::new();
        for (row, key) in self.keys().enumerate() {
            let mut hasher = DefaultHasher::new();
            for value in self.values().row(row) {
                hasher.write_u64(value.to_bits());
            }
            let owner = owners.entry(hasher.finish()).or_insert_with(|| key.recording.clone());
            let end = ends.entry(key.recording.clone()).or_insert(f64::NEG_INFINITY);
            let span = key.span.clone().unwrap_or(0.0..f64::INFINITY);
            let cause = if *owner != key.recording {
                "it is a copy of part of another recording"
            } else if span.start < *end - SLACK {
                "it overlaps the one before"
            } else {
                *end = span.end;
                kept.push(row);
                continue;
            };
            dependent.push(Skipped { id: key.id(), cause: cause.into() });
        }
        (kept, dependent)
    }
}
