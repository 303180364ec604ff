//! Saving each plot of a report as SVG.

use std::path::{Path, PathBuf};

use report::Figure;

use crate::{Error, files};

/// A report that holds sound is large.
const MAX_REPORT_BYTES: u64 = 2 << 30;
/// The words of a title that a file's name keeps.
const MAX_WORDS: usize = 8;
const MAX_WORD_BYTES: usize = 24;

/// Such as `03-scree-plot.svg`.
fn file_name(number: usize, digits: usize, title: &str) -> String {
    let words =
        title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = format!("{number:0digits$}");
    for word in words.take(MAX_WORDS) {
        name += &format!("-{}", &word[..word.floor_char_boundary(MAX_WORD_BYTES)]).to_lowercase();
    }
    name + ".svg"
}

/// Writes each plot of the `report` into `folder`, and gives their paths. They replace only earlier plots.
pub fn save_figures(report: &Path, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let unreadable =
        |cause| store::Error { path: report.into(), problem: store::Problem::Text(cause) };
    let page = delimited::read_text(report, MAX_REPORT_BYTES).map_err(unreadable)?;
    let figures = Figure::all_in(&page).ok_or_else(|| Error::NoReport(report.into()))?;
    let digits = figures.len().to_string().len().max(2);
    let path_of = |(index, figure): (usize, &Figure<'_>)| {
        folder.join(file_name(index + 1, digits, &figure.title))
    };
    let paths = Vec::from_iter(figures.iter().enumerate().map(path_of));
    for path in &paths {
        files::check(files::PLOT, Some(path), &[])?;
    }
    for (path, figure) in paths.iter().zip(figures) {
        files::write_text(path, figure.svg)?;
    }
    Ok(paths)
}
