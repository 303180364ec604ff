//! A feature table, with what is known of how it came about.

use std::collections::HashSet;
use std::path::Path;

use learn_core::{Categories, Code, FeatureTable, Finding, Provenance, Skipped};
use serde::Serialize;
use serde::de::DeserializeOwned;
use store::v1;

use crate::people::could_be_people;
use crate::rows::with_attributes;
use crate::{Corpus, Entry, Error, Evidence, InputError, Output, Pattern, Shard, Subjects};

/// How bispec extracted a table.
#[derive(Debug, Clone, PartialEq)]
pub struct Origin<E> {
    /// The recipe's name.
    pub recipe: String,
    /// The settings, as resolved.
    pub extraction: E,
    /// Which part of its corpus it is, and a checksum of that corpus's ids, unless it is the whole.
    pub shard: Option<(Shard, String)>,
}

/// A feature table, with what is known of how it came about.
#[derive(Debug, Clone)]
pub struct Table<E> {
    /// The table.
    pub table: FeatureTable,
    /// What is known of its rows.
    pub provenance: Provenance,
    /// How it was made, unless another tool made or changed it.
    pub origin: Option<Origin<E>>,
}

impl<E> Table<E> {
    /// A table, with the description that was saved beside it, if any.
    pub fn from_saved(
        table: FeatureTable,
        saved: Option<v1::Origin<E>>,
    ) -> Result<Self, InputError> {
        let provenance = saved.as_ref().map(v1::Origin::provenance).unwrap_or_default();
        // A span's id reads like a window's, but it was a recording of its own.
        let table = table.with_whole_recordings(|id| provenance.recordings.contains_key(id));
        let session = |id: &str| provenance.recordings.get(id)?.session.as_deref();
        let sessions =
            Categories::new(table.recordings().rows().map(|id| session(id).unwrap_or("")));
        let origin = saved.map(|saved| Origin {
            recipe: saved.recipe,
            extraction: saved.extraction,
            shard: saved.shard.map(|(shard, corpus)| (shard.into(), corpus)),
        });
        let table = with_attributes(table, |id| Some(&provenance.recordings.get(id)?.attributes))?;
        Ok(Self { table: table.with_sessions(sessions)?, provenance, origin })
    }

