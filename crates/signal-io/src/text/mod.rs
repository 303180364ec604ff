//! A signal as delimited text: a row for each sample, and a column for each channel. The header,
//! a time column and a column of labels are all optional.

mod cells;
mod clock;
mod columns;
mod kind;
mod layout;
mod lines;
mod piped;
mod preamble;
mod roles;
mod rows;
mod shape;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use clock::Clock;
use dsp_core::{Annotation, BlockReader, BlockSource, ChannelInfo, Header, Multichannel, Piece};
pub use kind::{TextKind, text_kind};
use layout::TextLayout;
use lines::{LineBlock, Lines};
pub(crate) use piped::piped;
use rows::Rows;
use shape::{Column, Shape};

use crate::array::{Array, NumberType};

use crate::format::{Contents, Format, pick};
use crate::scratch::ScratchWriter;
use crate::{Bytes, Error, Moment};

const MAX_BYTES: u64 = 16 << 30;

pub(crate) struct Text {
    bytes: Arc<dyn Bytes>,
    layout: TextLayout,
}

fn first_block(bytes: &Arc<dyn Bytes>) -> Result<LineBlock, Error> {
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

impl Text {
    /// The rate is the one `given`, or else any stated above the rows, or else that of the stamps.
    pub(crate) fn open(bytes: Arc<dyn Bytes>, given: Option<f64>) -> Result<Self, Error> {
        Error::limit("the file's size in bytes", bytes.clone().open()?.1, MAX_BYTES)?;
        let layout = TextLayout::find(&first_block(&bytes)?, given, false)?;
        Ok(Self { bytes, layout })
    }

    /// Parses the whole file once, so that later passes read plain numbers.
    fn parse_to_array(&self, columns: Vec<Column>) -> Result<(Array, Rows), Error> {
        let width = columns.len();
        let mut parser = Parser::open(&self.bytes, self.layout.shape.clone(), columns)?;
        let mut scratch = ScratchWriter::new();
        while let Some(values) = parser.next_rows()? {
            let bytes: Vec<_> = values.into_iter().map(f64::to_le_bytes).collect();
            scratch.write(bytes.as_flattened())?;
        }
        let array = Array {
            bytes: scratch.finish()?,
            offset: 0,
            number: NumberType::F64,
            width,
            length: parser.rows.count,
            is_interleaved: true,
            rate: self.layout.rate,
            factors: vec![1.0; width],
            wanted: Vec::new(),
        };
        Ok((array, parser.rows))
    }

    /// The annotation for a run of rows with one label.
    fn annotation(&self, rows: Range<usize>, text: String, pieces: &[Piece]) -> Annotation {
        let time = |row: usize| Piece::time_of(pieces, row as f64 / self.layout.rate);
        let onset = time(rows.start);
        Annotation { onset, duration: time(rows.end - 1) + self.layout.rate.recip() - onset, text }
    }
}

impl Format for Text {
    fn header(&self) -> Header {
        self.layout.header()
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        let columns = self.layout.columns(wanted);
        Ok(Arc::new(Unparsed {
            bytes: self.bytes.clone(),
            shape: self.layout.shape.clone(),
            columns,
        }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let mut columns = self.layout.columns(wanted);
        columns.extend(self.layout.shape.time_column());
        let (array, rows) = self.parse_to_array(columns)?;
        let stored = |wanted: Vec<usize>| Arc::new(Array { wanted, ..array.clone() });

        let mut notes = self.layout.notes.clone();
        notes.extend(rows.notes());
        let mut pieces = Vec::new();
        if self.layout.shape.time.is_some() {
            let clock = [ChannelInfo::new("time", self.layout.rate)];
            let stamps = Multichannel::streamed(clock, stored(vec![wanted.len()]));
            let stamps = &stamps.held_if_short()?.split()[0];
            pieces = Clock { stamps, unit: self.layout.shape.time_unit }.pieces(&mut notes)?;
        }
        let labelled = rows.labels.into_iter().filter(|(_, text)| !text.is_empty());
        Ok(Contents {
            samples: stored((0..wanted.len()).collect()),
            annotations: labelled.map(|(run, text)| self.annotation(run, text, &pieces)).collect(),
            pieces,
            subject: rows.subject,
            notes,
            clock: crate::WallClock::starting(self.layout.shape.stated.start),
            triggers: Vec::new(),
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
