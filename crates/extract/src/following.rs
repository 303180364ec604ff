//! Cutting a modality where another one found its beats or utterances.
//!
//! Windows and cues fall at the same times in every modality by themselves. Beats and utterances are
//! found in the signal, so one modality leads, and the others are cut at its times.

use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::{Annotation, Header};
use learn_core::{Code, Facts, Finding};
use prepare::{Anchor, Cutting, Events, LabelMap, Plan, Segmenting};
use recipe::{ModalityPlan, Recipe};

use crate::Dataset;
use crate::join::delay_after;

/// The leads of an ECG, apart from those whose names say that they are one.
const ECG_LEADS: &str = "I|II|III|MLI|MLII|MLIII|aVR|aVL|aVF|V1|V2|V3|V4|V5|V6|Lead*";

/// The name of the modality in which `recipe`'s beats are found, if it has to choose one. Unless
/// the recipe says which, the choice is added to `findings`.
pub(crate) fn finder_of_beats(
    recipe: &Recipe,
    plans: &[ModalityPlan],
    findings: &mut Vec<Finding>,
) -> Option<String> {
    if recipe.beats_from.is_some() {
        return recipe.beats_from.clone();
    }
    let first =
        plans.first().filter(|first| first.plan.cutting.is_around_beats() && plans.len() > 1)?;
    let name = &plans.iter().find(|modality| is_named_like_an_ecg(modality)).unwrap_or(first).name;
    let message =
        format!("The beats are found in `{name}`. Set beats_from in the recipe to choose.");
    findings.push(Finding::new(Code::Channels, message));
    Some(name.clone())
}

fn is_named_like_an_ecg(modality: &ModalityPlan) -> bool {
    let mut channels = modality.plan.channels.named_channels();
    channels.truncate(1);
    let header = Header { channels, ..Header::default() };
    let names = format!("{} {}", modality.name, header.names().concat()).to_lowercase();
    names.contains("ecg") || names.contains("ekg") || header.find(ECG_LEADS).is_some()
}

/// Where the leading modality cut one recording.
#[derive(Debug)]
pub(crate) struct Marks<'a> {
    lead: &'a Facts,
    /// The spans of its rows. There are none if it was measured whole.
    spans: Vec<Range<f64>>,
}

impl<'a> Marks<'a> {
    /// The marks of each recording in the `lead`'s dataset, by the recording's id.
    pub(crate) fn of_each(lead: &'a Dataset) -> BTreeMap<&'a str, Self> {
        let unmarked =
            |(id, facts): (&'a String, _)| (&**id, Self { lead: facts, spans: Vec::new() });
        let mut all = BTreeMap::from_iter(lead.provenance.recordings.iter().map(unmarked));
        for (id, span) in lead.table.recordings().rows().zip(lead.table.spans()) {
            if let Some(marks) = all.get_mut(id) {
                marks.spans.extend(span.clone());
            }
        }
        all
    }

    /// All that a follower's rows depend on, for the cache.
    pub(crate) fn fingerprint(&self) -> String {
        let Facts { start, utc_offset, seconds, event_times, .. } = self.lead;
        format!("{start:?} {utc_offset:?} {seconds} {event_times:?} {:?}", self.spans)
    }

    /// `plan`, made to cut at these marks, and the annotations that then place its segments. The
    /// `follower` says when its own file began, and how long it lasts.
    pub(crate) fn applied_to(&self, plan: &Plan, follower: &Facts) -> (Plan, Vec<Annotation>) {
        let delay = delay_after(self.lead, follower).unwrap_or(0.0);
        let mut cues = Vec::new();
        let cutting = match plan.cutting.segments() {
            Some(Segmenting::Events(events)) => {
                // Beats of unwanted classes are cues too, so that intervals owe nothing to the labels.
                let times = self.lead.event_times.iter().map(|time| time - delay);
                cues.extend(times.map(|onset| Annotation {
                    onset,
                    duration: 0.0,
                    text: "beat".into(),
                }));
                let events = Events {
                    around: Anchor::Annotations,
                    labels: LabelMap::default(),
                    ..events.clone()
                };
                Cutting::Segments(Segmenting::Events(events))
            }
            _ => {
                let spans = self.spans.iter().map(|span| span.start - delay..span.end - delay);
                if self.spans.is_empty() { Cutting::Whole } else { Cutting::Spans(spans.collect()) }
            }
        };
        (Plan { cutting, ..plan.clone() }, cues)
    }
}
