//! Knowing a training row or person again, from hashes alone.

mod rows;

use std::collections::BTreeSet;

use learn_core::{Categories, Code, Error, FeatureTable, Finding, list, name_key};
use ndarray::ArrayView2;
use rows::RowHashes;
use serde::{Deserialize, Serialize};

use crate::Trained;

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
fn people_of(table: &FeatureTable) -> Vec<&str> {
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

    /// For each row of `values`, whether it was trained on. None was if luck explains the matches.
    fn known_rows(&self, values: ArrayView2<'_, f64>, findings: &mut Vec<Finding>) -> Vec<bool> {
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

/// What a model has met of a table.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Acquaintance {
    /// For each row, `same recording`, `same person` or `new`.
    pub rows: Categories,
    /// What was met, and what could not be checked.
    pub findings: Vec<Finding>,
}

impl Trained {
    /// Looks in `table` for the rows and the people that it was trained on.
    pub fn acquaintance_with(&self, table: &FeatureTable) -> Result<Acquaintance, Error> {
        let Some(prints) = &self.fingerprints else {
            let message = "This model holds no fingerprints of its training data, so it is not known whether it has \
                           met these rows or people. Train it again with this release to have that checked.";
            let rows = Categories::new(table.or_unknown(None));
            return Ok(Acquaintance {
                rows,
                findings: vec![Finding::new(Code::NotChecked, message)],
            });
        };
        let mut findings = Vec::new();
        let is_known = prints.known_rows(table.values_in(&self.columns)?.view(), &mut findings);
        let known_rows = Vec::from_iter((0..is_known.len()).filter(|&row| is_known[row]));
        if !known_rows.is_empty() {
            let message = format!(
                "The model was trained on {} of these {} rows ({}), so their score says nothing of new ones. Leave \
                 their recordings out.",
                known_rows.len(),
                is_known.len(),
                list(known_rows.iter().map(|&row| &table.ids()[row]))
            );
            findings.push(Finding::new(Code::TrainingRows, message));
        }

        let people = people_of(table);
        let mut known_people = BTreeSet::from_iter(people.iter().copied());
        known_people.retain(|name| prints.people.contains(&prints.hash_of(name)));
        // Whoever has a training row was trained on, whatever they are called here.
        known_people.extend(known_rows.iter().map(|&row| people[row]));
        known_people.remove("");
        findings.extend(self.finding_on(&known_people));
        if prints.people.is_empty() || people.contains(&"") {
            let message = "Subjects are not named both in the training data and here, so it is not known whether \
                           the model has met these people.";
            findings.push(Finding::new(Code::NotChecked, message));
        }

        let recordings = table.recordings().codes();
        let known_recordings = BTreeSet::from_iter(known_rows.iter().map(|&row| recordings[row]));
        let kind = |row: usize| {
            if known_recordings.contains(&recordings[row]) {
                "same recording"
            } else if known_people.contains(people[row]) {
                "same person"
            } else {
                "new"
            }
        };
        Ok(Acquaintance { rows: Categories::new((0..people.len()).map(kind)), findings })
    }

    fn finding_on(&self, known_people: &BTreeSet<&str>) -> Option<Finding> {
        if known_people.is_empty() {
            return None;
        }
        let names = list(known_people);
        if self.trained_on.subjects == 1 {
            let message = format!(
                "This is the model of {names} alone, so their score says nothing about anyone else."
            );
            return Some(Finding::new(Code::WithinSubject, message));
        }
        let message = format!(
            "The model was trained on these subjects, going by their names or their rows: {names}. Their score \
             overstates how it does on new people, so leave them out. If they are other people of the same names, \
             rename them."
        );
        Some(Finding::new(Code::TrainingPeople, message))
    }
}
