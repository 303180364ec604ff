//! Opens whatever the user names.

use std::path::{Path, PathBuf};

use learn_core::{Bins, Categories};
use prepare::{ChannelChoice, ChannelRequest};
use serde::de::DeserializeOwned;

use crate::kind::is_table;
use crate::{
    ChannelName, Corpus, InputError, Pattern, Recordings, Shard, ShardProblem, Table, shard,
};

/// How to read an input.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Where labels and subjects stand in the paths.
    pub pattern: Option<Pattern>,
    /// The classes to keep, or for a prediction to choose among. If empty, all are.
    pub classes: Vec<String>,
    /// How to make classes of labels that are numbers.
    pub bins: Option<Bins>,
    /// The channels to use, in place of the recipe's.
    pub channels: Vec<ChannelName>,
    /// The rate of files that state none.
    pub rate: Option<f64>,
    /// The rate to work at, in place of the recipe's.
    pub resample: Option<f64>,
    /// Whether to accept recordings below the working rate, though they lack its upper band.
    pub allow_upsample: bool,
    /// Whether to go on without the recordings that cannot be used.
    pub skip_bad: bool,
    /// A folder in which each recording's features are kept, and looked for.
    pub cache: Option<PathBuf>,
    /// The file that holds this code, if it is not the running program. The cache is keyed by it.
    pub library: Option<PathBuf>,
    /// The part of the corpus to extract. Settings are still resolved from all of it.
    pub shard: Option<Shard>,
}

/// What rows are wanted for, which decides what their labels do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To be saved or looked at. Labels are used where there are any.
    Describe,
    /// To be learnt from, so each needs a label.
    Learn,
    /// To be classified, so no label may choose or place them.
    Predict,
}

impl Options {
    /// A recipe's `request`, with any channels and working rate that are set here.
    pub fn applied_to(&self, request: &ChannelRequest) -> ChannelRequest {
        let mut request =
            ChannelRequest { rate: self.resample.or(request.rate), ..request.clone() };
        if !self.channels.is_empty() {
            request.optional.clear();
            request.channels =
                ChannelChoice::Named(self.channels.iter().map(|own| own.ours.clone()).collect());
        }
        request
    }

    /// The classes whose rows are wanted. If there are none, all are.
    pub fn classes_for(&self, purpose: Purpose) -> &[String] {
        if purpose == Purpose::Predict { &[] } else { &self.classes }
    }
}

/// What a job works on. `E` says how a table's features were extracted.
#[derive(Debug, Clone)]
pub enum Input<E> {
    /// A recording, folder, zip or manifest.
    Recordings(Box<Recordings>),
    /// A feature table.
    Table(Box<Table<E>>),
}

impl<E> Input<E> {
    /// What to put before its ids so that they name files from where `path`, its own, does.
    pub fn id_prefix(&self, path: &Path) -> String {
        let is_the_recording = match self {
            Self::Recordings(recordings) => {
                let is_own =
                    |entry: &crate::Entry| path.file_name() == Some(entry.file_id().as_ref());
                recordings.corpus.entries.iter().all(is_own)
            }
            Self::Table(_) => false,
        };
        let folder = if is_the_recording { path.with_file_name("") } else { path.join("") };
        folder.display().to_string()
    }
}

impl<E: DeserializeOwned + PartialEq> Input<E> {
    /// Opens one input, or all the shards of one extraction as a single table.
    pub fn open(paths: &[impl AsRef<Path>], options: &Options) -> Result<Self, InputError> {
        if let [path] = paths
            && !is_table(path.as_ref(), options.rate)
        {
            let corpus = Corpus::open(path.as_ref(), options.pattern.as_ref())?;
            let recordings = Recordings::new(corpus, options)?;
            return Ok(Self::Recordings(Box::new(recordings)));
        }
        let mut tables = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            if paths.len() > 1 && !is_table(path, None) {
                return Err(ShardProblem::NotATable.at(path));
            }
            tables.push((path.to_path_buf(), Table::read(path)?));
        }
        Self::of_tables(tables, options)
    }

    /// Takes one table, or all the shards of one, each with what to call it.
    pub fn of_tables(
        tables: Vec<(PathBuf, Table<E>)>,
        options: &Options,
    ) -> Result<Self, InputError> {
        let (name, whole) = shard::join(tables)?;
        let mut whole = whole.with_names_settled(&name, options.pattern.as_ref())?;
        if let Some(bins) = &options.bins {
            let labels =
                Categories::new(whole.table.or_unknown(whole.table.labels())).binned(bins)?;
            whole.table = whole.table.with_labels(labels)?;
        }
        Ok(Self::Table(Box::new(whole)))
    }
}
