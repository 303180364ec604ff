//! The rows that one recording gives.

use std::ops::Range;

use learn_core::{Code, Episode, Outline};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The features of one segment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The window, in seconds, unless it is the whole recording.
    pub span: Option<Range<f64>>,
    /// The time of the event that it was cut around, if any.
    pub time: Option<f64>,
    /// The class that an annotation gives it.
    pub label: Option<String>,
    /// The text of the cue that it was cut around, if any.
    pub cue: Option<String>,
    /// A value for each of the extractor's columns.
    pub values: Vec<f64>,
    /// The values in each degraded version that was [added](Measured::add_degraded), if that
    /// version has this row.
    #[serde(skip)]
    pub degraded: Vec<Option<Vec<f64>>>,
}

impl Row {
    /// The nearest of `rows` with this one's label, if it starts within a quarter of its length.
    /// Noise can move a beat a little, and can add or hide some. `rows` are in time order.
    fn counterpart_in<'a>(&self, rows: &'a [Self]) -> Option<&'a Self> {
        let Some(span) = &self.span else { return rows.first().filter(|row| row.span.is_none()) };
        let reach = (span.end - span.start) / 4.0;
        let delay =
            |row: &Self| row.span.as_ref().map_or(f64::MAX, |other| other.start - span.start);
        let first = rows.partition_point(|row| delay(row) < -reach);
        let near = rows[first..].iter().take_while(|row| delay(row) <= reach);
        let alike = near.filter(|row| row.label == self.label);
        alike.min_by(|a, b| delay(a).abs().total_cmp(&delay(b).abs()))
    }
}

/// What one recording gives.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measured {
    /// The rows, in time order.
    pub rows: Vec<Row>,
    /// Whether their labels come from annotations.
    pub is_annotated: bool,
    /// The windows that could not be measured, such as the pauses in speech, each with its cause.
    pub unmeasured: Vec<(Range<f64>, String)>,
    /// The recording's duration.
    pub seconds: f64,
    /// The rate of the recording's first channel, before any resampling.
    pub rate: f64,
    /// When it began, in seconds since 1970, if the caller knows and has set it.
    pub start: Option<f64>,
    /// How many seconds the clock that says so was ahead of UTC, if that is known.
    pub utc_offset: Option<f64>,
    /// What was left out or assumed.
    pub notes: Vec<String>,
    /// What a reader should know of any table that it is in.
    pub findings: Vec<(Code, String)>,
    /// Whether it has annotations that go unused because none of them lasts.
    pub has_only_instants: bool,
    /// A rough picture of its start, before any cleaning.
    pub outline: Option<Outline>,
    /// The stretches of each class, to the instant, if annotations label its windows.
    pub episodes: Vec<Episode>,
    /// When each beat or cue happened, in order, including those of classes that were not wanted.
    pub event_times: Vec<f64>,
    /// Who spoke when, if the caller found that and cut the rows by it.
    pub talk: Option<talk::Talk>,
}

impl Measured {
    /// Pairs each row with the same window or beat among the `rows` of a degraded version.
    pub fn add_degraded(&mut self, rows: &[Row]) {
        for source in &mut self.rows {
            source.degraded.push(source.counterpart_in(rows).map(|row| row.values.clone()));
        }
    }

    /// Lists a dropout as the windows that would have fitted in it, and at least one.
    pub(crate) fn count_lost(&mut self, start: f64, seconds: f64, window: f64) {
        let count = (seconds / window).round().max(1.0);
        let time = |index: u32| start + seconds * f64::from(index) / count;
        for index in 0..count as u32 {
            let cause = "the signal is missing, flat or railed".into();
            self.unmeasured.push((time(index)..time(index + 1), cause));
        }
    }

    /// Adds what another channel of the same recording gives, and keeps the rows in time order.
    pub fn interleave(&mut self, other: Self) {
        let start = |row: &Row| row.span.as_ref().map_or(0.0, |span| span.start);
        self.rows.extend(other.rows);
        self.rows.sort_by(|a, b| start(a).total_cmp(&start(b)));
        self.unmeasured.extend(other.unmeasured);
        self.notes.extend(other.notes);
    }

    /// Makes one row of the whole recording: the mean of its parts, weighted by their lengths. Gives
    /// whether it was in parts.
    pub fn join_parts(&mut self) -> bool {
        let weight = |row: &Row| row.span.as_ref().map_or(0.0, |span| span.end - span.start);
        let total: f64 = self.rows.iter().map(weight).sum();
        if total == 0.0 {
            return false;
        }
        let mut values = vec![0.0; self.rows[0].values.len()];
        for row in &self.rows {
            for (mean, value) in values.iter_mut().zip(&row.values) {
                *mean += weight(row) / total * value;
            }
        }
        self.rows = vec![Row {
            span: None,
            time: None,
            label: None,
            cue: None,
            values,
            degraded: Vec::new(),
        }];
        true
    }

    /// One window's failure is recorded. Any other is the whole recording's.
    pub(crate) fn add(&mut self, row: Result<Row, Error>) -> Result<(), Error> {
        match row {
            Ok(row) => self.rows.push(row),
            Err(Error::InWindow { span, cause }) => self.unmeasured.push((span, cause.to_string())),
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
