//! A text file, a block of whole lines at a time.

use std::io::Read;
use std::sync::Arc;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::{Bytes, Error, Input};

/// The size of a block, and so the limit on a line. The shape and rate are settled from the first.
const BLOCK_BYTES: usize = 256 << 10;

/// Whole lines, each ended by `\n` unless the file ends first.
pub(super) struct Block {
    pub(super) text: String,
    /// The number of its first line in the file, from 1.
    pub(super) first_line: usize,
}

pub(super) struct Lines {
    input: DecodeReaderBytes<Box<dyn Input>, Vec<u8>>,
    /// What has been read of the next block, as UTF-8.
    pending: Vec<u8>,
    next_line: usize,
}

impl Lines {
    pub(super) fn open(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let (input, _) = bytes.clone().open()?;
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Ok(Self { input, pending: Vec::new(), next_line: 1 })
    }

    pub(super) fn next_block(&mut self) -> Result<Option<Block>, Error> {
        let room = BLOCK_BYTES - self.pending.len();
        self.input.by_ref().take(room as u64).read_to_end(&mut self.pending)?;
        let first_line = self.next_line;
        let end = match self.pending.len() {
            0 => return Ok(None),
            BLOCK_BYTES => end_of_last_line(&self.pending),
            length => Some(length),
        };
        let decoded = delimited::decode(&self.pending[..end.unwrap_or(BLOCK_BYTES)]);
        let text = decoded.map_err(|error| match error {
            delimited::Error::Encoding { line } => {
                delimited::Error::Encoding { line: first_line + line - 1 }
            }
            other => other,
        })?;
        let end = end.ok_or(Error::LongLine { line: first_line, limit: BLOCK_BYTES })?;
        self.pending.drain(..end);
        self.next_line += text.bytes().filter(|&byte| byte == b'\n').count();
        Ok(Some(Block { text, first_line }))
    }
}

fn end_of_last_line(bytes: &[u8]) -> Option<usize> {
    // A carriage return at the very end may be the first half of a line's ending.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    bytes.iter().rposition(|byte| b"\n\r".contains(byte)).map(|at| at + 1)
}
