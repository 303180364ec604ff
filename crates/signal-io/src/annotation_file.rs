//! Annotations kept apart from their recording: a hypnogram, or a table of `onset,duration,label`.

use std::sync::Arc;

use delimited::{LABEL, Row, Sheet};
use dsp_core::Annotation;

use crate::bytes::read_all;
use crate::edf::Edf;
use crate::{Bytes, Error};

const MAX_BYTES: u64 = 256 << 20;
const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;

/// Reads `file`, with its times counted from the start of `recording`.
pub fn read_annotations(
    file: &Arc<dyn Bytes>,
    recording: &Arc<dyn Bytes>,
) -> Result<Vec<Annotation>, Error> {
    if !crate::has_ending(&file.name(), &["edf", "bdf"]) {
        return Ok(table(&delimited::decode(&read_all(file, MAX_BYTES)?)?)?);
    }
    let edf = Edf::open(file.clone())?;
    let (mut annotations, _) = edf.annotations_and_pieces()?;
    let recording_start = Edf::open(recording.clone()).ok().and_then(|own| own.start_time);
    if let (Some(file_start), Some(recording_start)) = (edf.start_time, recording_start) {
        for annotation in &mut annotations {
            annotation.onset += delay(recording_start, file_start);
        }
    }
    Ok(annotations)
}

/// How much later `second` is than `first`. Dates are often blanked for privacy, so both are times
/// of day.
fn delay(first: f64, second: f64) -> f64 {
    let delay = (second - first + DAY / 2.0).rem_euclid(DAY) - DAY / 2.0;
    // Midnight, far from the other's start, is a time that was blanked too.
    let is_blanked = (first == 0.0 || second == 0.0) && delay.abs() > HOUR;
    if is_blanked { 0.0 } else { delay }
}

fn table(text: &str) -> Result<Vec<Annotation>, delimited::Error> {
    let sheet = Sheet::parse(text, &["onset", "duration", "label", "start", "end"])?;
    let no_header = || delimited::Error::NoHeader { expected: "onset,duration,label".into() };
    let label_names = [&LABEL[..], &["description", "trial type"]].concat();
    let onset_column = sheet.column(&["onset", "start"])?.ok_or_else(no_header)?;
    let label_column = sheet.column(&label_names)?.ok_or_else(no_header)?;
    let duration_column = sheet.column(&["duration"])?;
    let end_column = sheet.column(&["end", "stop"])?;
    let time_columns = [Some(onset_column), duration_column, end_column];
    let numbers = sheet.numbers(&Vec::from_iter(time_columns.into_iter().flatten()))?;

    let optional = |row: &Row, column: Option<usize>| {
        let filled = column.filter(|&column| !row.known(column).is_empty());
        filled.map(|column| numbers.read(row, column)).transpose()
    };
    let annotation = |row: &Row| {
        let onset = numbers.read(row, onset_column)?;
        let stated_duration = optional(row, duration_column)?;
        let end = optional(row, end_column)?;
        let duration = stated_duration.or(end.map(|end| end - onset)).unwrap_or(0.0);
        Ok(Annotation { onset, duration, text: row.known(label_column).into() })
    };
    sheet.rows().iter().map(annotation).collect()
}
