//! A signal as delimited text: a row for each sample, and a column for each channel. The header,
//! a time column and a column of labels are all optional.

mod clock;
mod roles;
mod rows;
mod shape;

use std::sync::Arc;

use dsp_core::Annotation;

use crate::biosignal::{Contents, Format, distinct, to_volts};
use crate::bytes::{read_all, read_start};
use crate::{Bytes, ChannelInfo, Error, Header, MAX_CHANNELS};
use roles::Role;
use shape::Shape;

const MAX_BYTES: u64 = 1 << 30;
/// The shape, and any rate, are settled from this much of the file.
const START_BYTES: u64 = 256 << 10;

pub(crate) struct Text {
    bytes: Arc<dyn Bytes>,
    shape: Shape,
    rate: f64,
    notes: Vec<String>,
}

/// The whole lines at the start of a file.
fn start_of(bytes: &Arc<dyn Bytes>) -> Result<String, Error> {
    let mut start = read_start(bytes, START_BYTES)?;
    if start.len() as u64 == START_BYTES {
        // In little-endian UTF-16, a zero byte completes the line's end.
        let end = start.iter().rposition(|byte| b"\n\r".contains(byte)).map_or(0, |at| at + 1);
        start.truncate(end + usize::from(start.get(end) == Some(&0) && end % 2 == 1));
    }
    Ok(delimited::decode(&start)?)
}

/// What a text file seems to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextKind {
    /// Rows of numbers with a time column, one column or no header, which a feature table never has.
    Signal,
    /// Named columns of numbers, which could be either.
    Numbers,
    /// Anything else.
    Other,
}

/// Judges a text file from its start.
pub fn text_kind(bytes: &Arc<dyn Bytes>) -> TextKind {
    let start = start_of(bytes).unwrap_or_default();
    let shape = Shape::find(&start);
    let names: Vec<&str> = shape.as_ref().map_or_else(
        |_| shape::first_cells(&start).collect(),
        |shape| shape.names.iter().map(String::as_str).collect(),
    );
    let lists_files = names.iter().any(|name| {
        ["id", "path", "file", "filename", "filepath", "name"].contains(&&*name.to_lowercase())
    });
    match &shape {
        _ if lists_files => TextKind::Other,
        _ if names.iter().any(|name| roles::of(name) == Role::Time) => TextKind::Signal,
        Ok(shape) if shape.channels.is_empty() => TextKind::Other,
        Ok(_) if names.len() == 1 || names.concat().is_empty() => TextKind::Signal,
        Ok(_) => TextKind::Numbers,
        Err(_) => TextKind::Other,
    }
}

impl Text {
    pub(crate) fn open(bytes: Arc<dyn Bytes>, stated: Option<f64>) -> Result<Self, Error> {
        let start = start_of(&bytes)?;
        let shape = Shape::find(&start)?;
        Error::limit("the number of channels", shape.channels.len() as u64, MAX_CHANNELS)?;
        let (mut notes, time) = (Vec::new(), shape.time);
        let stamps = time.map(|column| {
            Ok::<_, Error>((
                &shape.names[column],
                rows::read(&shape, &start, &[column])?.values.remove(0),
            ))
        });
        let derived = stamps.transpose()?.map(|(name, stamps)| clock::rate(name, &stamps));
        let rate = match (stated, derived) {
            (Some(stated), Some(Ok(derived))) if (derived / stated - 1.0).abs() > 0.01 => {
                notes.push(format!(
                    "its time column suggests {derived} Hz, and the stated {stated} Hz is used"
                ));
                stated
            }
            (Some(stated), _) => stated,
            (None, derived) => derived.unwrap_or(Err(Error::NoRate("")))?,
        };
        Ok(Self { bytes, shape, rate, notes })
    }

    /// A column's name and unit, from a header such as `Fp1 (uV)`.
    fn describe(&self, column: usize) -> (f64, ChannelInfo) {
        let header = &self.shape.names[column];
        let (name, unit) = header
            .strip_suffix([')', ']'])
            .and_then(|rest| rest.rsplit_once(['(', '[']))
            .unwrap_or((header, ""));
        let (factor, unit) = to_volts(unit);
        (factor, ChannelInfo { name: name.trim().into(), rate: self.rate, unit })
    }
}

impl Format for Text {
    fn header(&self) -> Header {
        Header {
            channels: distinct(self.shape.channels.iter().map(|&c| self.describe(c).1).collect()),
            is_audio: false,
        }
    }

    fn read(mut self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error> {
        let text = delimited::decode(&read_all(&self.bytes, MAX_BYTES)?)?;
        let columns: Vec<usize> =
            wanted.iter().map(|&index| self.shape.channels[index]).chain(self.shape.time).collect();
        let rows::Rows { values: mut samples, labels, subject, cut_short } =
            rows::read(&self.shape, &text, &columns)?;
        self.notes.extend(
            cut_short
                .map(|line| format!("its last row, line {line}, is cut short, and is left out")),
        );
        if !self.shape.set_aside.is_empty() {
            self.notes.push(format!(
                "these columns are not taken as channels: {}",
                self.shape.set_aside.join(", ")
            ));
        }
        let stamps = samples.split_off(wanted.len()).pop().unwrap_or_default();
        for (samples, &column) in samples.iter_mut().zip(&columns) {
            let (factor, _) = self.describe(column);
            samples.iter_mut().for_each(|sample| *sample *= factor);
        }
        let pieces = clock::pieces(&stamps, self.rate, &mut self.notes);
        let time = |sample: usize| {
            let offset = sample as f64 / self.rate;
            pieces[..pieces.partition_point(|piece| piece.offset <= offset)]
                .last()
                .map_or(offset, |p| p.start + offset - p.offset)
        };
        let annotation = |(rows, text): (std::ops::Range<usize>, &str)| Annotation {
            onset: time(rows.start),
            duration: time(rows.end - 1) + self.rate.recip() - time(rows.start),
            text: text.into(),
        };
        let annotations =
            labels.into_iter().filter(|(_, text)| !text.is_empty()).map(annotation).collect();
        Ok(Contents {
            samples,
            annotations,
            pieces,
            subject: subject.map(String::from),
            notes: self.notes,
        })
    }
}
