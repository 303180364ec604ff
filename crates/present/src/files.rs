//! Writing output files, without harming inputs.

use std::path::{Path, PathBuf};

use store::Output;

/// The kind of output that an HTML report is.
pub const REPORT: Output = Output {
    earlier: "an earlier report",
    recognise: |path| store::starts_with(path, report::HTML_START.as_bytes()),
};
/// The kind of output that an SVG plot is.
pub const PLOT: Output = Output {
    earlier: "an earlier plot",
    recognise: |path| store::starts_with(path, report::SVG_START.as_bytes()),
};

/// Fails before any work is done if an `output` cannot be written at `path`, or would replace a
/// file that it must not.
pub fn check(
    output: Output,
    path: Option<&PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), pipeline::Error> {
    if let Some(path) = path {
        output.check(path, inputs)?;
    }
    Ok(())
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
