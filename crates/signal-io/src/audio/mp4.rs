//! What Symphonia passes over in MP4 and MOV: which track is played, its edit list or iTunes's
//! note of its lead-in, and the byte order of plain samples.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use symphonia::core::codecs::audio::AudioCodecId;
use symphonia::core::codecs::audio::well_known::*;

use crate::{Bytes, Error};

const MAX_MOVIE_BYTES: u64 = 256 << 20;
/// The rate of an edit that plays at the usual speed, in 16.16 fixed point.
const USUAL_SPEED: u64 = 1 << 16;

/// A part of a stream that is meant to be heard.
pub(super) struct Edit {
    /// Where it lies, in seconds of the stream.
    pub(super) heard: Range<f64>,
    /// When it is played, in seconds from the file's start.
    pub(super) time: f64,
}

/// The description of a file's tracks.
pub(super) struct Movie(Vec<u8>);

pub(super) struct Mp4Track {
    /// If there are none, all of it is heard.
    pub(super) edits: Vec<Edit>,
    /// Its description of the samples.
    description: Vec<u8>,
}

impl Movie {
    pub(super) fn read(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        read_movie(bytes).map(Self)
    }

    fn find_track(&self, id: u32) -> Option<&[u8]> {
        let is_wanted = |&(kind, body): &(&[u8; 4], &[u8])| {
            kind == b"trak" && find(body, &[b"tkhd"]).and_then(after_dates) == Some(id.into())
        };
        boxes(&self.0).find(is_wanted).map(|(_, body)| body)
    }

    /// Whether a player plays this track unasked.
    pub(super) fn is_enabled(&self, id: u32) -> bool {
        let header = self.find_track(id).and_then(|track| find(track, &[b"tkhd"]));
        header.and_then(|header| header.get(3)).is_some_and(|flags| flags & 1 == 1)
    }

    /// `rate` is that of the track's samples.
    pub(super) fn track(&self, id: u32, rate: Option<u32>) -> Result<Mp4Track, Error> {
        let track = self.find_track(id).ok_or(Error::NoAudio)?;
        let edits = edits(&self.0, track).unwrap_or_default();
        let is_plain =
            |(edit, speed): &(Edit, u64)| *speed == USUAL_SPEED && !edit.heard.is_empty();
        if !edits.iter().all(is_plain)
            || !edits.is_sorted_by(|a, b| a.0.heard.end <= b.0.heard.start)
        {
            return Err(Error::Unsupported(
                "an edit list that repeats or reorders the sound".into(),
            ));
        }
        let mut edits = Vec::from_iter(edits.into_iter().map(|(edit, _)| edit));
        let cuts_lead_in =
            edits.len() > 1 || edits.first().is_some_and(|edit| edit.heard.start > 0.0);
        if !cuts_lead_in && let Some(heard) = rate.and_then(|rate| self.gapless_part(rate)) {
            edits = vec![Edit { heard, time: edits.first().map_or(0.0, |edit| edit.time) }];
        }
        let description = find(track, &[b"mdia", b"minf", b"stbl", b"stsd"]).unwrap_or_default();
        Ok(Mp4Track { edits, description: description.to_vec() })
    }

