//! Recordings that have a file for each modality, and the tables that those give.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsp_core::Header;
use learn_core::{
    Code, Facts, FeatureTable, Finding, JoinPart, Modality, Provenance, Skipped, map_jobs,
};

use crate::span::SharedFile;
use crate::{BadFile, Bytes, Corpus, Entry, Fault, InputError, Recordings, Table};

/// What stands for a recording's own file, in place of a manifest's column.
const OWN_FILE: &str = "path";

/// One of a recording's files.
#[derive(Debug, Clone)]
pub(crate) struct ModalityFile {
    /// What messages call it.
    pub(crate) name: String,
    pub(crate) bytes: Arc<dyn Bytes>,
    /// The rate that a manifest gives it.
    pub(crate) rate: Option<f64>,
}

/// A recording's files, by the [keys](column_key) of their columns. An empty cell gives none.
pub(crate) type ModalityFiles = BTreeMap<String, Option<ModalityFile>>;

/// Columns are matched in any case, and whatever stands between their words.
pub(crate) fn column_key(name: &str) -> String {
    name.to_lowercase().replace(|own: char| !own.is_alphanumeric(), "")
}

/// The modality and the path of each of `paths`, if all are written as `NAME=PATH`.
pub fn named_paths(paths: &[PathBuf]) -> Option<Vec<(String, PathBuf)>> {
    let split = |path: &PathBuf| {
        let (name, rest) = path.to_str().filter(|_| !path.exists())?.split_once('=')?;
        Modality::is_name(name).then(|| (name.into(), rest.into()))
    };
    paths.iter().map(split).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

impl Entry {
    /// Says which of its files is read, if it has several and no modality chose among them.
    pub(crate) fn unused_files(&self) -> Option<Finding> {
        let own = self.own_modality.as_ref().filter(|_| self.modalities.len() > 1)?;
        let others = learn_core::list(self.modalities.keys().filter(|key| *key != own));
        let message = format!(
            "The recipe has no modalities, so it measures the files under `{own}`, and not those under {others}."
        );
        Some(Finding::new(Code::Listing, message))
    }
}

impl Corpus {
    /// One recording, with a file for each of these modalities. It takes its id from the first.
    pub fn of_modalities(files: &[(String, PathBuf)]) -> Result<Self, InputError> {
        let mut modalities = ModalityFiles::new();
        let mut first = None;
        for (modality, path) in files {
            let corpus = Self::open(path, None)?;
            let is_the_file =
                |entry: &Entry| path.file_name() == Some(Path::new(&entry.id).as_os_str());
            let ([entry], true) = (&corpus.entries[..], corpus.entries.iter().all(is_the_file))
            else {
                return Err(InputError::NotOneFile(path.clone()));
            };
            let file =
                ModalityFile { name: entry.id.clone(), bytes: entry.bytes.clone(), rate: None };
            if modalities.insert(column_key(modality), Some(file)).is_some() {
                return Err(InputError::RepeatedModality(modality.clone()));
            }
            first.get_or_insert((corpus, column_key(modality)));
        }
        let (mut corpus, key) = first.ok_or(InputError::NoInput)?;
        corpus.entries[0].modalities = modalities;
        corpus.entries[0].own_modality = Some(key);
        Ok(corpus)
    }
}

impl Recordings {
    /// The recordings that have a modality, each under its own id and with that modality's file.
    ///
    /// The file is the one in the manifest's `column`. If there is no such column, it is the
    /// recording's own file, provided that its header `suits` the modality.
    pub fn of_modality(&self, column: &str, suits: impl Fn(&Header) -> bool + Sync) -> Self {
        let key = column_key(column);
        let all = &self.corpus.entries;
        let file_of = |index: usize| {
            let entry = &all[index];
            if let Some(listed) = entry.modalities.get(&key) {
                return listed.clone();
            }
            // A file that cannot be read is kept, so that its fault is told.
            let is_suited = || self.header(entry).ok().is_none_or(|header| suits(&header));
            let serves = entry.has_own_file() && (key == OWN_FILE || is_suited());
            serves.then(|| ModalityFile {
                name: entry.file_id().into(),
                bytes: entry.bytes.clone(),
                rate: entry.rate,
            })
        };
        let mut shared: HashMap<_, Arc<SharedFile>> = HashMap::new();
        let mut entries = Vec::new();
        for (entry, file) in all.iter().zip(map_jobs(all.len(), file_of)) {
            let Some(ModalityFile { name, bytes, rate }) = file else { continue };
            let mut entry = Entry { bytes, rate, own_modality: None, ..entry.clone() };
            if let Some(span) = &mut entry.span {
                span.file =
                    shared.entry((Arc::as_ptr(&span.file), name.clone())).or_default().clone();
            }
            entry.other_file = (name != entry.file_id()).then_some(name);
            entries.push(entry);
        }
        let mut recordings = self.clone();
        recordings.corpus.entries = entries;
        recordings
    }

    /// The recordings that are in none of these `modalities`, which are parts of them.
    pub fn in_none_of<'a>(&self, modalities: impl Iterator<Item = &'a Self>) -> Vec<BadFile> {
        let served = HashSet::<&String>::from_iter(
            modalities.flat_map(|own| &own.corpus.entries).map(|own| &own.id),
        );
        let unserved = self.corpus.entries.iter().filter(|entry| !served.contains(&entry.id));
        unserved.map(|entry| BadFile { id: entry.id.clone(), cause: Fault::NoModality }).collect()
    }
}

