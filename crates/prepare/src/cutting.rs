//! Long recordings, cut into clips for a model that was trained on whole ones.

use std::ops::Range;

use dsp_core::{Multichannel, find_sounds};
use serde::Serialize;

use crate::feed::Feed;
use crate::segmenting::segments_from;
use crate::{Error, LabelledSegment, Segments, Windows};

/// Audio is far longer than the training clips if it is this many times their median, and over
/// `LONG_SECONDS`.
const LONG_CLIPS: f64 = 5.0;
const LONG_SECONDS: f64 = 20.0;
/// An utterance is divided if it is this many times the median clip, and over `UTTERANCE_SECONDS`.
const UTTERANCE_CLIPS: f64 = 2.5;
const UTTERANCE_SECONDS: f64 = 5.0;

/// How to cut a recording into clips that are each taken as a recording of its own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Cutting {
    /// Into windows.
    Timeline(Timeline),
    /// At the pauses in speech.
    Utterances(Utterances),
}

/// Windows of one length, in seconds. Both times are rounded to whole samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Timeline {
    /// Their length.
    pub window: f64,
    /// The time from one to the next.
    pub step: f64,
}

impl Timeline {
    pub(crate) fn windows_at(self, rate: f64) -> Windows {
        let [seconds, step] = [self.window, self.step].map(|own| (own * rate).round() / rate);
        Windows { seconds, step: Some(step), ..Windows::default() }
    }
}

/// The stretches of speech between pauses.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Utterances {
    /// A stretch of more seconds than this is divided.
    pub longest: f64,
    /// If set, only a recording of more seconds than this is cut.
    pub only_over: Option<f64>,
}

impl Cutting {
    /// Whether this recording is to be cut. If its length decides that, it is noted.
    pub(crate) fn applies_to(
        &self,
        samples: &Multichannel,
        notes: &mut Vec<String>,
    ) -> Result<bool, Error> {
        let Self::Utterances(Utterances { only_over: Some(limit), .. }) = *self else {
            return Ok(true);
        };
        let is_long = samples.part(0.0..2.0 * limit)?.seconds()? > limit;
        if is_long {
            let note = "it is far longer than the training clips, so each utterance is classified";
            notes.push(note.into());
        }
        Ok(is_long)
    }

    /// The length of every clip, if they have one length.
    pub(crate) fn window(&self) -> Option<f64> {
        match self {
            Self::Timeline(timeline) => Some(timeline.window),
            Self::Utterances(_) => None,
        }
    }
}

impl Utterances {
    /// The [`longest`](Self::longest) that suits a model whose median clip had `clip_seconds`.
    pub fn longest_for(clip_seconds: f64) -> f64 {
        f64::max(UTTERANCE_CLIPS * clip_seconds, UTTERANCE_SECONDS)
    }

    /// The seconds beyond which a recording is too long for such a model to take whole.
    pub fn far_longer_than(clip_seconds: f64) -> f64 {
        f64::max(LONG_CLIPS * clip_seconds, LONG_SECONDS)
    }

    /// The utterances of a stretch that begins `start` seconds into its recording. They are found
    /// in its first channel. A sound with no pitch is given as a window that failed.
    pub(crate) fn segments(
        &self,
        start: f64,
        samples: &Multichannel,
    ) -> Result<Segments<'static>, Error> {
        let first = samples.channel(0).ok_or(dsp_core::Error::Flat)?;
        let (spoken, others): (Vec<_>, Vec<_>) =
            find_sounds(&first, self.longest)?.into_iter().partition(|sound| sound.has_pitch);
        if spoken.is_empty() {
            return Err(Error::NoSpeech);
        }
        let in_recording = move |span: Range<f64>| start + span.start..start + span.end;
        let spoken = clips(samples, spoken.into_iter().map(|sound| sound.span).collect())?;
        let spoken = spoken.map(move |clip| {
            clip.map(|clip| LabelledSegment::unlabelled(in_recording(clip.span), clip.samples))
        });
        let others = others.into_iter().map(move |sound| {
            Err(Error::InWindow { span: in_recording(sound.span), cause: Error::NoPitch.into() })
        });
        Ok(Box::new(spoken.chain(others)))
    }
}

/// The samples within each of `spans`, read in one pass. No span may start before the one before it.
pub fn clips(samples: &Multichannel, spans: Vec<Range<f64>>) -> Result<Segments<'static>, Error> {
    let mut feed = Feed::open(samples)?;
    let mut spans = spans.into_iter();
    Ok(segments_from(move || {
        let Some(span) = spans.next() else { return Ok(None) };
        let samples = feed.advance_to(span.clone())?.window(span.start, span.end - span.start)?;
        Ok(Some(LabelledSegment::unlabelled(span, samples)))
    }))
}