    /// The tag `iTunSMPB` counts the samples of the lead-in, the padding and the sound, in hexadecimal.
    fn gapless_part(&self, rate: u32) -> Option<Range<f64>> {
        // The `meta` box has a version before its contents.
        let tags = find(find(&self.0, &[b"udta", b"meta"])?.get(4..)?, &[b"ilst"])?;
        let is_gapless =
            |tag: &&[u8]| find(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB"));
        let tag = boxes(tags).map(|(_, body)| body).find(is_gapless)?;
        let text = delimited::text_of(find(tag, &[b"data"])?.get(8..)?);
        let seconds = |position: usize| {
            let count = u64::from_str_radix(text.split_whitespace().nth(position)?, 16).ok()?;
            Some(count as f64 / f64::from(rate))
        };
        let (lead_in, length) = (seconds(1)?, seconds(3)?);
        (length > 0.0).then_some(lead_in..lead_in + length)
    }
}

impl Mp4Track {
    /// QuickTime's wider samples are big-endian unless an `enda` box says otherwise, and its 8-bit
    /// `twos` are signed. Symphonia takes them for little-endian and for 16 bits.
    pub(super) fn true_codec(&self, taken_for: AudioCodecId) -> AudioCodecId {
        let is_little_endian = self.description.windows(6).any(|bytes| bytes == b"enda\0\x01");
        let big_endian = match self.description.get(12..16).unwrap_or_default() {
            b"in24" => CODEC_ID_PCM_S24BE,
            b"in32" => CODEC_ID_PCM_S32BE,
            b"fl32" => CODEC_ID_PCM_F32BE,
            b"fl64" => CODEC_ID_PCM_F64BE,
            b"twos" | b"sowt" if self.description.get(34..36) == Some(&[0, 8]) => CODEC_ID_PCM_S8,
            _ => taken_for,
        };
        if is_little_endian { taken_for } else { big_endian }
    }
}

/// The contents of the `moov` box, which describes the tracks.
fn read_movie(bytes: &Arc<dyn Bytes>) -> Result<Vec<u8>, Error> {
    let (mut input, length) = bytes.clone().open()?;
    let mut position = 0;
    while position < length {
        let mut start = Vec::new();
        input.seek(SeekFrom::Start(position))?;
        input.by_ref().take(16).read_to_end(&mut start)?;
        let (kind, body) = header(&start, length - position).ok_or(Error::CutOff)?;
        if kind == b"moov" {
            Error::limit("the size of its index in bytes", body.end, MAX_MOVIE_BYTES)?;
            let mut movie = Vec::new();
            input.seek(SeekFrom::Start(position + body.start))?;
            input.take(body.end - body.start).read_to_end(&mut movie)?;
            return Ok(movie);
        }
        position += body.end;
    }
    Err(Error::CutOff)
}

/// A box's kind, and where its body lies within the `room` that starts with it.
fn header(bytes: &[u8], room: u64) -> Option<(&[u8; 4], Range<u64>)> {
    let body = match number(bytes, 0, 4)? {
        0 => 8..room,
        1 => 16..number(bytes, 8, 8)?,
        size => 8..size,
    };
    (body.start <= body.end && body.end <= room).then_some((bytes.get(4..)?.first_chunk()?, body))
}

fn boxes(mut bytes: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    std::iter::from_fn(move || {
        let (kind, body) = header(bytes, bytes.len() as u64)?;
        Some((kind, &bytes.split_off(..body.end as usize)?[body.start as usize..]))
    })
}

/// The body of the box at the end of `path`.
fn find<'a>(bytes: &'a [u8], path: &[&[u8; 4]]) -> Option<&'a [u8]> {
    let inner = |outer, kind| Some(boxes(outer).find(|&(box_kind, _)| box_kind == kind)?.1);
    path.iter().copied().try_fold(bytes, inner)
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    Some(bytes.get(at..at + size)?.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

/// Version 1 of a box has times of eight bytes.
fn time_bytes(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The field after a header's two dates: a track's id, or a time scale.
fn after_dates(body: &[u8]) -> Option<u64> {
    number(body, 4 + 2 * time_bytes(body), 4)
}

/// Each part of the stream that the edit list plays, and its speed.
fn edits(movie: &[u8], track: &[u8]) -> Option<Vec<(Edit, u64)>> {
    let scale = |header| after_dates(header).filter(|&ticks| ticks > 0).map(|ticks| ticks as f64);
    let movie_scale = scale(find(movie, &[b"mvhd"])?)?;
    let media = find(track, &[b"mdia", b"mdhd"])?;
    let media_scale = scale(media)?;
    let media_end =
        number(media, 8 + 2 * time_bytes(media), time_bytes(media))? as f64 / media_scale;
    let is_fragmented = find(movie, &[b"mvex"]).is_some();
    let list = find(track, &[b"edts", b"elst"])?;
    let size = time_bytes(list);
    let mut edits = Vec::new();
    let mut next_time = 0.0;
    for entry in list.get(8..)?.chunks_exact(2 * size + 4) {
        let seconds = number(entry, 0, size)? as f64 / movie_scale;
        let time = next_time;
        next_time += seconds;
        // An edit with a negative start plays nothing.
        if entry[size] >= 0x80 {
            continue;
        }
        let start = number(entry, size, size)? as f64 / media_scale;
        let mut end = start + seconds;
        if seconds == 0.0 || is_fragmented {
            end = f64::INFINITY;
        } else if (end - media_end).abs() <= movie_scale.recip() {
            // The movie's clock is too coarse to say at which sample the stream ends.
            end = media_end;
        }
        edits.push((Edit { heard: start..end, time }, number(entry, 2 * size, 4)?));
    }
    Some(edits)
}
