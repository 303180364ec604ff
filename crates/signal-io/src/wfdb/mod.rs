//! PhysioNet's WFDB records: a `.hea` header, signal files, and `.atr` annotations.

mod annotations;
mod header;
mod packing;
mod samples;
pub(crate) mod write;

use std::sync::Arc;

pub(crate) use annotations::{opens_as_predictions, parse as parse_annotations};
use dsp_core::{BlockSource, Header};
use header::Record;

use crate::bytes::read_all;
use crate::format::{Contents, Format, header_of};
use crate::{Bytes, Error};

const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_ANNOTATION_BYTES: u64 = 256 << 20;

pub(crate) struct Wfdb {
    bytes: Arc<dyn Bytes>,
    record: Arc<Record>,
}

impl Wfdb {
    pub(crate) fn open(bytes: Arc<dyn Bytes>) -> Result<Self, Error> {
        let text = read_all(&bytes, MAX_HEADER_BYTES)?;
        let record = header::parse(&delimited::text_of(&text))?;
        Ok(Self { bytes, record: record.into() })
    }

    fn annotation_file(&self) -> Option<Arc<dyn Bytes>> {
        let name = self.bytes.name();
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        ["atr", "ATR", "st"]
            .iter()
            .find_map(|ending| self.bytes.sibling(&format!("{stem}.{ending}")))
    }

    /// Lists the record's signal and annotation files, leaving out any that do not exist.
    pub(crate) fn files(&self) -> Vec<Arc<dyn Bytes>> {
        let names = self.record.signals.chunk_by(|a, b| a.file == b.file).map(|run| &run[0].file);
        names.filter_map(|name| self.bytes.sibling(name)).chain(self.annotation_file()).collect()
    }
}

impl Format for Wfdb {
    fn header(&self) -> Header {
        let channels = self.record.signals.iter().map(|signal| signal.info.clone());
        Header { has_annotations: self.annotation_file().is_some(), ..header_of(channels) }
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        Ok(Arc::new(samples::ChosenSignals::new(self, wanted)?))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        let mut contents = Contents::new(self.samples(wanted)?);
        contents.clock.start = self.record.start;
        if let Some(file) = self.annotation_file() {
            let bytes = read_all(&file, MAX_ANNOTATION_BYTES)?;
            contents.annotations = annotations::parse(&bytes, self.record.rate)?;
        }
        Ok(contents)
    }
}
