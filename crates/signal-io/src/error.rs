use std::io;

/// Why a recording could not be read. The caller knows the file's name, and adds it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes could not be fetched.
    #[error("cannot be read: {0}")]
    Io(io::Error),
    /// There are no samples.
    #[error("empty: it holds no samples")]
    Empty,
    /// The file stands in for one that Git LFS has not fetched.
    #[error("a Git LFS pointer, not a recording; fetch the data with `git lfs pull`")]
    LfsPointer,
    /// The file ends before its header says it should.
    #[error("cut off or damaged: it holds less than it promises; copy or download it again")]
    CutOff,
    /// The file breaks its format's rules.
    #[error("damaged: {0}; copy or export it again")]
    Malformed(String),
    /// The file may be sound, but its format is not read here.
    #[error("{0} is not supported; convert it with `ffmpeg -i FILE -vn -c:a pcm_f32le OUT.wav`")]
    Unsupported(String),
    /// The file is of a kind that is not read. The text says what to do.
    #[error("{0}")]
    Unreadable(String),
    /// The file does not say how fast it was sampled.
    #[error("it states no sample rate{0}; pass --rate, or add a `rate` column to a manifest")]
    NoRate(&'static str),
    /// The text, or a cell in it, is wrong.
    #[error(transparent)]
    Text(#[from] delimited::Error),
    /// The file claims more than is allowed.
    #[error("{what} is {claimed}, and the limit is {limit}")]
    OverLimit {
        /// The quantity.
        what: &'static str,
        /// The file's value.
        claimed: u64,
        /// The most allowed.
        limit: u64,
    },
    /// A channel that was asked for is not there.
    #[error(
        "it has no channel `{name}`; its channels are {known}. Name the ones to use under `channels` in a recipe"
    )]
    NoChannel {
        /// The name asked for.
        name: String,
        /// The file's channels.
        known: String,
    },
    /// One channel cannot be used.
    #[error(
        "channel {name}: {cause}; to leave it out, list the others under `channels` in a recipe"
    )]
    InChannel {
        /// The channel's name.
        name: String,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// The samples cannot be used.
    #[error(transparent)]
    Samples(#[from] dsp_core::Error),
}

impl Error {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }

    pub(crate) fn limit(what: &'static str, claimed: u64, limit: u64) -> Result<(), Self> {
        if claimed > limit { Err(Self::OverLimit { what, claimed, limit }) } else { Ok(()) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::CutOff } else { Self::Io(error) }
    }
}

impl From<Error> for dsp_core::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Samples(inner) => inner,
            other => Self::Source(Box::new(other)),
        }
    }
}
