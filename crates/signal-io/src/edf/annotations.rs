//! The annotations of EDF+, which also tell when each record starts.

use dsp_core::{Annotation, Piece};

use super::records::Records;
use super::{Edf, text};
use crate::{Error, Moment};

/// The bytes that end an onset before a duration, a text, and a whole list.
const BEFORE_DURATION: u8 = 21;
const END_OF_TEXT: u8 = 20;
const END_OF_LIST: u8 = 0;
/// Onsets may be rounded by this many seconds. A record that starts further from when it is due,
/// or half a record from it, follows a gap.
pub(super) const SLACK: f64 = 0.011;
/// MNE puts this between an annotation's text and a channel that it is about.
const BEFORE_CHANNEL: &str = "@@";

/// A file's annotations, gaps and start time.
pub(crate) struct Timing {
    pub(crate) annotations: Vec<Annotation>,
    /// The pieces that follow a gap.
    pub(crate) pieces: Vec<Piece>,
    /// What the times count from.
    pub(crate) start: Option<Moment>,
}

impl Edf {
    /// Reads the annotations, gaps and start time, without decoding any sample.
    pub(crate) fn timing(&self) -> Result<Timing, Error> {
        let mut records = Records::open(self, &self.annotation_bytes)?;
        let mut annotations = Vec::new();
        let mut pieces: Vec<Piece> = Vec::new();
        let mut origin = None;
        let slack = SLACK.min(self.record_seconds / 2.0);
        let mut due = 0.0;
        for index in 0u64.. {
            let Some(record) = records.next()? else { break };
            let Some(onset) = self.read_record(record, &mut annotations)? else { continue };
            let start = onset - *origin.get_or_insert(onset);
            if self.is_discontinuous && (start - due).abs() > slack {
                pieces.push(Piece { start, offset: index as f64 * self.record_seconds });
            }
            due = start + self.record_seconds;
        }
        // With no signals, the first list may be an annotation, and times stay as they are.
        let origin = if self.signals.is_empty() { 0.0 } else { origin.unwrap_or(0.0) };
        for annotation in &mut annotations {
            annotation.onset -= origin;
            if let Some((text, _)) = annotation.text.split_once(BEFORE_CHANNEL) {
                annotation.text = text.into();
            }
        }
        annotations.dedup();
        Ok(Timing { annotations, pieces, start: self.start.map(|start| start.plus(origin)) })
    }

    /// Adds a record's annotations, and gives the onset of its first list: when the record starts.
    fn read_record(
        &self,
        record: &[u8],
        found: &mut Vec<Annotation>,
    ) -> Result<Option<f64>, Error> {
        let mut first_onset = None;
        for bytes in &self.annotation_bytes {
            let lists = record[bytes.clone()].split(|&byte| byte == END_OF_LIST);
            for list in lists.filter(|list| !list.is_empty()) {
                first_onset.get_or_insert(read_list(list, found)?);
            }
        }
        Ok(first_onset)
    }
}

/// Reads an onset, perhaps a duration, and any number of texts. Gives the onset.
fn read_list(list: &[u8], found: &mut Vec<Annotation>) -> Result<f64, Error> {
    let mut parts = list.split(|&byte| byte == END_OF_TEXT);
    let mut times = parts.next().unwrap_or_default().split(|&byte| byte == BEFORE_DURATION);
    let onset = seconds(times.next().unwrap_or_default())?;
    let duration = seconds(times.next().unwrap_or_default())?;
    let texts = parts.map(|part| delimited::text_of(part).trim().to_owned());
    for text in texts.filter(|text| !text.is_empty()) {
        found.push(Annotation { onset, duration, text });
    }
    Ok(onset)
}

/// A time that is left out is 0.
fn seconds(bytes: &[u8]) -> Result<f64, Error> {
    let text = text(bytes);
    if text.is_empty() {
        return Ok(0.0);
    }
    let time = text.parse().ok().filter(|time: &f64| time.is_finite());
    time.ok_or_else(|| Error::malformed("an annotation's time is not a number"))
}
