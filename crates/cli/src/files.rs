//! Writing output files, without harming inputs.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pipeline::Input;

use crate::output::Usage;

/// Fails if writing `output` would replace one of `inputs`, a recording or a manifest.
pub(crate) fn check_output(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let what = if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        "is an input"
    } else if target.is_dir() {
        "is a folder"
    } else if Input::holds_recordings(&target) {
        "holds or lists recordings"
    } else {
        return Ok(());
    };
    bail!(Usage(format!("{} {what}; choose another name for the output", output.display())))
}

/// Accepts only names with the given ending, so that a slip of the hand replaces no other file.
pub(crate) fn ending(ending: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| match Path::new(name).extension() {
        Some(own) if own.eq_ignore_ascii_case(ending) => Ok(name.into()),
        _ => Err(format!("the name must end in .{ending}")),
    }
}

pub(crate) fn write_text(path: &Path, text: &str) -> Result<()> {
    Ok(store::write_atomically(path, |out| out.write_all(text.as_bytes()))?)
}

/// Writes rows as CSV in which text stays text.
pub(crate) fn write_csv(path: &Path, rows: impl Iterator<Item = Vec<String>>) -> Result<()> {
    if path.exists() && store::companion_path(path).exists() {
        bail!(Usage(format!(
            "{} is a feature table; choose another name for the output",
            path.display()
        )));
    }
    Ok(store::write_atomically(path, |out| delimited::write(out, rows))?)
}
