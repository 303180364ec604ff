//! Who spoke when, and what that adds up to for each speaker.
//!
//! A [`Talk`] is what was heard in one recording. A [`Conversation`] rates the arousal of each utterance
//! in some recordings, and sums up each speaker's part in each. It knows nothing of signals or models.
//!
//! ```
//! use talk::{Conversation, Heard, People, Prosody, Talk, Utterance};
//!
//! let spoken = |start: f64, pitch: f64| Utterance {
//!     span: start..start + 2.0,
//!     speech: start..start + 2.0,
//!     speaker: Some("client".into()),
//!     clear_seconds: 2.0,
//!     prosody: Some(Prosody { pitch, level: 0.0, brightness: -10.0 }),
//!     ..Utterance::default()
//! };
//! let utterances = vec![spoken(0.0, 100.0), spoken(3.0, 110.0), spoken(6.0, 200.0)];
//! let talk = Talk { utterances, ..Talk::default() };
//! let heard = Heard { recording: "visit.wav".into(), span: 0.0..8.0, talk, opinions: Vec::new() };
//!
//! let conversation = Conversation::of(&[heard], &[], &People::default());
//! assert_eq!(conversation.summaries[0].seconds, 6.0);
//! assert!(conversation.utterances[2].arousal > Some(0.5));
//! ```

mod arousal;
mod caveats;
mod conversation;
mod heard;
mod people;
mod rated;
mod rating;
mod smoothing;
mod summary;
mod utterance;

pub use conversation::Conversation;
pub use heard::{Heard, ONLY_SPEAKER};
pub use people::{People, owner_and_speaker, person, subject_of};
pub use rated::{Marked, Opinion, Rated};
pub use smoothing::Smoother;
pub use summary::{Shares, Summary};
pub use utterance::{Mark, Prosody, Talk, Turn, Utterance};
