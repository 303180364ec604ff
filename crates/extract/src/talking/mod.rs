//! Recordings of talk: who speaks when, and a row for each utterance.

mod hearing;
mod listener;
mod rows;
mod speakers;
mod subjects;
mod turns;

pub use hearing::{calm_speech, hear_all, heard_in_order, ids_in_order};
pub(crate) use listener::Listener;
pub use rows::Clipping;
pub(crate) use rows::{OneRow, measure_utterances};
pub use speakers::{NamedFile, Speakers};
