//! Reading a record's signal files a block at a time. A frame holds a moment of each signal in a file.

use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource};

use super::Wfdb;
use super::header::{Record, WfdbSignal};
use super::packing::Packing;
use crate::bytes::{LFS_MARK, read_start};
use crate::format::{BLOCK_SAMPLES, pick};
use crate::{Bytes, Error, Input};

/// The format that stores each sample's difference from the last.
const DIFFERENCES: u16 = 8;

/// One signal file.
struct SignalFile {
    name: String,
    bytes: Arc<dyn Bytes>,
    /// Bytes that precede its samples.
    offset: u64,
    packing: Packing,
    /// The numbers in a frame.
    width: usize,
    frames: usize,
}

impl SignalFile {
    /// The file that holds `signal`.
    fn open(wfdb: &Wfdb, signal: &WfdbSignal) -> Result<Self, Error> {
        let name = signal.file.clone();
        let missing = || Error::NotBeside(name.clone());
        let bytes = wfdb.bytes.sibling(&name).ok_or_else(missing)?;
        if read_start(&bytes, 32)?.starts_with(LFS_MARK) {
            return Err(Error::LfsPointer);
        }
        let signals: Vec<_> =
            wfdb.record.signals.iter().filter(|other| other.file == name).collect();
        let offset = signals[0].offset as u64;
        let packing = Packing::of(signals[0].format)?;
        let width = signals.iter().map(|signal| signal.per_frame).sum();
        let (_, length) = bytes.clone().open()?;
        let stored_frames = packing.numbers_in(length.saturating_sub(offset)) / width;
        let frames = wfdb.record.frames.unwrap_or(stored_frames);
        if frames > stored_frames {
            return Err(Error::CutOff);
        }
        Ok(Self { name, bytes, offset: offset.min(length), packing, width, frames })
    }
}

/// Some of a record's signals.
pub(super) struct ChosenSignals {
    record: Arc<Record>,
    /// Each signal's position in the header, and its file.
    wanted: Vec<(usize, Arc<SignalFile>)>,
}

impl ChosenSignals {
    pub(super) fn new(wfdb: &Wfdb, positions: &[usize]) -> Result<Self, Error> {
        let mut wanted: Vec<(usize, Arc<SignalFile>)> = Vec::new();
        for &position in positions {
            let signal = &wfdb.record.signals[position];
            let file = match wanted.iter().find(|(_, file)| file.name == signal.file) {
                Some((_, file)) => file.clone(),
                None => SignalFile::open(wfdb, signal)?.into(),
            };
            wanted.push((position, file));
        }
        Ok(Self { record: wfdb.record.clone(), wanted })
    }
}

