//! Recordings that a program lists, with no manifest between.

use std::path::PathBuf;
use std::sync::Arc;

use crate::modality::{ModalityFile, ModalityFiles, column_key};
use crate::{Corpus, Entry, Error, Layout, Problem, people};

/// What a row of a manifest would say of one recording.
#[derive(Debug, Clone, Default)]
pub struct Listed {
    /// Each modality's name, with its file unless the recording lacks it. A recording that has no
    /// modalities has one file, under the name `path`.
    pub files: Vec<(String, Option<PathBuf>)>,
    /// Its class or its number, if known.
    pub label: Option<String>,
    /// Who was recorded, if known.
    pub subject: Option<String>,
}

impl Listed {
    /// The recording is named after the first file that it has.
    fn into_entry(self) -> Option<Entry> {
        let first = self.files.iter().find_map(|(_, path)| path.clone())?;
        let own_modality = self.files.first().map(|(name, _)| column_key(name));
        let mut modalities = ModalityFiles::new();
        for (name, path) in self.files {
            let file = path.map(|path| ModalityFile {
                name: id_of(&path),
                bytes: Arc::new(path),
                rate: None,
            });
            modalities.insert(column_key(&name), file);
        }
        Some(Entry {
            label: self.label,
            subject: self.subject,
            modalities,
            own_modality,
            ..Entry::new(id_of(&first), first)
        })
    }
}

/// Ids have forward slashes on every system.
fn id_of(path: &std::path::Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Corpus {
    /// The `recordings`, in their order. It fails if there are none, or if one has no file.
    pub fn of_listed(recordings: Vec<Listed>) -> Result<Self, Error> {
        let entries: Option<Vec<Entry>> = recordings.into_iter().map(Listed::into_entry).collect();
        let Some(mut entries) = entries.filter(|entries| !entries.is_empty()) else {
            return Err(Error { path: "the list of files".into(), problem: Problem::NoRecordings });
        };
        people::name_sessions(&mut entries);
        Ok(Self::of_entries(entries, Layout::Manifest))
    }
}
