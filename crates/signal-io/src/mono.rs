//! Reading a file as one signal, in one call.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dsp_core::Signal;

use crate::{Bytes, Channels, Error, Recording, read_header};

/// Why [`read_mono`] gave no signal. Its message starts with the file's path.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct MonoError {
    /// The file, as the caller gave it.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: MonoProblem,
}

/// What keeps a file from being read as one continuous signal.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MonoProblem {
    /// The file is missing, damaged, or in a format that is not read.
    #[error(transparent)]
    Unreadable(Error),
    /// The file does not say how fast it was sampled.
    #[error("it states no sample rate; give one to `Recording::open`")]
    NoRate,
    /// The file holds annotations or labels alone.
    #[error("it has no channels of samples")]
    NoChannels,
    /// The file is a biosignal with several channels, whose mean would not be meaningful.
    #[error(
        "it has {} channels ({}), and only audio is averaged; choose one with `Recording::open` \
         and `Channels::Named`",
        names.len(),
        names.join(", ")
    )]
    SeveralChannels {
        /// The channels' names.
        names: Vec<String>,
    },
    /// The file holds separate epochs, which do not follow each other in time.
    #[error("it holds {count} separate epochs; `read_header` gives the span of each")]
    Epochs {
        /// The number of epochs.
        count: usize,
    },
    /// The recording was interrupted and then resumed.
    #[error("it has a gap after {seconds} s; `Recording::open` gives its pieces")]
    Gap {
        /// The time from the first sample to the first gap.
        seconds: f64,
    },
    /// Some samples are NaN, empty, or marked as invalid.
    #[error("it lacks samples, first at {seconds} s; `Recording::open` says which are missing")]
    MissingSamples {
        /// The time from the first sample to the first missing one.
        seconds: f64,
    },
}

impl From<Error> for MonoProblem {
    fn from(error: Error) -> Self {
        match error {
            Error::NoRate | Error::NoTimeUnit => Self::NoRate,
            other => Self::Unreadable(other),
        }
    }
}

/// Reads a whole file into memory as one channel, at the file's sample rate.
///
/// Audio channels are mixed as [`Channels::Average`] mixes them: the result is their mean, or the
/// loudest channel if they would cancel. A biosignal must have exactly one channel.
///
/// Use [`Recording::open`] to choose channels, give a rate, stream a long file, or see the
/// annotations and the [notes](Recording::notes) on what was assumed.
///
/// # Errors
///
/// Besides a file that cannot be read, this refuses one with several biosignal channels, gaps,
/// missing samples, separate epochs or no stated rate. [`MonoProblem`] tells these apart.
pub fn read_mono(path: impl AsRef<Path>) -> Result<Signal, MonoError> {
    let path = path.as_ref();
    read_one_channel(Arc::new(path.to_path_buf()))
        .map_err(|problem| MonoError { path: path.into(), problem })
}

fn read_one_channel(file: Arc<dyn Bytes>) -> Result<Signal, MonoProblem> {
    // The header comes first, so that a long recording of many channels is refused without a pass.
    let header = read_header(&file, None)?;
    if !header.is_audio && header.channels.len() > 1 {
        return Err(MonoProblem::SeveralChannels { names: header.names() });
    }
    if header.epochs.len() > 1 {
        return Err(MonoProblem::Epochs { count: header.epochs.len() });
    }

    let recording = Recording::open(file, Channels::Average, None)?;
    let Some(channel) = recording.channels.first() else { return Err(MonoProblem::NoChannels) };
    if let Some(resumed) = recording.pieces.get(1) {
        return Err(MonoProblem::Gap { seconds: resumed.offset });
    }
    if let Some(dropout) = recording.missing.iter().flatten().next() {
        return Err(MonoProblem::MissingSamples { seconds: dropout.start });
    }
    Ok(Signal::collect(channel).map_err(Error::from)?)
}
