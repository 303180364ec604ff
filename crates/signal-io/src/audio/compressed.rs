//! Everything but plain WAV and AVI, through Symphonia.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::well_known::{
    FORMAT_ID_ADTS, FORMAT_ID_CAF, FORMAT_ID_ISOMP4, FORMAT_ID_MKV, FORMAT_ID_OGG,
};
use symphonia::core::formats::{FormatId, FormatReader, Track, TrackType};
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

use super::codec::Codec;
use super::{Decoder, Layout, Opened, matroska, media, mp4};
use crate::scratch::seekable;
use crate::{Bytes, Error};

/// Time stamps may be rounded by this many ticks.
const MAX_JUMP_TICKS: i64 = 64;

struct Compressed {
    bytes: Arc<dyn Bytes>,
    container: Box<dyn FormatReader>,
    format: FormatId,
    codec: Codec,
    track_id: u32,
    layout: Option<Layout>,
    /// The first samples, decoded early: some containers state the layout wrongly, or not at all.
    first: Option<Vec<f64>>,
    /// The packet that is due. It is fetched early, to tell which is the last.
    upcoming: Option<Packet>,
    /// The length that the container states, unless that is only an estimate.
    promised_frames: Option<u64>,
    /// From this time on, Symphonia would drop real sound for lying past the length that it expects.
    unexpected_from: Option<i64>,
    /// The parts of the stream that are meant to be heard, in seconds and in order.
    heard: VecDeque<Range<f64>>,
    decoded_frames: u64,
    /// When the next packet should start.
    next_start: Option<i64>,
}

pub(super) fn open(bytes: &Arc<dyn Bytes>) -> Result<Opened, Error> {
    let bytes = seekable(bytes)?;
    let container = symphonia::default::get_probe()
        .probe(&Hint::new(), media::stream(&bytes)?, Default::default(), Default::default())
        .map_err(|failure| match failure {
            Failure::Unsupported(why) if why.contains("moov") => Error::CutOff,
            Failure::Unsupported(_) => Error::Unsupported("this file's format".into()),
            other => other.into(),
        })?;
    let format = container.format_info().format;
    let unknown = || Error::Unsupported("this file's audio codec".into());
    let is_video =
        |track: &Track| track.codec_params.as_ref().is_some_and(|codec| !codec.is_audio());
    let absent =
        || if container.tracks().iter().all(is_video) { Error::NoAudio } else { unknown() };
    let track = container.default_track(TrackType::Audio).ok_or_else(absent)?;
    let mut parameters =
        track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unknown)?.clone();
    // An Ogg file's length is unknown only if its pages do not lead to the last one.
    if format == FORMAT_ID_OGG && track.num_frames.is_none() {
        return Err(Error::CutOff);
    }
    let mut edits = Vec::new();
    if format == FORMAT_ID_ISOMP4 {
        let mp4_track = mp4::Mp4Track::read(&bytes, track.id)?;
        parameters.codec = mp4_track.true_codec(parameters.codec);
        edits = mp4_track.edits;
    }
    let codec = Codec::new(&parameters, format)?;
    if edits.is_empty() {
        edits.push(codec.lead_in()..f64::INFINITY);
    }
    let is_mp3 = parameters.codec == CODEC_ID_MP3 && format != FORMAT_ID_ISOMP4;
    let is_estimate = is_mp3 && track.delay.is_none()
        || [FORMAT_ID_ADTS, FORMAT_ID_CAF, FORMAT_ID_MKV, FORMAT_ID_OGG].contains(&format);

    let mut file = Compressed {
        bytes,
        upcoming: None,
        format,
        codec,
        track_id: track.id,
        layout: None,
        first: None,
        promised_frames: if is_estimate { None } else { track.num_frames },
        unexpected_from: is_mp3.then(|| tagged_end(track).unwrap_or(i64::MIN)),
        heard: edits.into(),
        decoded_frames: 0,
        next_start: None,
        container,
    };
    file.upcoming = file.next_packet()?;
    let mut first = Vec::new();
    file.decode(&mut first)?;
    file.first = Some(first);
    let layout = file.layout.ok_or(Error::Empty)?;
    Ok((layout, Box::new(file)))
}

