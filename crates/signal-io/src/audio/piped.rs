//! WAV and raw PCM from a pipe.

use std::io::{self, Read, Seek, SeekFrom};
use std::str::FromStr;

use dsp_core::{ChannelInfo, Header};

use super::Layout;
use super::pcm::{Encoding, Pcm, READ_BYTES};
use super::riff::Riff;
use super::wav::{self, TRAILER_BYTES, WavData};
use crate::arrival::{Arrival, Arriving, Flow};
use crate::format::header_of;
use crate::{Error, MAX_CHANNELS};

/// The names that ffmpeg gives, each with its bytes to a sample.
const RAW_FORMATS: [(&str, Encoding, usize); 8] = [
    ("u8", Encoding::U8, 1),
    ("s16le", Encoding::I16, 2),
    ("s24le", Encoding::I24, 3),
    ("s32le", Encoding::I32, 4),
    ("f32le", Encoding::F32, 4),
    ("f64le", Encoding::F64, 8),
    ("alaw", Encoding::ALaw, 1),
    ("mulaw", Encoding::MuLaw, 1),
];

/// The format of samples with no header: `s16le`, or `f32le:8` for eight channels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RawPcm {
    encoding: Encoding,
    sample_bytes: usize,
    channels: usize,
}

impl FromStr for RawPcm {
    type Err = dsp_core::Error;

    fn from_str(text: &str) -> Result<Self, dsp_core::Error> {
        let (name, count) = text.split_once(':').unwrap_or((text, "1"));
        // ALSA writes `S16_LE`.
        let name = name.trim().to_lowercase().replace('_', "");
        let known = RAW_FORMATS.iter().find(|(format_name, ..)| *format_name == name);
        let names = RAW_FORMATS.map(|(format_name, ..)| format_name).join(", ");
        dsp_core::Error::require(
            known.is_some(),
            "the format",
            text,
            format_args!("one of {names}"),
        )?;
        let (_, encoding, sample_bytes) = known.copied().unwrap_or(RAW_FORMATS[0]);
        let channels = count.trim().parse().unwrap_or(0);
        let is_valid = (1..=MAX_CHANNELS as usize).contains(&channels);
        dsp_core::Error::require(
            is_valid,
            "the number of channels",
            count,
            format_args!("from 1 to {MAX_CHANNELS}"),
        )?;
        Ok(Self { encoding, sample_bytes, channels })
    }
}

pub(crate) fn piped_raw(
    input: Flow,
    raw: RawPcm,
    rate: f64,
) -> Result<(Header, Box<dyn Arriving>), Error> {
    let layout = Layout::new(rate.ceil() as u32, raw.channels)?;
    let pcm = Pcm::of(layout, raw.encoding, raw.sample_bytes);
    let header = header_of(vec![ChannelInfo::new("", rate); raw.channels]);
    let header = Header { is_audio: rate >= dsp_core::AUDIO_RATE, ..header };
    Ok((header, Box::new(PipedPcm { input, pcm, left: None })))
}

pub(crate) fn piped_wav(input: Flow) -> Result<(Header, Box<dyn Arriving>), Error> {
    let mut riff = Riff::new(Box::new(Forwards(input)), u64::MAX);
    let WavData::Pcm(pcm, claimed) = wav::read_header(&mut riff)? else {
        return Err(Error::Unsupported("ADPCM in a pipe".into()));
    };
    let left = (!wav::is_placeholder_size(claimed)).then_some(claimed);
    let header = pcm.layout.header();
    Ok((header, Box::new(PipedPcm { input: Box::new(riff.into_rest()), pcm, left })))
}

/// A pipe that passes over bytes by reading them, which is all the seeking that a header needs.
struct Forwards(Flow);

impl Read for Forwards {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out)
    }
}

impl Seek for Forwards {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Current(count @ 0..) = to else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        io::copy(&mut self.0.by_ref().take(count as u64), &mut io::sink())
    }
}

struct PipedPcm {
    input: Flow,
    pcm: Pcm,
    /// The bytes of samples that are still to come, if a header said.
    left: Option<u64>,
}

impl PipedPcm {
    fn end(&mut self, notes: &mut Vec<String>) -> Result<(), Error> {
        let mut trailer = Vec::new();
        self.input.by_ref().take(TRAILER_BYTES).read_to_end(&mut trailer)?;
        if trailer.len() as u64 == TRAILER_BYTES || trailer.windows(4).any(|bytes| bytes == b"RIFF")
        {
            return Err(Error::PastStatedEnd);
        }
        if self.left.is_some_and(|left| left > 0) {
            notes.push("it ended before its header said that it would".into());
        } else if self.pcm.is_within_frame() {
            notes.push(
                "it ended within a frame, so its format or number of channels may be wrong".into(),
            );
        }
        Ok(())
    }
}

impl Arriving for PipedPcm {
    fn next(&mut self, notes: &mut Vec<String>) -> Result<Option<Arrival>, Error> {
        let mut bytes = [0; READ_BYTES as usize];
        let count = self.input.by_ref().take(self.left.unwrap_or(READ_BYTES)).read(&mut bytes)?;
        if count == 0 {
            self.end(notes)?;
            return Ok(None);
        }
        self.left = self.left.map(|left| left - count as u64);
        let mut frames = Vec::new();
        self.pcm.push(&bytes[..count], &mut frames)?;
        Ok(Some(Arrival::Frames(frames)))
    }
}
