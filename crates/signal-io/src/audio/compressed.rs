//! Everything but plain WAV and AVI, through Symphonia.

use std::io::ErrorKind;
use std::sync::Arc;

use dsp_core::Piece;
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
use super::heard::{Heard, LEAST_GAP};
use super::mp4::{Edit, Movie};
use super::{Decoder, Layout, Opened, matroska, media};
use crate::bytes::read_start;
use crate::scratch::seekable;
use crate::{Bytes, Error};

/// The track that is played is sought among this many.
const MAX_TRACKS: usize = 64;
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
    heard: Heard,
    /// In MP4 and Matroska, the stamp in seconds that the next packet is due to have.
    due: Option<f64>,
    /// When the next packet should start.
    next_start: Option<i64>,
}

pub(super) fn open(bytes: &Arc<dyn Bytes>) -> Result<Opened, Error> {
    match open_container(bytes) {
        // Symphonia reads only some kinds of CAF, and takes the others for damage.
        Err(Error::Io(_) | Error::Malformed(_)) if read_start(bytes, 4)? == b"caff" => {
            Err(Error::Unsupported("this kind of CAF".into()))
        }
        outcome => outcome,
    }
}

fn probe(bytes: &Arc<dyn Bytes>) -> Result<Box<dyn FormatReader>, Error> {
    symphonia::default::get_probe()
        .probe(&Hint::new(), media::stream(bytes)?, Default::default(), Default::default())
        .map_err(|failure| match failure {
            Failure::Unsupported(why) if why.contains("moov") => Error::CutOff,
            Failure::Unsupported(_) => Error::Unsupported("this file's format".into()),
            other => other.into(),
        })
}

fn open_container(bytes: &Arc<dyn Bytes>) -> Result<Opened, Error> {
    let bytes = seekable(bytes)?;
    let container = probe(&bytes)?;
    let format = container.format_info().format;
    let unknown = || Error::Unsupported("this file's audio codec".into());
    let is_video =
        |track: &Track| track.codec_params.as_ref().is_some_and(|codec| !codec.is_audio());
    let absent =
        || if container.tracks().iter().all(is_video) { Error::NoAudio } else { unknown() };
    let movie = if format == FORMAT_ID_ISOMP4 { Some(Movie::read(&bytes)?) } else { None };
    let is_played = |track: &&Track| {
        track.track_type() == Some(TrackType::Audio)
            && movie.as_ref().is_some_and(|movie| movie.is_enabled(track.id))
    };
    let played = container.tracks().iter().take(MAX_TRACKS).find(is_played);
    let track = played.or(container.default_track(TrackType::Audio)).ok_or_else(absent)?;
    let mut parameters =
        track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or_else(unknown)?.clone();
    // An Ogg file's length is unknown only if its pages do not lead to the last one.
    if format == FORMAT_ID_OGG && track.num_frames.is_none() {
        return Err(Error::CutOff);
    }
    let mut edits = Vec::new();
    if let Some(movie) = &movie {
        let mp4_track = movie.track(track.id, parameters.sample_rate)?;
        parameters.codec = mp4_track.true_codec(parameters.codec);
        edits = mp4_track.edits;
    }
    let codec = Codec::new(&parameters, format)?;
    if edits.is_empty() {
        edits.push(Edit { heard: codec.lead_in()..f64::INFINITY, time: 0.0 });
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
        heard: Heard::new(edits),
        due: None,
        next_start: None,
        container,
    };
    file.upcoming = file.next_packet()?;
    file.due = file.start_of_earlier_track()?;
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

    /// In Matroska, sound that starts after the picture has only its stamps to say so. The picture's
    /// first packet may be stored after many of the sound's.
    fn start_of_earlier_track(&self) -> Result<Option<f64>, Error> {
        let start = self.upcoming.as_ref().and_then(|packet| self.stamp_of(packet)).unwrap_or(0.0);
        if self.format != FORMAT_ID_MKV || self.container.tracks().len() < 2 || start <= LEAST_GAP {
            return Ok(None);
        }
        let mut container = probe(&self.bytes)?;
        // Any damage is reported when the sound is read.
        while let Ok(Some(packet)) = container.next_packet() {
            if packet.track_id != self.track_id {
                return Ok(self.stamp_of(&packet).filter(|&stamp| stamp < start));
            }
        }
        Ok(None)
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
        if jumps && !self.stamps_its_packets() {
            return Err(Error::malformed("a stretch of its audio is missing"));
        }
        let span = [packet.trim_start, packet.dur, packet.trim_end].map(|part| part.get());
        self.next_start = Some(span.into_iter().fold(start, i64::saturating_add_unsigned));
        Ok(())
    }

    /// Whether a jump in its stamps is a pause in the recording, and not damage.
    fn stamps_its_packets(&self) -> bool {
        [FORMAT_ID_ISOMP4, FORMAT_ID_MKV].contains(&self.format)
    }

    fn stamp_of(&self, packet: &Packet) -> Option<f64> {
        let track = self.container.tracks().iter().find(|track| track.id == packet.track_id)?;
        let tick = track.time_base?;
        Some(packet.pts.get() as f64 * f64::from(tick.numer.get()) / f64::from(tick.denom.get()))
    }

    /// Passes over any time that lies between the last packet and this one, which has so many `frames`.
    fn follow_stamp(&mut self, packet: &Packet, frames: usize, layout: Layout) {
        let Some(stamp) = self.stamp_of(packet).filter(|_| self.stamps_its_packets()) else {
            return;
        };
        let seconds = frames as f64 / f64::from(layout.rate);
        let due = self.due.unwrap_or(stamp);
        if stamp - due > LEAST_GAP {
            self.heard.skip(stamp - due, layout);
        }
        self.due = Some(due.max(stamp) + seconds);
    }
}

impl Decoder for Compressed {
    fn decode(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        if let Some(first) = self.first.take() {
            *out = first;
            return Ok(true);
        }
        if self.heard.has_ended() {
            return Ok(false);
        }
        let Some(mut packet) = self.upcoming.take() else {
            let is_short =
                self.promised_frames.is_some_and(|promised| self.heard.position < promised);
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
        self.follow_stamp(&packet, out.len() / layout.channels, layout);
        self.heard.keep(out, layout);
        Ok(true)
    }

    fn pieces(&self) -> Vec<Piece> {
        self.heard.pieces.clone()
    }

    fn may_have_gaps(&mut self) -> Result<bool, Error> {
        if !self.stamps_its_packets() {
            return Ok(false);
        }
        let mut previous = self.due;
        let mut packet = self.upcoming.take();
        while let Some(stamp) = packet.and_then(|packet| self.stamp_of(&packet)) {
            if previous.replace(stamp).is_some_and(|previous| stamp - previous > LEAST_GAP) {
                return Ok(true);
            }
            packet = self.next_packet()?;
        }
        Ok(self.heard.is_edited())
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
