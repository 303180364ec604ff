use std::fmt::Display;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A recording that cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BadFile {
    /// Its path inside the corpus.
    pub id: String,
    /// What is wrong with it.
    pub cause: String,
}

impl BadFile {
    pub(crate) fn new(id: &str, cause: impl Display) -> Self {
        Self { id: id.into(), cause: cause.to_string() }
    }
}

/// Why a job failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A recipe is unknown or wrong.
    #[error("{name}: {cause}")]
    Recipe {
        /// Its name or path.
        name: String,
        /// Where the fault is, and what to do.
        cause: String,
    },
    /// Some recordings cannot be used.
    #[error("{}", describe_bad_files(files, *total))]
    BadFiles {
        /// All of them.
        files: Vec<BadFile>,
        /// The number of recordings, good and bad.
        total: usize,
    },
    /// The recordings disagree on something that must be the same for all.
    #[error("{0}")]
    Mixed(String),
    /// An input does not go with the recipe or model.
    #[error("{0}")]
    Mismatch(String),
    /// Per-speaker normalisation lacks what it needs.
    #[error(
        "per-speaker normalisation needs at least {least} recordings or separate windows of each speaker, given together, \
         with a mix of classes like that in training, but {0}. Name the speakers with --pattern or a \
         manifest's `subject` column; in predict, --one-speaker takes all the input as one",
        least = reduce::LEAST_ROWS_PER_SUBJECT
    )]
    PerSpeaker(learn_core::Error),
    /// Saving would replace a recording or a manifest.
    #[error("{} holds or lists recordings; choose another name for the output", .0.display())]
    Occupied(PathBuf),
    /// A text file could not be read.
    #[error("{}: {cause}", path.display())]
    Text {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: delimited::Error,
    },
    /// The corpus could not be listed.
    #[error(transparent)]
    Corpus(#[from] corpus::Error),
    /// A signal setting is wrong.
    #[error(transparent)]
    Signal(#[from] dsp_core::Error),
    /// A step or classifier failed.
    #[error(transparent)]
    Learn(#[from] learn_core::Error),
    /// The rows could not be split or scored.
    #[error(transparent)]
    Evaluate(#[from] evaluate::Error),
    /// A file could not be saved or loaded.
    #[error(transparent)]
    Store(#[from] store::Error),
}

fn describe_bad_files(files: &[BadFile], total: usize) -> String {
    let lines: String =
        files.iter().map(|file| format!("\n  {}: {}", file.id, file.cause)).collect();
    let advice = match files.len() < total {
        true => "\nMend or remove them, or pass --skip-bad to go on without them.",
        false => "",
    };
    format!("{} of {total} recordings cannot be used:{lines}{advice}", files.len())
}
