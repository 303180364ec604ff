/// Why the speakers cannot be told.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A sample of a voice is too short.
    #[error(
        "the sample of `{name}` has {seconds:.1} s of speech, which is too little to know a voice by; \
         give about 15 s of them speaking alone"
    )]
    ShortSample {
        /// Whose sample it is.
        name: String,
        /// How much speech it has.
        seconds: f64,
    },
    /// There are too few voices to choose among, or too many.
    #[error(
        "all speech is given to the nearest voice, so give a sample of each of the 2 to {most} people who \
         speak; there are samples of {0}",
        most = crate::voices::MAX_VOICES
    )]
    VoiceCount(usize),
    /// No turn lies within the recording.
    #[error(
        "none of its turns lies within its {0:.1} s; check that they are this recording's, and in seconds. \
         A table's milliseconds go under `start_ms` and `end_ms`"
    )]
    TurnsElsewhere(f64),
    /// The samples cannot be read or measured.
    #[error(transparent)]
    Signal(#[from] dsp_core::Error),
}
