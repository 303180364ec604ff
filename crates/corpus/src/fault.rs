//! What can be wrong with one recording.

/// Why a recording cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The recording's file cannot be read.
    #[error(transparent)]
    Read(#[from] signal_io::Error),
    /// The recording's file of annotations cannot be read.
    #[error("{name}: {cause}")]
    Annotations {
        /// That file's name.
        name: String,
        /// Why that file cannot be read.
        cause: signal_io::Error,
    },

    /// The recording's cell in this column of the manifest is empty.
    #[error("its `{0}` cell in the manifest is empty; fill it in, or use a recipe with modalities")]
    EmptyCell(String),

    /// The file has no signals, though it may have annotations.
    #[error(
        "it holds no signals; if it annotates a recording, name it NAME-hypnogram.edf, or list it \
         under `annotations` in a manifest"
    )]
    NoSignals,
    /// The manifest and the file disagree on the recording's rate.
    #[error(
        "the manifest gives {listed} Hz, but the file states {stated} Hz; correct the manifest"
    )]
    OtherRate {
        /// The rate that the manifest gives, in Hz.
        listed: f64,
        /// The rate that the file states, in Hz.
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
}

impl From<signal_io::dsp_core::Error> for Fault {
    fn from(error: signal_io::dsp_core::Error) -> Self {
        Self::Read(error.into())
    }
}
