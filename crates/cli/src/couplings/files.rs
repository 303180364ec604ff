//! The files that `coupling` writes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use corpus::{COUPLING_MARK, Output};
use features_hos::Comodulograms;
use features_hos::ndarray::aview1;
use present::files;
use store::Array;

use super::{Found, Study};

/// No spreadsheet opens more, and `.npz` is far quicker.
const MAX_CSV_ROWS: usize = 2_000_000;

#[derive(Clone)]
pub(crate) enum File {
    Npz(PathBuf),
    Csv(PathBuf),
    Svg(PathBuf),
}

impl File {
    pub(crate) fn parse(name: &str) -> Result<Self, &'static str> {
        let ending = |ending| crate::common::ending(ending)(name).ok();
        let found = ending("npz")
            .map(Self::Npz)
            .or(ending("csv").map(Self::Csv))
            .or(ending("svg").map(Self::Svg));
        found.ok_or("the name must end in .npz, .csv or .svg")
    }

    pub(crate) fn check(&self, input: &Path) -> Result<()> {
        let (output, path) = match self {
            Self::Npz(path) | Self::Csv(path) => (Output::Coupling, path),
            Self::Svg(path) => (files::PLOT, path),
        };
        Ok(files::check(output, Some(path), &[input.into()])?)
    }

    pub(crate) fn write(&self, study: &Study) -> Result<()> {
        match (self, &study.found) {
            (Self::Npz(path), _) => write_npz(path, study),
            (Self::Svg(path), _) => Ok(files::write_text(path, &study.to_svg())?),
            (Self::Csv(path), Found::Pac(found)) => {
                write_cells(path, study, found, ["value"], |&own| [own])
            }
            (Self::Csv(path), Found::Waveshape(found)) => {
                write_cells(path, study, found, ["real", "imaginary"], |own| [own.re, own.im])
            }
            (Self::Csv(path), Found::Delay(found)) => {
                let rows = found
                    .values
                    .indexed_iter()
                    .map(|((at, lag), &value)| (at, vec![found.seconds[lag], value]));
                write_rows(path, study, &["seconds", "value"], found.values.len(), rows)
            }
        }
    }
}

fn write_npz(path: &Path, study: &Study) -> Result<()> {
    let description = study.description();
    let mut arrays = vec![(COUPLING_MARK, Array::Texts(vec![&description]))];
    for (role, name) in ["seeds", "targets", "thirds"].into_iter().enumerate() {
        arrays.push((
            name,
            Array::Texts((0..study.triples.len()).map(|at| study.names(at)[role]).collect()),
        ));
    }
    let (values, axes) = match &study.found {
        Found::Pac(own) => {
            (Array::Real(own.values.view().into_dyn()), vec![("f1", &own.f1), ("f2", &own.f2)])
        }
        Found::Waveshape(own) => {
            (Array::Complex(own.values.view().into_dyn()), vec![("f1", &own.f1), ("f2", &own.f2)])
        }
        Found::Delay(own) => {
            (Array::Real(own.values.view().into_dyn()), vec![("seconds", &own.seconds)])
        }
    };
    arrays.push(("values", values));
    arrays.extend(axes.into_iter().map(|(name, own)| (name, Array::Real(aview1(own).into_dyn()))));
    if let Some(significance) = &study.significance {
        arrays.push(("p_values", Array::Real(significance.p_values.values.view().into_dyn())));
    }
    Ok(store::write_arrays(path, &arrays)?)
}

/// A row for each pair of frequencies that has a value. `numbers` gives that value's parts, which have these `names`.
fn write_cells<V, const N: usize>(
    path: &Path,
    study: &Study,
    found: &Comodulograms<V>,
    names: [&str; N],
    numbers: impl Fn(&V) -> [f64; N],
) -> Result<()> {
    let mut header = [&["f1", "f2"][..], &names].concat();
    header.extend(study.significance.as_ref().map(|_| "p_value"));
    let known = || found.values.indexed_iter().filter(|(_, value)| !numbers(value)[0].is_nan());
    let rows = known().map(|((at, row, column), value)| {
        let mut cells = vec![found.f1[row], found.f2[column]];
        cells.extend(numbers(value));
        cells.extend(study.p_value([at, row, column]));
        (at, cells)
    });
    write_rows(path, study, &header, known().count(), rows)
}

/// Each of the `count` `rows` is a triple's position and some numbers.
fn write_rows(
    path: &Path,
    study: &Study,
    names: &[&str],
    count: usize,
    rows: impl Iterator<Item = (usize, Vec<f64>)>,
) -> Result<()> {
    if count > MAX_CSV_ROWS {
        bail!(
            "{}: {count} rows are over the limit of {MAX_CSV_ROWS}; write .npz, or choose fewer pairs",
            path.display()
        );
    }
    let header = ["seed", "target", "third"].iter().chain(names).map(|&own| own.into()).collect();
    let text = |number: f64| if number.is_nan() { String::new() } else { format!("{number:?}") };
    let cells = |(at, numbers): (usize, Vec<f64>)| {
        study.names(at).map(String::from).into_iter().chain(numbers.into_iter().map(text)).collect()
    };
    Ok(files::write_csv(path, header, rows.map(cells))?)
}
