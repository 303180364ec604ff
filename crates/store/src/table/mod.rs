//! Feature tables as CSV, ARFF or NumPy arrays.
//!
//! The table itself is plain, so that any tool reads it. How it was made stands in a companion
//! file beside it.

mod arff;
mod columns;
mod csv;
mod npy;

pub use columns::is_first_row_number;
use std::path::{Path, PathBuf};

use learn_core::{Categories, Code, FeatureTable, Finding};
use ndarray::{Array2, ArrayView2};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::versioned::COMPANION;
use crate::{Error, Output, Problem, check_writable, companion_path, v1, write_atomically};

/// The largest table file that is read.
pub const MAX_TABLE_BYTES: u64 = 2 << 30;

/// A table's file format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TableFormat {
    /// `id,label,subject,<features…>`.
    Csv,
    /// Weka's format, with the label last.
    Arff,
    /// The values alone, as `float64`. The names are in the companion file.
    Npy,
}

impl TableFormat {
    /// The format that a file's name calls for.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => Ok(Self::Csv),
            Some("arff") => Ok(Self::Arff),
            Some("npy") => Ok(Self::Npy),
            _ => Err(Problem::UnknownFormat.at(path)),
        }
    }
}

const TABLE_OUTPUT: Output = Output {
    earlier: "an earlier table that has its .bispec.json beside it",
    recognise: is_written_table,
};
const COMPANION_OUTPUT: Output =
    Output { recognise: |path| COMPANION.is_format_of(path), ..TABLE_OUTPUT };

/// Whether bispec wrote the table at `path`. A companion can outlive its table, so the table's own
/// start is looked at too.
fn is_written_table(path: &Path) -> bool {
    let starts_as_written = match TableFormat::of(path) {
        Ok(TableFormat::Csv) => crate::is_headed_by(path, csv::LAYOUT),
        Ok(TableFormat::Arff) => crate::starts_with(path, arff::FIRST_LINE.as_bytes()),
        Ok(TableFormat::Npy) => crate::starts_with(path, b"\x93NUMPY"),
        Err(_) => false,
    };
    starts_as_written && COMPANION.is_format_of(&companion_path(path))
}

/// Fails if a table and its companion cannot be written at `path`, or [may not be](Output::check).
pub fn check_table_output(path: impl AsRef<Path>, inputs: &[PathBuf]) -> Result<(), Error> {
    TABLE_OUTPUT.check(&path, inputs)?;
    let companion = companion_path(path);
    check_writable(&companion)?;
    COMPANION_OUTPUT.check_replaces_only_its_kind(&companion)
}

/// Whether `path` is an array that was saved as a table, which only its companion can show.
pub fn is_array_table(path: impl AsRef<Path>) -> bool {
    matches!(TableFormat::of(&path), Ok(TableFormat::Npy)) && companion_path(path).exists()
}

#[derive(Serialize, Deserialize)]
struct Companion<T> {
    origin: T,
    /// A checksum of the columns and values, so that a companion never describes another table.
    checksum: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    names: Option<Names>,
}

/// The names that a bare matrix lacks. An unknown label or subject is the empty string.
#[derive(Debug, Serialize, Deserialize)]
pub struct Names {
    columns: Vec<String>,
    ids: Vec<String>,
    labels: Vec<String>,
    subjects: Vec<String>,
}

impl Names {
    /// The names of `table`.
    pub fn of(table: &FeatureTable) -> Self {
        let rows = |names| table.or_unknown(names).into_iter().map(String::from).collect();
        Self {
            columns: table.columns().to_vec(),
            ids: table.ids().to_vec(),
            labels: table.label_texts(),
            subjects: rows(table.subjects()),
        }
    }

    /// The table of these names and `values`.
    pub fn table(self, values: Array2<f64>) -> Result<FeatureTable, learn_core::Error> {
        let table = FeatureTable::new(self.ids, self.columns, values)?;
        let table = table.with_labels(Categories::new(self.labels))?;
        table.with_subjects(Categories::new(self.subjects))
    }
}

