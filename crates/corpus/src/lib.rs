//! Which recordings there are, with the label and subject of each.
//!
//! A corpus is one recording, a folder, a zip read in place, or a manifest. Its [`Recordings`] can be
//! [inspected](Recordings::inspect) and opened. [`is_table`] tells a feature table from all of those.
//!
//! ```
//! use corpus::{Corpus, Layout};
//!
//! let folder = tempfile::tempdir()?;
//! for name in ["03a01Fa.wav", "08b02Wc.wav", "README.txt"] {
//!     std::fs::write(folder.path().join(name), "")?;
//! }
//! let corpus = Corpus::open(folder.path(), None)?;
//! assert_eq!(corpus.layout, Layout::EmoDb);
//! assert_eq!(corpus.entries[1].label.as_deref(), Some("anger"));
//! assert_eq!(corpus.entries[1].subject.as_deref(), Some("08"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod channels;
mod error;
mod fault;
mod folder;
mod inspect;
mod kind;
mod layout;
mod listed;
mod manifest;
mod matching;
mod modality;
mod pattern;
mod people;
mod progress;
mod recordings;
mod sorting;
mod span;
mod table_names;
mod target;
mod trials;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use channels::ChannelName;
pub use error::{Error, Problem};
pub use fault::Fault;
pub use inspect::{Count, Seconds, Summary};
pub use kind::is_table;
pub use layout::Layout;
pub use listed::Listed;
use manifest::is_manifest;
pub use modality::named_paths;
pub use pattern::Pattern;
pub use people::{Evidence, Subject, Subjects};
pub use progress::{ByEntry, NO_PROGRESS, Progress, try_each};
pub use recordings::{Reading, Recordings, names};
pub use signal_io::Bytes;
pub use span::Span;
pub use table_names::with_names_settled;
pub use target::Target;
pub use {delimited, dsp_core, learn_core, signal_io};

/// One recording of a corpus.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Entry {
    /// The recording's path inside the corpus, with forward slashes. A span's id ends in
    /// `#t=START,END`.
    pub id: String,
    /// The recording's position among its [`Recordings`]. It is the same in each modality.
    pub position: usize,
    /// Its class, if known.
    pub label: Option<String>,
    /// Who was recorded, if known.
    pub subject: Option<String>,
    /// The occasion on which it was recorded, if a manifest, a pattern or BIDS's names say.
    pub session: Option<String>,
    /// The manifest's other cells for this recording, by the names of their columns.
    pub attributes: BTreeMap<String, String>,
    /// The rate that a manifest gives it.
    pub rate: Option<f64>,
    /// How many seconds its local time is ahead of UTC, if a manifest says.
    pub utc_offset: Option<f64>,
    /// The part of the file that the recording covers, or `None` if it is the whole file.
    pub span: Option<Span>,
    /// Its file's contents.
    pub bytes: Arc<dyn Bytes>,
    /// A separate file of its annotations, such as a hypnogram.
    pub annotations: Option<Arc<dyn Bytes>>,
    /// Whether that file is a TextGrid that merely lies beside it, and so may well be a transcript.
    has_transcript: bool,
    /// Its file in each of a manifest's columns of files.
    modalities: modality::ModalityFiles,
    /// The key in `modalities` of the recording's own file.
    own_modality: Option<String>,
    /// The name of the file that is read, if that is another modality's file and not the one in the
    /// id.
    other_file: Option<String>,
}

impl Entry {
    fn new(id: String, bytes: impl Bytes + 'static) -> Self {
        Self {
            id,
            position: 0,
            label: None,
            subject: None,
            session: None,
            attributes: BTreeMap::new(),
            rate: None,
            utc_offset: None,
            has_transcript: false,
            span: None,
            bytes: Arc::new(bytes),
            annotations: None,
            modalities: BTreeMap::new(),
            own_modality: None,
            other_file: None,
        }
    }

    /// False if its cell in a manifest's first column of files is empty.
    fn has_own_file(&self) -> bool {
        let listed = self.own_modality.as_ref().and_then(|key| self.modalities.get(key));
        listed.is_none_or(Option::is_some)
    }

    fn check_has_file(&self) -> Result<(), Fault> {
        if let Some(column) = &self.own_modality
            && !self.has_own_file()
        {
            return Err(Fault::EmptyCell(column.clone()));
        }
        Ok(())
    }

    /// The name to report when the recording's file is at fault. That is its id, unless it reads
    /// another modality's file.
    pub fn blamed(&self) -> String {
        self.other_file.clone().unwrap_or_else(|| self.id.clone())
    }

    /// Whether any annotations that it has were put there to label it: in a file of their own, or
    /// in a column of labels.
    pub fn has_explicit_annotations(&self) -> bool {
        let name = self.other_file.as_deref().unwrap_or(self.file_id());
        self.annotations.is_some() && !self.has_transcript
            || signal_io::is_table_name(name)
            || signal_io::is_bundle_name(name)
    }

