//! The files that a coupling analysis is written to.

use std::path::{Path, PathBuf};

use delimited::Layout;
use features_hos::ndarray::aview1;
use features_hos::{Comodulograms, CouplingAnalysis, CouplingValues};
use store::{Array, Output};

use super::charts::to_svg;
use super::labels::{channel_names, description};
use crate::{Error, files};

/// The most rows that a CSV file may have. No spreadsheet opens more, and `.npz` is far quicker.
const MAX_CSV_ROWS: usize = 2_000_000;

/// The name of the first array in an `.npz` file, which says what was measured.
const COUPLING_MARK: &str = "bispec_measure";

const fn csv_of(last: &'static [&'static str]) -> Layout {
    Layout { first: &["seed", "target", "third"], last, optional: &[&["p_value"]] }
}
const PAC_CSV: Layout = csv_of(&["f1", "f2", "value"]);
const WAVESHAPE_CSV: Layout = csv_of(&["f1", "f2", "real", "imaginary"]);
const DELAY_CSV: Layout = csv_of(&["seconds", "value"]);

const COUPLING_OUTPUT: Output = Output {
    earlier: "an earlier result of coupling",
    recognise: |path| {
        store::has_first_array(path, COUPLING_MARK)
            || [PAC_CSV, WAVESHAPE_CSV, DELAY_CSV]
                .into_iter()
                .any(|csv| store::is_headed_by(path, csv))
    },
};

#[derive(Debug, Clone, Copy)]
enum Format {
    Npz,
    Csv,
    Svg,
}

const ENDINGS: [(&str, Format); 3] =
    [("npz", Format::Npz), ("csv", Format::Csv), ("svg", Format::Svg)];

/// A file for a coupling analysis, whose name says its format.
#[derive(Debug, Clone)]
pub struct CouplingFile {
    path: PathBuf,
    format: Format,
}

impl CouplingFile {
    /// Takes the format from the ending of `name`.
    pub fn parse(name: &str) -> Result<Self, Error> {
        let path = PathBuf::from(name);
        let extension = path.extension().unwrap_or_default();
        let found = ENDINGS.into_iter().find(|(ending, _)| extension.eq_ignore_ascii_case(ending));
        let (_, format) = found.ok_or(Error::UnknownCouplingEnding)?;
        Ok(Self { path, format })
    }

    /// Fails before any work is done if the analysis of `input` cannot be written here, or may not be.
    pub fn check(&self, input: impl AsRef<Path>) -> Result<(), Error> {
        let output = match self.format {
            Format::Npz | Format::Csv => COUPLING_OUTPUT,
            Format::Svg => files::PLOT,
        };
        Ok(files::check(output, Some(&self.path), &[input.as_ref().into()])?)
    }

    /// Writes all the values of `analysis`, or draws them.
    pub fn write(&self, analysis: &CouplingAnalysis) -> Result<(), Error> {
        if !analysis.has_values() {
            return Err(Error::NoValues(self.path.clone()));
        }
        match self.format {
            Format::Npz => write_npz(&self.path, analysis),
            Format::Csv => write_csv(&self.path, analysis),
            Format::Svg => Ok(files::write_text(&self.path, &to_svg(analysis))?),
        }
    }
}

fn write_npz(path: &Path, analysis: &CouplingAnalysis) -> Result<(), Error> {
    let description = description(analysis);
    let mut arrays = vec![(COUPLING_MARK, Array::Texts(vec![&description]))];
    for (role, name) in ["seeds", "targets", "thirds"].into_iter().enumerate() {
        let positions = 0..analysis.triples.len();
        let channels = positions.map(|position| channel_names(analysis, position)[role]);
        arrays.push((name, Array::Texts(channels.collect())));
    }
    let (values, axes) = match &analysis.values {
        CouplingValues::Pac(found) => (
            Array::Real(found.values.view().into_dyn()),
            vec![("f1", &found.f1), ("f2", &found.f2)],
        ),
        CouplingValues::Waveshape(found) => (
            Array::Complex(found.values.view().into_dyn()),
            vec![("f1", &found.f1), ("f2", &found.f2)],
        ),
        CouplingValues::Delay(found) => {
            (Array::Real(found.values.view().into_dyn()), vec![("seconds", &found.seconds)])
        }
    };
    arrays.push(("values", values));
    for (name, axis) in axes {
        arrays.push((name, Array::Real(aview1(axis).into_dyn())));
    }
    if let Some(significance) = &analysis.significance {
        arrays.push(("p_values", Array::Real(significance.p_values.values.view().into_dyn())));
    }
    Ok(store::write_arrays(path, &arrays)?)
}

fn write_csv(path: &Path, analysis: &CouplingAnalysis) -> Result<(), Error> {
    match &analysis.values {
        CouplingValues::Pac(found) => write_cells(path, analysis, found, PAC_CSV, |&size| [size]),
        CouplingValues::Waveshape(found) => {
            write_cells(path, analysis, found, WAVESHAPE_CSV, |value| [value.re, value.im])
        }
        CouplingValues::Delay(found) => {
            let cells = found.values.indexed_iter();
            let rows = cells.map(|((at, lag), &value)| (at, vec![found.seconds[lag], value]));
            write_rows(path, analysis, DELAY_CSV, found.values.len(), rows)
        }
    }
}

/// Writes a row for each pair of frequencies that has a value. `numbers` gives that value's parts.
fn write_cells<V, const N: usize>(
    path: &Path,
    analysis: &CouplingAnalysis,
    found: &Comodulograms<V>,
    layout: Layout,
    numbers: impl Fn(&V) -> [f64; N],
) -> Result<(), Error> {
    let known = || found.values.indexed_iter().filter(|(_, value)| !numbers(value)[0].is_nan());
    let rows = known().map(|((at, row, column), value)| {
        let mut cells = vec![found.f1[row], found.f2[column]];
        cells.extend(numbers(value));
        if let Some(significance) = &analysis.significance {
            cells.push(significance.p_values.values[[at, row, column]]);
        }
        (at, cells)
    });
    write_rows(path, analysis, layout, known().count(), rows)
}

/// Writes `count` `rows`. Each is a triple's position and some numbers.
fn write_rows(
    path: &Path,
    analysis: &CouplingAnalysis,
    layout: Layout,
    count: usize,
    rows: impl Iterator<Item = (usize, Vec<f64>)>,
) -> Result<(), Error> {
    if count > MAX_CSV_ROWS {
        return Err(Error::TooManyRows { path: path.into(), rows: count, limit: MAX_CSV_ROWS });
    }
    let header = layout.header(&[], &[analysis.significance.is_some()]);
    let text = |number: f64| if number.is_nan() { String::new() } else { format!("{number:?}") };
    let cells = |(at, numbers): (usize, Vec<f64>)| {
        let channels = channel_names(analysis, at).map(String::from);
        channels.into_iter().chain(numbers.into_iter().map(text)).collect()
    };
    Ok(files::write_csv(path, header, rows.map(cells))?)
}
