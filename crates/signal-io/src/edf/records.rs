//! Reading an EDF file's records, each of which holds a moment of every signal.

use std::io::{BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource};

use super::{Edf, EdfSignal};
use crate::format::{BLOCK_SAMPLES, pick};
use crate::{Error, Input};

/// One pass over the records, which fetches only the part of each that is needed.
pub(super) struct Records {
    input: BufReader<Box<dyn Input>>,
    remaining: u64,
    record_bytes: usize,
    needed: Range<usize>,
    record: Vec<u8>,
}

impl Records {
    /// `needed` are the places in a record that will be looked at.
    pub(super) fn open(edf: &Edf, needed: &[Range<usize>]) -> Result<Self, Error> {
        // Small records are read many at a time. Of large ones, little more than what is needed is read.
        let capacity = if edf.record_bytes <= 4096 { 1 << 16 } else { 1 << 13 };
        let mut input = BufReader::with_capacity(capacity, edf.bytes.clone().open()?.0);
        input.seek_relative(edf.header_bytes as i64)?;
        let start = needed.iter().map(|bytes| bytes.start).min().unwrap_or(0);
        let end = needed.iter().map(|bytes| bytes.end).max().unwrap_or(0);
        Ok(Self {
            input,
            remaining: if needed.is_empty() { 0 } else { edf.records },
            record_bytes: edf.record_bytes,
            needed: start..end,
            record: Vec::new(),
        })
    }

    /// The next record, up to the end of the part that is needed.
    pub(super) fn next(&mut self) -> Result<Option<&[u8]>, Error> {
        if self.remaining == 0 {
            return Ok(None);
        }
        self.remaining -= 1;
        self.record.resize(self.needed.end, 0);
        self.input.seek_relative(self.needed.start as i64)?;
        self.input.read_exact(&mut self.record[self.needed.start..])?;
        self.input.seek_relative((self.record_bytes - self.needed.end) as i64)?;
        Ok(Some(&self.record))
    }

    /// Passes over up to `count` records, and says how many.
    fn skip(&mut self, count: u64) -> Result<u64, Error> {
        let count = count.min(self.remaining);
        self.input.seek_relative((count * self.record_bytes as u64) as i64)?;
        self.remaining -= count;
        Ok(count)
    }
}

impl BlockSource for Edf {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let signals = pick(&self.signals, channels);
        let needed: Vec<_> = signals.iter().map(|signal| signal.bytes.clone()).collect();
        Ok(Box::new(SampleReader { records: Records::open(&self, &needed)?, signals, edf: self }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let in_record = |signal: &EdfSignal| signal.bytes.len() / self.sample_bytes;
        Some(self.signals.iter().map(|signal| in_record(signal) * self.records as usize).collect())
    }
}

struct SampleReader {
    edf: Arc<Edf>,
    signals: Vec<EdfSignal>,
    records: Records,
}

impl EdfSignal {
    /// Appends its physical values in one record.
    fn decode(&self, record: &[u8], sample_bytes: usize, out: &mut Vec<f64>) {
        let stored = &record[self.bytes.clone()];
        let physical = |digital: i32| self.gain * f64::from(digital & self.mask) + self.offset;
        if sample_bytes == 2 {
            let samples = stored.as_chunks().0.iter();
            out.extend(samples.map(|&bytes| physical(i16::from_le_bytes(bytes).into())));
        } else {
            let samples = stored.as_chunks().0.iter();
            out.extend(samples.map(|&[a, b, c]| physical(i32::from_le_bytes([0, a, b, c]) >> 8)));
        }
    }
}

impl BlockReader for SampleReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let mut count = 0;
        while count < BLOCK_SAMPLES
            && let Some(record) = self.records.next()?
        {
            for (signal, out) in self.signals.iter().zip(&mut *out) {
                signal.decode(record, self.edf.sample_bytes, out);
                count += signal.bytes.len() / self.edf.sample_bytes;
            }
        }
        Ok(count > 0)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        let skipped = self.records.skip((seconds / self.edf.record_seconds) as u64)?;
        Ok(skipped as f64 * self.edf.record_seconds)
    }
}
