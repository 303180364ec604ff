//! The utterances and marks of a conversation, as results list them.

use std::collections::BTreeMap;

use quantile::Estimate;
use serde::{Serialize, Serializer};

use crate::Mark;

/// What a model says of one utterance.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Opinion {
    /// The most probable class. It is empty if the model is of numbers.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    /// The number and its interval, if the model is of those.
    #[serde(flatten)]
    pub estimate: Option<Estimate>,
    /// The probability of each class.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub probabilities: BTreeMap<String, f64>,
    /// Whether the utterance is unlike the model's training data.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfamiliar: bool,
}

/// An utterance, with its arousal and any model's opinion.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Rated {
    /// The id of its recording.
    pub recording: String,
    /// When it starts, in seconds.
    #[serde(serialize_with = "to_milliseconds")]
    pub start: f64,
    /// When it ends.
    #[serde(serialize_with = "to_milliseconds")]
    pub end: f64,
    /// Who speaks.
    pub speaker: String,
    /// The seconds of its speech that summaries count, which leave out its margins and any overlap.
    #[serde(serialize_with = "to_milliseconds")]
    pub seconds: f64,
    /// The median pitch, in Hz.
    pub pitch: Option<f64>,
    /// How far its pitch, level and brightness are above the speaker's usual ones: 0 as usual, and about 1 in
    /// acted anger. There is none without a pitch, or without other speech to compare.
    pub arousal: Option<f64>,
    /// Whether someone else speaks during most of it. Its arousal and label then count in no summary.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub overlap: bool,
    /// What a model says of it.
    #[serde(flatten)]
    pub opinion: Option<Opinion>,
    /// The seconds since the same speaker's last utterance, unless it starts a turn.
    #[serde(skip)]
    pub(crate) pause_before: Option<f64>,
}

impl Rated {
    /// What a model of numbers says of it.
    pub fn estimate(&self) -> Option<Estimate> {
        self.opinion.as_ref()?.estimate
    }
}

/// A stretch of overlap or of music.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Marked {
    /// The id of its recording.
    pub recording: String,
    /// When it starts, in seconds.
    #[serde(serialize_with = "to_milliseconds")]
    pub start: f64,
    /// When it ends.
    #[serde(serialize_with = "to_milliseconds")]
    pub end: f64,
    /// What it is.
    pub kind: Mark,
}

pub(crate) fn to_milliseconds<S: Serializer>(
    seconds: &f64,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    // This rounds exactly as an id does.
    serializer.serialize_f64(format!("{seconds:.3}").parse().unwrap_or(*seconds))
}
