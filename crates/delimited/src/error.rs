/// Why a text file could not be read. The caller knows the file's name, and adds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    #[error("cannot be read: {0}")]
    Io(#[from] std::io::Error),
    /// The file is larger than allowed.
    #[error("it is over the limit of {limit} bytes for this kind of file")]
    TooLarge {
        /// The most bytes allowed.
        limit: u64,
    },
    /// The bytes are not Unicode text.
    #[error("line {line} is not UTF-8 text; save the file as UTF-8 (in Excel, \"CSV UTF-8\")")]
    Encoding {
        /// The first line affected, from 1.
        line: usize,
    },
    /// The file is not text at all.
    #[error(
        "it is a binary file, or UTF-16 with no byte-order mark; check its name, or save it as CSV in UTF-8"
    )]
    Binary,
    /// No row names the columns.
    #[error("no header row was found; add one that names the columns, such as `{expected}`")]
    NoHeader {
        /// Names that were looked for.
        expected: String,
    },
    /// A cell, or the lack of one, is wrong.
    #[error("line {line}, column {column}: {problem}")]
    Cell {
        /// The line, from 1.
        line: usize,
        /// The column's number from 1, and its name if it has one.
        column: String,
        /// What is wrong, and what to do.
        problem: String,
    },
}
