//! Writing the MIT annotation format.

use std::io::{self, Write};

use dsp_core::Annotation;

use super::annotations::{COMMENT, PREDICTIONS_COMMENT, RHYTHM, SKIP, SYMBOLS, TEXT, VALUE_BITS};
use crate::predicted_annotation::{PredictedAnnotation, UNFAMILIAR};

/// The rhythm of the time that has no decision.
const UNKNOWN_RHYTHM: &str = "(?";
/// Readers take a text's length from one byte.
const MAX_TEXT_BYTES: usize = 255;

/// Writes predicted `annotations`, which are in time order, for a recording of this `rate` and this many `seconds`.
///
/// An annotation with a duration is written as a change of rhythm, such as `(A`. An instant is a beat if its text is a beat's
/// symbol, and otherwise a comment. An unfamiliar beat has the note `unfamiliar input`. Anything else
/// that is unfamiliar is followed by that comment.
pub fn write_wfdb_predictions(
    annotations: &[PredictedAnnotation],
    rate: f64,
    seconds: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = Writer { out, time: 0 };
    // WFDB's programs read the opening comments only for as long as each starts with `#`.
    writer.mark(0, COMMENT, &format!("# {PREDICTIONS_COMMENT}"))?;
    writer.mark(0, COMMENT, &format!("## time resolution: {rate}"))?;
    let sample = |time: f64| (time * rate).round() as i64;
    for (index, PredictedAnnotation { annotation, unfamiliar }) in annotations.iter().enumerate() {
        let Annotation { onset, duration, text } = annotation;
        let start = sample(*onset);
        if *duration > 0.0 {
            writer.mark(start, RHYTHM, &format!("({}", text.trim_start_matches('(')))?;
            if *unfamiliar {
                writer.comment(start, UNFAMILIAR)?;
            }
            let end = sample(onset + duration);
            let next = annotations.get(index + 1).map_or(seconds, |next| next.annotation.onset);
            if sample(next) > end + 1 {
                writer.mark(end, RHYTHM, UNKNOWN_RHYTHM)?;
            }
        } else if Annotation::is_beat_symbol(text)
            && let Some(code) = SYMBOLS.find(&**text)
        {
            writer.mark(start, code as u16, if *unfamiliar { UNFAMILIAR } else { "" })?;
        } else {
            writer.comment(start, text)?;
            if *unfamiliar {
                writer.comment(start, UNFAMILIAR)?;
            }
        }
    }
    writer.word(0, 0)
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The sample of the last mark.
    time: i64,
}

impl Writer<'_> {
    fn word(&mut self, code: u16, value: u16) -> io::Result<()> {
        self.out.write_all(&(code << VALUE_BITS | value).to_le_bytes())
    }

    fn comment(&mut self, time: i64, text: &str) -> io::Result<()> {
        // A comment at the time 0 would be taken to describe the file.
        self.mark(time.max(1), COMMENT, text)
    }

    fn mark(&mut self, time: i64, code: u16, text: &str) -> io::Result<()> {
        let elapsed = i32::try_from(time.saturating_sub(self.time).max(0));
        let mut elapsed =
            elapsed.map_err(|_| io::Error::other("two annotations are too far apart for WFDB"))?;
        self.time += i64::from(elapsed);
        if elapsed >= 1 << VALUE_BITS {
            self.word(SKIP, 0)?;
            // The high word comes first.
            let [a, b, c, d] = elapsed.to_le_bytes();
            self.out.write_all(&[c, d, a, b])?;
            elapsed = 0;
        }
        self.word(code, elapsed as u16)?;
        if text.is_empty() {
            return Ok(());
        }
        let mut bytes = text.as_bytes()[..text.floor_char_boundary(MAX_TEXT_BYTES)].to_vec();
        self.word(TEXT, bytes.len() as u16)?;
        bytes.resize(bytes.len().next_multiple_of(2), 0);
        self.out.write_all(&bytes)
    }
}
