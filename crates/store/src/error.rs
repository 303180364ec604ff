use std::path::{Path, PathBuf};

/// A file that could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub problem: Problem,
}

/// What can go wrong with a stored file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// It could not be written.
    #[error("cannot be written: {0}")]
    Write(std::io::Error),
    /// It could not be read as text, or a cell is wrong.
    #[error(transparent)]
    Text(#[from] delimited::Error),
    /// Its name does not say which format to use.
    #[error("a table's name must end in .csv, .arff or .npy")]
    UnknownFormat,
    /// Its contents break the format's rules. The text says what to do.
    #[error("{0}")]
    Malformed(String),
    /// It was written by a later release.
    #[error("it has format version {found}, and this release reads up to {known}; upgrade bispec")]
    Newer {
        /// The file's version.
        found: u64,
        /// The latest that is known.
        known: u64,
    },
    /// Its values do not make a table.
    #[error(transparent)]
    Table(#[from] learn_core::Error),
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.into(), problem: self }
    }
}
