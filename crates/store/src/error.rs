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
    /// The file could not be written.
    #[error("cannot be written: {0}")]
    Write(std::io::Error),
    /// Writing the file would replace something other than an earlier output of the same kind.
    #[error(
        "it {occupant}, and only {earlier} may be replaced; choose another name for the output, or remove that file"
    )]
    Occupied {
        /// Why the name is taken, such as `is an input`.
        occupant: &'static str,
        /// What could have been replaced.
        earlier: &'static str,
    },
    /// The file could not be read as text, or a cell is wrong.
    #[error(transparent)]
    Text(#[from] delimited::Error),
    /// The file's name does not say which format to use.
    #[error("a table's name must end in .csv, .arff or .npy")]
    UnknownFormat,
    /// A line of an ARFF file breaks the format's rules.
    #[error("line {line}: {cause}")]
    Arff {
        /// The line, from 1.
        line: usize,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// An ARFF file ends in its header.
    #[error("it has no @data line")]
    NoData,
    /// The table has no rows, or no column of features.
    #[error(
        "it has no rows of numbers; a feature table is `id,label,subject,<features…>`, and a \
         manifest is `path,label,subject`"
    )]
    NoNumbers,
    /// An array lacks this companion file.
    #[error("its names are kept in {}, which is missing; extract it again", .0.display())]
    NoNames(PathBuf),
    /// This companion file is another array's.
    #[error("its names are kept in {}, which describes other values; extract it again", .0.display())]
    OtherNames(PathBuf),
    /// The file is not the JSON that its format calls for.
    #[error("not a whole {format} file: {cause}; make it again")]
    Json {
        /// The format's name.
        format: &'static str,
        /// What the parser said.
        cause: serde_json::Error,
    },
    /// The file says that it is of another format.
    #[error("it is a {found} file, and a {expected} file is needed")]
    OtherFormat {
        /// The format that the file states.
        found: String,
        /// The format needed.
        expected: &'static str,
    },
    /// The degraded copies in its companion file do not fit it.
    #[error("the degraded copies beside it are damaged; extract it again")]
    DamagedCopies,
    /// The file was written by a later release.
    #[error("it has format version {found}, and this release reads up to {known}; upgrade bispec")]
    Newer {
        /// The file's version.
        found: u64,
        /// The latest version that this release knows.
        known: u64,
    },
    /// The file is not a recipe that can be used.
    #[error(transparent)]
    Recipe(Box<recipe::Problem>),
    /// The file's values do not make a table.
    #[error(transparent)]
    Table(#[from] learn_core::Error),
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.into(), problem: self }
    }
}
