//! What is known of a table's rows besides their values.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::{Code, FeatureTable, Finding, list};

/// A recording or a window that could not be used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    /// Its id.
    pub id: String,
    /// What is wrong with it.
    pub cause: String,
}

/// What is known of a recording apart from its features.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// Its duration.
    pub seconds: f64,
    /// Its own rate, before any resampling.
    pub rate: f64,
    /// The occasion on which it was recorded, if that is known.
    pub session: Option<String>,
    /// The subject that its path suggests, if that was used because nothing named one.
    pub assumed_subject: Option<String>,
    /// What was left out or assumed in reading it.
    pub notes: Vec<String>,
}

/// How a table's rows came about. It goes wherever the table does, so that nothing that a reader
/// of a score should know is lost on the way.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Provenance {
    /// Whether each recording is known to have been measured alone, so that nothing can have
    /// carried over from one to the next.
    pub is_measured_alone: bool,
    /// The recordings that were measured, by id. Another tool's table has none.
    pub recordings: BTreeMap<String, Facts>,
    /// What was left out.
    pub skipped: Vec<Skipped>,
    /// What was found of the input as a whole.
    pub findings: Vec<Finding>,
}

impl Provenance {
    /// Adds the provenance of more rows.
    pub fn merge(&mut self, other: Self) {
        self.recordings.extend(other.recordings);
        self.skipped.extend(other.skipped);
        for finding in other.findings {
            if !self.findings.contains(&finding) {
                self.findings.push(finding);
            }
        }
    }

    /// Follows [`FeatureTable::with_id_prefix`].
    pub fn with_id_prefix(mut self, prefix: &str) -> Self {
        let recordings = std::mem::take(&mut self.recordings).into_iter();
        self.recordings = recordings.map(|(id, facts)| (format!("{prefix}{id}"), facts)).collect();
        for skipped in &mut self.skipped {
            skipped.id.insert_str(0, prefix);
        }
        self
    }

    /// The facts of the recording of each row of `table`, if they are known for all.
    pub fn facts_by_row(&self, table: &FeatureTable) -> Option<Vec<&Facts>> {
        table.recordings().rows().map(|id| self.recordings.get(id)).collect()
    }

    /// The median, over the rows of `table`, of their recordings' durations, if those are known.
    pub fn median_seconds(&self, table: &FeatureTable) -> Option<f64> {
        let mut seconds: Vec<f64> =
            self.facts_by_row(table)?.iter().map(|own| own.seconds).collect();
        seconds.sort_by(f64::total_cmp);
        seconds.get(seconds.len() / 2).copied()
    }

    /// All that was merged, assumed, set aside or left out on the way to `table`.
    pub fn notes(&self, table: &FeatureTable) -> Vec<Finding> {
        let mut notes = self.findings.clone();
        notes.extend(self.recording_notes());
        notes.extend(self.assumed_subjects(table));
        if !self.skipped.is_empty() {
            let message = format!(
                "Recordings or windows left out as unusable: {} ({}). Results describe the rest. If \
                 they are not a random few, mend them and run again.",
                self.skipped.len(),
                list(self.skipped.iter().map(|skipped| &skipped.id))
            );
            notes.push(Finding::new(Code::Skipped, message));
        }
        notes
    }

    /// Each note on a recording, with all the recordings that share it.
    pub fn recording_notes(&self) -> Vec<Finding> {
        let mut ids_by_note: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for (id, facts) in &self.recordings {
            for note in &facts.notes {
                ids_by_note.entry(note).or_default().push(id);
            }
        }
        let finding =
            |(note, ids)| Finding::new(Code::Recording, format!("{}: {note}.", list(ids)));
        ids_by_note.into_iter().map(finding).collect()
    }

    /// An assumption no longer counts once a row has been given another subject.
    fn assumed_subjects(&self, table: &FeatureTable) -> Option<Finding> {
        let was_assumed = |&(recording, subject): &(&str, &str)| {
            let facts = self.recordings.get(recording);
            facts.is_some_and(|facts| facts.assumed_subject.as_deref() == Some(subject))
        };
        let rows = table.recordings().rows().zip(table.subjects()?.rows());
        let assumed: BTreeSet<&str> =
            rows.filter(was_assumed).map(|(_, subject)| subject).collect();
        let message = format!(
            "Nothing names the subjects, so each of these is taken as one person: {}. If one person \
             is behind several, a score is too high; name them with a pattern or a manifest.",
            list(&assumed)
        );
        (assumed.len() > 1).then(|| Finding::new(Code::AssumedSubjects, message))
    }
}
