//! The chunks of WAV and AVI. Every length that a file claims is checked here.

use std::io::{self, BufReader, Read};

use crate::{Error, Input};

/// Bytes in a chunk's header.
const HEADER_BYTES: u64 = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Chunk {
    pub(super) id: [u8; 4],
    /// As claimed, and not yet checked.
    pub(super) size: u64,
}

pub(super) struct Riff {
    input: BufReader<Box<dyn Input>>,
    left: u64,
}

impl Riff {
    pub(super) fn new(input: Box<dyn Input>, length: u64) -> Self {
        Self { input: BufReader::new(input), left: length }
    }

    /// Bytes from here to the end of the file.
    pub(super) fn left(&self) -> u64 {
        self.left
    }

    /// Reads a chunk's header, or returns `None` at the end of the file.
    pub(super) fn next_chunk(&mut self) -> Result<Option<Chunk>, Error> {
        if self.left < HEADER_BYTES {
            return Ok(None);
        }
        let id = self.array()?;
        let size = u32::from_le_bytes(self.array()?);
        Ok(Some(Chunk { id, size: size.into() }))
    }

    /// Reads the next `N` bytes.
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        self.read(&mut bytes)?;
        Ok(bytes)
    }

    pub(super) fn read(&mut self, out: &mut [u8]) -> Result<(), Error> {
        self.left = self.left.checked_sub(out.len() as u64).ok_or(Error::CutOff)?;
        Ok(self.input.read_exact(out)?)
    }

    /// What follows the bytes that have been read.
    pub(super) fn into_rest(self) -> impl Read + Send + Sync {
        self.input
    }

    /// The first `N` bytes of `chunk`, padded with zeros. The rest is skipped.
    pub(super) fn head<const N: usize>(&mut self, chunk: Chunk) -> Result<[u8; N], Error> {
        let mut bytes = [0; N];
        let taken = chunk.size.min(N as u64);
        self.read(&mut bytes[..taken as usize])?;
        self.skip(chunk.size - taken)?;
        self.skip_padding(chunk)?;
        Ok(bytes)
    }

    /// Skips the body of a chunk whose header has been read.
    pub(super) fn skip_chunk(&mut self, chunk: Chunk) -> Result<(), Error> {
        self.skip(chunk.size)?;
        self.skip_padding(chunk)
    }

    /// Skips the byte that follows a chunk of odd size. Some writers leave it out, so a letter
    /// there is taken to begin the next chunk.
    pub(super) fn skip_padding(&mut self, chunk: Chunk) -> Result<(), Error> {
        let next = io::BufRead::fill_buf(&mut self.input)?.first().copied();
        let padded = next.is_some_and(|byte| !byte.is_ascii_alphanumeric());
        self.skip(u64::from(chunk.size % 2 == 1 && padded))
    }

    /// Reads to the end, so that an archive can verify its checksum.
    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.left = 0;
        io::copy(&mut self.input, &mut io::sink())?;
        Ok(())
    }

    fn skip(&mut self, count: u64) -> Result<(), Error> {
        self.left = self.left.checked_sub(count).ok_or(Error::CutOff)?;
        Ok(self.input.seek_relative(count as i64)?)
    }
}
