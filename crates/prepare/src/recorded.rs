//! A recording as it was read.

use dsp_core::{Annotation, Multichannel, Piece};
use serde::Serialize;

/// A recording as it was read, with the channels that a [`Plan`](crate::Plan) asks for.
#[derive(Debug, Clone, Copy)]
pub struct Recorded<'a> {
    /// The recording's samples, with its pieces end to end.
    pub samples: &'a Multichannel,
    /// The recording's pieces: one, unless it has gaps.
    pub pieces: &'a [Piece],
    /// For each channel, the stored seconds for which it has no samples of its own.
    pub missing: &'a [Vec<std::ops::Range<f64>>],
    /// The recording's annotations.
    pub annotations: &'a [Annotation],
    /// Whether those were given on purpose, in a column of labels or a file of their own.
    pub annotations_are_explicit: bool,
    /// What else is known of its class.
    pub own_label: OwnLabel,
}

/// What is known of a recording's class apart from its annotations.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum OwnLabel {
    /// Nothing is known.
    #[default]
    None,
    /// The class is guessed from the folder's name, which might as well be a person's.
    Guessed,
    /// The class was stated.
    Stated,
    /// The class is to be predicted, so no annotation may label the recording.
    Sought,
}
