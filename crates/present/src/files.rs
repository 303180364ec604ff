//! Writing output files, without harming inputs.

use std::path::{Path, PathBuf};

use store::Output;

/// A report.
pub const REPORT: Output = Output {
    earlier: "an earlier report",
    recognise: |path| store::starts_with(path, report::HTML_START.as_bytes()),
};
/// A plot.
pub const PLOT: Output = Output {
    earlier: "an earlier plot",
    recognise: |path| store::starts_with(path, report::SVG_START.as_bytes()),
};

/// Fails before any work is done if an `output` cannot be written at `path`, or may not be.
pub fn check(
    output: Output,
    path: Option<&PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), pipeline::Error> {
    path.map_or(Ok(()), |path| Ok(output.check(path, inputs)?))
}

/// Writes all of `text`, or nothing.
pub fn write_text(path: impl AsRef<Path>, text: &str) -> Result<(), pipeline::Error> {
    Ok(store::write_atomically(path, |out| out.write_all(text.as_bytes()))?)
}

/// Writes a header and rows as CSV in which text stays text.
pub fn write_csv(
    path: impl AsRef<Path>,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) -> Result<(), pipeline::Error> {
    let all = [header].into_iter().chain(rows);
    Ok(store::write_atomically(path, |out| delimited::write(out, all))?)
}