    /// Whether it is one of the shards of a larger table.
    pub fn is_shard(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.shard.is_some())
    }

    /// The description to save beside the table, if bispec made it.
    pub fn to_saved(&self) -> Option<v1::Origin<&E>> {
        let Origin { recipe, extraction, shard } = self.origin.as_ref()?;
        let shard = shard.clone().map(|(shard, corpus)| (shard.into(), corpus));
        Some(v1::Origin::new(recipe.clone(), extraction, shard, self.provenance.clone()))
    }

    /// Reads a table, ours or another tool's.
    pub fn read(path: &Path) -> Result<Self, InputError>
    where
        E: DeserializeOwned,
    {
        let stored = store::read_table::<Option<v1::Origin<E>>>(path)?;
        // After an edit, such as deleting rows, what was said of the recordings is still true.
        let earlier = stored.outdated_origin.flatten();
        let earlier = earlier.filter(|own| own.provenance().facts_by_row(&stored.table).is_some());
        let is_edited = earlier.is_some();
        let mut read = Self::from_saved(stored.table, stored.origin.flatten().or(earlier))?;
        if is_edited {
            read.origin = None;
            read.provenance.is_measured_alone = false;
        }
        for mut note in stored.notes {
            if note.code == Code::MissingValues {
                note.message = format!("{}: {}", path.display(), note.message);
            }
            read.provenance.findings.push(note);
        }
        Ok(read)
    }

    /// Writes the table, and its description beside it.
    pub fn save(&self, path: &Path) -> Result<(), InputError>
    where
        E: Serialize,
    {
        Output::Table.check(path, &[])?;
        Ok(store::write_table(path, &self.table, &self.to_saved())?)
    }

    /// What was merged, assumed, set aside or left out on the way to the table.
    pub fn notes(&self) -> Vec<Finding> {
        learn_core::tidied(self.provenance.notes(&self.table))
    }

    /// Adds a note on how the table was read.
    pub fn note(&mut self, message: impl Into<String>) {
        self.provenance.findings.push(Finding::new(Code::Table, message));
    }

    /// Leaves out of each table the recordings and windows that any other had to skip, so that all
    /// can be scored on the same folds.
    pub fn keep_common_rows(mut tables: Vec<&mut Self>) -> Result<(), InputError> {
        let mut skipped: Vec<Skipped> =
            tables.iter().flat_map(|own| own.provenance.skipped.clone()).collect();
        skipped.sort();
        skipped.dedup_by(|a, b| a.id == b.id);
        let skipped_ids: HashSet<&str> = skipped.iter().map(|skipped| &*skipped.id).collect();
        for Self { table, provenance, .. } in tables.iter_mut().map(|own| &mut **own) {
            let rows = table.recordings().rows().zip(table.ids());
            let is_lost = |(recording, id): (&str, &String)| {
                skipped_ids.contains(recording) || skipped_ids.contains(&**id)
            };
            let lost: Vec<bool> = rows.map(is_lost).collect();
            if lost.contains(&true) {
                *table = table.filter(|row| !lost[row]);
            }
            provenance.skipped.clone_from(&skipped);
        }
        let are_alike = tables.array_windows().all(|[a, b]| a.table.ids() == b.table.ids());
        if are_alike { Ok(()) } else { Err(InputError::DifferentRows) }
    }

    /// With one spelling of each label and subject. A pattern, or a known corpus's names, can
    /// supply those from the ids.
    pub(crate) fn with_names_settled(
        mut self,
        path: &Path,
        pattern: Option<&Pattern>,
    ) -> Result<Self, InputError> {
        let ids = self.table.recordings().rows().map(String::from);
        let listed =
            Corpus::of_ids(ids, pattern).map_err(|problem| Error { path: path.into(), problem })?;
        let mut notes = Vec::new();
        let mut choose = |what: &str,
                          own: Option<&Categories>,
                          read: fn(&Entry) -> &Option<String>| {
            let from_ids = listed.entries.iter().map(|entry| read(entry).as_deref().unwrap_or(""));
            let ids_give_any = listed.entries.iter().any(|entry| read(entry).is_some());
            let pattern_gives_any = ids_give_any && pattern.is_some();
            match own {
                Some(own) if !pattern_gives_any => return own.clone(),
                None if ids_give_any && pattern.is_none() => notes.push(format!(
                    "The table names no {what}, so they were read from its ids ({} layout).",
                    listed.layout
                )),
                _ => {}
            }
            Categories::new(from_ids)
        };
        let labels = choose("labels", self.table.labels(), |entry| &entry.label);
        let subjects = choose("subjects", self.table.subjects(), |entry| &entry.subject);
        let table = self.table.with_labels(labels)?.with_subjects(subjects)?;
        self.table = table.with_one_spelling(&mut self.provenance.findings)?;
        for note in notes {
            self.note(note);
        }
        if self.table.subjects().is_none() && self.table.labels().is_some() {
            self = self.with_likely_subjects(listed)?;
        }
        if let (None, Some(names)) = (self.table.subjects(), recurring_identifier(&self.table)) {
            let assumed = Finding::assumed_subjects(names.names().iter().map(String::as_str));
            self.provenance.findings.push(assumed);
            self.table = self.table.with_subjects(names)?;
        }
        Ok(self)
    }

    /// `listed` has an entry for each row.
    fn with_likely_subjects(mut self, mut listed: Corpus) -> Result<Self, InputError> {
        for (entry, label) in
            listed.entries.iter_mut().zip(self.table.or_unknown(self.table.labels()))
        {
            entry.label = Some(label.into());
        }
        let by_row = listed.entries.clone();
        let mut seen = HashSet::new();
        listed.entries.retain(|entry| seen.insert(entry.id.clone()));
        let known = Subjects::new(&listed, &[]);
        let subjects: Vec<_> =
            by_row.iter().filter_map(|entry| known.of(entry, None, false)).collect();
        if subjects.len() == by_row.len() {
            let names = Categories::new(subjects.iter().map(|subject| &subject.name));
            if subjects.iter().any(|subject| subject.evidence == Evidence::Assumed) {
                let assumed = Finding::assumed_subjects(names.names().iter().map(String::as_str));
                self.provenance.findings.push(assumed);
            }
            self.table = self.table.with_subjects(names)?;
        }
        Ok(self)
    }
}

/// The column, such as `mouse_id`, that could best stand for the subjects.
fn recurring_identifier(table: &FeatureTable) -> Option<Categories> {
    let labels: Vec<_> = table.labels()?.rows().map(Some).collect();
    let columns = table.attributes().iter().filter(|(name, _)| delimited::is_identifier(name));
    let possible = columns.map(|(_, own)| own).filter(|own| could_be_people(own.codes(), &labels));
    possible.min_by_key(|own| own.names().len()).cloned()
}
