//! Columns that set a row among the others of its recording. No label is used.

use std::ops::Range;

use dsp_core::Error;
use dsp_core::statistics::quantile;
use learn_core::is_part_of_name;
use serde::{Deserialize, Serialize};

use crate::Row;

/// Times this close are the same, in seconds.
const SLACK: f64 = 1e-6;
/// A column's spread in a recording is the distance between these quantiles.
const SPREAD_QUANTILES: [f64; 2] = [0.05, 0.95];

/// A further version of some measured columns. In a recipe, `kind` says which.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Context {
    /// The mean over the rows that are near in time, as far as the nearest gap.
    Rolling(Rolling),
    /// The distance from the recording's median, in units of the recording's own spread.
    Recording(PerRecording),
}

/// Which rows a rolling mean takes, besides its own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rolling {
    /// The mean takes rows that start up to this many seconds earlier.
    pub before: f64,
    /// The mean takes rows that start up to this many seconds later.
    pub after: f64,
    /// The columns, each given by a dotted part of its name. If empty, all.
    pub columns: Vec<String>,
}

impl Default for Rolling {
    fn default() -> Self {
        Self { before: 60.0, after: 60.0, columns: Vec::new() }
    }
}

/// Which columns are scaled by their recording.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PerRecording {
    /// The columns, each given by a dotted part of its name. If empty, all.
    pub columns: Vec<String>,
}

impl Context {
    /// The most that a plan may have.
    pub const MAX_COUNT: usize = 16;

    /// Fails if a setting is wrong whatever the columns are.
    pub fn check(&self) -> Result<(), Error> {
        let Self::Rolling(Rolling { before, after, .. }) = *self else { return Ok(()) };
        for (name, value) in [("before", before), ("after", after)] {
            Error::require(value >= 0.0 && value.is_finite(), name, value, "0 s or more")?;
        }
        Error::require(before + after > 0.0, "before + after", 0, "above 0")
    }

    /// The positions among the `measured` columns of those that it applies to.
    fn positions(&self, measured: &[String]) -> Result<Vec<usize>, Error> {
        let (Self::Rolling(Rolling { columns, .. }) | Self::Recording(PerRecording { columns })) =
            self;
        for part in columns {
            let is_found = measured.iter().any(|name| is_part_of_name(part, name));
            let allowed = "part of some measured column's name";
            Error::require(is_found, "a column of [[context]]", part, allowed)?;
        }
        let applies = |&position: &usize| {
            columns.is_empty()
                || columns.iter().any(|part| is_part_of_name(part, &measured[position]))
        };
        Ok((0..measured.len()).filter(applies).collect())
    }

    /// The names of the columns that it adds to the `measured` ones.
    pub fn columns(&self, measured: &[String]) -> Result<Vec<String>, Error> {
        let ending = match self {
            Self::Rolling(Rolling { before, after, .. }) => format!("rolling.{before}s+{after}s"),
            Self::Recording(_) => "recording".into(),
        };
        let named = |position: usize| format!("{}.{ending}", measured[position]);
        Ok(self.positions(measured)?.into_iter().map(named).collect())
    }

    /// Appends its columns to the `rows` of one recording, which are in time order and begin with
    /// the `measured` columns. The signal resumes after a gap at each of the times in `restarts`.
    pub(crate) fn append(
        &self,
        rows: &mut [Row],
        measured: &[String],
        restarts: &[f64],
    ) -> Result<(), Error> {
        let reaches = match self {
            Self::Rolling(rolling) => Some(rolling.reaches(rows, restarts)),
            Self::Recording(_) => None,
        };
        for position in self.positions(measured)? {
            let column = Vec::from_iter(rows.iter().map(|row| row.values[position]));
            let values = match &reaches {
                Some(reaches) => means_over(&column, reaches),
                None => scaled(&column),
            };
            for (row, value) in rows.iter_mut().zip(values) {
                row.values.push(value);
            }
        }
        Ok(())
    }
}

impl Rolling {
    /// For each row, the rows that its mean takes.
    fn reaches(&self, rows: &[Row], restarts: &[f64]) -> Vec<Range<usize>> {
        let middle =
            |row: &Row| row.span.as_ref().map_or(0.0, |span| span.start.midpoint(span.end));
        let times = Vec::from_iter(rows.iter().map(middle));
        let part = |time: f64| restarts.partition_point(|&restart| restart <= time);
        let reach = |&centre: &f64| {
            let is_too_early =
                |&time: &f64| time < centre - self.before - SLACK || part(time) < part(centre);
            let is_in_time =
                |&time: &f64| time <= centre + self.after + SLACK && part(time) <= part(centre);
            times.partition_point(is_too_early)..times.partition_point(is_in_time)
        };
        times.iter().map(reach).collect()
    }
}

fn means_over(column: &[f64], reaches: &[Range<usize>]) -> Vec<f64> {
    let mut sums = vec![0.0];
    for (earlier, value) in column.iter().enumerate() {
        sums.push(sums[earlier] + value);
    }
    reaches.iter().map(|reach| (sums[reach.end] - sums[reach.start]) / reach.len() as f64).collect()
}

/// A column that has no spread becomes 0.
fn scaled(column: &[f64]) -> Vec<f64> {
    let median = quantile(column.iter().copied(), 0.5);
    let [low, high] = SPREAD_QUANTILES.map(|share| quantile(column.iter().copied(), share));
    let scale = |value: &f64| if high > low { (value - median) / (high - low) } else { 0.0 };
    column.iter().map(scale).collect()
}
