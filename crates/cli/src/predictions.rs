//! The forms in which predictions are written.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use corpus::{Entry, Output};
use dsp_core::Signal;
use learn_core::{Decision, Decisions};
use pipeline::{Input, Predicted};
use report::percent;

use crate::files;
use crate::output::Usage;

/// A file for the predictions, whose name says its format.
#[derive(Clone)]
pub(crate) enum File {
    Csv(PathBuf),
    TextGrid(PathBuf),
}

impl File {
    pub(crate) fn parse(name: &str) -> Result<Self, &'static str> {
        let csv = files::ending("csv")(name).map(Self::Csv);
        let either = csv.or_else(|_| files::ending("TextGrid")(name).map(Self::TextGrid));
        either.map_err(|_| "the name must end in .csv or .TextGrid")
    }

    /// Fails before any work is done if it cannot be written, or cannot hold these inputs.
    pub(crate) fn check(&self, paths: &[PathBuf], inputs: &[&Input]) -> Result<()> {
        let path = match self {
            Self::Csv(path) => return Ok(files::check(Output::Results, Some(path), paths)?),
            Self::TextGrid(path) => path,
        };
        let is_whole_file = |entries: &[Entry]| matches!(entries, [entry] if entry.span.is_none());
        let is_one_recording = matches!(
            inputs,
            [input] if input.recordings().is_some_and(|own| is_whole_file(&own.corpus.entries))
        );
        if !is_one_recording {
            let name = path.display();
            bail!(Usage(format!(
                "{name}: a TextGrid describes one whole recording; give one, or write a .csv"
            )));
        }
        Ok(files::check(Output::TextGrid(report::TEXT_GRID_START), Some(path), paths)?)
    }

    pub(crate) fn write(&self, predicted: &Predicted) -> Result<()> {
        let decisions = &predicted.decisions;
        match self {
            Self::Csv(path) => {
                files::write_csv(path, header(decisions), rows(decisions, |p| format!("{p:?}")))
            }
            Self::TextGrid(path) => files::write_text(path, &text_grid(predicted)),
        }
    }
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
fn text_grid(Predicted { decisions, seconds, .. }: &Predicted) -> String {
    let seconds = seconds.values().copied().fold(0.0, f64::max);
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
