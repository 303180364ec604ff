//! A signal as delimited text: a row for each sample, and a column for each channel. The header,
//! a time column and a column of labels are all optional.

mod cells;
mod columns;
mod kind;
mod layout;
mod lines;
mod named_cells;
mod piped;
mod placed;
mod preamble;
mod roles;
mod rows;
mod shape;

use std::ops::Range;
use std::sync::Arc;

use dsp_core::{Annotation, BlockReader, BlockSource, ChannelInfo, Header};
pub use kind::{TextKind, text_kind};
use layout::{RateSource, TextLayout};
use lines::{LineBlock, Lines};
pub(crate) use piped::piped;
use placed::PlacedRows;
use rows::Rows;
use shape::{Column, Shape};

use crate::array::{Array, NumberType};
use crate::format::{Contents, Format, pick};
use crate::scratch::ScratchWriter;
use crate::stamps::{Fit, Ledger};
use crate::{Bytes, Error, Moment, WallClock, triggers};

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
        let mut text = Self { bytes, layout };
        // Exact stamps that start at a usual rate would show nothing more but their losses.
        let is_dated = text.layout.is_dated();
        let is_plain = |fit: Fit| fit.is_exact && fit.usual_rate(is_dated).is_some();
        if text.layout.rate_source == RateSource::Stamps
            && !text.layout.opening_fit.is_some_and(is_plain)
            && let Some(fit) = text.parse(&[], |_| Ok(()))?.fit
        {
            text.layout.rate = fit.nominal_rate(is_dated)?;
        }
        Ok(text)
    }

    /// Makes one pass, and shows `visit` the frames of the `wanted` channels, a block at a time.
    fn parse(
        &self,
        wanted: &[usize],
        mut visit: impl FnMut(&[f64]) -> Result<(), Error>,
    ) -> Result<Parsed, Error> {
        let shape = &self.layout.shape;
        let columns = [self.layout.columns(wanted), shape.clock_columns()].concat();
        let mut parser = Parser::open(&self.bytes, shape.clone(), columns)?;
        let mut placed = PlacedRows::new(&self.layout, wanted.len());
        let mut ledger = Ledger::new(self.layout.rate, shape.stated.start);
        let mut frames = Vec::new();
        while let Some(values) = parser.next_rows()? {
            frames.clear();
            placed.push(&values, parser.has_ended, &mut frames, |placing, _| ledger.add(placing));
            visit(&frames)?;
        }
        Ok(Parsed { rows: parser.rows, ledger, fit: placed.fit() })
    }

    /// The annotation for a run of rows with one label.
    fn annotation(&self, rows: Range<usize>, text: String, ledger: &Ledger) -> Annotation {
        let onset = ledger.time_of(rows.start);
        let end = ledger.time_of(rows.end - 1) + self.layout.rate.recip();
        Annotation { onset, duration: end - onset, text }
    }
}

/// What a pass over a whole file finds besides the samples.
struct Parsed {
    rows: Rows,
    ledger: Ledger,
    fit: Option<Fit>,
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

    /// Parses the whole file once, so that later passes read plain numbers.
    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let TextLayout { shape, rate, .. } = &self.layout;
        let mut scratch = ScratchWriter::new();
        let Parsed { rows, ledger, fit } = self.parse(wanted, |frames| {
            scratch.write(
                Vec::from_iter(frames.iter().map(|sample| sample.to_le_bytes())).as_flattened(),
            )
        })?;
        let array = Array {
            bytes: scratch.finish()?,
            offset: 0,
            number: NumberType::F64,
            width: wanted.len(),
            length: ledger.stored,
            is_interleaved: true,
            rate: *rate,
            factors: vec![1.0; wanted.len()],
            wanted: (0..wanted.len()).collect(),
        };

        let mut notes = [self.layout.notes.clone(), rows.notes(), ledger.notes()].concat();
        if fit.is_some_and(|fit| !fit.is_exact) {
            notes.push(format!("its time stamps are uneven, and its samples are taken as evenly spaced at {rate} Hz"));
        }
        let are_stamps_trusted = fit.map_or(Ok(false), |fit| self.layout.agrees_with(fit))?;
        let markers =
            shape.markers.iter().map(|&position| ChannelInfo::new(&shape.names[position], *rate));
        let time_of = |_: &ChannelInfo, row: usize| ledger.time_of(row);
        let labelled = rows.labels.into_iter().filter(|(_, text)| !text.is_empty());
        Ok(Contents {
            samples: Arc::new(array),
            annotations: labelled.map(|(run, text)| self.annotation(run, text, &ledger)).collect(),
            triggers: triggers::events(markers.zip(rows.triggers).collect(), time_of, &mut notes),
            subject: rows.subject,
            notes,
            is_verified: !rows.has_missing && !ledger.has_missing(),
            clock: if are_stamps_trusted {
                ledger.clock
            } else {
                WallClock::starting(shape.stated.start)
            },
            pieces: ledger.pieces,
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
