//! Who speaks when, as diarisers and transcribers write it.

mod rttm;
mod table;
mod text_grid;
mod web_vtt;

use std::ops::Range;
use std::sync::Arc;

use crate::bytes::read_all;
use crate::decimal::number;
use crate::{Bytes, Error, has_ending};

const MAX_BYTES: u64 = 64 << 20;

/// The endings of the files that [`read_turns`] reads.
pub const TURN_ENDINGS: [&str; 7] = ["rttm", "TextGrid", "vtt", "srt", "csv", "tsv", "txt"];

/// One speaker's turn, as a file lists it.
#[derive(Debug, Clone, PartialEq)]
pub struct ListedTurn {
    /// What the file calls the turn's recording, if it names one.
    pub recording: Option<String>,
    /// When it starts and ends, in seconds.
    pub span: Range<f64>,
    /// The speaker's name.
    pub speaker: String,
}

/// Reads RTTM, a TextGrid, WebVTT or a table, going by the file's ending. It fails if there is no turn.
pub fn read_turns(file: &Arc<dyn Bytes>) -> Result<Vec<ListedTurn>, Error> {
    let name = file.name();
    let text = delimited::with_plain_endings(&delimited::decode(&read_all(file, MAX_BYTES)?)?);
    let mut turns = if has_ending(&name, &["rttm"]) {
        rttm::read(&text)?
    } else if has_ending(&name, &["textgrid"]) {
        text_grid::read(&text)?
    } else if has_ending(&name, &["vtt", "srt"]) {
        web_vtt::read(&text)?
    } else if has_ending(&name, &["csv", "tsv", "txt"]) {
        table::read(&text)?
    } else {
        return Err(Error::Turns(format!(
            "turns are read from files that end in .{}",
            TURN_ENDINGS.join(", .")
        )));
    };
    if turns.is_empty() {
        return Err(Error::Turns("it lists no speaker's turn".into()));
    }
    if turns.iter().any(|turn| delimited::is_garbled(&turn.speaker)) {
        return Err(Error::Turns("a speaker's name is garbled; save the file as UTF-8".into()));
    }
    for ListedTurn { speaker, .. } in &mut turns {
        // A no-break space, or two spaces, make no new person.
        *speaker = Vec::from_iter(speaker.split_whitespace()).join(" ");
    }
    Ok(turns)
}

fn on_line(line: usize, problem: &str) -> Error {
    Error::Turns(format!("line {line}: {problem}"))
}

/// The span of a turn on this `line`, provided that it runs forwards from 0 or later.
fn checked(span: Range<f64>, line: usize) -> Result<Range<f64>, Error> {
    if span.start >= 0.0 && span.end >= span.start && span.end.is_finite() {
        return Ok(span);
    }
    Err(on_line(line, "a turn must start at 0 s or later, and end after it starts"))
}

/// Reads `mm:ss` or `hh:mm:ss`, with any decimals, as seconds.
fn elapsed(text: &str) -> Option<f64> {
    let fields: Vec<f64> = text.trim().split(':').map(number).collect::<Option<_>>()?;
    match fields[..] {
        [minutes, seconds] => Some(60.0 * minutes + seconds),
        [hours, minutes, seconds] => Some(3600.0 * hours + 60.0 * minutes + seconds),
        _ => None,
    }
}
