//! Writing output files, without harming inputs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use corpus::Output;

/// A report, and a plot.
pub(crate) const REPORT: Output = Output::Page(report::HTML_START);
pub(crate) const PLOT: Output = Output::Page(report::SVG_START);

/// Fails before any work is done if an `output` cannot be written at `path`, or may not be.
pub(crate) fn check(
    output: Output,
    path: Option<&PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), pipeline::Error> {
    path.map_or(Ok(()), |path| Ok(output.check(path, inputs)?))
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

/// Writes a header and rows as CSV in which text stays text.
pub(crate) fn write_csv(
    path: &Path,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<()> {
    let all = [header].into_iter().chain(rows);
    Ok(store::write_atomically(path, |out| delimited::write(out, all))?)
}
