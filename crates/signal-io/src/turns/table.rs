//! Turns as a table, with a start, an end or a duration, and a speaker.

use delimited::{Row, SUBJECT, Sheet};

use super::{ListedTurn, checked, elapsed};
use crate::Error;
use crate::annotation_file::table::{DURATION, END, MILLISECONDS, ONSET, names};

const RECORDING: [&str; 7] = ["recording", "file", "path", "filename", "file name", "uri", "audio"];
/// What a column of speakers may be called, if none has a subject's usual name.
const OTHER_SPEAKER: [&str; 5] = ["speaker name", "speaker label", "name", "who", "label"];

pub(super) fn read(text: &str) -> Result<Vec<ListedTurn>, Error> {
    let lacks = |column: &str| {
        Error::Turns(format!(
            "it has no column `{column}`; its first line should be start,end,speaker"
        ))
    };
    let speaker_names = [&["speaker"][..], &SUBJECT, &OTHER_SPEAKER].concat();
    let expected = [&["start", "end"][..], &speaker_names, &names(ONSET), &names(END)].concat();
    let sheet = Sheet::parse(text, &expected)?;
    let speaker = sheet.column(&speaker_names)?.ok_or_else(|| lacks("speaker"))?;
    let start = sheet.column(&names(ONSET))?.ok_or_else(|| lacks("start"))?;
    let end = sheet.column(&names(END))?;
    let end_or_duration = end.or(sheet.column(&names(DURATION))?).ok_or_else(|| lacks("end"))?;
    let recording = sheet.column(&RECORDING)?;

    let is_numeric =
        |&column: &usize| sheet.rows().iter().all(|row| !row.text(column).contains(':'));
    let numbers =
        sheet.numbers(&Vec::from_iter([start, end_or_duration].into_iter().filter(is_numeric)))?;
    let seconds = |row: &Row, column: usize| -> Result<f64, Error> {
        if let Some(seconds) = elapsed(row.text(column)) {
            return Ok(seconds);
        }
        let value = numbers.read(row, column)?;
        Ok(if sheet.is_called(column, &MILLISECONDS) { value / 1000.0 } else { value })
    };
    let mut turns = Vec::new();
    for row in sheet.rows() {
        if row.text(speaker).is_empty() {
            return Err(sheet
                .error(row, speaker, "this turn has no speaker; name one, or remove it")
                .into());
        }
        let onset = seconds(row, start)?;
        let origin = if end.is_some() { 0.0 } else { onset };
        turns.push(ListedTurn {
            recording: recording.map(|column| row.text(column).into()),
            span: checked(onset..origin + seconds(row, end_or_duration)?, row.line())?,
            speaker: row.text(speaker).into(),
        });
    }
    Ok(turns)
}
