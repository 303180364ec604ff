//! The one road from a recording to its segments.

use dsp_core::{Annotation, ChannelInfo, Multichannel, Part, Segment};

use crate::cleaner::Cleaner;
use crate::cutting::clips_within;
use crate::{
    ChannelPlan, Cleaning, Context, Cutting, Error, LabelledSegment, Segmenting, Segments,
    SlidingWindows,
};

/// Everything that is done to a recording before its features are measured.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The channels and their rates.
    pub channels: ChannelPlan,
    /// The cleaning steps, in order.
    pub cleaning: Vec<Cleaning>,
    /// How a recording is cut into rows.
    pub cutting: Cutting,
    /// The columns that are added from the other rows. Windows then keep to one grid, so that
    /// which rows are neighbours owes nothing to the labels.
    pub context: Vec<Context>,
}

impl Plan {
    /// The channels after cleaning. Fails if a step or the segmenting cannot work on them.
    pub fn cleaned_channels(&self) -> Result<Vec<ChannelInfo>, Error> {
        let mut channels = self.channels.named_channels();
        for step in &self.cleaning {
            channels = step.channels_after(&channels)?;
        }
        if let Some(segmenting) = self.cutting.segments() {
            segmenting.check(&channels)?;
            if self.cleaning.contains(&Cleaning::Trim {}) {
                return Err(Error::TrimmedSegments);
            }
        }
        Ok(channels)
    }

    /// The channels that each segment has: the cleaned ones, and then any residuals.
    pub fn segment_channels(&self) -> Result<Vec<ChannelInfo>, Error> {
        let channels = self.cleaned_channels()?;
        match self.cutting.segments() {
            Some(Segmenting::Events(events)) => Ok(events.segment_channels(&channels)),
            _ => Ok(channels),
        }
    }

    /// The names of a row's values: those that were `measured`, and then the context's.
    pub fn columns(&self, measured: &[String]) -> Result<Vec<String>, Error> {
        let mut columns = measured.to_vec();
        for context in &self.context {
            columns.extend(context.columns(measured)?);
        }
        Ok(columns)
    }

    /// One unbroken stretch, at the working rates and after every step.
    pub fn clean(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        Cleaner::new(&self.channels, &self.cleaning).clean(samples)
    }

    /// The cleaner for a recording with these `parts`.
    pub(crate) fn cleaner(&self, samples: &Multichannel, parts: &[Part]) -> Result<Cleaner, Error> {
        match self.cutting {
            Cutting::Whole | Cutting::Segments(_) => {
                Cleaner::for_parts(&self.channels, &self.cleaning, samples, parts)
            }
            // Each clip is cleaned alone, as each was in training.
            _ => Ok(Cleaner::new(&self.channels, &self.cleaning)),
        }
    }

