//! Who speaks when in a recording.
//!
//! [`listen`] gives a recording's utterances, each with its speaker, and marks overlap and music. The
//! speaker comes from the channels, from given turns, or from a sample of each [`Voice`]. It needs no
//! trained model, and holds a few numbers for each 16 ms, and no samples.
//!
//! ```
//! use speakers::dsp_core::{ChannelInfo, Multichannel};
//! use speakers::{Audio, Who, listen};
//!
//! // Each of two people hums for a second, and is heard faintly in the other's channel.
//! let hum = |start: f64, hertz: f64| {
//!     let times = (0..64_000).map(move |n| f64::from(n) / 16_000.0 - start);
//!     let wave = move |time: f64| (std::f64::consts::TAU * hertz * time).sin();
//!     times.map(move |time| if (0.0..1.0).contains(&time) { wave(time) } else { 0.0 })
//! };
//! let heard = |first: f64, second: f64| {
//!     Vec::from_iter(hum(0.5, 200.0).zip(hum(2.5, 300.0)).map(|(a, b)| first * a + second * b))
//! };
//! let named = |name| ChannelInfo::new(name, 16_000.0);
//! let stereo = vec![heard(1.0, 0.1), heard(0.1, 1.0)];
//! let channels = Multichannel::held([named("left"), named("right")], stereo)?;
//! let mix = Multichannel::held([named("mix")], vec![heard(0.55, 0.55)])?;
//!
//! let audio = Audio { mix: &mix, channels: Some(&channels), pieces: &[] };
//! let talk = listen(audio, Who::Unknown, 7.5)?;
//! assert_eq!(talk.utterances.len(), 2);
//! assert_eq!(talk.utterances[1].speaker.as_deref(), Some("right"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod activity;
mod crosstalk;
mod cutting;
mod error;
mod frames;
mod listening;
mod music;
mod spans;
mod track;
mod utterances;
mod voices;

pub use error::Error;
pub use listening::{Audio, Who, listen};
pub use voices::Voice;
pub use {dsp_core, talk};