/// Where an MP3 ends, with its padding, if an encoder's tag says so. Others may be joined on after it.
fn tagged_end(track: &Track) -> Option<i64> {
    track.delay?;
    i64::try_from(track.num_frames? + u64::from(track.padding?)).ok()
}

impl Compressed {
    fn next_packet(&mut self) -> Result<Option<Packet>, Error> {
        loop {
            match self.container.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track_id => {}
                Err(Failure::IoError(error))
                    if error.kind() == ErrorKind::UnexpectedEof && self.is_open_ended() =>
                {
                    return Ok(None);
                }
                other => return Ok(other?),
            }
        }
    }

    /// Whether it was written as it was recorded, with nothing to say where it should end.
    fn is_open_ended(&self) -> bool {
        let is_live =
            self.format == FORMAT_ID_MKV && self.container.media_info().duration.is_none();
        is_live || self.format == FORMAT_ID_ADTS
    }

    /// Symphonia skips damaged pages without an error, which shows as a jump in time.
    fn check_follows(&mut self, packet: &Packet) -> Result<(), Error> {
        let start = packet.pts.get();
        let jumps = self.next_start.is_some_and(|due| start > due.saturating_add(MAX_JUMP_TICKS));
        // Matroska's packets need not say how long they are.
        if jumps && self.format != FORMAT_ID_MKV {
            return Err(Error::malformed("a stretch of its audio is missing"));
        }
        let span = [packet.trim_start, packet.dur, packet.trim_end].map(|part| part.get());
        self.next_start = Some(span.into_iter().fold(start, i64::saturating_add_unsigned));
        Ok(())
    }

    /// Removes from the newly decoded frames any that are not meant to be heard.
    fn keep_heard(&mut self, samples: &mut Vec<f64>, layout: Layout) {
        let first = self.decoded_frames;
        self.decoded_frames += (samples.len() / layout.channels) as u64;
        let frame = |seconds: f64| (seconds * f64::from(layout.rate)).round() as u64;
        let position = |seconds: f64| {
            (frame(seconds).clamp(first, self.decoded_frames) - first) as usize * layout.channels
        };
        let mut kept = 0;
        while let Some(part) = self.heard.front() {
            let heard_samples = position(part.start)..position(part.end);
            samples.copy_within(heard_samples.clone(), kept);
            kept += heard_samples.len();
            if frame(part.end) > self.decoded_frames {
                break;
            }
            self.heard.pop_front();
        }
        samples.truncate(kept);
    }
}

impl Decoder for Compressed {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        if let Some(first) = self.first.take() {
            *out = first;
            return Ok(true);
        }
        if self.heard.is_empty() {
            return Ok(false);
        }
        let Some(mut packet) = self.upcoming.take() else {
            let is_short =
                self.promised_frames.is_some_and(|promised| self.decoded_frames < promised);
            return if is_short { Err(Error::CutOff) } else { Ok(false) };
        };
        self.upcoming = self.next_packet()?;
        self.check_follows(&packet)?;
        if self.unexpected_from.is_some_and(|from| packet.pts.get() >= from) {
            packet.trim_end = Duration::ZERO;
        }
        let layout = self.codec.decode(&packet, out)?;
        if *self.layout.get_or_insert(layout) != layout {
            return Err(Error::Unsupported("a change of rate or channels within a file".into()));
        }
        if self.upcoming.is_none() && self.format == FORMAT_ID_MKV {
            let frames =
                (matroska::last_padding(&self.bytes)? * f64::from(layout.rate)).round() as usize;
            out.truncate(out.len().saturating_sub(frames * layout.channels));
        }
        self.keep_heard(out, layout);
        Ok(true)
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
