//! A conversation's summaries as tables, and its course as charts.

mod over_time;
mod side_by_side;
mod tables;

pub use over_time::{MAX_DRAWN, add_recordings};
pub use side_by_side::add_side_by_side;
pub use tables::add_summaries;

use crate::Document;

/// The classes' colours start after this many, so that they differ from two speakers'.
const SPEAKERS_COLOURS: usize = 2;

/// Adds what a reader must know before the figures. `has_model` says whether there are emotions among them.
pub fn add_limits(document: &mut Document, has_model: bool) {
    let mut text = String::from(
        "Arousal is how far pitch, level and brightness are above the speaker's own usual or calm speech. \
         It is 0 as usual, and acted anger averages about 1. It does not tell joy from anger, or calm from sadness.",
    );
    text += if has_model {
        " Emotion models learn from acted speech, and are often wrong on real talk and in other languages. \
         An interval allows only for the utterances being few."
    } else {
        " It was checked on acted speech."
    };
    document.notice(
        "No clinical measure.",
        text + " Use this to find moments to listen to, and never to assess a person.",
    );
}
