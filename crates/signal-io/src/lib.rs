//! Bytes to signals and annotations.
//!
//! - **Audio:** WAV, FLAC, MP3, Ogg Vorbis, AIFF, M4A, and PCM inside AVI. Full scale is ±1. A long
//!   recording is decoded again for each pass over it, so memory does not depend on its length.
//! - **Biosignals:** EDF, BDF, WFDB, delimited text and `.npy`. Voltages are in volts, and each
//!   channel keeps its own rate. The chosen channels are read whole.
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

mod annotation_file;
mod audio;
mod biosignal;
mod bytes;
mod channel;
mod decoded;
mod edf;
mod error;
mod names;
mod npy;
mod recording;
mod text;
mod wfdb;

pub use annotation_file::read_annotations;
pub use audio::write_wav;
pub use bytes::{Bytes, InMemory, Input};
pub use channel::Channel;
pub use decoded::Decoded;
pub use error::Error;
use names::has_ending;
pub use names::{is_recording_name, is_table_name};
pub use recording::{ChannelInfo, Channels, Header, Piece, Recording, files_of};
pub use text::{TextKind, text_kind};

const MAX_CHANNELS: u64 = 1024;
