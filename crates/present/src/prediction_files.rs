//! The forms in which predictions are written.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use corpus::signal_io::{write_edf_predictions, write_wfdb_predictions};
use corpus::{Entry, Output};
use dsp_core::{Annotation, Signal};
use learn_core::{Decision, Decisions, Facts};
use pipeline::{Input, Predicted};
use report::percent;

use crate::files;
use crate::output::Usage;

#[derive(Clone, Copy, PartialEq)]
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

/// A file for the predictions, whose name says its format.
#[derive(Clone)]
pub(crate) struct File {
    path: PathBuf,
    format: Format,
}

impl File {
    pub(crate) fn parse(name: &str) -> Result<Self, &'static str> {
        let as_format =
            |(ending, format)| Some(Self { path: files::ending(ending)(name).ok()?, format });
        let found = ENDINGS.into_iter().find_map(as_format);
        found.ok_or("the name must end in .csv, .tsv, .edf, .atr or .TextGrid")
    }

    /// Fails before any work is done if it cannot be written, or cannot hold these inputs.
    pub(crate) fn check(&self, paths: &[PathBuf], inputs: &[&Input]) -> Result<()> {
        let is_whole_file = |entries: &[Entry]| matches!(entries, [entry] if entry.span.is_none());
        let is_one_recording = matches!(
            inputs,
            [input] if input.recordings().is_some_and(|own| is_whole_file(&own.corpus.entries))
        );
        if self.format != Format::Csv && !is_one_recording {
            let name = self.path.display();
            bail!(Usage(format!(
                "{name}: this format describes one whole recording; give one, or write a .csv"
            )));
        }
        let output = match self.format {
            Format::Csv => Output::Results,
            Format::TextGrid => Output::TextGrid(report::TEXT_GRID_START),
            Format::BidsEvents | Format::Edf | Format::Wfdb => Output::Annotations,
        };
        Ok(files::check(output, Some(&self.path), paths)?)
    }

    pub(crate) fn write(&self, Predicted { decisions, recordings, .. }: &Predicted) -> Result<()> {
        let path = &self.path;
        // Every format but CSV is of one recording.
        let facts = recordings.values().next().cloned().unwrap_or_default();
        let annotations = |decisions: &Decisions| {
            Vec::from_iter(
                decisions.rows.iter().map(|row| annotation(decisions, row, facts.seconds)),
            )
        };
        match self.format {
            Format::Csv => write_csv(path, decisions, recordings)?,
            Format::TextGrid => files::write_text(path, &text_grid(decisions, facts.seconds))?,
            Format::BidsEvents => {
                let header = corpus::EVENTS_HEADER.split('\t').map(String::from).collect();
                let events = decisions.rows.iter().zip(annotations(decisions)).map(bids_event);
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
                // WFDB marks only where a rhythm changes.
                let marks = annotations(&decisions.per_episode());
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
        text: decisions.classes[row.class].clone(),
    }
}

fn times(annotation: &Annotation) -> [String; 2] {
    [annotation.onset, annotation.duration].map(|seconds| format!("{seconds:.3}"))
}

fn bids_event((row, annotation): (&Decision, Annotation)) -> Vec<String> {
    let mut cells = times(&annotation).to_vec();
    cells.push(annotation.text);
    cells.push(format!("{:.4}", row.probabilities[row.class]));
    cells.push(row.unfamiliar.to_string());
    cells
}

/// If any row is a window, each also gets its times.
fn write_csv(
    path: &Path,
    decisions: &Decisions,
    recordings: &BTreeMap<String, Facts>,
) -> Result<()> {
    let mut header = header(decisions);
    let has_times = decisions.rows.iter().any(|row| row.key_in_file().span.is_some());
    if has_times {
        header.extend(["onset".into(), "duration".into()]);
    }
    let with_times = |(mut cells, row): (Vec<String>, &Decision)| {
        if has_times {
            let seconds = recordings.get(&row.key.recording).map_or(0.0, |own| own.seconds);
            cells.extend(times(&annotation(decisions, row, seconds)));
        }
        cells
    };
    let rows = rows(decisions, |p| format!("{p:?}")).zip(&decisions.rows).map(with_times);
    files::write_csv(path, header, rows)
}

pub(crate) fn header(decisions: &Decisions) -> Vec<String> {
    let mut names =
        [&["id".into(), "label".into()], &decisions.classes[..], &["unfamiliar".into()]].concat();
    names.extend(any_lacks_a_modality(decisions).then(|| "lacking".into()));
    names
}

fn any_lacks_a_modality(decisions: &Decisions) -> bool {
    decisions.rows.iter().any(|row| !row.lacking.is_empty())
}

pub(crate) fn rows(
    decisions: &Decisions,
    format: fn(f64) -> String,
) -> impl Iterator<Item = Vec<String>> {
    let tells_lacking = any_lacks_a_modality(decisions);
    decisions.rows.iter().map(
        move |Decision { id, class, probabilities, unfamiliar, lacking, .. }| {
            let mut row = vec![id.clone(), decisions.classes[*class].clone()];
            row.extend(probabilities.iter().copied().map(format));
            row.push(unfamiliar.to_string());
            row.extend(tells_lacking.then(|| lacking.join(" ")));
            row
        },
    )
}

/// Of predictions on one recording.
fn text_grid(decisions: &Decisions, seconds: f64) -> String {
    let mark = |row: &Decision| {
        let doubt = if row.unfamiliar { " unfamiliar" } else { "" };
        let probability = percent(row.probabilities[row.class]) + doubt;
        let span = row.key.span.clone().unwrap_or(0.0..seconds);
        (span, [decisions.classes[row.class].clone(), probability])
    };
    let marks = Vec::from_iter(decisions.rows.iter().map(mark));
    report::text_grid(seconds, ["label", "probability"], &marks)
}

/// Clips go only where they can replace nothing.
pub(crate) fn check_clip_folder(folder: &Path) -> Result<()> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        bail!("{} already holds files; name a new or empty folder", folder.display());
    }
    Ok(store::check_writable(&folder.join("clip.wav"))?)
}

/// Writes the samples of a decision under a name such as `talk.mp3_0012.340-0014.200.wav`.
pub(crate) fn write_clip(folder: &Path, decision: &Decision, clip: &Signal) -> Result<()> {
    let Some(span) = &decision.key.span else { return Ok(()) };
    let is_safe = |letter: char| letter.is_alphanumeric() || "-.".contains(letter);
    let recording = decision.key.recording.replace(|letter| !is_safe(letter), "_");
    let recording = recording.trim_start_matches(['_', '.']);
    let stem = format!("{recording}_{:08.3}-{:08.3}", span.start, span.end);
    let mut path = folder.join(format!("{stem}.wav"));
    let mut copy = 1;
    while path.exists() {
        copy += 1;
        path = folder.join(format!("{stem}_{copy}.wav"));
    }
    let mut bytes = Cursor::new(Vec::new());
    corpus::signal_io::write_wav(clip, &mut bytes)?;
    Ok(store::write_atomically(&path, |out| out.write_all(bytes.get_ref()))?)
}
