//! The ways in which a recording becomes rows.

use std::ops::Range;

use dsp_core::{Multichannel, find_sounds};
use serde::Serialize;

use crate::feed::Feed;
use crate::segment::segments_from;
use crate::{Error, LabelledSegment, Segmenting, Segments, Windows};

/// An utterance is divided if it is this many times the median clip, and over `UTTERANCE_SECONDS`.
const UTTERANCE_CLIPS: f64 = 2.5;
const UTTERANCE_SECONDS: f64 = 5.0;

/// How a recording is cut into rows, whether it is a file or a live signal.
///
/// Segments are cut from the cleaned recording. The other variants cut clips, and each clip is then
/// cleaned alone, because they serve models that were trained on whole clips.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub enum Cutting {
    /// The whole recording is one row.
    #[default]
    Whole,
    /// Windows, beats or cues.
    Segments(Segmenting),
    /// Clips of one length.
    Timeline(SlidingWindows),
    /// Clips that end at the pauses in speech.
    Utterances(Utterances),
    /// Clips at these times, in seconds and in order, such as another modality's utterances.
    Spans(Vec<Range<f64>>),
}

impl From<Option<Segmenting>> for Cutting {
    fn from(segments: Option<Segmenting>) -> Self {
        segments.map_or(Self::Whole, Self::Segments)
    }
}

impl Cutting {
    /// Its events, if it cuts around cues and not around beats.
    pub fn cues(&self) -> Option<&crate::Events> {
        match self.segments() {
            Some(Segmenting::Events(events)) if events.around == crate::Anchor::Annotations => {
                Some(events)
            }
            _ => None,
        }
    }

    /// The settings of the segments, if it cuts those.
    pub fn segments(&self) -> Option<&Segmenting> {
        match self {
            Self::Segments(segmenting) => Some(segmenting),
            _ => None,
        }
    }

    /// Whether it cuts a window around each heartbeat.
    pub fn is_around_beats(&self) -> bool {
        self.segments().is_some_and(Segmenting::is_around_beats)
    }

    /// The length of its windows, if they cover the recording. Beats and utterances do not.
    pub(crate) fn window_seconds(&self) -> Option<f64> {
        match self {
            Self::Segments(segmenting) if !segmenting.is_around_beats() => {
                Some(segmenting.seconds())
            }
            Self::Timeline(windows) => Some(windows.window),
            _ => None,
        }
    }
}

/// Windows of one length, in seconds. Both times are rounded to whole samples.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct SlidingWindows {
    /// The length of each window.
    pub window: f64,
    /// The time from one to the next.
    pub step: f64,
}

impl SlidingWindows {
    pub(crate) fn windows_at(self, rate: f64) -> Windows {
        let [seconds, step] =
            [self.window, self.step].map(|seconds| (seconds * rate).round() / rate);
        Windows { seconds, step: Some(step), ..Windows::default() }
    }
}

/// The stretches of speech between pauses.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Utterances {
    /// A stretch of more seconds than this is divided.
    pub longest: f64,
}

impl Utterances {
    /// The [`longest`](Self::longest) where no model says, which suits clips of three seconds.
    pub const USUAL_LONGEST: f64 = 3.0 * UTTERANCE_CLIPS;

    /// The [`longest`](Self::longest) that suits a model whose median clip had `clip_seconds`.
    pub fn longest_for(clip_seconds: f64) -> f64 {
        f64::max(UTTERANCE_CLIPS * clip_seconds, UTTERANCE_SECONDS)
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

/// The clips at those of `spans` that lie mostly within a stretch, which begins `start` seconds into
/// its recording.
pub(crate) fn clips_within(
    start: f64,
    samples: &Multichannel,
    spans: &[Range<f64>],
) -> Result<Segments<'static>, Error> {
    let end = start + samples.seconds()?;
    let mut kept = Vec::new();
    let mut in_stretch = Vec::new();
    for span in spans {
        let shared = span.start.max(start)..span.end.min(end);
        if 2.0 * (shared.end - shared.start) > span.end - span.start {
            kept.push(span.clone());
            in_stretch.push(shared.start - start..shared.end - start);
        }
    }
    let clips = clips(samples, in_stretch)?.zip(kept);
    Ok(Box::new(clips.map(|(clip, span)| Ok(LabelledSegment::unlabelled(span, clip?.samples)))))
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
