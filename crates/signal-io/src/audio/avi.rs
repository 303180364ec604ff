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
    /// The id of the chunks that hold the audio, such as `01wb`.
    audio_id: [u8; 4],
    current: Chunk,
    /// Bytes of `current` that are still unread.
    left: u64,
}

pub(super) fn open(mut riff: Riff) -> Result<Opened, Error> {
    let mut streams = 0u8;
    let mut is_audio = false;
    // Each stream has a header, `strh`, followed by its format, `strf`.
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
                let layout = pcm.layout;
                let decoder = Avi { riff, pcm, audio_id, current: chunk, left: 0 };
                return Ok((layout, Box::new(decoder)));
            }
            _ => riff.skip_chunk(chunk)?,
        }
    }
    Err(Error::NoAudio)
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
        let _list_type: [u8; 4] = riff.array()?;
    }
    Ok(None)
}

impl Decoder for Avi {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        while self.left == 0 {
            match next_leaf(&mut self.riff)? {
                None => {
                    self.riff.finish()?;
                    return Ok(false);
                }
                Some(chunk) if chunk.id == self.audio_id => {
                    self.current = chunk;
                    self.left = chunk.size;
                }
                Some(chunk) => self.riff.skip_chunk(chunk)?,
            }
        }
        self.pcm.read(&mut self.riff, &mut self.left, out)?;
        if self.left == 0 {
            self.riff.skip_padding(self.current)?;
        }
        Ok(true)
    }
}
