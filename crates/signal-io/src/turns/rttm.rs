//! NIST's Rich Transcription Time Marked format, which pyannote writes.
//!
//! A line has a type, a file, a channel, an onset, a duration, two unused fields, a name, and up to two
//! more. Only lines of the type `SPEAKER` are turns.

use super::{ListedTurn, checked, on_line};
use crate::Error;
use crate::decimal::number;

const UNKNOWN: &str = "<NA>";
const EXPECTED: &str = "it should read like `SPEAKER visit 1 12.5 3.2 <NA> <NA> client <NA> <NA>`";

pub(super) fn read(text: &str) -> Result<Vec<ListedTurn>, Error> {
    let mut turns = Vec::new();
    for (line, contents) in (1..).zip(text.lines()) {
        let fields = Vec::from_iter(contents.split_whitespace());
        let Some((kind, fields)) = fields.split_first() else { continue };
        if kind.eq_ignore_ascii_case("SPEAKER") {
            let turn = turn_of(fields).ok_or_else(|| on_line(line, EXPECTED))?;
            turns.push(ListedTurn { span: checked(turn.span, line)?, ..turn });
        }
    }
    Ok(turns)
}

/// People put spaces in the names of files and speakers, so the fields are counted from the unused pair.
fn turn_of(fields: &[&str]) -> Option<ListedTurn> {
    let is_unused_pair = |&at: &usize| fields.get(at..at + 2) == Some(&[UNKNOWN; 2]);
    let unused = (4..fields.len()).find(is_unused_pair).unwrap_or(4);
    let [file @ .., _channel, onset, duration] = fields.get(..unused)? else { return None };
    let name = match fields.get(unused + 2..)? {
        [name @ .., _confidence, UNKNOWN] if !name.is_empty() => name,
        [name, ..] => std::slice::from_ref(name),
        [] => return None,
    };
    let onset = number(onset)?;
    (name != [UNKNOWN]).then_some(ListedTurn {
        recording: (file != [UNKNOWN]).then(|| file.join(" ")),
        span: onset..onset + number(duration)?,
        speaker: name.join(" "),
    })
}
