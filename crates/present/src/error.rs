use std::path::PathBuf;

/// Why a result could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A conversation's file has an ending that names no format.
    #[error("{}: the name must end in .csv or .json", .0.display())]
    ConversationEnding(PathBuf),
    /// A page was to hold this many hours of sound.
    #[error(
        "a report can hold {most} hours of sound, and these recordings have {0:.1}; give fewer, or leave out the sound",
        most = crate::conversation::MAX_SOUND_HOURS
    )]
    TooMuchSound(f64),
    /// Contours were asked of several recordings.
    #[error("contours are of one recording, and this input has several; give one")]
    SeveralRecordings,
    /// A cleaned recording's file has another ending than EDF's.
    #[error("{}: the name must end in .edf", .0.display())]
    CleanedEnding(PathBuf),
    /// The recording with this id cannot be stored as EDF+, or drawn.
    #[error("{0}: {1}")]
    Cleaned(String, #[source] Box<dyn std::error::Error + Send + Sync>),
    /// A file's name says no format for predictions.
    #[error("the name must end in .csv, .tsv, .edf, .atr or .TextGrid")]
    UnknownEnding,
    /// The file at this path cannot hold several recordings.
    #[error("{}: this format describes one whole recording; give one, or write a .csv", .0.display())]
    NotOneRecording(PathBuf),
    /// A file's name says no format for a coupling analysis.
    #[error("the name must end in .npz, .csv or .svg")]
    UnknownCouplingEnding,
    /// A coupling analysis has too many values for a CSV file.
    #[error("{}: {rows} rows are over the limit of {limit}; write .npz, or choose fewer pairs", path.display())]
    TooManyRows {
        /// The file.
        path: PathBuf,
        /// The rows that it would have.
        rows: usize,
        /// The most rows allowed.
        limit: usize,
    },
    /// Plots were asked of this file.
    #[error("{}: this is no report that bispec wrote; give the page as it was written", .0.display())]
    NoReport(PathBuf),
    /// This folder for clips is not empty.
    #[error("{} already holds files; name a new or empty folder", .0.display())]
    FolderInUse(PathBuf),
    /// A coupling analysis kept only its peaks.
    #[error("{}: the analysis holds no values to write; use `analyse`, which keeps them", .0.display())]
    NoValues(std::path::PathBuf),
    /// A clip could not be encoded.
    #[error(transparent)]
    Clip(#[from] std::io::Error),
    /// A file could not be written, or may not be.
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::Pipeline(error.into())
    }
}

impl From<extract::Error> for Error {
    fn from(error: extract::Error) -> Self {
        Self::Pipeline(error.into())
    }
}
