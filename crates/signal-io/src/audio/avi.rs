//! The first audio stream of an AVI file, if it is uncompressed.
//!
//! Lists are entered as they come, with no recursion and no use of the index. That also reads the
//! further `RIFF` parts of a file over 1 GB.

use super::pcm::Pcm;
use super::riff::{Chunk, Riff};
use super::{Decoder, Opened};
use crate::Error;

/// Chunks name their stream with two digits.
const MAX_STREAMS: u64 = 100;

struct Avi {
    riff: Riff,
    pcm: Pcm,
    audio_id: [u8; 4],
    current: Chunk,
    left: u64,
}

pub(super) fn open(mut riff: Riff) -> Result<Opened, Error> {
    let (mut streams, mut is_audio) = (0u8, false);
    while let Some(chunk) = next_leaf(&mut riff)? {
        match &chunk.id {
            b"strh" => {
                streams += 1;
                Error::limit("the number of streams", streams.into(), MAX_STREAMS)?;
                is_audio = &riff.head(chunk)? == b"auds";
            }
            b"strf" if is_audio => {
                let pcm = Pcm::new(&riff.head(chunk)?, "AVI")?;
                let number = streams - 1;
                let audio_id = [b'0' + number / 10, b'0' + number % 10, b'w', b'b'];
                return Ok((
                    pcm.layout,
                    Box::new(Avi { riff, pcm, audio_id, current: chunk, left: 0 }),
                ));
            }
            _ => riff.pass(chunk)?,
        }
    }
    Err(Error::malformed("this AVI file has no audio stream"))
}

/// The next chunk that is not a list.
fn next_leaf(riff: &mut Riff) -> Result<Option<Chunk>, Error> {
    while let Some(chunk) = riff.next_chunk()? {
        if !matches!(&chunk.id, b"RIFF" | b"LIST") {
            return Ok(Some(chunk));
        }
        // A file written to a pipe leaves its lists' sizes at the maximum.
        if chunk.size > riff.left() && chunk.size != u64::from(u32::MAX) {
            return Err(Error::CutOff);
        }
        riff.array::<4>()?;
    }
    Ok(None)
}

impl Decoder for Avi {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        while self.left == 0 {
            match next_leaf(&mut self.riff)? {
                None => return self.riff.finish().map(|()| false),
                Some(chunk) if chunk.id == self.audio_id => {
                    (self.current, self.left) = (chunk, chunk.size);
                }
                Some(chunk) => self.riff.pass(chunk)?,
            }
        }
        self.pcm.read(&mut self.riff, &mut self.left, out)?;
        if self.left == 0 {
            self.riff.skip_padding(self.current)?;
        }
        Ok(true)
    }
}
