//! Annotations kept apart from their recording: a hypnogram, or a table of `onset,duration,label`.

use std::sync::Arc;

use delimited::{LABEL, Sheet};
use dsp_core::Annotation;

use crate::biosignal::Format;
use crate::bytes::read_all;
use crate::edf::Edf;
use crate::{Bytes, Error};

const MAX_BYTES: u64 = 256 << 20;
const DAY: f64 = 86_400.0;

fn open_edf(bytes: &Arc<dyn Bytes>) -> Result<Edf, Error> {
    let (input, length) = bytes.clone().open()?;
    Edf::open(input, length)
}

/// Reads `file`, with its times counted from the start of `recording`.
pub fn read_annotations(
    file: &Arc<dyn Bytes>,
    recording: &Arc<dyn Bytes>,
) -> Result<Vec<Annotation>, Error> {
    if !crate::has_ending(&file.name(), &["edf", "bdf"]) {
        return Ok(table(&delimited::decode(&read_all(file, MAX_BYTES)?)?)?);
    }
    let (edf, own_start) =
        (open_edf(file)?, open_edf(recording).ok().and_then(|edf| edf.start_time));
    // Dates are often blanked for privacy, so only the times of day are compared.
    let shift = edf.start_time.zip(own_start).map_or(0.0, |(theirs, ours)| {
        let shift = (theirs - ours + DAY / 2.0).rem_euclid(DAY) - DAY / 2.0;
        // Midnight, far from the other's start, is a time that was blanked too.
        if theirs * ours == 0.0 && shift.abs() > 3600.0 { 0.0 } else { shift }
    });
    let mut annotations = Box::new(edf).read(&[])?.annotations;
    annotations.iter_mut().for_each(|annotation| annotation.onset += shift);
    Ok(annotations)
}

fn table(text: &str) -> Result<Vec<Annotation>, delimited::Error> {
    let sheet = Sheet::parse(text, &["onset", "duration", "label", "start", "end"])?;
    let columns = sheet
        .column(&["onset", "start"])?
        .zip(sheet.column(&[&LABEL[..], &["description", "trial type"]].concat())?);
    let (onset, label) = columns
        .ok_or_else(|| delimited::Error::NoHeader { expected: "onset,duration,label".into() })?;
    let (duration, end) = (sheet.column(&["duration"])?, sheet.column(&["end", "stop"])?);
    let numbers =
        sheet.numbers(&[Some(onset), duration, end].into_iter().flatten().collect::<Vec<_>>())?;
    let annotation = |row: &delimited::Row| {
        let onset = numbers.read(row, onset)?;
        let [duration, end] = [duration, end].map(|c| {
            c.filter(|&c| !row.known(c).is_empty()).map(|c| numbers.read(row, c)).transpose()
        });
        Ok(Annotation {
            onset,
            duration: duration?.or(end?.map(|end| end - onset)).unwrap_or(0.0),
            text: row.known(label).into(),
        })
    };
    sheet.rows().iter().map(annotation).collect()
}
