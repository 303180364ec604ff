//! Bytes to signals: WAV, FLAC, MP3, Ogg Vorbis, AIFF, M4A, and PCM inside AVI.
//!
//! A file is known by its contents, not its name. Full scale is ±1. A long recording is decoded
//! again for each pass over it, so memory does not depend on its length.
//!
//! ```
//! use std::sync::Arc;
//!
//! use dsp_core::{Signal, Source};
//! use signal_io::{Channels, Recording};
//!
//! // A path works in place of these bytes: `Arc::new(PathBuf::from("speech.flac"))`.
//! let mut wav = std::io::Cursor::new(Vec::new());
//! signal_io::write_wav(&Signal::new(vec![0.0, 0.5, -0.25], 8000.0)?, &mut wav)?;
//!
//! let recording = Recording::open(Arc::new(wav.into_inner()), Channels::Average)?;
//! let channel = &recording.channels[0];
//! assert_eq!(channel.rate(), 8000.0);
//! assert_eq!(Signal::collect(channel)?.samples(), [0.0, 0.5, -0.25]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod audio;
mod bytes;
mod error;
mod recording;

pub use audio::write_wav;
pub use bytes::{Bytes, Input};
pub use error::Error;
pub use recording::{Channel, Channels, Header, Recording, is_recording_name};