    /// Every file that reading it opens.
    pub fn files(&self) -> Vec<Arc<dyn Bytes>> {
        let mut files = signal_io::files_of(&self.bytes);
        files.extend(self.annotations.clone());
        files
    }
}

/// A set of recordings.
#[derive(Debug, Clone)]
pub struct Corpus {
    /// The recordings, in a manifest's order or else sorted by id.
    pub entries: Vec<Entry>,
    /// Where the labels and subjects came from.
    pub layout: Layout,
    /// Files that are not recordings, leaving out those that a system hides.
    pub passed_over: Vec<String>,
    /// What the user should know of how the corpus was read.
    pub notes: Vec<String>,
    /// A manifest's columns of numbers that nothing uses.
    pub spare_numbers: Vec<String>,
    /// The manifest's column that was named as the labels', if one was.
    pub target: Option<String>,
}

impl Corpus {
    /// Lists the recordings at `path`, without decoding them. A `pattern` takes the place of the
    /// layout that would be recognised.
    pub fn open(path: impl AsRef<Path>, pattern: Option<&Pattern>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::list(path, pattern).map_err(|problem| Error { path: path.into(), problem })
    }

    /// What `ids` say of labels and subjects, for a table that names its recordings but has none.
    /// The entries have no contents.
    pub(crate) fn of_ids(
        ids: impl Iterator<Item = String>,
        pattern: Option<&Pattern>,
    ) -> Result<Self, Problem> {
        let mut entries: Vec<_> =
            ids.map(|id| Entry::new(id.replace('\\', "/"), PathBuf::new())).collect();
        let layout = match pattern {
            Some(pattern) => pattern.label(&mut entries)?,
            None => layout::recognise(&mut entries),
        };
        people::name_sessions(&mut entries);
        Ok(Self::of_entries(entries, layout))
    }

    fn of_entries(entries: Vec<Entry>, layout: Layout) -> Self {
        Self {
            entries,
            layout,
            passed_over: Vec::new(),
            notes: Vec::new(),
            spare_numbers: Vec::new(),
            target: None,
        }
    }

    /// Recordings that are not files in a folder, each with its id. They have no labels or subjects.
    pub fn unlabelled(recordings: impl Iterator<Item = (String, impl Bytes + 'static)>) -> Self {
        let entries = recordings.map(|(id, bytes)| Entry::new(id, bytes)).collect();
        Self::of_entries(entries, Layout::Unlabelled)
    }

    /// Whether its labels stand in a column of a manifest.
    pub fn lists_labels(&self) -> bool {
        self.layout == Layout::Manifest && self.entries.iter().any(|entry| entry.label.is_some())
    }

    fn list(path: &Path, pattern: Option<&Pattern>) -> Result<Self, Problem> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let mut notes = Vec::new();
        let mut spare_numbers = Vec::new();
        let is_dir = path.metadata()?.is_dir();
        let is_zip = name.to_lowercase().ends_with(".zip");
        let is_listed = !is_dir && !is_zip && !is_one_recording(path, &name);
        let (mut entries, others) = if is_listed {
            (manifest::entries(path, &mut notes, &mut spare_numbers)?, Vec::new())
        } else if is_dir {
            sorting::sort(folder::files(path)?, &mut notes)
        } else if is_zip {
            sorting::sort(archive::files(path)?, &mut notes)
        } else {
            (vec![folder::one_file(path)], Vec::new())
        };
        if entries.is_empty() {
            return Err(Problem::NoRecordings);
        }
        notes.extend(sorting::describe_unused(&others));
        let mut passed_over: Vec<String> = others.into_iter().map(|file| file.id).collect();
        passed_over.sort();
        if !is_listed {
            entries.sort_by(|a, b| a.id.cmp(&b.id));
        }
        let layout = match pattern {
            Some(pattern) => pattern.label(&mut entries)?,
            None if is_listed => Layout::Manifest,
            None => layout::recognise(&mut entries),
        };
        people::name_sessions(&mut entries);
        Ok(Self { entries, layout, passed_over, notes, spare_numbers, target: None })
    }
}

fn is_one_recording(path: &Path, name: &str) -> bool {
    if !signal_io::is_table_name(name) {
        return kind::is_binary(path);
    }
    !is_manifest(path)
}

/// Whether a file or folder is one that a system leaves behind and hides.
fn is_clutter(name: &str) -> bool {
    let known = [
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
        "$RECYCLE.BIN",
        "System Volume Information",
        "lost+found",
    ];
    name.starts_with('.') && !matches!(name, "." | "..")
        || known.iter().any(|clutter| clutter.eq_ignore_ascii_case(name))
}
