//! From each speaker's time to their utterances, with what is marked.
//!
//! Times are those of the stored samples until the end, when they are put on the recording's clock.

use std::ops::Range;

use dsp_core::{Error, Multichannel, Piece, Sound, find_sounds, merged_spans};
use talk::{Mark, Talk, Utterance};

use crate::frames::seconds_of;
use crate::track::Track;
use crate::{cutting, spans};

/// Time in which the speech of a track is one speaker's.
pub(crate) struct Claim<'a> {
    pub(crate) track: &'a Track,
    pub(crate) speaker: &'a str,
    pub(crate) room: Range<f64>,
}

/// How speech is cut.
#[derive(Clone, Copy)]
pub(crate) struct Cut<'a> {
    pub(crate) pieces: &'a [Piece],
    /// The seconds of a pause that ends an utterance.
    pub(crate) pause: f64,
    /// The seconds of the longest utterance.
    pub(crate) longest: f64,
}

/// Whether a track has any utterance.
pub(crate) fn has_speech(track: &Track, pause: f64) -> bool {
    let stretches = cutting::stretches(&track.is_speech, 0..track.is_speech.len(), pause);
    stretches.iter().any(|stretch| track.prosody(&[seconds_of(stretch)]).is_some())
}

impl Cut<'_> {
    /// The talk of a recording whose speakers are not known. It is cut as a live signal is.
    pub(crate) fn anonymous(self, mix: &Multichannel) -> Result<Talk, Error> {
        let (track, sounds) = rayon::join(|| Track::of(mix, None, false), || self.sounds(mix));
        let track = track?;
        let mut found = Vec::new();
        let mut noises = Vec::new();
        for Sound { span, has_pitch, .. } in sounds? {
            if !has_pitch {
                noises.push(span);
                continue;
            }
            let frames = track.frames.within(&span);
            let sounding = cutting::stretches(&track.is_speech, frames, f64::INFINITY).pop();
            let speech = sounding.map_or(span.clone(), |frames| within(seconds_of(&frames), &span));
            found.push((&track, Utterance { span, speech, ..Utterance::default() }));
        }
        Ok(self.finish(std::slice::from_ref(&track), found, Vec::new(), noises))
    }

    fn sounds(self, mix: &Multichannel) -> Result<Vec<Sound>, Error> {
        let mut sounds = Vec::new();
        for part in self.unbroken(&(0.0..f64::INFINITY)) {
            let samples = mix.part(part.clone())?.channel(0).ok_or(Error::Flat)?;
            for mut sound in find_sounds(&samples, self.longest)? {
                sound.span = part.start + sound.span.start..part.start + sound.span.end;
                sounds.push(sound);
            }
        }
        Ok(sounds)
    }

    /// The parts of `span` that have no gap within them.
    fn unbroken(self, span: &Range<f64>) -> Vec<Range<f64>> {
        spans::without(span, &Vec::from_iter(self.pieces.iter().map(|at| at.offset..at.offset)))
    }

    /// The talk that `claims` on these `tracks` give. `overlaps` is time that no claim has, since two
    /// people speak in it.
    pub(crate) fn talk(
        self,
        tracks: &[Track],
        claims: &[Claim<'_>],
        overlaps: Vec<Range<f64>>,
    ) -> Talk {
        let mut speeches = Vec::new();
        let mut noises = Vec::new();
        for claim in claims {
            let Track { frames, activity, is_speech, .. } = claim.track;
            for room in self.unbroken(&claim.room) {
                let stretches = cutting::stretches(is_speech, frames.within(&room), self.pause);
                if stretches.is_empty() && room.end.is_finite() {
                    noises.push(room.clone());
                }
                for stretch in stretches {
                    for speech in cutting::divided(stretch, &activity.powers, self.longest) {
                        if claim.track.prosody(&[seconds_of(&speech)]).is_some() {
                            speeches.push((claim, room.clone(), speech));
                        } else {
                            noises.push(seconds_of(&speech));
                        }
                    }
                }
            }
        }
        speeches.sort_by_key(|(_, _, speech)| speech.start);

        let count = tracks.iter().map(|track| track.is_speech.len()).max().unwrap_or(0);
        let mut is_taken = vec![false; count];
        for (_, _, speech) in &speeches {
            is_taken[speech.clone()].fill(true);
        }
        let mut found = Vec::new();
        for (claim, room, speech) in speeches {
            let utterance = Utterance {
                span: within(seconds_of(&cutting::with_margins(&speech, &mut is_taken)), &room),
                speech: within(seconds_of(&speech), &room),
                speaker: Some(claim.speaker.into()),
                channel: claim.track.channel,
                ..Utterance::default()
            };
            found.push((claim.track, utterance));
        }
        self.finish(tracks, found, overlaps, noises)
    }

    /// Marks the overlap and the music, and measures what is left of each utterance.
    fn finish(
        self,
        tracks: &[Track],
        found: Vec<(&Track, Utterance)>,
        mut overlaps: Vec<Range<f64>>,
        noises: Vec<Range<f64>>,
    ) -> Talk {
        let speeches = found.iter().map(|(_, spoken)| (&spoken.speaker, spoken.speech.clone()));
        overlaps.extend(spans::shared(speeches));
        let overlaps = merged_spans(overlaps);
        let music = merged_spans(tracks.iter().flat_map(|track| track.music.clone()).collect());

        let mut utterances = Vec::new();
        for (track, utterance) in found {
            let half = (utterance.speech.end - utterance.speech.start) / 2.0;
            let spoken = spans::without(&utterance.speech, &track.music);
            let clear =
                Vec::from_iter(spoken.iter().flat_map(|span| spans::without(span, &overlaps)));
            let mark = if spans::seconds(&spoken) < half {
                Some(Mark::Music)
            } else if spans::seconds(&clear) < half {
                Some(Mark::Overlap)
            } else {
                None
            };
            utterances.push(Utterance {
                span: self.on_clock(&utterance.span),
                speech: self.on_clock(&utterance.speech),
                clear_seconds: if mark == Some(Mark::Music) { 0.0 } else { spans::seconds(&clear) },
                mark,
                prosody: track.prosody(&clear),
                ..utterance
            });
        }
        utterances.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        start_apart(&mut utterances);

        let mut marks = Vec::new();
        marks.extend(overlaps.iter().map(|span| (self.on_clock(span), Mark::Overlap)));
        marks.extend(music.iter().map(|span| (self.on_clock(span), Mark::Music)));
        marks.sort_by(|(a, _), (b, _)| a.start.total_cmp(&b.start));
        let noises = noises.iter().map(|span| self.on_clock(span)).collect();
        Talk { utterances, marks, noises, ..Talk::default() }
    }

    fn on_clock(self, stored: &Range<f64>) -> Range<f64> {
        // Its middle is surely in the same piece as the rest of it.
        let middle = stored.start.midpoint(stored.end);
        let delay = Piece::time_of(self.pieces, middle) - middle;
        stored.start + delay..stored.end + delay
    }
}

/// An utterance is known by its times to the millisecond, so no two may start together.
fn start_apart(utterances: &mut [Utterance]) {
    let mut earliest = 0.0;
    for Utterance { span, .. } in utterances {
        span.start = span.start.max(earliest);
        earliest = span.start + 0.002;
    }
}

fn within(span: Range<f64>, room: &Range<f64>) -> Range<f64> {
    span.start.max(room.start)..span.end.min(room.end)
}
