//! PhysioNet's WFDB records: a `.hea` header, signal files, and `.atr` annotations.

mod annotations;
mod header;
mod samples;

use std::io::Read;
use std::sync::Arc;

use crate::biosignal::{Contents, Format, MAX_SAMPLES, check_size, distinct};
use crate::bytes::read_all;
use crate::{Bytes, Error, Header};
use header::{Record, Signal};

const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_ANNOTATION_BYTES: u64 = 256 << 20;

pub(crate) struct Wfdb {
    bytes: Arc<dyn Bytes>,
    record: Record,
}

impl Wfdb {
    pub(crate) fn open(bytes: Arc<dyn Bytes>) -> Result<Self, Error> {
        let record = header::parse(&String::from_utf8_lossy(&read_all(&bytes, MAX_HEADER_BYTES)?))?;
        Ok(Self { bytes, record })
    }

    fn annotation_file(&self) -> Option<Arc<dyn Bytes>> {
        let name = self.bytes.name();
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        ["atr", "ATR"].iter().find_map(|ending| self.bytes.sibling(&format!("{stem}.{ending}")))
    }

    /// Those of its signal and annotation files that exist.
    pub(crate) fn files(&self) -> Vec<Arc<dyn Bytes>> {
        let names = self.record.signals.chunk_by(|a, b| a.file == b.file).map(|run| &run[0].file);
        names.filter_map(|name| self.bytes.sibling(name)).chain(self.annotation_file()).collect()
    }

    /// The stored numbers of one file, frame after frame, and the number in a frame.
    fn stored(&self, file: &str) -> Result<(Vec<i32>, usize), Error> {
        let signals: Vec<&Signal> =
            self.record.signals.iter().filter(|signal| signal.file == file).collect();
        let missing = || Error::malformed(format!("its signal file {file} is not beside it"));
        let (mut input, length) = self.bytes.sibling(file).ok_or_else(missing)?.open()?;
        Error::limit("a signal file's size in bytes", length, 2 * MAX_SAMPLES)?;
        let mut bytes = Vec::new();
        input.read_to_end(&mut bytes)?;
        if bytes.starts_with(crate::bytes::LFS_MARK) {
            return Err(Error::LfsPointer);
        }
        let mut values =
            samples::unpack(signals[0].format, bytes.get(signals[0].offset..).unwrap_or_default())?;
        let width: usize = signals.iter().map(|signal| signal.per_frame).sum();
        let frames = self.record.frames.unwrap_or(values.len() / width);
        if frames > values.len() / width {
            return Err(Error::CutOff);
        }
        values.truncate(frames * width);
        Ok((values, width))
    }
}

impl Format for Wfdb {
    fn header(&self) -> Header {
        Header {
            channels: distinct(
                self.record.signals.iter().map(|signal| signal.info.clone()).collect(),
            ),
            is_audio: false,
        }
    }

    fn read(self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error> {
        let (all, frames) = (&self.record.signals, self.record.frames.unwrap_or(0) as u64);
        check_size(wanted.iter().map(|&index| frames.saturating_mul(all[index].per_frame as u64)))?;
        let (mut contents, mut open) = (Contents::default(), None::<(&str, (Vec<i32>, usize))>);
        for &index in wanted {
            let signal = &all[index];
            let file = match open.take().filter(|(file, _)| *file == signal.file) {
                Some(file) => file,
                None => (&*signal.file, self.stored(&signal.file)?),
            };
            let (_, (values, width)) = open.insert(file);
            let first: usize = all[..index]
                .iter()
                .filter(|other| other.file == signal.file)
                .map(|other| other.per_frame)
                .sum();
            let own = values
                .chunks_exact(*width)
                .flat_map(|frame| &frame[first..first + signal.per_frame]);
            contents.samples.push(samples::physical(
                signal,
                own.copied(),
                self.record.frames.is_some(),
            )?);
        }
        if let Some(file) = self.annotation_file() {
            contents.annotations =
                annotations::parse(&read_all(&file, MAX_ANNOTATION_BYTES)?, self.record.rate)?;
        }
        Ok(contents)
    }
}
