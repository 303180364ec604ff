//! Knowing a training row or person again, from hashes alone.

mod rows;

use std::collections::BTreeSet;

use learn_core::{Code, FeatureTable, Finding, name_key};
use ndarray::ArrayView2;
use rows::RowHashes;
use serde::{Deserialize, Serialize};

/// Hashes of a model's training rows and of their subjects' names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprints {
    rows: RowHashes,
    /// What the names are hashed with, so that one name has another hash in each model.
    salt: u32,
    people: BTreeSet<u32>,
}

fn short_hash(bytes: &[u8]) -> u32 {
    let [a, b, c, d, ..] = *blake3::hash(bytes).as_bytes();
    u32::from_le_bytes([a, b, c, d])
}

/// Each row's subject, as its own corpus names them. It is empty if unknown.
pub(crate) fn people_of(table: &FeatureTable) -> Vec<&str> {
    evaluate::subjects_within_corpora(table)
        .into_iter()
        .map(|name| talk::owner_and_speaker(name).0)
        .collect()
}

impl Fingerprints {
    /// The fingerprints of `table`, which is in the model's columns.
    pub(crate) fn of(table: &FeatureTable) -> Self {
        let rows = RowHashes::of(table.values());
        let mut prints = Self { salt: rows.checksum(), rows, people: BTreeSet::new() };
        let names = BTreeSet::from_iter(people_of(table));
        prints.people = names
            .into_iter()
            .filter(|name| !name.is_empty())
            .map(|name| prints.hash_of(name))
            .collect();
        prints
    }

    /// Adds the rows that the model was adapted on.
    pub(crate) fn add_rows(&mut self, values: ArrayView2<'_, f64>) {
        self.rows.add(values);
    }

    fn hash_of(&self, name: &str) -> u32 {
        short_hash(format!("{}:{}", self.salt, name_key(name)).as_bytes())
    }

    /// Whether any training subject was named.
    pub(crate) fn has_people(&self) -> bool {
        !self.people.is_empty()
    }

    /// Whether a training subject had this `name`.
    pub(crate) fn has_person(&self, name: &str) -> bool {
        self.people.contains(&self.hash_of(name))
    }

    /// For each row of `values`, whether it was trained on. None was if luck explains the matches.
    pub(crate) fn known_rows(
        &self,
        values: ArrayView2<'_, f64>,
        findings: &mut Vec<Finding>,
    ) -> Vec<bool> {
        /// Matches count if they are this many deviations above what luck gives.
        const DEVIATIONS: f64 = 4.0;
        let mut is_known = Vec::from_iter(values.rows().into_iter().map(|row| self.rows.has(row)));
        let matches = is_known.iter().filter(|&&is_known| is_known).count() as f64;
        let lucky = self.rows.luck * is_known.len() as f64;
        if matches > 0.0 && matches <= lucky + DEVIATIONS * lucky.sqrt() {
            let message = format!(
                "{matches} rows equal a training row, but with so few different values that may be luck. Check \
                 for yourself that the model was trained on none of these."
            );
            findings.push(Finding::new(Code::NotChecked, message));
            is_known.fill(false);
        }
        is_known
    }
}