fn checksum(columns: &[String], values: ArrayView2<'_, f64>) -> String {
    let mut hash = blake3::Hasher::new();
    hash.update(columns.join("\n").as_bytes());
    for row in values.rows() {
        let bytes: Vec<_> = row.iter().map(|value| value.to_le_bytes()).collect();
        hash.update(bytes.as_flattened());
    }
    hash.finalize().to_string()
}

/// Writes `table` in the format that its name calls for, and `origin` to its companion.
pub fn write_table<T: Serialize>(
    path: impl AsRef<Path>,
    table: &FeatureTable,
    origin: &T,
) -> Result<(), Error> {
    let path = path.as_ref();
    let format = TableFormat::of(path)?;
    let names = Names::of(table);
    write_atomically(path, |out| match format {
        TableFormat::Csv => csv::write(out, &names, table.values()),
        TableFormat::Arff => arff::write(out, &names, table.values()),
        TableFormat::Npy => npy::write(out, table.values()),
    })?;
    let names = (format == TableFormat::Npy).then_some(names);
    let checksum = checksum(table.columns(), table.values());
    COMPANION.save(&companion_path(path), &Companion { origin, checksum, names })
}

/// A table that has been read.
#[derive(Debug)]
#[non_exhaustive]
pub struct StoredTable<T> {
    /// The table.
    pub table: FeatureTable,
    /// How it was made, if its companion is there and the values are as they were written.
    pub origin: Option<T>,
    /// What its companion says, if the values have changed since.
    pub outdated_origin: Option<T>,
    /// What was set aside in reading it.
    pub notes: Vec<Finding>,
}

/// Reads a table, ours or another tool's. Any name but `.arff` and `.npy` is delimited text.
pub fn read_table<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<StoredTable<T>, Error> {
    let path = path.as_ref();
    let beside = companion_path(path);
    let mut companion: Option<Companion<T>> =
        beside.exists().then(|| read_companion(&beside)).transpose()?;
    let format = TableFormat::of(path).unwrap_or(TableFormat::Csv);
    let mut notes = Vec::new();
    let table = read_as(path, format, companion.as_mut(), &mut notes)
        .map_err(|problem| problem.at(path))?;

    // An array has been checked already, since it cannot be read without its companion.
    let is_outdated = |companion: &mut Companion<T>| {
        format != TableFormat::Npy
            && companion.checksum != checksum(table.columns(), table.values())
    };
    let outdated = companion.take_if(is_outdated);
    if outdated.is_some() {
        notes.push(Finding::new(
            Code::Table,
            format!(
                "The table has changed since {} was written, so the settings there are not used.",
                beside.display()
            ),
        ));
    }
    Ok(StoredTable {
        table,
        origin: companion.map(|companion| companion.origin),
        outdated_origin: outdated.map(|companion| companion.origin),
        notes,
    })
}

fn read_companion<T: DeserializeOwned>(path: &Path) -> Result<Companion<T>, Error> {
    COMPANION.load(path, |version, text| match version {
        1 => COMPANION.convert(v1::upgrade_companion(COMPANION.parse(text)?)),
        _ => COMPANION.parse(text),
    })
}

fn read_as<T>(
    path: &Path,
    format: TableFormat,
    companion: Option<&mut Companion<T>>,
    notes: &mut Vec<Finding>,
) -> Result<FeatureTable, Problem> {
    let text = || delimited::read_text(path, MAX_TABLE_BYTES);
    match format {
        TableFormat::Csv => columns::table(&csv::parse(&text()?)?, &Default::default(), notes),
        TableFormat::Arff => {
            let (sheet, types) = arff::parse(&text()?)?;
            columns::table(&sheet, &types, notes)
        }
        TableFormat::Npy => {
            let missing = || Problem::NoNames(companion_path(path));
            let companion = companion.ok_or_else(missing)?;
            npy::read(path, companion.names.take().ok_or_else(missing)?, &companion.checksum)
        }
    }
}
