//! A signal as delimited text: a row for each sample, and a column for each channel. The header,
//! a time column and a column of labels are all optional.

mod cells;
mod clock;
mod columns;
mod kind;
mod lines;
mod preamble;
mod roles;
mod rows;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use cells::number;
pub(crate) use clock::Clock;
use dsp_core::{
    Annotation, BlockReader, BlockSource, ChannelInfo, Header, Multichannel, Piece, Signal,
};
pub use kind::{TextKind, text_kind};
use lines::{Block, Lines};
use rows::{Column, Rows};
use shape::Shape;

use crate::array::{Array, Number};
use crate::format::{Contents, Format, header_of, pick, to_volts};
use crate::scratch::ScratchWriter;
use crate::{Bytes, Error, MAX_CHANNELS, Moment};

const MAX_BYTES: u64 = 16 << 30;
/// A stated rate that is further than this share from the stamps' is noted.
const RATE_TOLERANCE: f64 = 0.01;
/// A device's stamps may be this share off the rate that it states.
const CLOCK_TOLERANCE: f64 = 0.1;

pub(crate) struct Text {
    bytes: Arc<dyn Bytes>,
    shape: Arc<Shape>,
    rate: f64,
    subject: Option<String>,
    notes: Vec<String>,
}

fn first_block(bytes: &Arc<dyn Bytes>) -> Result<Block, Error> {
    Lines::open(bytes)?.next_block()?.ok_or(Error::Empty)
}

/// The whole lines in the first 256 KiB of a text file.
pub fn start_of_text(bytes: &Arc<dyn Bytes>) -> Result<String, Error> {
    Ok(first_block(bytes)?.text)
}

/// When the signal in a text file starts, if it says.
pub(crate) fn stated_start(bytes: &Arc<dyn Bytes>) -> Option<Moment> {
    Shape::find(&start_of_text(bytes).ok()?).ok()?.stated.start
}

/// The rate that a file states above its rows, unless even stamps plainly show another.
fn own_rate(
    stated: Option<f64>,
    clock: Option<Clock<'_>>,
    notes: &mut Vec<String>,
) -> Result<f64, Error> {
    let Some(clock) = clock else { return stated.ok_or(Error::NoRate) };
    let Some(stated) = stated else { return clock.rate() };
    match clock.rate() {
        Ok(stamped) if (stamped / stated - 1.0).abs() > CLOCK_TOLERANCE && clock.is_even()? => {
            notes
                .push(format!("it states {stated} Hz, and its even time stamps show {stamped} Hz"));
            Ok(stamped)
        }
        _ => Ok(stated),
    }
}

impl Text {
    /// The rate is the one `given`, or else any stated above the rows, or else that of the stamps.
    pub(crate) fn open(bytes: Arc<dyn Bytes>, given: Option<f64>) -> Result<Self, Error> {
        Error::limit("the file's size in bytes", bytes.clone().open()?.1, MAX_BYTES)?;
        let start = first_block(&bytes)?;
        let shape = Arc::new(Shape::find(&start.text)?);
        Error::limit("the number of channels", shape.channels.len() as u64, MAX_CHANNELS)?;

        let mut rows = Rows::new(shape.clone(), Vec::from_iter(time_column(&shape)));
        let mut stamps = Vec::new();
        if shape.time.or(shape.subject).is_some() {
            rows.push(&start, &mut stamps)?;
            rows.finish(&mut stamps)?;
        }
        let mut notes = Vec::new();
        let stamps = Signal::new(stamps, 1.0)?;
        let clock = shape.time.map(|_| Clock { stamps: &stamps, unit: shape.time_unit });
        let own_rate = own_rate(shape.stated.rate, clock, &mut notes);
        if let (Some(given), &Ok(own)) = (given, &own_rate)
            && (own / given - 1.0).abs() > RATE_TOLERANCE
        {
            notes.push(format!("it suggests {own} Hz itself, and the given {given} Hz is used"));
        }
        let rate = given.map_or(own_rate, Ok)?;
        Ok(Self { bytes, shape, rate, subject: rows.subject, notes })
    }

    /// How to read a column, and what it is, from a name such as `Fp1 (uV)`.
    fn describe(&self, position: usize) -> (Column, ChannelInfo) {
        let heading = &self.shape.names[position];
        let bracketed = heading.strip_suffix([')', ']']).and_then(|h| h.rsplit_once(['(', '[']));
        let (name, unit) =
            bracketed.unwrap_or((heading, self.shape.stated.unit.as_deref().unwrap_or("")));
        let (factor, unit) = to_volts(unit);
        let info = ChannelInfo { name: name.trim().into(), rate: self.rate, unit };
        (Column { position, factor }, info)
    }

    fn columns(&self, wanted: &[usize]) -> Vec<Column> {
        wanted.iter().map(|&channel| self.describe(self.shape.channels[channel]).0).collect()
    }

