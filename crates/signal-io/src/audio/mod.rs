//! Audio files, as a stream of interleaved samples.

mod avi;
mod codec;
mod compressed;
mod heard;
mod matroska;
mod media;
mod mp4;
mod pcm;
mod piped;
mod riff;
mod telephone;
mod wav;

use std::io::{Read, Seek};
use std::sync::Arc;

use dsp_core::{ChannelInfo, Header, Piece};

use crate::bytes::read_start;
use crate::format::header_of;
use crate::{Bytes, Error, MAX_CHANNELS};
pub use piped::RawPcm;
pub(crate) use piped::{piped_raw, piped_wav};
use riff::Riff;
pub use telephone::TelephoneWav;
pub use wav::write_wav;

const MAX_RATE: u64 = 2_000_000;
/// Enough of a file's start to hold any signature.
const SIGNATURE_BYTES: u64 = 64;

/// Formats that are recognised only to name them in an error: offset, signature and name.
const UNSUPPORTED: [(usize, &[u8], &str); 6] = [
    (0, b"RIFX", "big-endian WAV (RIFX)"),
    (0, b"riff", "Wave64"),
    (0, b".snd", "Sun AU"),
    (0, b"NIST_1A", "NIST SPHERE"),
    (0, b"#!AMR", "AMR"),
    (0, b"\x30\x26\xb2\x75", "Windows Media"),
];

/// A stream's sample rate and number of channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(crate) rate: u32,
    pub(crate) channels: usize,
}

impl Layout {
    fn new(rate: u32, channels: usize) -> Result<Self, Error> {
        if rate == 0 || channels == 0 {
            return Err(Error::malformed(format!("it states {channels} channels at {rate} Hz")));
        }
        Error::limit("the number of channels", channels as u64, MAX_CHANNELS)?;
        Error::limit("the sample rate", rate.into(), MAX_RATE)?;
        Ok(Self { rate, channels })
    }

    /// The header of a file with this layout. Its channels are numbered.
    pub(crate) fn header(self) -> Header {
        let channels = vec![ChannelInfo::new("", self.rate.into()); self.channels];
        Header { is_audio: true, ..header_of(channels) }
    }
}

pub(crate) trait Decoder: Send {
    /// Replaces the contents of `out` with the next whole frames. Returns `false` at the end.
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error>;

    /// The pieces of what has been decoded so far.
    fn pieces(&self) -> Vec<Piece> {
        vec![Piece::default()]
    }

    /// Whether decoding could show a gap or a late start. This uses the decoder up, but decodes nothing.
    fn may_have_gaps(&mut self) -> Result<bool, Error> {
        Ok(false)
    }
}

/// The pieces of a whole file. It is decoded only if its stamps or its edits leave room for a gap.
pub(crate) fn pieces(bytes: &Arc<dyn Bytes>) -> Result<Vec<Piece>, Error> {
    if !may_be_stamped(bytes) || !open(bytes)?.1.may_have_gaps()? {
        return Ok(vec![Piece::default()]);
    }
    let (_, mut decoder) = open(bytes)?;
    let mut frames = Vec::new();
    while decoder.decode(&mut frames)? {}
    Ok(decoder.pieces())
}

/// Whether it starts as Matroska does, or has a box first, as MP4 and MOV do.
pub(crate) fn may_be_stamped(bytes: &Arc<dyn Bytes>) -> bool {
    let start = read_start(bytes, 8).unwrap_or_default();
    start.starts_with(b"\x1aE") || start.starts_with(b"\0\0") || start.ends_with(b"mdat")
}

/// A file whose header has been read.
pub(crate) type Opened = (Layout, Box<dyn Decoder>);

/// Picks the decoder from the first bytes.
pub(crate) fn open(bytes: &Arc<dyn Bytes>) -> Result<Opened, Error> {
    let (mut input, length) = bytes.clone().open()?;
    let mut start = Vec::new();
    input.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    input.rewind()?;
    let has = |at: usize, signature: &[u8]| start.get(at..at + signature.len()) == Some(signature);

    if let Some((.., name)) = UNSUPPORTED.iter().find(|(at, signature, _)| has(*at, signature)) {
        Err(Error::Unsupported((*name).into()))
    } else if has(8, b"AVI ") {
        avi::open(Riff::new(input, length))
    } else if has(8, b"WAVE") {
        wav::open(bytes, Riff::new(input, length))
    } else if has(0, b"RIFF") || has(0, b"RF64") {
        Err(Error::Unsupported("a RIFF file that is neither WAV nor AVI".into()))
    } else {
        compressed::open(bytes)
    }
}
