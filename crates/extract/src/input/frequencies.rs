//! Finding the frequencies of flickering lights in the names of the classes.

use std::collections::BTreeSet;

use corpus::Recordings;
use features_classic::SsvepSettings;
use learn_core::{Code, Finding, list, map_jobs};
use recipe::Recipe;

use super::Input;
use crate::measurer::recordings_of;

impl Input {
    /// The frequencies that the classes of one modality's recordings are named after. They are added to `findings`.
    pub(super) fn frequencies_in(
        inputs: &[&Self],
        name: &str,
        branch: &Recipe,
        findings: &mut Vec<Finding>,
    ) -> Vec<f64> {
        let listed = branch.segments.iter().flat_map(|segments| segments.labels().0.keys());
        let mut classes = BTreeSet::from_iter(listed.cloned());
        if classes.is_empty() {
            classes.extend(inputs.iter().take(1).flat_map(|first| first.options.classes.clone()));
        }
        if classes.is_empty() {
            for all in inputs.iter().filter_map(|input| input.recordings()) {
                classes.extend(classes_of(&recordings_of(name, branch, all)));
            }
        }
        let frequencies = SsvepSettings::frequencies_among(classes.iter().map(String::as_str));
        let message = format!(
            "The lights are taken to flicker at {} Hz, going by the classes' names. To choose, list `frequencies` in the recipe.",
            list(frequencies.iter().map(f64::to_string))
        );
        findings.push(Finding::new(Code::Channels, message));
        frequencies
    }
}

/// The texts of the recordings' annotations, or else their own labels. A file that cannot be read is reported later.
fn classes_of(recordings: &Recordings) -> Vec<String> {
    let entries = &recordings.corpus.entries;
    let annotated = |index: usize| {
        let entry = &entries[index];
        let header = recordings.header(entry).ok()?;
        if !header.has_annotations && entry.annotations.is_none() {
            return None;
        }
        Some(recordings.open(entry, Some(&header.names()[..1]), true).ok()?.annotations)
    };
    let texts = map_jobs(entries.len(), annotated)
        .into_iter()
        .flatten()
        .flatten()
        .map(|annotation| annotation.text);
    let texts = Vec::from_iter(texts);
    if texts.is_empty() {
        entries.iter().filter_map(|entry| entry.label.clone()).collect()
    } else {
        texts
    }
}
