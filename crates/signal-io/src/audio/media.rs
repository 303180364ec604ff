//! A file in the form that Symphonia reads.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::{Bytes, Error, Input};

/// Taggers add an ID3v1 tag of this size to the end of any file, where it spoils the last frame.
const TAG_BYTES: u64 = 128;

struct Media {
    input: Box<dyn Input>,
    position: u64,
    length: u64,
}

pub(super) fn stream(bytes: &Arc<dyn Bytes>) -> Result<MediaSourceStream<'static>, Error> {
    let (mut input, mut length) = bytes.clone().open()?;
    if let Some(tag_start) = length.checked_sub(TAG_BYTES) {
        let mut mark = [0; 3];
        input.seek(SeekFrom::Start(tag_start))?;
        input.read_exact(&mut mark)?;
        input.rewind()?;
        if &mark == b"TAG" {
            length = tag_start;
        }
    }
    Ok(MediaSourceStream::new(Box::new(Media { input, position: 0, length }), Default::default()))
}

impl Read for Media {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count =
            self.input.by_ref().take(self.length.saturating_sub(self.position)).read(out)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Media {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.input.seek(match to {
            SeekFrom::End(offset) => SeekFrom::Start(self.length.saturating_add_signed(offset)),
            other => other,
        })?;
        Ok(self.position)
    }
}

impl MediaSource for Media {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
