//! A segment with its class, and a run of them.

use std::ops::Range;

use dsp_core::{Event, Multichannel, Segment};

use crate::Error;

/// A [`Segment`] with its class. An extractor is given the segment alone.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct LabelledSegment {
    /// When it starts and ends, in seconds from the recording's start; or [`Segment::WHOLE`].
    pub span: Range<f64>,
    /// The segment's class, if an annotation gives one.
    pub label: Option<String>,
    /// The text of the cue that it was cut around, if any.
    pub cue: Option<String>,
    /// The segment's channels.
    pub samples: Multichannel,
    /// The event that it was cut around, if any.
    pub event: Option<Event>,
}

impl LabelledSegment {
    pub(crate) fn unlabelled(span: Range<f64>, samples: Multichannel) -> Self {
        Self { span, label: None, cue: None, samples, event: None }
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
