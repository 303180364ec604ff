//! Telling who speaks in one channel, from a sample of each voice.
//!
//! A classifier of single frames is learnt from the samples, and the likeliest path through its scores
//! gives the turns. It is then learnt again with those turns, since a conversation has moods and a
//! microphone that the samples lack. No frame is scored by a classifier that learnt from it.

mod classifier;
mod path;
mod timbre;

use std::ops::Range;

use dsp_core::{Multichannel, halt};
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use talk::Turn;

use crate::Error;
use crate::frames::{BAND_HZ, BANDS, FRAME_SECONDS, frames_in, seconds_of};
use crate::track::Track;
use classifier::Moments;
use timbre::{Bands, Expansion};

pub(crate) const MAX_VOICES: usize = 16;
/// A sample needs this many seconds of speech, and no more than this many are used.
const LEAST_SAMPLE_SECONDS: f64 = 2.0;
const MAX_SAMPLE_SECONDS: f64 = 120.0;
/// The classifier is learnt again this many times, from at most about this many seconds of speech.
const ROUNDS: usize = 5;
const MAX_LEARNT_SECONDS: f64 = 180.0;
const FOLDS: usize = 5;
/// Folds are made of phrases, which end at a pause of this many frames, or at this length.
const PHRASE_PAUSE_FRAMES: usize = 12;
const MAX_PHRASE_FRAMES: usize = 300;

/// What is kept of a sample of one person's speech.
#[derive(Debug, Clone)]
pub struct Voice {
    name: String,
    /// The frames of speech.
    frames: Vec<Bands>,
    /// The lowest rate among its samples.
    rate: f64,
}

impl Voice {
    /// Measures the first channel of each of `samples`, in which only this person speaks.
    pub fn new(name: impl Into<String>, samples: &[Multichannel]) -> Result<Self, Error> {
        let mut voice = Self { name: name.into(), frames: Vec::new(), rate: f64::INFINITY };
        for sample in samples {
            let track = Track::of(sample, None, true)?;
            voice.frames.extend(speech_frames(&track).iter().map(|&at| bands_at(&track, at)));
            voice.rate = voice.rate.min(track.frames.rate);
        }
        let seconds = voice.frames.len() as f64 * FRAME_SECONDS;
        if seconds < LEAST_SAMPLE_SECONDS {
            return Err(Error::ShortSample { name: voice.name, seconds });
        }
        voice.frames.truncate(frames_in(MAX_SAMPLE_SECONDS));
        Ok(voice)
    }

    /// Fails if `voices` are too few to choose among, or too many.
    pub fn check_count(voices: &[Self]) -> Result<(), Error> {
        if (2..=MAX_VOICES).contains(&voices.len()) {
            return Ok(());
        }
        Err(Error::VoiceCount(voices.len()))
    }

    /// Whose voice it is.
    pub fn name(&self) -> &str {
        &self.name
    }
}

fn speech_frames(track: &Track) -> Vec<usize> {
    (0..track.is_speech.len()).filter(|&frame| track.is_speech[frame]).collect()
}

/// A frame's bands, with half of each neighbour's, which steadies them.
fn bands_at(track: &Track, frame: usize) -> Bands {
    let all = &track.frames.bands;
    let [before, after] = [frame.saturating_sub(1), usize::min(frame + 1, all.len() - 1)];
    std::array::from_fn(|band| all[frame][band] + all[before][band].midpoint(all[after][band]))
}

/// Some frames of speech with no pause between them.
#[derive(Clone, Copy)]
struct Phrase<'a> {
    frames: &'a [usize],
    fold: usize,
}

/// The turns in `track`, whose bands were kept. They are in order, and cover all its time.
pub(crate) fn turns(track: &Track, voices: &[Voice]) -> Result<Vec<Turn>, Error> {
    Voice::check_count(voices)?;
    let speech = speech_frames(track);
    if speech.is_empty() {
        return Ok(Vec::new());
    }
    let runs = speech.chunk_by(|earlier, later| later - earlier <= PHRASE_PAUSE_FRAMES);
    let phrases = Vec::from_iter(runs.flat_map(|run| run.chunks(MAX_PHRASE_FRAMES)));
    let step = speech.len().div_ceil(frames_in(MAX_LEARNT_SECONDS));
    let in_fold = |(index, frames)| Phrase { frames, fold: index / step % FOLDS };
    let phrases = Vec::from_iter(phrases.into_iter().enumerate().map(in_fold));
    let learnt = Vec::from_iter(phrases.iter().copied().step_by(step));

    let learner = Learner::new(track, &speech, voices);
    let features = Vec::from_iter(learnt.iter().map(|phrase| learner.features(phrase)));
    let mut weights = vec![classifier::fit(&learner.samples, &[]); FOLDS];
    for _ in 0..ROUNDS {
        halt::check().map_err(dsp_core::Error::from)?;
        let scores = learnt.iter().zip(&features).map(|(phrase, of)| &weights[phrase.fold] * of);
        let speakers = learner.speakers(&learnt, scores);
        weights = learner.refitted(&learnt, &features, &speakers);
    }
    let scores = phrases.iter().map(|phrase| &weights[phrase.fold] * learner.features(phrase));
    let speakers = learner.speakers(&phrases, scores);
    let turn = |(frames, speaker): (Range<usize>, usize)| Turn {
        span: seconds_of(&frames),
        speaker: voices[speaker].name.clone(),
    };
    Ok(runs_of_one_speaker(&speech, &speakers, track.is_speech.len()).map(turn).collect())
}

