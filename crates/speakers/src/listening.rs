//! Choosing how the speakers are told apart.

use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::{Multichannel, Piece, merged_spans};
use rayon::prelude::*;
use talk::{Talk, Turn};

use crate::frames::{FRAME_SECONDS, seconds_of};
use crate::track::Track;
use crate::utterances::{self, Claim, Cut};
use crate::{Error, Voice, crosstalk, spans, voices};

/// More channels than this are an array of microphones, and not one for each person.
const MAX_CHANNELS: usize = 8;
/// A pause of this many seconds ends an utterance.
const PAUSE_SECONDS: f64 = 0.5;
/// A turn that was given is divided only by a pause of this many seconds.
const PAUSE_IN_TURN_SECONDS: f64 = 1.0;
const ALWAYS: Range<f64> = 0.0..f64::INFINITY;

/// A recording of talk.
#[derive(Debug, Clone, Copy)]
pub struct Audio<'a> {
    /// Its only channel, or the mix of all.
    pub mix: &'a Multichannel,
    /// Its channels apart, if it has several. A speaker who has a channel is named after it.
    pub channels: Option<&'a Multichannel>,
    /// Where it has gaps. It may be empty if it has none.
    pub pieces: &'a [Piece],
}

/// What is known of who speaks.
#[derive(Debug, Clone, Copy)]
pub enum Who<'a> {
    /// Nothing is known. If the channels hold different people, each is a speaker.
    Unknown,
    /// These are the turns. Speech outside them is not heard.
    Turns(&'a [Turn]),
    /// Everyone who speaks has one of these voices.
    Voices(&'a [Voice]),
}

/// Who speaks when in `audio`. An utterance of over `longest` seconds is divided.
pub fn listen(audio: Audio<'_>, who: Who<'_>, longest: f64) -> Result<Talk, Error> {
    let unbroken = [Piece::default()];
    let audio = if audio.pieces.is_empty() { Audio { pieces: &unbroken, ..audio } } else { audio };
    let channels = match audio.channels {
        Some(channels) => channels_apart(channels)?,
        None => Vec::new(),
    };
    let cut = Cut { pieces: audio.pieces, pause: PAUSE_SECONDS, longest };
    match who {
        Who::Unknown if channels.is_empty() => Ok(cut.anonymous(audio.mix)?),
        Who::Unknown => {
            let infos = audio.channels.map_or(&[][..], |channels| channels.channels());
            let names = channels.iter().filter_map(|track| Some(&*infos.get(track.channel?)?.name));
            Ok(by_channel(&channels, names.collect(), cut))
        }
        Who::Turns(turns) => {
            let stored = |time| Piece::offset_of(audio.pieces, time);
            let on_samples = |turn: &Turn| Turn {
                span: stored(turn.span.start)..stored(turn.span.end),
                speaker: turn.speaker.clone(),
            };
            let turns = Vec::from_iter(turns.iter().map(on_samples));
            let cut = Cut { pause: PAUSE_IN_TURN_SECONDS, ..cut };
            if channels.len() < 2 {
                return by_given_turns(&[Track::of(audio.mix, None, false)?], &turns, cut);
            }
            by_given_turns(&channels, &turns, cut)
        }
        Who::Voices(voices) => {
            let mix = [Track::of(audio.mix, None, true)?];
            let turns = voices::turns(&mix[0], voices)?;
            if channels.len() == voices.len() {
                return Ok(by_channel(&channels, names_of(&channels, voices, &turns), cut));
            }
            Ok(by_turns(&mix, &turns, cut))
        }
    }
}

/// The channels in which someone speaks, each without the others' crosstalk. There are none unless
/// the channels hold different sounds.
fn channels_apart(channels: &Multichannel) -> Result<Vec<Track>, Error> {
    let count = channels.channels().len();
    if !(2..=MAX_CHANNELS).contains(&count) {
        return Ok(Vec::new());
    }
    let measured = (0..count).into_par_iter().map(|index| Track::of(channels, Some(index), false));
    let mut tracks: Vec<Track> = measured.collect::<Result<_, _>>()?;
    let activities = Vec::from_iter(tracks.iter().map(|track| &track.activity));
    let Some(own_sound) = crosstalk::own_sound(&activities) else { return Ok(Vec::new()) };
    for (track, is_own) in tracks.iter_mut().zip(own_sound) {
        track.keep_own(&is_own);
    }
    tracks.retain(|track| utterances::has_speech(track, PAUSE_SECONDS) || !track.music.is_empty());
    Ok(tracks)
}

fn by_channel(tracks: &[Track], names: Vec<&str>, cut: Cut<'_>) -> Talk {
    let claim = |(track, speaker)| Claim { track, speaker, room: ALWAYS };
    cut.talk(tracks, &Vec::from_iter(tracks.iter().zip(names).map(claim)), Vec::new())
}

fn by_given_turns(tracks: &[Track], turns: &[Turn], cut: Cut<'_>) -> Result<Talk, Error> {
    let end = seconds_of(&tracks[0].frames.within(&ALWAYS)).end;
    if !turns.iter().any(|turn| turn.span.start < end) {
        return Err(Error::TurnsElsewhere(end));
    }
    let claimed = merged_spans(turns.iter().map(|turn| turn.span.clone()).collect());
    let mut unclaimed_frames = 0;
    for span in spans::without(&ALWAYS, &claimed) {
        unclaimed_frames += tracks.iter().map(|track| track.speech_in(&span)).sum::<usize>();
    }
    let unclaimed_seconds = unclaimed_frames as f64 * FRAME_SECONDS;
    Ok(Talk { unclaimed_seconds, ..by_turns(tracks, turns, cut) })
}

/// Each speaker is heard in the track that has the most speech during their turns. Where two speak
/// at once in one track, neither has that time.
fn by_turns(tracks: &[Track], turns: &[Turn], cut: Cut<'_>) -> Talk {
    let mut by_speaker: BTreeMap<&str, Vec<Range<f64>>> = BTreeMap::new();
    for turn in turns {
        by_speaker.entry(&turn.speaker).or_default().push(turn.span.clone());
    }
    let mut by_track = vec![Vec::new(); tracks.len()];
    for (speaker, spans) in by_speaker {
        let speech = |&index: &usize| -> usize {
            spans.iter().map(|span| tracks[index].speech_in(span)).sum()
        };
        let best = (0..tracks.len()).max_by_key(speech).unwrap_or(0);
        by_track[best].extend(spans::in_succession(spans).into_iter().map(|span| (speaker, span)));
    }

    let mut claims = Vec::new();
    let mut overlaps = Vec::new();
    for (track, turns) in tracks.iter().zip(by_track) {
        let shared = spans::shared(turns.iter().cloned());
        for (speaker, span) in turns {
            let rooms = spans::without(&span, &shared).into_iter();
            claims.extend(rooms.map(|room| Claim { track, speaker, room }));
        }
        overlaps.extend(shared);
    }
    cut.talk(tracks, &claims, overlaps)
}

/// A name for each track, from as many `voices`. The surest match is made first, and each voice is used once.
fn names_of<'a>(tracks: &[Track], voices: &'a [Voice], turns: &[Turn]) -> Vec<&'a str> {
    let mut matches = Vec::new();
    for (position, track) in tracks.iter().enumerate() {
        let all = track.speech_in(&ALWAYS).max(1);
        for name in voices.iter().map(Voice::name) {
            let theirs = turns.iter().filter(|turn| turn.speaker == name);
            let frames: usize = theirs.map(|turn| track.speech_in(&turn.span)).sum();
            matches.push((frames as f64 / all as f64, position, name));
        }
    }
    matches.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut names = vec![None; tracks.len()];
    for (_, position, name) in matches {
        if names[position].is_none() && !names.contains(&Some(name)) {
            names[position] = Some(name);
        }
    }
    names.into_iter().flatten().collect()
}