    /// Parses the whole file once, so that later passes read plain numbers.
    fn parse_to_array(&self, columns: Vec<Column>) -> Result<(Array, Rows), Error> {
        let width = columns.len();
        let mut parser = Parser::open(&self.bytes, self.shape.clone(), columns)?;
        let mut scratch = ScratchWriter::new();
        while let Some(values) = parser.next_rows()? {
            let bytes: Vec<_> = values.into_iter().map(f64::to_le_bytes).collect();
            scratch.write(bytes.as_flattened())?;
        }
        let array = Array {
            bytes: scratch.finish()?,
            offset: 0,
            number: Number::F64,
            width,
            length: parser.rows.count,
            is_interleaved: true,
            rate: self.rate,
            factors: vec![1.0; width],
            wanted: Vec::new(),
        };
        Ok((array, parser.rows))
    }

    /// The annotation for a run of rows with one label.
    fn annotation(&self, rows: Range<usize>, text: String, pieces: &[Piece]) -> Annotation {
        let time = |row: usize| Piece::time_of(pieces, row as f64 / self.rate);
        let onset = time(rows.start);
        Annotation { onset, duration: time(rows.end - 1) + self.rate.recip() - onset, text }
    }
}

fn time_column(shape: &Shape) -> Option<Column> {
    shape.time.map(|position| Column { position, factor: 1.0 })
}

impl Format for Text {
    fn header(&self) -> Header {
        let channels = self.shape.channels.iter().map(|&position| self.describe(position).1);
        Header {
            has_annotations: self.shape.label.is_some(),
            may_have_gaps: self.shape.time.is_some(),
            subject: self.subject.clone(),
            ..header_of(channels)
        }
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        let columns = self.columns(wanted);
        Ok(Arc::new(Unparsed { bytes: self.bytes.clone(), shape: self.shape.clone(), columns }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let mut columns = self.columns(wanted);
        columns.extend(time_column(&self.shape));
        let (array, rows) = self.parse_to_array(columns)?;
        let stored = |wanted: Vec<usize>| Arc::new(Array { wanted, ..array.clone() });

        let mut notes = self.notes.clone();
        if let Some(line) = rows.cut_short {
            notes.push(format!("its last row, line {line}, is cut short, and is left out"));
        }
        if rows.without_samples > 0 {
            notes.push("its rows that hold a remark and no samples are passed over".into());
        }
        if !self.shape.set_aside.is_empty() {
            let names = self.shape.set_aside.join(", ");
            notes.push(format!("these columns are not taken as channels: {names}"));
        }
        let mut pieces = Vec::new();
        if self.shape.time.is_some() {
            let clock = [ChannelInfo::new("time", self.rate)];
            let stamps = Multichannel::streamed(clock, stored(vec![wanted.len()]));
            let stamps = &stamps.held_if_short()?.split()[0];
            pieces = Clock { stamps, unit: self.shape.time_unit }.pieces(&mut notes)?;
        }
        let labelled = rows.labels.into_iter().filter(|(_, text)| !text.is_empty());
        Ok(Contents {
            samples: stored((0..wanted.len()).collect()),
            annotations: labelled.map(|(run, text)| self.annotation(run, text, &pieces)).collect(),
            pieces,
            subject: rows.subject,
            notes,
            start: self.shape.stated.start,
            is_verified: !rows.has_missing,
        })
    }
}

/// Some columns of a file, parsed only as far as they are read.
struct Unparsed {
    bytes: Arc<dyn Bytes>,
    shape: Arc<Shape>,
    columns: Vec<Column>,
}

impl BlockSource for Unparsed {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        Ok(Box::new(Parser::open(&self.bytes, self.shape.clone(), pick(&self.columns, channels))?))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        None
    }
}

/// One pass over the text.
struct Parser {
    lines: Lines,
    rows: Rows,
    has_ended: bool,
}

impl Parser {
    fn open(
        bytes: &Arc<dyn Bytes>,
        shape: Arc<Shape>,
        columns: Vec<Column>,
    ) -> Result<Self, Error> {
        Ok(Self { lines: Lines::open(bytes)?, rows: Rows::new(shape, columns), has_ended: false })
    }

    /// The numbers of the next rows, one row after another.
    fn next_rows(&mut self) -> Result<Option<Vec<f64>>, Error> {
        if self.has_ended {
            return Ok(None);
        }
        let mut values = Vec::new();
        match self.lines.next_block()? {
            Some(block) => self.rows.push(&block, &mut values)?,
            None => {
                self.has_ended = true;
                self.rows.finish(&mut values)?;
            }
        }
        Ok(Some(values))
    }
}

impl BlockReader for Parser {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let Some(values) = self.next_rows()? else { return Ok(false) };
        let width = out.len();
        for (column, out) in out.iter_mut().enumerate() {
            out.extend(values.iter().skip(column).step_by(width));
        }
        Ok(true)
    }
}