/// Each speaker's runs of frames, out of `count`. Two runs meet in the middle of any pause.
fn runs_of_one_speaker(
    speech: &[usize],
    speakers: &[usize],
    count: usize,
) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut start = 0;
    let mut next = 0;
    speakers.chunk_by(|a, b| a == b).map(move |run| {
        next += run.len();
        let end = speech.get(next).map_or(count, |first| first.midpoint(speech[next - 1] + 1));
        (std::mem::replace(&mut start, end)..end, run[0])
    })
}

/// What stays the same from one round to the next.
struct Learner<'a> {
    track: &'a Track,
    expansion: Expansion,
    /// The moments of each voice's sample.
    samples: Vec<Moments>,
}

impl<'a> Learner<'a> {
    fn new(track: &'a Track, speech: &[usize], voices: &[Voice]) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let step = speech.len().div_ceil(frames_in(MAX_LEARNT_SECONDS));
        let heard = Vec::from_iter(speech.iter().step_by(step).map(|&at| bands_at(track, at)));
        // A band that one of the recordings lacks would tell that recording, and not a voice.
        let rate = voices.iter().map(|voice| voice.rate).fold(track.frames.rate, f64::min);
        let bands = ((rate / 2.0 / BAND_HZ) as usize).saturating_sub(1).clamp(2, BANDS);
        let background = background(track);
        let mut samples = Vec::new();
        for voice in voices {
            samples.push(timbre::as_if_heard(&voice.frames, &heard, &background, &mut rng));
        }
        let expansion = Expansion::new(&samples.concat(), &heard, bands, &mut rng);
        let samples = samples.iter().map(|frames| Moments::of(&expansion.of(frames))).collect();
        Self { track, expansion, samples }
    }

    /// A column of features for each frame.
    fn features(&self, phrase: &Phrase<'_>) -> DMatrix<f32> {
        let bands = phrase.frames.iter().map(|&frame| bands_at(self.track, frame));
        self.expansion.of(&Vec::from_iter(bands))
    }

    /// The speaker of each frame of `phrases`, given a matrix of scores for each phrase.
    fn speakers(
        &self,
        phrases: &[Phrase<'_>],
        scores: impl Iterator<Item = DMatrix<f32>>,
    ) -> Vec<usize> {
        let frames = Vec::from_iter(phrases.iter().flat_map(|phrase| phrase.frames).copied());
        let mut all = Vec::new();
        for of_phrase in scores {
            all.extend_from_slice(of_phrase.as_slice());
        }
        let scores = DMatrix::from_vec(self.samples.len(), frames.len(), all);
        path::likeliest(scores, &frames, &self.track.activity)
    }

    /// For each fold, the weights that the samples and the other folds' turns give.
    fn refitted(
        &self,
        phrases: &[Phrase<'_>],
        features: &[DMatrix<f32>],
        mut speakers: &[usize],
    ) -> Vec<DMatrix<f32>> {
        let none = vec![Moments::none(self.expansion.width()); self.samples.len()];
        let mut by_fold = vec![none.clone(); FOLDS];
        for (phrase, features) in phrases.iter().zip(features) {
            let (of_phrase, later) = speakers.split_at(phrase.frames.len());
            speakers = later;
            let mut start = 0;
            for run in of_phrase.chunk_by(|a, b| a == b) {
                by_fold[phrase.fold][run[0]].add_run(features.columns(start, run.len()));
                start += run.len();
            }
        }
        let without = |held_out: usize| {
            let mut heard = none.clone();
            for (_, fold) in by_fold.iter().enumerate().filter(|&(fold, _)| fold != held_out) {
                heard.iter_mut().zip(fold).for_each(|(total, part)| total.add(part));
            }
            classifier::fit(&self.samples, &heard)
        };
        (0..FOLDS).map(without).collect()
    }
}

/// The mean power in each band of the quietest frames.
fn background(track: &Track) -> Bands {
    let powers = &track.activity.powers;
    let backgrounds = &track.activity.backgrounds;
    let quiet = (0..powers.len()).filter(|&frame| powers[frame] <= backgrounds[frame]);
    timbre::mean(&Vec::from_iter(quiet.map(|frame| bands_at(track, frame))))
}
