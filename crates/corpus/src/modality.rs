//! Recordings that have a file for each modality.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsp_core::Header;
use learn_core::{Code, Finding, Modality, map_jobs};

use crate::span::SharedFile;
use crate::{Bytes, Corpus, Entry, Error, Problem, Recordings};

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

/// The key by which a column's name is matched. It ignores case and whatever stands between words.
pub(crate) fn column_key(name: &str) -> String {
    name.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// The modality and the path of each of `paths`, if all are written as `NAME=PATH`.
pub fn named_paths(paths: &[PathBuf]) -> Option<Vec<(String, PathBuf)>> {
    let split = |path: &PathBuf| {
        if path.exists() {
            return None;
        }
        let (name, rest) = path.to_str()?.split_once('=')?;
        Modality::is_name(name).then(|| (name.into(), rest.into()))
    };
    paths.iter().map(split).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

impl Entry {
    /// A finding that says which of the recording's files is read, if it has several and no
    /// modality chose among them.
    pub fn unused_files(&self) -> Option<Finding> {
        if self.modalities.len() <= 1 {
            return None;
        }
        let measured = self.own_modality.as_ref()?;
        let others = learn_core::list(self.modalities.keys().filter(|key| *key != measured));
        let message = format!(
            "The recipe has no modalities, so it measures the files under `{measured}`, and not those under {others}."
        );
        Some(Finding::new(Code::Listing, message))
    }
}

impl Corpus {
    /// One recording, with a file for each of these modalities. It takes its id from the first.
    pub fn of_modalities(files: &[(String, PathBuf)]) -> Result<Self, Error> {
        let mut modalities = ModalityFiles::new();
        let mut first = None;
        for (modality, path) in files {
            let corpus = Self::open(path, None)?;
            let is_the_file =
                |entry: &Entry| path.file_name() == Some(Path::new(&entry.id).as_os_str());
            let ([entry], true) = (&corpus.entries[..], corpus.entries.iter().all(is_the_file))
            else {
                return Err(Error { path: path.clone(), problem: Problem::NotOneFile });
            };
            let file =
                ModalityFile { name: entry.id.clone(), bytes: entry.bytes.clone(), rate: None };
            if modalities.insert(column_key(modality), Some(file)).is_some() {
                return Err(Error {
                    path: path.clone(),
                    problem: Problem::RepeatedModality(modality.clone()),
                });
            }
            first.get_or_insert((corpus, column_key(modality)));
        }
        let (mut corpus, key) =
            first.ok_or(Error { path: PathBuf::new(), problem: Problem::NoRecordings })?;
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
}
