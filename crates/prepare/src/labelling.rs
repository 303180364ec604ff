//! Whether a recording's annotations label its segments, and what they then leave out.

use std::collections::BTreeSet;

use dsp_core::Annotation;
use learn_core::list;

use crate::{Anchor, Error, Events, LabelSource, OwnLabel, Recorded, Segmenting, Windows};

/// What a recording's annotations do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AnnotationRole {
    Unused,
    /// The annotations say where the segments are, but not what class they have.
    Place,
    PlaceAndLabel,
}

impl Segmenting {
    /// Whether its classes take the place of a recording's own even if that has no annotations.
    pub fn labels_without_annotations(&self) -> bool {
        match self {
            Self::Windows(windows) => {
                windows.background.is_some() || windows.label_from == LabelSource::Annotations
            }
            Self::Events(events) => events.around == Anchor::Annotations,
        }
    }

    /// Decides what the annotations do. What the user should know of that is added to `notes`.
    pub(crate) fn role_of_annotations(
        &self,
        recording: &Recorded<'_>,
        notes: &mut Vec<String>,
    ) -> Result<AnnotationRole, Error> {
        let (source, could_label, role) = match self {
            Self::Windows(windows) => {
                let could_label = any_lasts(recording.annotations);
                (windows.label_from, could_label, windows.role(recording, notes)?)
            }
            Self::Events(events) => {
                let could_label =
                    recording.annotations.iter().any(|a| events.is_marked_by(&a.text));
                (events.label_from, could_label, events.role(recording.own_label, could_label))
            }
        };
        let choice = match (recording.own_label, role == AnnotationRole::PlaceAndLabel) {
            (OwnLabel::Stated, true) => "its annotations give its classes, and not its own label",
            (OwnLabel::Guessed, true) => "its annotations give its classes, and not its folder",
            (OwnLabel::Stated, false) if could_label => {
                "its own label is used, and not its annotations"
            }
            _ => return Ok(role),
        };
        if source == LabelSource::Auto {
            notes.push(format!("{choice}; set label_from in the recipe to choose"));
        }
        Ok(role)
    }

    /// Notes on the annotations that gave no segment, given the classes that did, and when the
    /// recording ends.
    pub(crate) fn losses(
        &self,
        annotations: &[Annotation],
        found: &BTreeSet<String>,
        end: f64,
    ) -> Vec<String> {
        let mut notes = Vec::new();
        if annotations.iter().any(|annotation| annotation.onset > end) {
            let late = "some annotations start after its end; check that they are its own, and in \
                        seconds";
            notes.push(late.into());
        }
        if let Self::Windows(windows) = self {
            notes.extend(windows.losses(annotations, found, end));
        }
        notes
    }
}

/// Fails if the annotations run far past the `end`, and would just fit as milliseconds.
pub(crate) fn check_in_seconds(annotations: &[Annotation], end: f64) -> Result<(), Error> {
    let last = annotations
        .iter()
        .map(|annotation| annotation.onset + annotation.duration)
        .fold(0.0, f64::max);
    let starts_late = annotations.iter().any(|annotation| annotation.onset > end);
    let would_fit = (0.25 * end..1.05 * end).contains(&(last / 1000.0));
    if starts_late && would_fit { Err(Error::Milliseconds { last, seconds: end }) } else { Ok(()) }
}

pub(crate) fn any_lasts(annotations: &[Annotation]) -> bool {
    annotations.iter().any(|annotation| annotation.duration > 0.0)
}

/// An ECG's beats lie among its rhythms, and are not meant for windows even if a class has the same name.
fn is_beat(annotation: &Annotation) -> bool {
    annotation.duration <= 0.0 && Annotation::is_beat_symbol(&annotation.text)
}

impl Events {
    fn role(&self, own_label: OwnLabel, has_marks: bool) -> AnnotationRole {
        let is_labelled_whole =
            own_label == OwnLabel::Sought || self.label_from == LabelSource::Recording;
        // Someone who gives an ECG a class, such as `healthy`, is not asking for the types of its beats.
        let is_diagnosed = own_label == OwnLabel::Stated && self.label_from == LabelSource::Auto;
        match self.around {
            Anchor::Annotations if is_labelled_whole => AnnotationRole::Place,
            Anchor::Beats if is_labelled_whole || is_diagnosed || !has_marks => {
                AnnotationRole::Unused
            }
            _ => AnnotationRole::PlaceAndLabel,
        }
    }
}

impl Windows {
    fn role(
        &self,
        recording: &Recorded<'_>,
        notes: &mut Vec<String>,
    ) -> Result<AnnotationRole, Error> {
        let has_spans = any_lasts(recording.annotations);
        let lists_classes = !self.labels.0.is_empty();
        let are_meant_as_labels = recording.annotations_are_explicit
            || lists_classes
            || self.background.is_some()
            || recording.own_label == OwnLabel::None;
        let are_used = match (self.label_from, recording.own_label) {
            (LabelSource::Recording, _) | (_, OwnLabel::Sought) => false,
            (LabelSource::Annotations, _) => true,
            (_, own_label) => {
                if are_meant_as_labels {
                    has_spans || self.background.is_some()
                } else if own_label == OwnLabel::Guessed && has_spans {
                    return Err(Error::TwoLabels);
                } else {
                    false
                }
            }
        };
        if !are_used {
            return Ok(AnnotationRole::Unused);
        }
        let is_listed_instant = |annotation: &&Annotation| {
            lists_classes
                && annotation.duration <= 0.0
                && !(has_spans && is_beat(annotation))
                && self.labels.class(&annotation.text).is_some()
        };
        let instants: BTreeSet<String> = recording
            .annotations
            .iter()
            .filter(is_listed_instant)
            .map(|a| a.text.clone())
            .collect();
        if !instants.is_empty() {
            return Err(Error::NoDuration(instants.into_iter().collect()));
        }
        if !has_spans && let Some(background) = &self.background {
            notes.push(format!("it has no annotations that last, so all of it is `{background}`"));
        }
        Ok(AnnotationRole::PlaceAndLabel)
    }

    fn losses(
        &self,
        annotations: &[Annotation],
        found: &BTreeSet<String>,
        end: f64,
    ) -> Vec<String> {
        let mut unlisted = BTreeSet::new();
        let mut lost = BTreeSet::new();
        for annotation in
            annotations.iter().filter(|annotation| annotation.onset < end && !is_beat(annotation))
        {
            match self.labels.class(&annotation.text) {
                None => unlisted.insert(&annotation.text),
                Some(class) => {
                    annotation.duration > 0.0 && !found.contains(class) && lost.insert(class)
                }
            };
        }
        let mut notes = Vec::new();
        if !unlisted.is_empty() {
            notes.push(format!("these annotations are in no class: {}", list(unlisted)));
        }
        if !lost.is_empty() && !self.are_a_trace(annotations) {
            notes.push(format!(
                "no window of {} s fits within these classes, so they give no rows: {}",
                self.seconds,
                list(lost)
            ));
        }
        if self.classes_overlap(annotations, end) {
            let shared = "time that two classes share gives no rows; list those that you want under \
                          `labels`";
            notes.push(shared.into());
        }
        notes
    }
}
