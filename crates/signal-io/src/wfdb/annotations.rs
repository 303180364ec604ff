//! The MIT annotation format: 16-bit words, each a 6-bit code and 10 bits of elapsed time.

use std::collections::HashMap;

use dsp_core::Annotation;

use crate::Error;
use crate::marks::last_until_next;
use crate::predicted_annotation::UNFAMILIAR;

/// The symbol of each code. A space stands for a code that has none.
pub(super) const SYMBOLS: &str = " NLRaVFJASEj/Q~ | sT*D\"=pB^t+u?![]en@xf()r";
const NOT_AN_ANNOTATION: u16 = 0;
pub(super) const COMMENT: u16 = 22;
pub(super) const RHYTHM: u16 = 28;
/// The next four bytes hold an interval too long for one word.
pub(super) const SKIP: u16 = 59;
const SET_NUMBER: u16 = 60;
const SET_SUBTYPE: u16 = 61;
const SET_CHANNEL: u16 = 62;
/// Text for the last annotation follows.
pub(super) const TEXT: u16 = 63;

/// The comment that opens a file of predictions. It describes the file, and is not an event.
pub(super) const PREDICTIONS_COMMENT: &str = "Predicted by bispec";

/// The low bits of a word, which hold its value. The rest hold its code.
pub(super) const VALUE_BITS: u16 = 10;
/// A stated time resolution is ignored unless it is above this many ticks a second.
const MIN_TICK_RATE: f64 = 1e-3;

/// An annotation as the file stores it.
struct Mark {
    /// In ticks from the record's start.
    time: i64,
    code: u16,
    text: String,
}

impl Mark {
    /// The ticks a second, if this mark states them.
    fn tick_rate(&self) -> Option<f64> {
        self.text.strip_prefix("## time resolution:")?.trim().parse().ok()
    }

    /// False for a placeholder, and for a comment that describes the file itself or doubts a prediction.
    fn is_event(&self) -> bool {
        let describes_file = self.code == COMMENT
            && (self.text.starts_with("## ") || self.text.ends_with(PREDICTIONS_COMMENT));
        let is_doubt = self.code == COMMENT && self.text == UNFAMILIAR;
        self.code != NOT_AN_ANNOTATION && !describes_file && !is_doubt
    }

    fn symbol(&self) -> String {
        match SYMBOLS.chars().nth(self.code.into()) {
            None | Some(' ') => format!("code {}", self.code),
            Some(symbol) => symbol.into(),
        }
    }
}

/// Whether a file that starts with these bytes opens with the comment of a file of predictions.
pub(crate) fn opens_as_predictions(start: &[u8]) -> bool {
    let [0, 0x58, length, 0xFC, text @ ..] = start else { return false };
    let comment = text.get(..usize::from(*length)).unwrap_or_default();
    comment.ends_with(PREDICTIONS_COMMENT.as_bytes())
}

/// Removes the comments that define codes of the file's own, and gives each code's symbol.
fn take_definitions(marks: &mut Vec<Mark>) -> HashMap<u16, String> {
    let position = |text: &str| marks.iter().position(|mark| mark.text == text);
    let Some((first, last)) =
        position("## annotation type definitions").zip(position("## end of definitions"))
    else {
        return HashMap::new();
    };
    let definition = |mark: Mark| {
        let mut words = mark.text.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next()?.into()))
    };
    marks.drain(first..last.max(first)).filter_map(definition).collect()
}

/// A beat's text is its symbol, and a comment's is what it says. A change of rhythm has the rhythm's
/// name, such as `(AFIB`, and lasts until the next change. So do comments that are sleep stages.
/// Times count frames at `rate`, unless the file says otherwise.
pub(crate) fn parse(bytes: &[u8], rate: f64) -> Result<Vec<Annotation>, Error> {
    let mut marks = read_marks(bytes)?;
    let defined_symbols = take_definitions(&mut marks);
    let stated_rate = marks.iter().find_map(Mark::tick_rate);
    let tick_rate = stated_rate.filter(|&ticks| ticks > MIN_TICK_RATE).unwrap_or(rate);

    // Going backwards, each rhythm's end is known by the time that its start is reached.
    let mut annotations = Vec::new();
    let mut comments = Vec::new();
    let mut rhythm_end = f64::INFINITY;
    for mark in marks.into_iter().rev().filter(Mark::is_event) {
        let onset = mark.time as f64 / tick_rate;
        if mark.code == RHYTHM && !mark.text.is_empty() {
            annotations.push(Annotation { onset, duration: rhythm_end - onset, text: mark.text });
            rhythm_end = onset;
        } else if mark.code == COMMENT && !mark.text.is_empty() {
            comments.push(Annotation { onset, duration: 0.0, text: mark.text });
        } else {
            let text = defined_symbols.get(&mark.code).cloned().unwrap_or_else(|| mark.symbol());
            annotations.push(Annotation { onset, duration: 0.0, text });
        }
    }
    annotations.reverse();
    comments.reverse();
    // A stage may be followed by the codes of what happened in it.
    let stage = |comment: &Annotation| {
        comment.text.split(' ').next().filter(|word| sleep_stage::is_score(word)).map(String::from)
    };
    if 10 * comments.iter().filter_map(stage).count() >= 9 * comments.len() {
        last_until_next(&mut comments);
        for comment in &mut comments {
            comment.text = stage(comment).unwrap_or(comment.text.clone());
        }
    }
    annotations.extend(comments);
    annotations.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    Ok(annotations)
}

fn read_marks(mut bytes: &[u8]) -> Result<Vec<Mark>, Error> {
    let mut marks: Vec<Mark> = Vec::new();
    let mut time = 0i64;
    while let Some((word, rest)) = bytes.split_first_chunk() {
        bytes = rest;
        let word = u16::from_le_bytes(*word);
        let code = word >> VALUE_BITS;
        let value = usize::from(word % (1 << VALUE_BITS));
        match code {
            // A word of zero ends the file.
            NOT_AN_ANNOTATION if value == 0 => break,
            SKIP => {
                let Some(&[a, b, c, d]) = bytes.split_off(..4) else {
                    return Err(Error::CutOff);
                };
                // The high word comes first.
                time += i64::from(i32::from_le_bytes([c, d, a, b]));
            }
            TEXT => {
                let padded = bytes.split_off(..value.next_multiple_of(2)).ok_or(Error::CutOff)?;
                let text = delimited::text_of(&padded[..value]);
                if let Some(mark) = marks.last_mut() {
                    mark.text = text.trim_matches(['\0', ' ']).into();
                }
            }
            SET_NUMBER | SET_SUBTYPE | SET_CHANNEL => {}
            _ => {
                time += value as i64;
                marks.push(Mark { time, code, text: String::new() });
            }
        }
    }
    Ok(marks)
}
