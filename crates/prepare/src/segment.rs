use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::{Annotation, Signal};
use serde::{Deserialize, Serialize};

use crate::{Error, Events, Stretch, Windows};

/// A part of a recording that becomes one row.
#[derive(Debug, Clone, PartialEq)]
pub struct Segment {
    /// When it starts and ends, in seconds from the recording's start.
    pub span: Range<f64>,
    /// Its class, if an annotation gives one.
    pub label: Option<String>,
    /// One for each of [`Segmenting::tracks`].
    pub signals: Vec<Signal>,
    /// One for each of [`Segmenting::context`].
    pub context: Vec<f64>,
}

/// Each class, with the annotation texts that mean it. If it is empty, each text is its own class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LabelMap(pub BTreeMap<String, Vec<String>>);

impl LabelMap {
    /// Case matters only in single letters, as it does among beat symbols.
    pub(crate) fn class<'a>(&'a self, text: &'a str) -> Option<&'a str> {
        let is_text =
            |own: &String| own == text || text.len() > 1 && own.eq_ignore_ascii_case(text);
        let listed = self
            .0
            .iter()
            .find(|(_, texts)| texts.iter().any(is_text))
            .or_else(|| self.0.iter().find(|(class, _)| is_text(class)));
        listed.map(|(class, _)| class.as_str()).or(self.0.is_empty().then_some(text))
    }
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
    /// The names of a segment's signals, each with the position of the channel that it comes from.
    pub fn tracks(&self, channels: &[String]) -> Vec<(String, usize)> {
        let own = channels.iter().cloned().zip(0..);
        let compared = matches!(self, Self::Events(events) if events.template);
        own.clone()
            .chain(own.filter(|_| compared).map(|(name, index)| (name + "-residual", index)))
            .collect()
    }

    /// The names of the values that no single signal of a segment could give.
    pub fn context(&self, channels: &[String]) -> Vec<String> {
        match self {
            Self::Events(events) => events.context(channels),
            Self::Windows(windows) if windows.balance => crate::balance::columns(channels),
            Self::Windows(_) => Vec::new(),
        }
    }

    /// Shows `visit` each segment in time order. With no `annotations`, segments are unlabelled:
    /// windows cover the whole stretch, and beats are detected.
    pub fn cut(
        &self,
        stretch: &Stretch,
        annotations: Option<&[Annotation]>,
        visit: &mut dyn FnMut(Segment),
    ) -> Result<(), Error> {
        match self {
            Self::Windows(windows) => windows.cut(stretch, annotations, visit),
            Self::Events(events) => events.cut(stretch, annotations, visit),
        }
    }
}
