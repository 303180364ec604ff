//! One speaker's part in one recording.

use std::collections::BTreeMap;

use quantile::Estimate;
use serde::Serialize;

use crate::rated::to_milliseconds;
use crate::{Opinion, Rated};

/// A shorter gap is only where a long utterance was divided.
const LEAST_PAUSE_SECONDS: f64 = 0.2;
/// Unfamiliar speech is left out of a summary, unless it is more than this share.
const MOST_UNFAMILIAR: f64 = 0.5;

/// One speaker's part in one recording. Overlap and music count in none of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The recording's id.
    pub recording: String,
    /// The speaker's name.
    pub speaker: String,
    /// A name that is the same in all of this [person](crate::person)'s recordings, and nobody else's.
    pub person: String,
    /// For how long they speak alone.
    #[serde(serialize_with = "to_milliseconds")]
    pub seconds: f64,
    /// The number of their utterances.
    pub utterances: usize,
    /// How many times they take the floor.
    pub turns: usize,
    /// The number of pauses within their turns.
    pub pauses: usize,
    /// How long those pauses last together.
    #[serde(serialize_with = "to_milliseconds")]
    pub pause_seconds: f64,
    /// The median of their utterances' pitches, in Hz.
    pub pitch: Option<f64>,
    /// Their mean arousal, weighted by time.
    pub arousal: Option<f64>,
    /// What a model makes of their speech, if there is one.
    #[serde(flatten)]
    pub shares: Option<Shares>,
    /// The mean number of their speech, weighted by time, if the model is of numbers.
    #[serde(flatten)]
    pub estimate: Option<Estimate>,
}

/// How a speaker's time divides among a model's classes.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Shares {
    /// Each class's share of the time.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shares: BTreeMap<String, f64>,
    /// The 95% interval of each share. It allows for the utterances being few, and not for the model being wrong.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub intervals: BTreeMap<String, [f64; 2]>,
    /// The share of the time that is unlike the model's training data. That time is left out of the shares,
    /// unless it is [most of it](Self::are_doubtful).
    pub unfamiliar: f64,
}

impl Summary {
    pub(crate) fn of(
        recording: &str,
        speaker: &str,
        person: String,
        all: &[&Rated],
        classes: &[String],
    ) -> Self {
        let counted = Vec::from_iter(all.iter().copied().filter(|spoken| !spoken.overlap));
        let gaps = counted.iter().filter_map(|spoken| spoken.pause_before);
        let pauses = Vec::from_iter(gaps.filter(|&gap| gap >= LEAST_PAUSE_SECONDS));
        let pitches = Vec::from_iter(counted.iter().filter_map(|spoken| spoken.pitch));
        let arousals = counted.iter().filter_map(|spoken| Some((spoken.arousal?, spoken.seconds)));
        let opinions =
            counted.iter().filter_map(|spoken| Some((spoken.opinion.as_ref()?, spoken.seconds)));
        let mut trusted = Vec::from_iter(opinions);
        let unfamiliar = share(&trusted, |opinion| opinion.unfamiliar);
        if unfamiliar.is_some_and(|share| share <= MOST_UNFAMILIAR) {
            trusted.retain(|(opinion, _)| !opinion.unfamiliar);
        }
        Self {
            recording: recording.into(),
            speaker: speaker.into(),
            person,
            seconds: all.iter().map(|spoken| spoken.seconds).sum(),
            utterances: counted.len(),
            turns: counted.iter().filter(|spoken| spoken.pause_before.is_none()).count(),
            pauses: pauses.len(),
            pause_seconds: pauses.iter().fold(0.0, |total, pause| total + pause),
            pitch: (!pitches.is_empty()).then(|| quantile::linear(pitches, 0.5)),
            arousal: weighted_mean(arousals),
            estimate: Estimate::mean(
                trusted.iter().filter_map(|&(opinion, seconds)| Some((opinion.estimate?, seconds))),
            ),
            shares: unfamiliar.and_then(|unfamiliar| Shares::of(&trusted, unfamiliar, classes)),
        }
    }
}

/// The mean of values that each have a weight, if they have any.
pub(crate) fn weighted_mean(values: impl Iterator<Item = (f64, f64)>) -> Option<f64> {
    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for (value, weight) in values {
        sum += weight * value;
        total_weight += weight;
    }
    (total_weight > 0.0).then(|| sum / total_weight)
}

impl Shares {
    /// Whether most of the time is unfamiliar, so that the shares are of all of it, and cannot be trusted.
    pub fn are_doubtful(&self) -> bool {
        self.unfamiliar > MOST_UNFAMILIAR
    }

    /// Takes each utterance's opinion and seconds.
    fn of(opinions: &[(&Opinion, f64)], unfamiliar: f64, classes: &[String]) -> Option<Self> {
        let mut all = Self { shares: BTreeMap::new(), intervals: BTreeMap::new(), unfamiliar };
        // Utterances of unequal length are worth this many equal ones, by Kish's formula.
        let total: f64 = opinions.iter().map(|(_, seconds)| seconds).sum();
        let squares: f64 = opinions.iter().map(|(_, seconds)| seconds * seconds).sum();
        let trials = total * total / squares;
        for class in classes {
            let share = share(opinions, |opinion| opinion.label == *class)?;
            all.shares.insert(class.clone(), share);
            all.intervals.insert(class.clone(), quantile::wilson_interval(share, trials));
        }
        Some(all)
    }
}

fn share(opinions: &[(&Opinion, f64)], counts: impl Fn(&Opinion) -> bool) -> Option<f64> {
    weighted_mean(opinions.iter().map(|&(opinion, seconds)| (f64::from(counts(opinion)), seconds)))
}
