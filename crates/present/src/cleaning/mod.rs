//! A cleaned recording as a file, a summary and a report.

mod page;

use std::path::{Path, PathBuf};

pub use extract::Cleaned;
pub use page::page;
use prepare::{Component, Decomposition};
use serde_json::{Value, json};
use signal_io::CleanedEdf;
use store::Output;

use crate::Error;

/// The kind of output that a cleaned recording is.
pub const CLEANED: Output = Output {
    earlier: "an earlier cleaned recording",
    recognise: |path| store::starts_with(path, CleanedEdf::START.as_bytes()),
};

/// Fails before any work is done if a recording that is made of `input` may not be written at `path`.
pub fn check(path: &Path, input: &extract::Input) -> Result<(), Error> {
    if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("edf")) {
        return Err(Error::CleanedEnding(path.into()));
    }
    // A folder or a manifest may lead to the recording.
    let mut inputs = Vec::<PathBuf>::from_iter(input.path.clone());
    if let (Some(given), Some(recordings)) = (&input.path, input.recordings()) {
        let folder = if given.is_dir() { given } else { given.parent().unwrap_or(given) };
        inputs.extend(recordings.corpus.entries.iter().map(|entry| folder.join(entry.file_id())));
    }
    Ok(CLEANED.check(path, &inputs)?)
}

/// Writes the recording as EDF+. Gives notes on what the format could not keep as it was.
pub fn write(path: &Path, cleaned: &Cleaned) -> Result<Vec<String>, Error> {
    let edf = CleanedEdf::new(&cleaned.contents)
        .map_err(|cause| Error::Cleaned(cleaned.id.clone(), cause.into()))?;
    store::write_atomically(path, |out| edf.write(out))?;
    Ok(edf.notes)
}

/// What was done, as data: the channels, each step's components, the notes and any warning.
pub fn summary(cleaned: &Cleaned) -> Value {
    let component = |(component, number): (&Component, usize)| {
        json!({
            "number": number,
            "removed": component.verdict.removes(),
            "reason": component.verdict.reason(),
            "share": component.share,
            "nearest": component.nearest,
            "correlation": component.correlation,
            "skewness": component.skewness,
            "pattern": component.pattern,
        })
    };
    let of_step = |found: &Decomposition| {
        json!({
            "channels": found.channels,
            "guides": found.guides,
            "converged": found.converged,
            "removed": Vec::from_iter(found.removed().map(|(number, _)| number)),
            "components": Vec::from_iter(found.components.iter().zip(1..).map(component)),
        })
    };
    let channels = cleaned.contents.samples.channels();
    json!({
        "recording": cleaned.id,
        "channels": Vec::from_iter(channels.iter().map(|channel| &channel.name)),
        "steps": cleaned.steps,
        "ica": Vec::from_iter(cleaned.decompositions.iter().map(|found| of_step(found))),
        "notes": cleaned.notes,
        "warning": cleaned.warning,
    })
}
