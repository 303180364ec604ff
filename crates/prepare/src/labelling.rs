//! Whether a recording's annotations label its segments, and what they then leave out.

use std::collections::BTreeSet;

use dsp_core::Annotation;

use crate::{Anchor, Error, LabelSource, Segmenting, Windows};

/// What is known of a recording's class apart from its annotations.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OwnLabel {
    /// Nothing; or its annotations were given on purpose, in a column or a file of their own.
    None,
    /// Its folder's name, which might as well be a person's.
    Guessed,
    /// It was stated.
    Stated,
    /// It is to be predicted, so no annotation may label it.
    Sought,
}

fn list<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let texts: BTreeSet<&str> = texts.collect();
    let more = if texts.len() > 8 { ", …" } else { "" };
    (!texts.is_empty()).then(|| Vec::from_iter(texts.into_iter().take(8)).join(", ") + more)
}

impl Segmenting {
    /// Whether `annotations` should be passed to [`cut`](Self::cut). What the user should know of
    /// that is added to `notes`.
    pub fn uses(
        &self,
        annotations: &[Annotation],
        own: OwnLabel,
        notes: &mut Vec<String>,
    ) -> Result<bool, Error> {
        match self {
            Self::Events(events) if events.around == Anchor::Annotations => Ok(true),
            _ if own == OwnLabel::Sought => Ok(false),
            Self::Events(events) => {
                Ok(annotations.iter().any(|annotation| events.is_marked_by(&annotation.text)))
            }
            Self::Windows(windows) => windows.uses(annotations, own, notes),
        }
    }

    /// Notes on the annotations that gave no segment, given the classes that did, and when the recording ends.
    pub fn losses(
        &self,
        annotations: &[Annotation],
        found: &BTreeSet<String>,
        end: f64,
    ) -> Vec<String> {
        let late = annotations.iter().filter(|annotation| annotation.onset > end).count();
        let mut notes = Vec::from_iter((late > 0).then(|| {
            "some annotations start after its end; check that they are its own, and in seconds"
                .into()
        }));
        if let Self::Windows(windows) = self {
            let within = annotations.iter().filter(|annotation| annotation.onset < end);
            let unlisted = within
                .clone()
                .map(|a| &*a.text)
                .filter(|text| windows.labels.class(text).is_none());
            let lost = within
                .filter(|a| a.duration > 0.0)
                .filter_map(|a| windows.labels.class(&a.text))
                .filter(|class| !found.contains(*class));
            notes
                .extend(list(unlisted).map(|texts| {
                    format!("these annotations are in no class of `labels`: {texts}")
                }));
            notes.extend(list(lost).map(|classes| {
                format!(
                    "no window of {} s fits within these classes, so they give no rows: {classes}",
                    windows.seconds
                )
            }));
            notes.extend(windows.overlap(annotations, end).then(|| "time that two classes share gives no rows; list those that you want under `labels`".into()));
        }
        notes
    }
}

impl Windows {
    fn uses(
        &self,
        annotations: &[Annotation],
        own: OwnLabel,
        notes: &mut Vec<String>,
    ) -> Result<bool, Error> {
        let (lasting, listed) = (
            annotations.iter().any(|annotation| annotation.duration > 0.0),
            !self.labels.0.is_empty(),
        );
        let used = match (self.label_from, own) {
            (LabelSource::Recording, _) => false,
            (LabelSource::Annotations, _) => true,
            _ if own == OwnLabel::None || listed || self.background.is_some() => {
                lasting || self.background.is_some()
            }
            (_, OwnLabel::Guessed) if lasting => return Err(Error::TwoLabels),
            _ => {
                notes.extend(lasting.then(|| "its own label is used, and not its annotations; set label_from in the recipe to choose".into()));
                false
            }
        };
        let instants = annotations
            .iter()
            .filter(|a| a.duration <= 0.0 && listed && self.labels.class(&a.text).is_some());
        if let Some(texts) = list(instants.map(|a| &*a.text)).filter(|_| used) {
            return Err(Error::NoDuration(texts));
        }
        if let Some(background) = self.background.as_ref().filter(|_| used && !lasting) {
            notes.push(format!("it has no annotations that last, so all of it is `{background}`"));
        }
        Ok(used)
    }
}
