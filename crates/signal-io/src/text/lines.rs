//! A text file, a block of whole lines at a time.

use std::io::Read;
use std::sync::Arc;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::arrival::Flow;
use crate::{Bytes, Error};

/// The size of a block, and so the limit on a line. The shape and rate are settled from the first.
const BLOCK_BYTES: usize = 256 << 10;
/// The most that is taken from a pipe at a time.
const ARRIVING_BYTES: usize = 32 << 10;

/// Whole lines, each ended by `\n` unless the file ends first.
pub(super) struct LineBlock {
    pub(super) text: String,
    /// The number of its first line in the file, from 1.
    pub(super) first_line: usize,
}

pub(super) struct Lines {
    input: DecodeReaderBytes<Flow, Vec<u8>>,
    /// What has been read of the next block, as UTF-8.
    pending: Vec<u8>,
    next_line: usize,
    /// Whether bytes that are not text are replaced, in place of being an error.
    pub(super) is_forgiving: bool,
}

impl Lines {
    pub(super) fn open(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let (input, _) = bytes.clone().open()?;
        Ok(Self::of(Box::new(input)))
    }

    pub(super) fn of(input: Flow) -> Self {
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Self { input, pending: Vec::new(), next_line: 1, is_forgiving: false }
    }

    pub(super) fn next_block(&mut self) -> Result<Option<LineBlock>, Error> {
        let room = BLOCK_BYTES - self.pending.len();
        self.input.by_ref().take(room as u64).read_to_end(&mut self.pending)?;
        self.take_block(self.pending.len() < BLOCK_BYTES)
    }

    /// The lines that have come, as soon as there is one.
    pub(super) fn next_arrived(&mut self) -> Result<Option<LineBlock>, Error> {
        let mut bytes = [0; ARRIVING_BYTES];
        loop {
            let before = self.pending.len();
            let count = self.input.read(&mut bytes[..ARRIVING_BYTES.min(BLOCK_BYTES - before)])?;
            self.pending.extend_from_slice(&bytes[..count]);
            let has_line = end_of_last_line(&self.pending[before.saturating_sub(1)..]).is_some();
            if count == 0 || has_line || self.pending.len() == BLOCK_BYTES {
                return self.take_block(count == 0);
            }
        }
    }

    fn take_block(&mut self, has_ended: bool) -> Result<Option<LineBlock>, Error> {
        let first_line = self.next_line;
        let end = match self.pending.len() {
            0 => return Ok(None),
            length if has_ended => Some(length),
            _ => end_of_last_line(&self.pending),
        };
        let bytes = &self.pending[..end.unwrap_or(BLOCK_BYTES)];
        let decoded = if self.is_forgiving {
            delimited::decode(String::from_utf8_lossy(bytes).replace('\0', "?").as_bytes())
        } else {
            delimited::decode(bytes)
        };
        let text = decoded.map_err(|error| match error {
            delimited::Error::Encoding { line } => {
                delimited::Error::Encoding { line: first_line + line - 1 }
            }
            other => other,
        })?;
        let end = end.ok_or(Error::LongLine { line: first_line, limit: BLOCK_BYTES })?;
        self.pending.drain(..end);
        self.next_line += text.bytes().filter(|&byte| byte == b'\n').count();
        Ok(Some(LineBlock { text, first_line }))
    }
}

fn end_of_last_line(bytes: &[u8]) -> Option<usize> {
    // A carriage return at the very end may be the first half of a line's ending.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    bytes.iter().rposition(|byte| b"\n\r".contains(byte)).map(|at| at + 1)
}
