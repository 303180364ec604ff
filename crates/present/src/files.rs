//! Writing output files, without harming inputs.

use std::path::{Path, PathBuf};

use corpus::Output;

/// A report.
pub const REPORT: Output = Output::Page(report::HTML_START);
/// A plot.
pub const PLOT: Output = Output::Page(report::SVG_START);

/// Fails before any work is done if an `output` cannot be written at `path`, or may not be.
pub fn check(
    output: Output,
    path: Option<&PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), pipeline::Error> {
    path.map_or(Ok(()), |path| Ok(output.check(path, inputs)?))
}

/// Writes all of `text`, or nothing.
pub fn write_text(path: &Path, text: &str) -> Result<(), pipeline::Error> {
    Ok(store::write_atomically(path, |out| out.write_all(text.as_bytes()))?)
}

/// Writes a header and rows as CSV in which text stays text.
pub fn write_csv(
    path: &Path,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<(), pipeline::Error> {
    let all = [header].into_iter().chain(rows);
    Ok(store::write_atomically(path, |out| delimited::write(out, all))?)
}
