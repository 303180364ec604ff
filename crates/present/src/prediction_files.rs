//! The forms in which predictions are written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use corpus::Entry;
use dsp_core::Annotation;
use learn_core::{Facts, Task};
use model::{Decision, Decisions};
use pipeline::{Input, Predicted};

use signal_io::{
    PREDICTED_EVENTS, PREDICTED_NUMBER_EVENTS, PredictedAnnotation, Tier, write_edf_predictions,
    write_wfdb_predictions,
};
use store::Output;

use crate::predictions::{
    Needed, estimate_cells, exactly, in_brief, layout_for, shown_confidence, shown_label,
};
use crate::{Error, RESULT_LIST, files};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Csv,
    TextGrid,
    BidsEvents,
    Edf,
    Wfdb,
}

const ENDINGS: [(&str, Format); 5] = [
    ("csv", Format::Csv),
    ("tsv", Format::BidsEvents),
    ("edf", Format::Edf),
    ("atr", Format::Wfdb),
    ("TextGrid", Format::TextGrid),
];

const ANNOTATIONS_OUTPUT: Output = Output {
    earlier: "an earlier file of predictions",
    recognise: |path| signal_io::holds_predictions(&(Arc::new(path.to_path_buf()) as _)),
};

const TEXT_GRID_OUTPUT: Output = Output {
    earlier: "an earlier TextGrid of predictions that has not been edited in Praat",
    recognise: |path| store::starts_with(path, signal_io::TEXT_GRID_START.as_bytes()),
};

/// A file for the predictions, whose name says its format.
#[derive(Debug, Clone)]
pub struct PredictionFile {
    path: PathBuf,
    format: Format,
}

impl PredictionFile {
    /// Takes the format from the ending of `name`.
    pub fn parse(name: &str) -> Result<Self, Error> {
        let path = PathBuf::from(name);
        let extension = path.extension().unwrap_or_default();
        let found = ENDINGS.into_iter().find(|(ending, _)| extension.eq_ignore_ascii_case(ending));
        Ok(Self { format: found.ok_or(Error::UnknownEnding)?.1, path })
    }

    /// Fails before any work is done if the file cannot be written, or cannot hold these inputs.
    pub fn check(&self, paths: &[PathBuf], inputs: &[&Input]) -> Result<(), Error> {
        let is_whole_file = |entries: &[Entry]| matches!(entries, [entry] if entry.span.is_none());
        let is_one_recording = match inputs {
            [input] => input
                .recordings()
                .is_some_and(|recordings| is_whole_file(&recordings.corpus.entries)),
            _ => false,
        };
        if self.format != Format::Csv && !is_one_recording {
            return Err(Error::NotOneRecording(self.path.clone()));
        }
        let output = match self.format {
            Format::Csv => RESULT_LIST,
            Format::TextGrid => TEXT_GRID_OUTPUT,
            Format::BidsEvents | Format::Edf | Format::Wfdb => ANNOTATIONS_OUTPUT,
        };
        Ok(files::check(output, Some(&self.path), paths)?)
    }

    /// Writes the predictions. Call [`check`](Self::check) first.
    pub fn write(&self, Predicted { decisions, recordings, .. }: &Predicted) -> Result<(), Error> {
        let path = &self.path;
        // Every format but CSV is of one recording.
        let facts = recordings.values().next().cloned().unwrap_or_default();
        let annotations = |decisions: &Decisions| {
            Vec::from_iter(decisions.rows.iter().map(|row| PredictedAnnotation {
                annotation: with_speaker(annotation(decisions, row, facts.seconds), row),
                unfamiliar: row.unfamiliar,
            }))
        };
        match self.format {
            Format::Csv => write_csv(path, decisions, recordings)?,
            Format::TextGrid => files::write_text(path, &text_grid(decisions, facts.seconds))?,
            Format::BidsEvents => {
                let needed = Needed::by(decisions);
                let layout = if decisions.task() == Task::Numbers {
                    PREDICTED_NUMBER_EVENTS
                } else {
                    PREDICTED_EVENTS
                };
                let header = layout.header(&[], &[needed.speaker, needed.mark, needed.cue]);
                let event = |row| {
                    [bids_event(decisions, row, facts.seconds), needed.last_cells(row)].concat()
                };
                let events = decisions.rows.iter().map(event);
                store::write_atomically(path, |out| {
                    delimited::write_tabbed(out, [header].into_iter().chain(events))
                })?;
            }
            Format::Edf => {
                store::write_atomically(path, |out| {
                    write_edf_predictions(&annotations(decisions), facts.start, out)
                })?;
            }
            Format::Wfdb => {
                decisions
                    .task()
                    .check_has_classes("a file of WFDB annotations")
                    .map_err(pipeline::Error::from)?;
                // WFDB marks only where a rhythm changes, or its familiarity does.
                let marks = annotations(&decisions.per_stretch());
                store::write_atomically(path, |out| {
                    write_wfdb_predictions(&marks, facts.rate, facts.seconds, out)
                })?;
            }
        }
        Ok(())
    }
}

