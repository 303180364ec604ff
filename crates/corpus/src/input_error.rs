use std::path::PathBuf;

use learn_core::{Finding, Skipped, list};

use crate::{Layout, Occupant, Output, Shard, ShardProblem};

/// Why an input could not be used, or an output's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// The corpus could not be listed.
    #[error(transparent)]
    Listing(#[from] crate::Error),
    /// A file could not be saved or loaded.
    #[error(transparent)]
    Store(#[from] store::Error),
    /// The names or values do not make a table.
    #[error(transparent)]
    Table(#[from] learn_core::Error),
    /// A class that was asked for gave no rows.
    #[error("{}{}", describe_absent(cause), String::from_iter(notes.iter().map(|note| format!("\n{}", note.message))))]
    AbsentClass {
        /// Which class.
        cause: learn_core::Error,
        /// The notes on the recordings, which often say why.
        notes: Vec<Finding>,
    },
    /// Some recordings cannot be used.
    #[error("{}", describe_bad_files(files, *total))]
    BadFiles {
        /// All of them.
        files: Vec<BadFile>,
        /// The number of recordings, good and bad.
        total: usize,
    },
    /// The list of inputs is empty.
    #[error("no input was given")]
    NoInput,
    /// What was given for a modality is neither one recording nor, like all the others, a table.
    #[error(
        "{}: NAME=PATH takes a feature table for every modality, or one recording's file for each; \
         list more recordings in a manifest that has a column for each modality",
        .0.display()
    )]
    NotOneFile(PathBuf),
    /// This modality's table does not name its rows.
    #[error(
        "the table for `{0}` has no ids to be joined by; call the column that names its rows `id`"
    )]
    NoIds(String),
    /// This modality was given twice.
    #[error("`{0}` is given twice; give each modality once, or list the recordings in a manifest")]
    RepeatedModality(String),
    /// No row is in two of the modalities' tables. Here is an id from each.
    #[error("the modalities have no row in common ({}); give them the same ids and windows", .0.join(", "))]
    NothingShared(Vec<String>),
    /// One of several inputs is not a shard that goes with the others.
    #[error("{}: {problem}", path.display())]
    Shard {
        /// That input.
        path: PathBuf,
        /// What is wrong with it.
        problem: ShardProblem,
    },
    /// Some shards were not given.
    #[error("these shards are missing: {}; give all {count}", list(missing))]
    MissingShards {
        /// The first thousand of them.
        missing: Vec<Shard>,
        /// The number of shards in all.
        count: usize,
    },
    /// There are more shards than recordings.
    #[error("{recordings} recordings cannot fill {count} shards")]
    EmptyShards {
        /// The number of recordings.
        recordings: usize,
        /// The number of shards.
        count: usize,
    },
    /// Tables that are to be scored on the same folds have different rows.
    #[error(
        "the recipes cut the recordings into different rows, so they cannot share folds; evaluate \
         each alone"
    )]
    DifferentRows,
    /// Writing would replace something other than an earlier output of the same kind.
    #[error(
        "{} {occupant}, and only {output} may be replaced; choose another name for the output, or \
         remove that file",
        path.display()
    )]
    Occupied {
        /// The name.
        path: PathBuf,
        /// What has it.
        occupant: Occupant,
        /// What was to be written.
        output: Output,
    },
}

fn describe_bad_files(files: &[BadFile], total: usize) -> String {
    let lines = Skipped::by_cause(&Vec::from_iter(files.iter().map(Skipped::from)));
    let lines: String = lines.iter().map(|line| format!("\n  {line}")).collect();
    let advice = if files.len() < total { "\nMend, remove or skip them." } else { "" };
    format!("{} of {total} recordings cannot be used:{lines}{advice}", files.len())
}

/// A recording that cannot be used.
#[derive(Debug)]
pub struct BadFile {
    /// Its path inside the corpus.
    pub id: String,
    /// What is wrong with it.
    pub cause: Fault,
}

impl From<&BadFile> for Skipped {
    fn from(file: &BadFile) -> Self {
        Self { id: file.id.clone(), cause: file.cause.to_string() }
    }
}

impl From<BadFile> for Skipped {
    fn from(file: BadFile) -> Self {
        Self::from(&file)
    }
}

/// What can be wrong with one recording.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// It cannot be read.
    #[error(transparent)]
    Read(#[from] signal_io::Error),
    /// Its file of annotations cannot be read.
    #[error("{name}: {cause}")]
    Annotations {
        /// That file's name.
        name: String,
        /// Why not.
        cause: signal_io::Error,
    },
    /// It cannot be cleaned, cut or measured.
    #[error(transparent)]
    Prepare(#[from] prepare::Error),
    /// Its cell in this column of the manifest is empty.
    #[error("its `{0}` cell in the manifest is empty; fill it in, or use a recipe with modalities")]
    EmptyCell(String),
    /// Nothing of it suits any of a recipe's modalities.
    #[error(
        "it has no file or channel of any of the recipe's modalities; check the channels' names"
    )]
    NoModality,
    /// It has annotations at most.
    #[error(
        "it holds no signals; if it annotates a recording, name it NAME-hypnogram.edf, or list it \
         under `annotations` in a manifest"
    )]
    NoSignals,
    /// The manifest and the file disagree on its rate.
    #[error(
        "the manifest gives {listed} Hz, but the file states {stated} Hz; correct the manifest"
    )]
    OtherRate {
        /// The manifest's.
        listed: f64,
        /// The file's.
        stated: f64,
    },
    /// A span lies beyond its file, which lasts this many seconds.
    #[error(
        "it runs past the end of its file, at {length:.3} s; check that its times are in seconds"
    )]
    PastTheEnd {
        /// The file's duration.
        length: f64,
    },
    /// Under this layout, its path gives no label.
    #[error("no label was found for it ({0} layout)")]
    NoLabel(Layout),
    /// Nothing labels it or its segments.
    #[error(
        "it has no label, and no annotations that the recipe can use: beats, or spans that last"
    )]
    NoLabelOrAnnotations,
    /// The file of this name would label it, and was written by `predict`.
    #[error(
        "its labels would come from {0}, which holds a model's predictions; move that file away, or \
         if someone has checked them, save them as a table of onset, duration and label"
    )]
    PredictedLabels(String),
}

impl From<signal_io::dsp_core::Error> for Fault {
    fn from(error: signal_io::dsp_core::Error) -> Self {
        Self::Read(error.into())
    }
}

/// Only the wanted classes were measured, so the rows cannot tell which others there are.
fn describe_absent(cause: &learn_core::Error) -> String {
    match cause {
        learn_core::Error::UnknownClass { class, .. } => {
            format!(
                "there is no class `{class}` among the segments; check it against the annotations"
            )
        }
        other => other.to_string(),
    }
}