impl<E> Table<E> {
    /// The tables of several modalities, each with its name, [as one](FeatureTable::joined). What is
    /// known of a recording is taken from the first that has it. The result has no origin.
    pub fn joined(parts: &[(String, Self)]) -> Result<Self, InputError> {
        let mut provenance = Provenance {
            is_measured_alone: parts.iter().all(|(_, own)| own.provenance.is_measured_alone),
            ..Provenance::default()
        };
        let mut tables = Vec::new();
        for (name, Self { table, provenance: own, .. }) in parts {
            // A table that names no rows has them numbered, and two such would pair by chance.
            if table.ids().first().is_some_and(|id| store::is_first_row_number(id)) {
                return Err(InputError::NoIds(name.clone()));
            }
            let delays = add_modality(&mut provenance, name, own);
            tables.push(JoinPart { name, table, delays });
        }
        let table = FeatureTable::joined(&tables)?;
        let counts = parts.iter().map(|(_, own)| own.table.ids().len());
        if counts.clone().filter(|&count| count > 0).count() > 1
            && table.ids().len() == counts.sum::<usize>()
        {
            let example = |(name, own): &(String, Self)| {
                Some(format!("`{}` in {name}", own.table.ids().first()?))
            };
            return Err(InputError::NothingShared(parts.iter().filter_map(example).collect()));
        }
        Ok(Self { table, provenance, origin: None })
    }
}

/// Adds one modality's provenance to `all`. Gives the delay of each of its files that has a known one.
fn add_modality(all: &mut Provenance, name: &str, own: &Provenance) -> BTreeMap<String, f64> {
    let mut delays = BTreeMap::new();
    for (id, facts) in &own.recordings {
        let bare = Facts { notes: Vec::new(), ..facts.clone() };
        if let Some(first) = all.recordings.get_mut(id) {
            first.other_modalities.insert(name.into(), bare.clone());
        }
        let first = all.recordings.entry(id.clone()).or_insert(bare);
        first.notes.extend(facts.notes.iter().map(|note| format!("in `{name}`, {note}")));
        let Some(delay) = facts.start.zip(first.start).map(|(own, first)| own - first) else {
            continue;
        };
        if (-facts.seconds..first.seconds).contains(&delay) {
            delays.insert(id.clone(), delay);
        } else {
            first.notes.push(format!(
                "by its file's clock `{name}` shares no time with the rest, so they are taken to start together"
            ));
        }
    }
    // What one modality skipped, the others may still have.
    let marked =
        |own: &Skipped| Skipped { id: Modality::joined_name(name, &own.id), ..own.clone() };
    all.merge(Provenance {
        skipped: own.skipped.iter().map(marked).collect(),
        findings: own.findings.clone(),
        ..Provenance::default()
    });
    delays
}
