//! Annotations kept apart from their recording, brought onto its clock.

mod nsrr;
mod stages;
pub(crate) mod table;
pub(crate) mod text_grid;
mod times;

use std::sync::Arc;

use dsp_core::Annotation;

use crate::bytes::read_all;
use crate::edf::Edf;
use crate::moment::HOUR;
use crate::predicted_annotation::UNFAMILIAR;
use crate::{Bytes, Error, WallClock, has_ending, wfdb};

const MAX_BYTES: u64 = 256 << 20;

/// The recording that annotations are read for.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) clock: &'a WallClock,
    /// The time at which it ends.
    pub(crate) seconds: f64,
    pub(crate) rate: f64,
}

/// Reads `file`, with its times on the timeline of its `target`.
pub(crate) fn read(
    file: &Arc<dyn Bytes>,
    target: Target<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Annotation>, Error> {
    let name = file.name();
    if has_ending(&name, &["edf", "bdf", "rec", "hyp"]) {
        return of_edf(file, target);
    }
    let bytes = read_all(file, MAX_BYTES)?;
    if has_ending(&name, &["seizures", "atr", "st", "qrs", "ann", "apn", "ecg"]) {
        let marks = wfdb::parse_annotations(&bytes, target.rate)?;
        return Ok(if has_ending(&name, &["seizures"]) { seizures(&marks, target) } else { marks });
    }
    if has_ending(&name, &["xml"]) {
        return nsrr::read(&delimited::text_of(&bytes));
    }
    let text = delimited::decode(&bytes)?;
    if has_ending(&name, &["textgrid"]) {
        return text_grid::read(&text);
    }
    let is_bids = name.to_lowercase().ends_with("events.tsv");
    let listed = table::read(&text, is_bids, target, notes)?;
    if let Some(moment) = listed.first_moment {
        return times::onto_timeline(listed.annotations, moment, target, notes);
    }
    let mut annotations = delayed(listed.annotations, -empatica_delay(file, target));
    if target.clock.is_shown && !crate::holds_predictions(file) {
        annotations.iter_mut().for_each(|annotation| target.clock.convert(annotation));
    }
    Ok(annotations)
}

fn delayed(mut annotations: Vec<Annotation>, seconds: f64) -> Vec<Annotation> {
    for annotation in &mut annotations {
        annotation.onset += seconds;
    }
    annotations
}

fn of_edf(file: &Arc<dyn Bytes>, target: Target<'_>) -> Result<Vec<Annotation>, Error> {
    let mut timing = Edf::open(file.clone())?.timing()?;
    timing.annotations.retain(|annotation| annotation.text != UNFAMILIAR);
    let (Some(file_start), Some(start)) = (timing.start, target.clock.start) else {
        return Ok(timing.annotations);
    };
    let delay = file_start.after(start, target.seconds);
    // Midnight, far from the other's start and on no later day, is a time that was blanked.
    let is_later_day =
        file_start.day > start.day && delay == file_start.total_seconds() - start.total_seconds();
    let is_blanked =
        file_start.seconds.min(start.seconds) < 1.0 && delay.abs() > HOUR && !is_later_day;
    Ok(delayed(timing.annotations, if is_blanked { 0.0 } else { delay }))
}

/// An Empatica wristband starts its heart rate later than its other files, from which events count.
fn empatica_delay(file: &Arc<dyn Bytes>, target: Target<'_>) -> f64 {
    let Some(eda_file) = file.sibling("EDA.csv") else { return 0.0 };
    let (Some(start), Some(eda_start)) = (target.clock.start, crate::text::stated_start(&eda_file))
    else {
        return 0.0;
    };
    let delay = start.total_seconds() - eda_start.total_seconds();
    if (0.0..60.0).contains(&delay) { delay } else { 0.0 }
}

/// The whole recording, as the seizures that brackets mark and the time between them.
fn seizures(marks: &[Annotation], target: Target<'_>) -> Vec<Annotation> {
    let state = |onset: f64, is_seizure: bool| {
        let text = if is_seizure { "seizure" } else { "non-seizure" };
        Annotation { onset, duration: 0.0, text: text.into() }
    };
    let brackets = marks.iter().filter(|mark| mark.text == "[" || mark.text == "]");
    let mut states = vec![state(0.0, false)];
    states.extend(brackets.map(|mark| state(mark.onset, mark.text == "[")));
    let mut end = target.seconds;
    for state in states.iter_mut().rev() {
        state.duration = end - state.onset;
        end = state.onset;
    }
    states.retain(|state| state.duration > 0.0);
    states
}
