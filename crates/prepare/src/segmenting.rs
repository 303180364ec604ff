use std::ops::Range;

use dsp_core::{Annotation, ChannelInfo, Event, Multichannel, Segment};
use serde::{Deserialize, Serialize};

use crate::{Anchor, Error, Events, LabelMap, Mixed, Stretch, Windows};

/// A [`Segment`] with its class. An extractor is given the segment alone.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LabelledSegment {
    /// When it starts and ends, in seconds from the recording's start; or [`Segment::WHOLE`].
    pub span: Range<f64>,
    /// Its class, if an annotation gives one.
    pub label: Option<String>,
    /// Its channels.
    pub samples: Multichannel,
    /// The event that it was cut around, if any.
    pub event: Option<Event>,
}

impl LabelledSegment {
    pub(crate) fn unlabelled(span: Range<f64>, samples: Multichannel) -> Self {
        Self { span, label: None, samples, event: None }
    }

    /// The segment, and its class.
    pub fn split(self) -> (Segment, Option<String>) {
        (Segment { span: self.span, samples: self.samples, event: self.event }, self.label)
    }
}

/// Segments in time order. The samples are read as it advances.
pub type Segments<'a> = Box<dyn Iterator<Item = Result<LabelledSegment, Error>> + Send + 'a>;

/// The segments that `next` gives, until it gives none or fails.
pub(crate) fn segments_from<'a>(
    mut next: impl FnMut() -> Result<Option<LabelledSegment>, Error> + Send + 'a,
) -> Segments<'a> {
    let mut has_ended = false;
    Box::new(std::iter::from_fn(move || {
        let segment = if has_ended { None } else { next().transpose() };
        has_ended = !matches!(segment, Some(Ok(_)));
        segment
    }))
}

/// How to cut a recording into rows. In a recipe, `kind` says which.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Segmenting {
    /// Windows of one length.
    Windows(Windows),
    /// A window around each event.
    Events(Events),
}

impl Segmenting {
    /// Fails if a setting is wrong, whatever the recording is or for any of `channels`.
    pub fn check(&self, channels: &[ChannelInfo]) -> Result<(), Error> {
        crate::rejection::check_limit(self.reject_over(), channels)?;
        match self {
            Self::Windows(windows) => Ok(windows.check(channels)?),
            Self::Events(events) => Ok(events.check()?),
        }
    }

    /// The same, without the settings that only decide which segments are kept and what they are
    /// called, and not what their features mean.
    pub fn wherever_placed(self) -> Self {
        match self {
            Self::Windows(own) => Self::Windows(Windows { mixed: Mixed::Majority, ..own }),
            Self::Events(own) if own.around == Anchor::Beats => {
                let classes = own.labels.0.keys().map(|class| (class.clone(), Vec::new()));
                Self::Events(Events { labels: LabelMap(classes.collect()), ..own })
            }
            other => other,
        }
    }

    pub(crate) fn reject_over(&self) -> Option<f64> {
        match self {
            Self::Windows(windows) => windows.reject_over,
            Self::Events(events) => events.reject_over,
        }
    }

    /// Whether its segments are samples alone, in windows that do not overlap or around events.
    pub fn gives_separate_epochs(&self) -> bool {
        match self {
            Self::Windows(own) => !own.balance && own.step.is_none_or(|step| step >= own.seconds),
            Self::Events(own) => !own.rhythm && !own.template,
        }
    }

    /// The length of a segment.
    pub fn seconds(&self) -> f64 {
        match self {
            Self::Windows(windows) => windows.seconds,
            Self::Events(events) => events.before + events.after,
        }
    }

    /// The segments of a stretch that begins `start` seconds into its recording. With no
    /// `annotations` they are unlabelled: windows cover the whole stretch, and beats are detected.
    pub fn segments<'a>(
        &'a self,
        start: f64,
        samples: &Multichannel,
        annotations: Option<&'a [Annotation]>,
    ) -> Result<Segments<'a>, Error> {
        self.check(samples.channels())?;
        match self {
            Self::Windows(windows) => {
                let windows = windows.for_annotations(annotations.unwrap_or_default())?;
                windows.segments(start, samples, annotations)
            }
            Self::Events(events) => events.segments(start, samples, annotations),
        }
    }

    /// Shows `visit` each of the [`segments`](Self::segments) of samples that are in memory.
    pub fn cut(
        &self,
        stretch: &Stretch,
        annotations: Option<&[Annotation]>,
        visit: &mut dyn FnMut(LabelledSegment),
    ) -> Result<(), Error> {
        for segment in self.segments(stretch.start, &stretch.to_multichannel()?, annotations)? {
            visit(segment?);
        }
        Ok(())
    }
}
