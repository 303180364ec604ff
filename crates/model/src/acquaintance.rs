//! Which of a table's rows and people a model was trained on.

use std::collections::BTreeSet;

use learn_core::{Categories, Code, Error, FeatureTable, Finding, list};

use crate::Trained;
use crate::fingerprints::people_of;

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
        known_people.retain(|name| prints.has_person(name));
        // Whoever has a training row was trained on, whatever they are called here.
        known_people.extend(known_rows.iter().map(|&row| people[row]));
        known_people.remove("");
        findings.extend(self.finding_on(&known_people));
        if !prints.has_people() || people.contains(&"") {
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
