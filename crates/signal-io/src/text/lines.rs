//! A text file, a block of whole lines at a time.

use std::io::Read;
use std::sync::Arc;

use delimited::{TextDecoder, with_plain_endings};

use crate::arrival::Flow;
use crate::{Bytes, Error};

/// The size of a block, and so the limit on a line. The shape is settled from the first.
const BLOCK_BYTES: usize = 256 << 10;
/// The most that is read at a time.
const READ_BYTES: usize = 32 << 10;

/// Whole lines, each ended by `\n` unless the file ends first.
pub(super) struct LineBlock {
    pub(super) text: String,
    /// The number of its first line in the file, from 1.
    pub(super) first_line: usize,
}

pub(super) struct Lines {
    input: Flow,
    decoder: TextDecoder,
    /// What has been read of the next block.
    pending: String,
    has_ended: bool,
    next_line: usize,
}

impl Lines {
    pub(super) fn open(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let (input, _) = bytes.clone().open()?;
        Ok(Self::of(Box::new(input)))
    }

    pub(super) fn of(input: Flow) -> Self {
        let decoder = TextDecoder::default();
        Self { input, decoder, pending: String::new(), has_ended: false, next_line: 1 }
    }

    /// A full block of a file. It fails if any line is garbled.
    pub(super) fn next_block(&mut self) -> Result<Option<LineBlock>, Error> {
        while !self.has_ended && self.pending.len() < BLOCK_BYTES {
            self.read_more()?;
        }
        let whole_lines = self.whole_lines().unwrap_or(self.pending.len());
        let text = with_plain_endings(&self.pending[..whole_lines]);
        delimited::check_text(&text, self.next_line)?;
        self.take_block(text)
    }

    /// The lines that have come down a pipe, as soon as there is one. They may be garbled.
    pub(super) fn next_arrived(&mut self) -> Result<Option<LineBlock>, Error> {
        let mut has_line = false;
        while !has_line && !self.has_ended && self.pending.len() < BLOCK_BYTES {
            let searched = self.pending.len().saturating_sub(1);
            self.read_more()?;
            has_line = end_of_last_line(&self.pending.as_bytes()[searched..]).is_some();
        }
        let whole_lines = self.whole_lines().unwrap_or(0);
        self.take_block(with_plain_endings(&self.pending[..whole_lines]))
    }

    fn read_more(&mut self) -> Result<(), Error> {
        let mut bytes = [0; READ_BYTES];
        let room = READ_BYTES.min(BLOCK_BYTES - self.pending.len());
        let count = self.input.read(&mut bytes[..room])?;
        self.has_ended = count == 0;
        self.decoder.push(&bytes[..count], self.has_ended, &mut self.pending);
        Ok(())
    }

    /// The length of the pending lines that are whole, if there are any.
    fn whole_lines(&self) -> Option<usize> {
        if self.has_ended {
            return Some(self.pending.len());
        }
        end_of_last_line(self.pending.as_bytes())
    }

    /// Gives `text` as the block that stands for the whole lines, and moves on past those.
    fn take_block(&mut self, text: String) -> Result<Option<LineBlock>, Error> {
        let first_line = self.next_line;
        let too_long = Error::LongLine { line: first_line, limit: BLOCK_BYTES };
        self.pending.drain(..self.whole_lines().ok_or(too_long)?);
        self.next_line += text.bytes().filter(|&byte| byte == b'\n').count();
        Ok((!text.is_empty()).then_some(LineBlock { text, first_line }))
    }
}

fn end_of_last_line(bytes: &[u8]) -> Option<usize> {
    // A carriage return at the very end may be the first half of a line's ending.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    bytes.iter().rposition(|byte| b"\n\r".contains(byte)).map(|at| at + 1)
}