impl BlockSource for ChosenSignals {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let mut files: Vec<FileReader> = Vec::new();
        for (slot, (position, file)) in pick(&self.wanted, channels).into_iter().enumerate() {
            let signal = SignalReader::new(&self.record, position, slot, file.frames);
            match files.iter_mut().find(|reader| Arc::ptr_eq(&reader.file, &file)) {
                Some(reader) => reader.signals.push(signal),
                None => {
                    let (input, _) = file.bytes.clone().open().map_err(Error::from)?;
                    files.push(FileReader { file, input, signals: vec![signal] });
                }
            }
        }
        let has_checksums = self.record.frames.is_some();
        Ok(Box::new(RecordReader { record: self.record.clone(), files, frame: 0, has_checksums }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let per_frame = |position: usize| self.record.signals[position].per_frame;
        Some(self.wanted.iter().map(|(at, file)| file.frames * per_frame(*at)).collect())
    }
}

struct RecordReader {
    record: Arc<Record>,
    files: Vec<FileReader>,
    /// The next frame. It always starts a group of bytes.
    frame: usize,
    /// Whether the checksums can be checked. They cover every frame, so that needs a stated number
    /// of frames, with none skipped.
    has_checksums: bool,
}

struct FileReader {
    file: Arc<SignalFile>,
    input: Box<dyn Input>,
    signals: Vec<SignalReader>,
}

impl FileReader {
    /// The stored numbers of `count` frames, from the one at `first`.
    fn numbers(&mut self, first: usize, count: usize) -> Result<Vec<i32>, Error> {
        let SignalFile { offset, packing, width, .. } = *self.file;
        self.input.seek(SeekFrom::Start(offset + packing.bytes_for(first * width)))?;
        let mut bytes = Vec::new();
        self.input.by_ref().take(packing.bytes_for(count * width)).read_to_end(&mut bytes)?;
        let mut numbers = packing.unpack(&bytes);
        if numbers.len() < count * width {
            return Err(Error::CutOff);
        }
        numbers.truncate(count * width);
        Ok(numbers)
    }
}

impl BlockReader for RecordReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let width: usize = self.files.iter().map(|reader| reader.file.width).sum();
        let step = BLOCK_SAMPLES.div_ceil(width.max(1)).next_multiple_of(Packing::WHOLE_GROUPS);
        let mut has_more = false;
        for reader in self.files.iter_mut().filter(|reader| self.frame < reader.file.frames) {
            let remaining = reader.file.frames - self.frame;
            let numbers = reader.numbers(self.frame, step.min(remaining))?;
            for state in &mut reader.signals {
                let signal = &self.record.signals[state.position];
                let out = &mut out[state.slot];
                state.convert(signal, &reader.file, &numbers, out);
                if remaining <= step {
                    state.finish(signal, self.has_checksums, out)?;
                }
            }
            has_more = true;
        }
        self.frame += step;
        Ok(has_more)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        let needs_its_start = |signal: &WfdbSignal| signal.format == DIFFERENCES || signal.skew > 0;
        if self.record.signals.iter().any(needs_its_start) {
            return Ok(0.0);
        }
        let shortest = self.files.iter().map(|reader| reader.file.frames).min().unwrap_or(0);
        let frames = ((seconds * self.record.rate) as usize).min(shortest);
        self.frame = frames - frames % Packing::WHOLE_GROUPS;
        self.has_checksums &= self.frame == 0;
        Ok(self.frame as f64 / self.record.rate)
    }
}

/// One signal, part of the way through its file.
struct SignalReader {
    /// Its position in the header, in the output, and in a frame.
    position: usize,
    slot: usize,
    place_in_frame: usize,
    level: i32,
    sum: i32,
    /// A skewed signal starts this many samples into the file. Its last sample makes up for them.
    skew_samples: usize,
    still_to_drop: usize,
}

impl SignalReader {
    fn new(record: &Record, position: usize, slot: usize, frames: usize) -> Self {
        let signal = &record.signals[position];
        let earlier = record.signals[..position].iter().filter(|other| other.file == signal.file);
        let last_sample = (frames * signal.per_frame).saturating_sub(1);
        let skew_samples = signal.skew.saturating_mul(signal.per_frame).min(last_sample);
        Self {
            position,
            slot,
            place_in_frame: earlier.map(|other| other.per_frame).sum(),
            level: signal.initial,
            sum: 0,
            skew_samples,
            still_to_drop: skew_samples,
        }
    }

    /// Appends its numbers in physical units. The mark for a missing sample becomes NaN.
    fn convert(
        &mut self,
        signal: &WfdbSignal,
        file: &SignalFile,
        numbers: &[i32],
        out: &mut Vec<f64>,
    ) {
        let start = out.len();
        for frame in numbers.chunks_exact(file.width) {
            for &number in &frame[self.place_in_frame..][..signal.per_frame] {
                let base = if signal.format == DIFFERENCES { self.level } else { 0 };
                self.level = base.wrapping_add(number);
                self.sum = self.sum.wrapping_add(self.level);
                let value = (f64::from(self.level) - signal.baseline) * signal.step;
                out.push(if Some(self.level) == file.packing.missing { f64::NAN } else { value });
            }
        }
        let dropped = self.still_to_drop.min(out.len() - start);
        out.drain(start..start + dropped);
        self.still_to_drop -= dropped;
    }

    fn finish(
        &self,
        signal: &WfdbSignal,
        has_checksums: bool,
        out: &mut Vec<f64>,
    ) -> Result<(), Error> {
        // Writers that compute no checksum put zero.
        let stated = signal.checksum.filter(|&sum| sum != 0 && has_checksums && signal.skew == 0);
        if stated.is_some_and(|stated| stated as u16 != self.sum as u16) {
            let name = &signal.info.name;
            return Err(Error::malformed(format!(
                "the samples of `{name}` do not match their checksum"
            )));
        }
        let last = out.last().copied().unwrap_or(0.0);
        out.resize(out.len() + self.skew_samples, last);
        Ok(())
    }
}