    /// The segments of a recording, part by part. Any `annotations` place and label them.
    pub fn segments<'a>(
        &'a self,
        samples: &'a Multichannel,
        parts: &'a [Part],
        annotations: Option<&'a [Annotation]>,
    ) -> Segments<'a> {
        match self.cleaner(samples, parts) {
            Ok(cleaner) => self.segments_by(cleaner, samples, parts, annotations),
            Err(error) => Box::new([Err(error)].into_iter()),
        }
    }

    /// The [`segments`](Self::segments), as `cleaner` cleans them.
    pub(crate) fn segments_by<'a>(
        &'a self,
        cleaner: Cleaner,
        samples: &'a Multichannel,
        parts: &'a [Part],
        annotations: Option<&'a [Annotation]>,
    ) -> Segments<'a> {
        let of_part = move |Part { start, stored }: &Part| {
            let samples = samples.part(stored.clone())?;
            let piece = Unbroken { start: *start, samples, is_whole: parts.len() == 1 };
            match &self.cutting {
                Cutting::Whole => Ok(only(piece.span()?, cleaner.clean(&piece.samples)?)),
                Cutting::Segments(segmenting) => {
                    let piece = Unbroken { samples: cleaner.clean(&piece.samples)?, ..piece };
                    self.cut(piece, segmenting, annotations)
                }
                Cutting::Timeline(windows) => Ok(clean_each(&cleaner, piece.windows(*windows)?)),
                Cutting::Utterances(utterances) => {
                    Ok(clean_each(&cleaner, utterances.segments(piece.start, &piece.samples)?))
                }
                Cutting::Spans(spans) => {
                    Ok(clean_each(&cleaner, clips_within(piece.start, &piece.samples, spans)?))
                }
            }
        };
        let or_failure = move |part: &Part, cause: Error| -> Segments<'a> {
            // A part may be too short to clean, which is no fault of the others.
            let seconds = part.stored.end.min(samples.seconds().unwrap_or(0.0)) - part.stored.start;
            let is_unreadable = matches!(cause, Error::Signal(dsp_core::Error::Source(_)));
            let error = if is_unreadable || parts.len() == 1 {
                cause
            } else {
                Error::InWindow { span: part.start..part.start + seconds, cause: cause.into() }
            };
            Box::new([Err(error)].into_iter())
        };
        Box::new(
            parts.iter().flat_map(move |part| {
                of_part(part).unwrap_or_else(|cause| or_failure(part, cause))
            }),
        )
    }

    /// Cuts a piece that has been cleaned.
    fn cut<'a>(
        &'a self,
        piece: Unbroken,
        segmenting: &'a Segmenting,
        annotations: Option<&'a [Annotation]>,
    ) -> Result<Segments<'a>, Error> {
        if let (Segmenting::Windows(windows), None) = (segmenting, annotations)
            && piece.is_short_recording(windows.seconds)?
        {
            return Ok(only(Segment::WHOLE, piece.samples));
        }
        match segmenting {
            Segmenting::Windows(windows) if !self.context.is_empty() => {
                windows.on_grid(piece.start, &piece.samples, annotations)
            }
            _ => segmenting.segments(piece.start, &piece.samples, annotations),
        }
    }

    pub(crate) fn clean_clip(
        &self,
        span: std::ops::Range<f64>,
        samples: &Multichannel,
    ) -> Result<LabelledSegment, Error> {
        as_segment(span, self.clean(samples))
    }
}

fn clean_each<'a>(cleaner: &Cleaner, clips: Segments<'static>) -> Segments<'a> {
    let cleaner = cleaner.clone();
    let clean = move |clip: LabelledSegment| as_segment(clip.span, cleaner.clean(&clip.samples));
    Box::new(clips.map(move |clip| clean(clip?)))
}

/// A clip that could not be cleaned is no fault of the others.
fn as_segment(
    span: std::ops::Range<f64>,
    cleaned: Result<Multichannel, Error>,
) -> Result<LabelledSegment, Error> {
    match cleaned {
        Ok(cleaned) => Ok(LabelledSegment::unlabelled(span, cleaned)),
        Err(cause) => Err(Error::InWindow { span, cause: cause.into() }),
    }
}

/// The samples of one piece.
struct Unbroken {
    start: f64,
    samples: Multichannel,
    /// Whether it is its recording's only piece.
    is_whole: bool,
}

impl Unbroken {
    fn span(&self) -> Result<std::ops::Range<f64>, Error> {
        if self.is_whole {
            return Ok(Segment::WHOLE);
        }
        Ok(self.start..self.start + self.samples.seconds()?)
    }

    fn windows(self, timeline: SlidingWindows) -> Result<Segments<'static>, Error> {
        let channels = self.samples.channels();
        let rate = channels.iter().map(|channel| channel.rate).fold(0.0, f64::max);
        let windows = timeline.windows_at(rate);
        windows.check(channels)?;
        if self.is_short_recording(windows.seconds)? {
            return Ok(only(self.start..self.start + self.samples.seconds()?, self.samples));
        }
        windows.segments(self.start, &self.samples, None)
    }

    fn is_short_recording(&self, seconds: f64) -> Result<bool, Error> {
        Ok(self.is_whole && is_shorter(&self.samples, seconds)?)
    }
}

/// Whether they last under `seconds`. Only their start is read to find out.
pub(crate) fn is_shorter(samples: &Multichannel, seconds: f64) -> Result<bool, Error> {
    Ok(samples.part(0.0..2.0 * seconds)?.seconds()? < seconds)
}

fn only(span: std::ops::Range<f64>, samples: Multichannel) -> Segments<'static> {
    Box::new([Ok(LabelledSegment::unlabelled(span, samples))].into_iter())
}
