//! Whether a result may be written under a name.
//!
//! A corpus holds more kinds of file than can be listed: annotations, sidecars, lists of
//! participants, splits. So the rule runs the other way. A file may be replaced only if it is
//! empty, or is recognisably an earlier output of the same kind.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use delimited::Sheet;
use signal_io::{Bytes, EDF_PREDICTIONS_START, WFDB_PREDICTIONS_START};

use crate::InputError;
use crate::kind::is_table;

/// A kind of file that bispec writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// A feature table, with its companion file.
    Table,
    /// A model.
    Model,
    /// Predictions or clusters, as CSV.
    Results,
    /// A report or a plot, whose text starts with this.
    Page(&'static str),
    /// Predictions as a TextGrid, whose text starts with this.
    TextGrid(&'static str),
    /// Predictions as BIDS events, or as annotations in EDF+ or for WFDB.
    Annotations,
    /// Coupling between channels, as CSV or `.npz`.
    Coupling,
}

/// The name of the first array in an `.npz` file of coupling, which says what was measured.
pub const COUPLING_MARK: &str = "bispec_measure";
/// In a zip, the first file's name starts after this many bytes.
const ZIP_NAME_OFFSET: usize = 30;

/// How predictions begin when they are written as BIDS events.
pub const EVENTS_HEADER: &str = "onset\tduration\ttrial_type\tpredicted_probability\tunfamiliar";

/// Whether `file` holds predictions with their times, which could be read as annotations.
pub(crate) fn holds_predictions(file: Arc<dyn Bytes>) -> bool {
    let mut start = Vec::new();
    let is_read = file.open().and_then(|(own, _)| own.take(4096).read_to_end(&mut start)).is_ok();
    let header = start.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let is_csv =
        header.starts_with(b"id,label,") && header.ends_with(b",unfamiliar,onset,duration");
    let marks = [EVENTS_HEADER.as_bytes(), EDF_PREDICTIONS_START, WFDB_PREDICTIONS_START];
    is_read && (is_csv || marks.iter().any(|mark| start.starts_with(mark)))
}

/// What stands where an output was to be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Occupant {
    /// A file that the same job reads.
    Input,
    /// A recording, a zip or a manifest.
    Recordings,
    /// A feature table.
    Table,
    /// A table's companion file, or the name that one would have.
    Companion,
    /// Any other file.
    Other,
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Table => "an earlier table that has its .bispec.json beside it",
            Self::Model => "an earlier model",
            Self::Results => "an earlier list of predictions or clusters",
            Self::Annotations => "an earlier file of predictions",
            Self::Coupling => "an earlier result of coupling",
            Self::Page(_) => "an earlier report or plot",
            Self::TextGrid(_) => {
                "an earlier TextGrid of predictions that has not been edited in Praat"
            }
        })
    }
}

impl fmt::Display for Occupant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Input => "is an input",
            Self::Recordings => "holds or lists recordings",
            Self::Table => "is a feature table",
            Self::Companion => "is the name of a table's description",
            Self::Other => "already exists",
        })
    }
}

impl Output {
    /// Fails if `path` cannot be written, or if writing it would replace one of `inputs` or any
    /// file but an earlier output of this kind. It changes nothing.
    pub fn check(self, path: &Path, inputs: &[PathBuf]) -> Result<(), InputError> {
        let refuse = |path: &Path, occupant| InputError::Occupied {
            path: path.into(),
            occupant,
            output: self,
        };
        store::check_writable(path)?;
        if let Ok(target) = path.canonicalize()
            && inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
        {
            return Err(refuse(path, Occupant::Input));
        }
        if store::is_companion_name(path) {
            return Err(refuse(path, Occupant::Companion));
        }
        if holds_something(path) && !self.is_kind_of(path) {
            return Err(refuse(path, occupant(path)));
        }
        if self == Self::Table {
            let companion = store::companion_path(path);
            store::check_writable(&companion)?;
            if holds_something(&companion) && !store::is_companion(&companion) {
                return Err(refuse(&companion, Occupant::Other));
            }
        }
        Ok(())
    }

    fn is_kind_of(self, path: &Path) -> bool {
        match self {
            Self::Table => is_own_table(path),
            Self::Model => store::is_model(path),
            Self::Results => is_results(path),
            Self::Coupling => is_coupling(path),
            Self::Annotations => holds_predictions(Arc::new(path.to_path_buf())),
            Self::Page(mark) | Self::TextGrid(mark) => store::starts_with(path, mark.as_bytes()),
        }
    }
}

fn is_coupling(path: &Path) -> bool {
    let mut start = [0; ZIP_NAME_OFFSET + COUPLING_MARK.len()];
    let is_read =
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    let headers = ["seed,target,third,f1,f2,", "seed,target,third,seconds,"];
    is_read
        && (start.ends_with(COUPLING_MARK.as_bytes())
            || headers.iter().any(|own| start.starts_with(own.as_bytes())))
}

fn holds_something(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.len() > 0)
}

/// A file that cannot be read as text has no start, and so is not taken for an output.
fn start_of(path: &Path) -> String {
    signal_io::start_of_text(&(Arc::new(path.to_path_buf()) as _)).unwrap_or_default()
}

/// A companion can outlive its table, so the table's own start is looked at too.
fn is_own_table(path: &Path) -> bool {
    store::is_companion(&store::companion_path(path)) && store::starts_as_own_table(path)
}

/// Clusters have their own header. A row of predictions has a class, and then each class's probability.
fn is_results(path: &Path) -> bool {
    let start = start_of(path);
    let Ok(sheet) = Sheet::parse(&start, &["id", "label"]) else { return false };
    let names: Vec<&str> = (0..sheet.width()).map(|column| sheet.header().text(column)).collect();
    let names = names.strip_suffix(&["onset", "duration"]).unwrap_or(&names);
    let names = names.strip_suffix(&["lacking"]).unwrap_or(names);
    let names = names.strip_suffix(&["unfamiliar"]).unwrap_or(names);
    let classes = match names {
        ["id", "cluster", "outlier_factor"] => return true,
        ["id", "label", "predicted", classes @ .., "subject", "fold"] => {
            return !classes.is_empty();
        }
        ["id", "label", classes @ ..] => classes,
        _ => return false,
    };
    let Some(row) = sheet.rows().first() else { return classes.first() != Some(&"subject") };
    let has_prediction = classes.first() == Some(&"predicted") && classes.contains(&row.text(2));
    let columns = 2 + usize::from(has_prediction)..names.len();
    let total: f64 = columns.map(|column| row.text(column).parse().unwrap_or(f64::NAN)).sum();
    classes.contains(&row.text(1)) && (total - 1.0).abs() < 1e-6
}

fn occupant(path: &Path) -> Occupant {
    if store::companion_path(path).exists() {
        Occupant::Table
    } else if !is_table(path, None) {
        Occupant::Recordings
    } else {
        Occupant::Other
    }
}
