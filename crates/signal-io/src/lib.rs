//! Bytes to signals and annotations.
//!
//! - **Audio:** WAV, FLAC, MP3, Ogg Vorbis, Opus, AIFF, CAF, AAC, the sound of MP4, MOV and WebM, and
//!   PCM inside AVI. Full scale is ±1.
//! - **Biosignals:** EDF, BDF, WFDB, BrainVision, EEGLAB, delimited text, `.mat`, `.npy` and `.npz`. Voltages
//!   are in volts, and each channel keeps its own rate.
//!
//! Every format but `.mat`, `.npz` and arrays of epochs is read in blocks. A long recording is read
//! again for each pass over it, so memory does not depend on its length. A [`Pipe`] reads WAV, raw PCM or
//! text as it comes.
//!
//! ```
//! use dsp_core::{Signal, Source};
//! use signal_io::{Channels, InMemory, Recording};
//!
//! // A path works in place of these bytes: `Arc::new(PathBuf::from("speech.flac"))`.
//! let mut wav = std::io::Cursor::new(Vec::new());
//! signal_io::write_wav(&Signal::new(vec![0.0, 0.5, -0.25], 8000.0)?, &mut wav)?;
//!
//! let recording = Recording::open(InMemory::file("a.wav", wav.into_inner()), Channels::Average, None)?;
//! let channel = &recording.channels[0];
//! assert_eq!(channel.rate(), 8000.0);
//! assert_eq!(Signal::collect(channel)?.samples(), [0.0, 0.5, -0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`read_mono`] reads a whole file as one channel, in one call. Its errors name the file.
//!
//! ```
//! use signal_io::Source;
//!
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tone.flac");
//! let signal = signal_io::read_mono(path)?;
//! println!("{} samples at {} Hz", signal.samples().len(), signal.rate());
//! # assert_eq!(signal.rate(), 8000.0);
//! # Ok::<(), signal_io::MonoError>(())
//! ```

mod annotation_file;
mod array;
mod arrival;
mod audio;
mod brainvision;
mod bundle;
mod bytes;
mod channels;
mod checked;
mod decimal;
mod edf;
mod error;
mod format;
mod leads;
mod marks;
mod missing;
mod moment;
mod mono;
mod names;
mod npy;
mod open;
mod pipe;
mod predicted_annotation;
mod predicted_text_grid;
mod predictions;
mod recording;
mod scratch;
mod sidecar;
mod sound;
mod spool;
mod stamps;
mod text;
mod triggers;
mod turns;
mod unpacker;
mod wall_clock;
mod wfdb;

pub use arrival::Arrival;
pub use audio::{RawPcm, TelephoneWav, write_wav};
pub use bytes::{Bytes, Decoded, InMemory, Input};
pub use channels::Channels;
pub use delimited;
pub use dsp_core::{
    self, Annotation, Channel, ChannelInfo, ChannelRole, Header, Multichannel, Piece, Signal,
    Source,
};
pub use edf::write::{CleanedEdf, EdfContents, write_edf_predictions};
pub use error::Error;
pub use moment::Moment;
pub use mono::{MonoError, MonoProblem, read_mono};
use names::has_ending;
pub use names::{is_bundle_name, is_foreign_name, is_recording_name, is_table_name};
pub use open::{files_of, open_samples, read_header};
pub use pipe::Pipe;
pub use predicted_annotation::PredictedAnnotation;
pub use predicted_text_grid::{TEXT_GRID_START, Tier, text_grid};
pub use predictions::{
    PREDICTED_EVENTS, PREDICTED_NUMBER_EVENTS, PREDICTED_NUMBERS_CSV, PREDICTIONS_CSV,
    holds_predictions,
};
pub use recording::Recording;
pub use spool::Spooling;
pub use text::{TextKind, start_of_text, text_kind};
pub use triggers::LiveTriggers;
pub use turns::{ListedTurn, TURN_ENDINGS, read_turns};
pub use unpacker::Unpacker;
pub use wall_clock::WallClock;
pub use wfdb::write::write_wfdb_predictions;

const MAX_CHANNELS: u64 = 1024;
