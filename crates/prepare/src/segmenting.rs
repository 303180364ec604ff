use dsp_core::{Annotation, ChannelInfo, Multichannel};
use serde::{Deserialize, Serialize};

use crate::{Anchor, Error, Events, LabelMap, LabelledSegment, Mixed, Segments, Stretch, Windows};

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

    /// Drops the settings that only decide which segments are kept and what they are called, and
    /// not what their features mean.
    pub fn wherever_placed(self) -> Self {
        match self {
            Self::Windows(windows) => {
                Self::Windows(Windows { mixed: Mixed::Majority, follow_scorer: false, ..windows })
            }
            Self::Events(events) if events.around == Anchor::Beats => {
                let classes = events.labels.0.keys().map(|class| (class.clone(), Vec::new()));
                Self::Events(Events { labels: LabelMap(classes.collect()), ..events })
            }
            other => other,
        }
    }

    /// Whether it cuts a window around each heartbeat.
    pub fn is_around_beats(&self) -> bool {
        matches!(self, Self::Events(events) if events.around == Anchor::Beats)
    }

    /// Whether it lists its classes, and does not take every annotation for one.
    pub fn lists_classes(&self) -> bool {
        !self.labels().0.is_empty()
    }

    /// Whether it lists an annotation with this `text` in some class.
    pub fn lists(&self, text: &str) -> bool {
        self.lists_classes() && self.labels().class(text).is_some()
    }

    /// Which annotations are which class.
    pub fn labels(&self) -> &LabelMap {
        match self {
            Self::Windows(windows) => &windows.labels,
            Self::Events(events) => &events.labels,
        }
    }

    pub(crate) fn reject_over(&self) -> Option<f64> {
        match self {
            Self::Windows(windows) => windows.reject_over,
            Self::Events(events) => events.reject_over,
        }
    }

    /// Whether its segments are around events, or are windows that do not overlap.
    pub fn gives_separate_epochs(&self) -> bool {
        match self {
            Self::Windows(windows) => windows.step.is_none_or(|step| step >= windows.seconds),
            Self::Events(_) => true,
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
