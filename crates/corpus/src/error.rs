use std::path::PathBuf;

/// A corpus that could not be listed.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The path that was given.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What can be wrong with a corpus.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The path could not be opened.
    #[error("cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// The corpus holds no recordings.
    #[error("no recordings were found; give a recording, a folder or zip of them, or a manifest")]
    NoRecordings,
    /// The zip is damaged or beyond a limit.
    #[error("not a zip that can be read in place: {0}; download it again, or unpack it")]
    Archive(String),
    /// The manifest is wrong.
    #[error(transparent)]
    Manifest(#[from] delimited::Error),
    /// What was given for a modality is neither one recording nor, like all the others, a table.
    #[error(
        "NAME=PATH takes a feature table for every modality, or one recording's file for each; \
         list more recordings in a manifest that has a column for each modality"
    )]
    NotOneFile,
    /// This modality was given twice.
    #[error("`{0}` is given twice; give each modality once, or list the recordings in a manifest")]
    RepeatedModality(String),
    /// The corpus's labels or subjects cannot be told apart.
    #[error(transparent)]
    Names(#[from] learn_core::Error),
    /// The pattern is wrong, or fits no file.
    #[error("the pattern `{pattern}` {cause}")]
    Pattern {
        /// The pattern as given.
        pattern: String,
        /// What is wrong with it.
        cause: String,
    },
}
