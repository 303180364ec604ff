//! Bytes that are worked out once and then read many times.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use tempfile::SpooledTempFile;

use crate::{Bytes, Error, Input};

/// More than this goes to a temporary file, which the system removes when it is closed.
const MEMORY_BYTES: usize = 32 << 20;

/// Collects the bytes of a scratch file.
pub(crate) struct ScratchWriter {
    file: BufWriter<SpooledTempFile>,
    length: u64,
}

impl ScratchWriter {
    pub(crate) fn new() -> Self {
        Self { file: BufWriter::new(tempfile::spooled_tempfile(MEMORY_BYTES)), length: 0 }
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.length += bytes.len() as u64;
        self.file.write_all(bytes).map_err(Error::Scratch)
    }

    pub(crate) fn finish(self) -> Result<Arc<dyn Bytes>, Error> {
        let file = self.file.into_inner().map_err(|error| Error::Scratch(error.into_error()))?;
        Ok(Arc::new(Scratch { file: Mutex::new(file), length: self.length }))
    }
}

/// Gives `bytes` in a form that can seek cheaply. Packed bytes are copied to a scratch file for that.
pub(crate) fn seekable(bytes: &Arc<dyn Bytes>) -> Result<Arc<dyn Bytes>, Error> {
    if !bytes.is_packed() {
        return Ok(bytes.clone());
    }
    let (mut input, _) = bytes.clone().open()?;
    let mut copy = ScratchWriter::new();
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = input.read(&mut buffer)? {
        copy.write(&buffer[..count])?;
    }
    copy.finish()
}

struct Scratch {
    file: Mutex<SpooledTempFile>,
    length: u64,
}

impl Bytes for Scratch {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        let length = self.length;
        Ok((Box::new(ScratchReader { scratch: self, position: 0 }), length))
    }

    fn name(&self) -> String {
        String::new()
    }

    fn sibling(&self, _: &str) -> Option<Arc<dyn Bytes>> {
        None
    }
}

/// Readers share the one file, so each keeps its own position.
struct ScratchReader {
    scratch: Arc<Scratch>,
    position: u64,
}

impl Read for ScratchReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut file = self.scratch.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(out)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for ScratchReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.scratch.length.saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
