//! The annotations of EDF+, which also tell when each record starts.

use dsp_core::{Annotation, Piece};

use super::records::Records;
use super::{Edf, text};
use crate::Error;

/// The bytes that end an onset before a duration, a text, and a whole list.
const BEFORE_DURATION: u8 = 21;
const END_OF_TEXT: u8 = 20;
const END_OF_LIST: u8 = 0;
/// A record that starts further than this from when it is due follows a gap, in seconds.
const SLACK: f64 = 1e-6;

impl Edf {
    /// The annotations, and the pieces that follow a gap. No sample is decoded.
    pub(crate) fn annotations_and_pieces(&self) -> Result<(Vec<Annotation>, Vec<Piece>), Error> {
        let mut records = Records::open(self, &self.annotation_bytes)?;
        let mut annotations = Vec::new();
        let mut pieces = Vec::new();
        let mut origin = None;
        let mut due = 0.0;
        for index in 0u64.. {
            let Some(record) = records.next()? else { break };
            let Some(onset) = self.read_record(record, &mut annotations)? else { continue };
            let start = onset - *origin.get_or_insert(onset);
            if self.is_discontinuous && (start - due).abs() > SLACK {
                pieces.push(Piece { start, offset: index as f64 * self.record_seconds });
            }
            due = start + self.record_seconds;
        }
        // With no signals, the first list may be an annotation, and times stay as they are.
        if let Some(origin) = origin.filter(|_| !self.signals.is_empty()) {
            for annotation in &mut annotations {
                annotation.onset -= origin;
            }
        }
        Ok((annotations, pieces))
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
    for text in parts.map(text).filter(|text| !text.is_empty()) {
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
