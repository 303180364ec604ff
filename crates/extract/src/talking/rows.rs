//! A recording's rows, cut where its speakers' utterances are.

use std::collections::BTreeSet;

use dsp_core::Multichannel;
use prepare::{Cutting, Events, LabelMap, Measured, Segmenting, Utterances};
use talk::Talk;

use super::listener::Hearing;
use crate::{Error, Fault};

/// Audio is far longer than the training clips if it is this many times their median, and over
/// `LONG_SECONDS`.
const LONG_CLIPS: f64 = 5.0;
const LONG_SECONDS: f64 = 20.0;
/// Clips that usually last longer than this have pauses of their own, which their model has learnt.
const LONGEST_SENTENCE_SECONDS: f64 = 8.0;
/// A message is no single sentence if its pauses come to this many seconds, or it lasts this many.
const MESSAGE_PAUSE_SECONDS: f64 = 1.0;
const MESSAGE_SECONDS: f64 = 10.0;

/// How to cut recordings for a model that was trained on whole clips.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Clipping {
    /// The cutting.
    pub cutting: Cutting,
    /// If the cutting is into utterances, which recordings still give one row.
    one_row: Option<OneRow>,
}

/// Which recordings give one row.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct OneRow {
    /// A recording that is longer than this, or has several speakers, is cut into utterances. If unset,
    /// every recording gives one row.
    up_to_seconds: Option<f64>,
    /// Whether a message is measured utterance by utterance, and then averaged.
    skips_pauses: bool,
}

impl From<Cutting> for Clipping {
    fn from(cutting: Cutting) -> Self {
        Self { cutting, one_row: None }
    }
}

impl Clipping {
    /// Each utterance is a row. `clip_seconds` is the length of the model's median clip.
    pub fn utterances(clip_seconds: f64) -> Self {
        Cutting::Utterances(Utterances { longest: Utterances::longest_for(clip_seconds) }).into()
    }

    /// Each utterance is a row if the recording is far longer than the clips or has several speakers.
    /// Any other recording is one row, on which its pauses have no bearing.
    pub fn by_length(clip_seconds: f64) -> Self {
        Self::one_row(clip_seconds, Some(f64::max(LONG_CLIPS * clip_seconds, LONG_SECONDS)))
    }

    /// Each recording is one row, on which its pauses have no bearing.
    pub fn whole(clip_seconds: f64) -> Self {
        Self::one_row(clip_seconds, None)
    }

    fn one_row(clip_seconds: f64, up_to_seconds: Option<f64>) -> Self {
        let skips_pauses = clip_seconds <= LONGEST_SENTENCE_SECONDS;
        Self {
            one_row: Some(OneRow { up_to_seconds, skips_pauses }),
            ..Self::utterances(clip_seconds)
        }
    }

    /// Whether it cuts every recording into utterances.
    pub fn gives_utterances(&self) -> bool {
        matches!(self.cutting, Cutting::Utterances(_)) && self.one_row.is_none()
    }

    /// Cuts as `extraction` does, but also around the cues that it lists in no class, as a speller's stimuli are.
    pub fn around_every_cue(extraction: Option<&recipe::Extraction>) -> Result<Self, Error> {
        let events = extraction
            .and_then(|extraction| extraction.lead().plan.cutting.cues())
            .ok_or(Error::NoCues)?;
        let events = Events { labels: LabelMap::default(), ..events.clone() };
        Ok(Cutting::Segments(Segmenting::Events(events)).into())
    }

    /// Fails if it must cut, since a table's rows are already cut.
    pub(crate) fn check_suits_a_table(&self) -> Result<(), Error> {
        match self.cutting {
            Cutting::Timeline(_) => Err(Error::NeedsRecordings("a timeline")),
            _ if self.gives_utterances() => Err(Error::NeedsRecordings("finding utterances")),
            _ => Ok(()),
        }
    }

    pub(crate) fn rule_for_one_row(&self) -> Option<OneRow> {
        self.one_row
    }
}

/// The rows of a recording of this many `seconds`. `measure` cuts and measures one channel, or the mix
/// if it is given none.
pub(crate) fn measure_utterances(
    Hearing { talk, channels, notes }: Hearing,
    seconds: f64,
    one_row: Option<OneRow>,
    measure: impl Fn(Option<&Multichannel>, Cutting) -> Result<Measured, Fault>,
) -> Result<Measured, Fault> {
    let is_long = one_row.and_then(|rule| rule.up_to_seconds).map(|limit| seconds > limit);
    let reason_to_cut = match is_long {
        Some(true) => Some("it is far longer than the training clips"),
        Some(false) if talk.speakers().len() > 1 => Some("its channels hold different people"),
        _ => None,
    };
    if let (Some(rule), None) = (one_row, reason_to_cut) {
        let is_message = seconds > MESSAGE_SECONDS || talk.pause_seconds() >= MESSAGE_PAUSE_SECONDS;
        let mut measured = Measured::default();
        if rule.skips_pauses && is_message {
            measured = mean_of_unmarked(talk.clone(), channels.as_ref(), &measure)?;
        }
        if measured.rows.is_empty() {
            measured = measure(None, Cutting::Whole)?;
        }
        if talk.speakers().len() > 1 {
            measured
                .notes
                .push("its channels hold different people, and its one decision mixes them".into());
        }
        return Ok(measured);
    }

    let mut measured = rows_of(&talk, channels.as_ref(), &measure)?;
    if measured.rows.is_empty() && talk.marks.is_empty() {
        let cause = measured.unmeasured.pop().map(|(_, cause)| prepare::Error::NoWindow(cause));
        return Err(cause.unwrap_or(prepare::Error::NoSpeech).into());
    }
    measured.notes.extend(notes);
    measured.notes.extend(reason_to_cut.map(|it| format!("{it}, so each utterance is classified")));
    measured.talk = Some(talk);
    Ok(measured)
}

/// One row, from the utterances that are neither overlap nor music, if there are any.
fn mean_of_unmarked(
    mut talk: Talk,
    channels: Option<&Multichannel>,
    measure: impl Fn(Option<&Multichannel>, Cutting) -> Result<Measured, Fault>,
) -> Result<Measured, Fault> {
    let count = talk.utterances.len();
    talk.utterances.retain(|utterance| utterance.mark.is_none());
    let mut measured = rows_of(&talk, channels, measure)?;
    measured.join_parts();
    if talk.utterances.len() < count {
        measured.notes.push("its overlap and music are left out".into());
    }
    Ok(measured)
}

/// A row for each utterance, measured in its speaker's own channel if they have one.
fn rows_of(
    talk: &Talk,
    channels: Option<&Multichannel>,
    measure: impl Fn(Option<&Multichannel>, Cutting) -> Result<Measured, Fault>,
) -> Result<Measured, Fault> {
    let of_channel = |channel: Option<usize>| {
        let own = talk.utterances.iter().filter(|utterance| utterance.channel == channel);
        let spans = Cutting::Spans(own.map(|utterance| utterance.span.clone()).collect());
        measure(channel.and_then(|index| channels?.only(index)).as_ref(), spans)
    };
    let mut used = BTreeSet::from_iter(talk.utterances.iter().map(|utterance| utterance.channel));
    let mut measured = of_channel(used.pop_first().flatten())?;
    for channel in used {
        measured.interleave(of_channel(channel)?);
    }
    Ok(measured)
}
