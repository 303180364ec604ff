//! What was heard in one recording.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A stretch of time that belongs to one speaker, as a diariser or a transcriber gives it.
#[derive(Debug, Clone, PartialEq)]
pub struct Turn {
    /// When it starts and ends, in seconds.
    pub span: Range<f64>,
    /// The speaker's name.
    pub speaker: String,
}

/// Why a stretch of sound says nothing of one speaker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// Two people speak at once.
    Overlap,
    /// It is music, or another held sound.
    Music,
}

impl Mark {
    /// What files and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overlap => "overlap",
            Self::Music => "music",
        }
    }
}

/// How an utterance was spoken, going by its voiced frames.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Prosody {
    /// The median pitch, in Hz.
    pub pitch: f64,
    /// The mean power, in dB.
    pub level: f64,
    /// The power from 1 to 4 kHz, in dB over that below 1 kHz.
    pub brightness: f64,
}

/// One speaker's speech between two pauses.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    /// When it starts and ends, in seconds. It has a short margin of silence on each side.
    pub span: Range<f64>,
    /// The same without the margins.
    pub speech: Range<f64>,
    /// Who speaks, if that is known.
    pub speaker: Option<String>,
    /// The position of the speaker's own channel. Without one, it is heard in the mix of all.
    pub channel: Option<usize>,
    /// The seconds of its speech that are neither overlap nor music. Summaries count only these.
    pub clear_seconds: f64,
    /// What most of it is, if that is not one speaker alone.
    pub mark: Option<Mark>,
    /// How its clear part was spoken, if that has a pitch.
    pub prosody: Option<Prosody>,
}

/// Who spoke when in one recording.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Talk {
    /// The utterances, in the order in which they start.
    pub utterances: Vec<Utterance>,
    /// The stretches of overlap and of music, in the order in which they start.
    pub marks: Vec<(Range<f64>, Mark)>,
    /// The sounds that have no pitch, such as breaths and knocks.
    pub noises: Vec<Range<f64>>,
    /// When each utterance starts of those speakers who were not asked for, in order.
    pub others_starts: Vec<f64>,
    /// The seconds of sound that lie outside all the turns that were given.
    pub unclaimed_seconds: f64,
    /// Whose recording it is, if a manifest or the like says so.
    pub subject: Option<String>,
}

impl Talk {
    /// The names of those who speak, in alphabetical order.
    pub fn speakers(&self) -> BTreeSet<&str> {
        self.utterances.iter().filter_map(|utterance| utterance.speaker.as_deref()).collect()
    }

    /// The utterance that has exactly this `span`.
    pub fn at(&self, span: &Range<f64>) -> Option<&Utterance> {
        let by_start = |other: &Utterance| other.span.start.total_cmp(&span.start);
        self.utterances.get(self.utterances.binary_search_by(by_start).ok()?)
    }

    /// Whether the utterance that began last before this `time` is still going on.
    pub fn is_spoken_at(&self, time: f64) -> bool {
        let begun = self.utterances.partition_point(|utterance| utterance.span.start <= time);
        self.utterances[..begun].last().is_some_and(|utterance| utterance.span.end >= time)
    }

    /// The seconds of all the pauses between its utterances.
    pub fn pause_seconds(&self) -> f64 {
        let neighbours = self.utterances.array_windows();
        neighbours.map(|[first, next]| f64::max(next.speech.start - first.speech.end, 0.0)).sum()
    }
}
