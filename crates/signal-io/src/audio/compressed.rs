//! FLAC, MP3, Ogg, AIFF, M4A and ADPCM, through Symphonia.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::codecs::audio::well_known::{CODEC_ID_MP3, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::FORMAT_ID_OGG;
use symphonia::core::formats::{FormatReader, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream};

use super::{Decoder, Layout, Opened};
use crate::{Error, Input};

/// Time stamps may be rounded by this many ticks.
const MAX_JUMP_TICKS: i64 = 64;

struct Compressed {
    container: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track_id: u32,
    layout: Option<Layout>,
    /// The first samples, decoded early: some containers state the layout wrongly, or not at all.
    first: Option<Vec<f64>>,
    /// The length that the container states.
    promised_frames: Option<u64>,
    decoded_frames: u64,
    /// When the next packet should start.
    next_start: Option<i64>,
}

pub(super) fn open(input: Box<dyn Input>, length: u64) -> Result<Opened, Error> {
    let stream = MediaSourceStream::new(Box::new(Media { input, length }), Default::default());
    let container = symphonia::default::get_probe()
        .probe(&Hint::new(), stream, Default::default(), Default::default())
        .map_err(|failure| match failure {
            Failure::Unsupported(why) if why.contains("moov") => Error::CutOff,
            Failure::Unsupported(_) => Error::Unsupported("this file's format".into()),
            other => other.into(),
        })?;
    let no_audio = || Error::malformed("it has no audio track");
    let track = container.default_track(TrackType::Audio).ok_or_else(no_audio)?;
    let parameters = track.codec_params.as_ref().and_then(|p| p.audio()).ok_or_else(no_audio)?;
    if parameters.codec == CODEC_ID_OPUS {
        return Err(Error::Unsupported("Opus audio".into()));
    }
    let codec = symphonia::default::get_codecs()
        .make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    // Without an encoder's tag, an MP3's length is a guess from its first frames.
    let length_is_guessed = parameters.codec == CODEC_ID_MP3 && track.delay.is_none();
    // An Ogg file's length is unknown only if its pages do not lead to the last one.
    if container.format_info().format == FORMAT_ID_OGG && track.num_frames.is_none() {
        return Err(Error::CutOff);
    }
    let track_id = track.id;
    let promised_frames = if length_is_guessed { None } else { track.num_frames };

    let mut file = Compressed {
        container,
        codec,
        track_id,
        layout: None,
        first: None,
        promised_frames,
        decoded_frames: 0,
        next_start: None,
    };
    let mut first = Vec::new();
    file.decode(&mut first)?;
    file.first = Some(first);
    let layout = file.layout.ok_or(Error::Empty)?;
    Ok((layout, Box::new(file)))
}

impl Decoder for Compressed {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        if let Some(first) = self.first.take() {
            *out = first;
            return Ok(true);
        }
        while let Some(packet) = self.container.next_packet()? {
            if packet.track_id != self.track_id {
                continue;
            }
            // Symphonia skips damaged pages without an error, which shows as a jump in time.
            let start = packet.pts.get();
            if self
                .next_start
                .is_some_and(|expected| start > expected.saturating_add(MAX_JUMP_TICKS))
            {
                return Err(Error::malformed("a stretch of its audio is missing"));
            }
            let span = [packet.trim_start, packet.dur, packet.trim_end].map(|part| part.get());
            self.next_start = Some(span.into_iter().fold(start, i64::saturating_add_unsigned));
            let audio = self.codec.decode(&packet)?;
            let layout = Layout::new(audio.spec().rate(), audio.num_planes())?;
            if *self.layout.get_or_insert(layout) != layout {
                return Err(Error::Unsupported(
                    "a change of rate or channels within a file".into(),
                ));
            }
            self.decoded_frames += audio.frames() as u64;
            audio.copy_to_vec_interleaved(out);
            return Ok(true);
        }
        match self.promised_frames {
            Some(promised) if self.decoded_frames < promised => Err(Error::CutOff),
            _ => Ok(false),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::IoError(error) => error.into(),
            Failure::Unsupported(what) => Self::Unsupported(format!("this audio ({what})")),
            // The MP4 reader says this when the file ends inside its samples.
            Failure::DecodeError(why) if why.contains("no atom pending") => Self::CutOff,
            Failure::ResetRequired => Self::Unsupported("a chain of streams in one file".into()),
            other => Self::malformed(other),
        }
    }
}

/// An [`Input`] in the form that Symphonia reads.
struct Media {
    input: Box<dyn Input>,
    length: u64,
}

impl Read for Media {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.input.read(out)
    }
}

impl Seek for Media {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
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