/// A decision as an instant, a window, or the whole of a recording of this many `seconds`.
fn annotation(decisions: &Decisions, row: &Decision, seconds: f64) -> Annotation {
    let span = row.time.map(|time| time..time).or(row.key_in_file().span).unwrap_or(0.0..seconds);
    Annotation {
        onset: span.start,
        duration: span.end - span.start,
        text: shown_label(decisions, row),
    }
}

fn times(annotation: &Annotation) -> [String; 2] {
    [annotation.onset, annotation.duration].map(|seconds| format!("{seconds:.3}"))
}

/// For a format that has only a text: `client: sadness` where speakers were told apart, and `music`
/// or `overlap` in place of a class that means nothing.
fn with_speaker(annotation: Annotation, row: &Decision) -> Annotation {
    let class = row.mark().map_or(&*annotation.text, |mark| mark.name());
    let text = row.own_speaker().map_or(class.into(), |speaker| format!("{speaker}: {class}"));
    Annotation { text, ..annotation }
}

fn bids_event(decisions: &Decisions, row: &Decision, seconds: f64) -> Vec<String> {
    let annotation = annotation(decisions, row, seconds);
    let mut cells = times(&annotation).to_vec();
    if let Some(estimate) = row.estimate {
        cells.extend(estimate_cells(estimate, exactly));
    } else {
        cells.push(decisions.label(row).unwrap_or("n/a").into());
        cells.push(format!("{:.4}", row.probabilities[row.class]));
    }
    cells.push(row.unfamiliar.to_string());
    cells
}

/// Writes the predictions as CSV. If any row is a window, every row also gets its times.
fn write_csv(
    path: &Path,
    decisions: &Decisions,
    recordings: &BTreeMap<String, Facts>,
) -> Result<(), Error> {
    let has_times = decisions.rows.iter().any(|row| row.key_in_file().span.is_some());
    let needed = Needed::by(decisions);

    let are_explained = decisions.rows.iter().any(|row| row.explanation.is_some());
    let optional =
        [needed.lacking, has_times, needed.speaker, needed.mark, needed.cue, are_explained];
    let cells = |row: &Decision| {
        let mut cells = needed.first_cells(decisions.label(row).unwrap_or(""), row, exactly);
        if has_times {
            let seconds = recordings.get(&row.key.recording).map_or(0.0, |facts| facts.seconds);
            cells.extend(times(&annotation(decisions, row, seconds)));
        }
        cells.extend(needed.last_cells(row));

        if are_explained {
            cells.push(row.explanation.as_deref().map(in_brief).unwrap_or_default());
        }
        cells
    };
    let header = layout_for(decisions).header(&decisions.classes, &optional);
    Ok(files::write_csv(path, header, decisions.rows.iter().map(cells))?)
}

/// The predictions on one recording, as a Praat TextGrid. A tier cannot hold two people at once, so
/// each speaker also has a tier of their own.
fn text_grid(decisions: &Decisions, seconds: f64) -> String {
    let tier = |name: &str, text: &dyn Fn(&Decision) -> Option<String>| -> Tier {
        let mark =
            |row: &Decision| Some((row.key.span.clone().unwrap_or(0.0..seconds), text(row)?));
        (name.into(), decisions.rows.iter().filter_map(mark).collect())
    };
    let label = |row: &Decision| {
        Some(row.mark().map_or(shown_label(decisions, row), |mark| mark.name().into()))
    };
    let probability = |row: &Decision| {
        let doubt = if row.unfamiliar { " unfamiliar" } else { "" };
        Some(shown_confidence(row) + doubt)
    };
    let names = if decisions.task() == Task::Numbers {
        ["value", "interval"]
    } else {
        ["label", "probability"]
    };
    let mut tiers = vec![tier(names[0], &label), tier(names[1], &probability)];
    if Needed::by(decisions).speaker {
        tiers.push(tier("speaker", &|row| row.speaker.clone()));
    }
    for speaker in BTreeSet::from_iter(decisions.rows.iter().filter_map(Decision::own_speaker)) {
        tiers.push(tier(speaker, &|row| label(row).filter(|_| row.own_speaker() == Some(speaker))));
    }
    signal_io::text_grid(seconds, &tiers)
}
