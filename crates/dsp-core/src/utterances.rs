//! Where the utterances are in talk. Each is told from what has come so far, so that a file and a
//! live signal give the same.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::statistics::quantile;
use crate::tape::Tape;
use crate::voicing::periodicity::periodicity;
use crate::{Error, Framing, Source, decibels, mean};

const FRAME_SECONDS: f64 = 0.032;
/// Rumble and hum below this frequency count for less.
const HIGH_PASS_HZ: f64 = 150.0;
/// Power is averaged over this many frames each way, so that noise has a steady level.
const SMOOTHING_FRAMES: usize = 2;
/// A power counts as at least this, so that digital silence has a finite level.
const LEAST_POWER: f64 = f64::MIN_POSITIVE;
/// The frames that are still undecided are judged again after this many more.
const JUDGING_FRAMES: usize = 4;
/// The background level is estimated from this many of the latest seconds.
const BACKGROUND_SECONDS: f64 = 8.0;
/// This share of those frames lies below the background level, so that a brief dip does not turn
/// the pauses into sound.
const BELOW_BACKGROUND_SHARE: f64 = 0.03;
/// A sound stands this many dB above the background.
const ABOVE_BACKGROUND_DB: f64 = 7.0;
/// The loudness of the talk is estimated from this many recent seconds.
const RECENT_SECONDS: f64 = 60.0;
/// A sound is also within this many dB of the loudest tenth of the recent frames. That finds the
/// pauses where digital silence hides the true background.
const RANGE_DB: f64 = 38.0;
/// A frame within this many dB of the loudest recent frame is a sound, even if the background has
/// risen to meet it, as it does during a held vowel.
const SURELY_SOUND_DB: f64 = 10.0;
/// A pause of this many seconds ends an utterance.
const PAUSE_SECONDS: f64 = 0.4;
/// Once an utterance has reached this share of the longest allowed, half that pause ends it.
const LONG_SHARE: f64 = 0.6;
/// A shorter sound is a click.
const SHORTEST_SECONDS: f64 = 0.15;
/// This many seconds are kept on each side of a sound, for weak consonants.
const MARGIN_SECONDS: f64 = 0.15;
/// Speech has this many frames whose periodicity is at least `MIN_PERIODICITY`.
const MIN_PITCHED_FRAMES: usize = 4;
const MIN_PERIODICITY: f64 = 0.6;

/// A stretch of sound between two pauses.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Sound {
    /// When it starts and ends, in seconds.
    pub span: Range<f64>,
    /// Whether it has a speaking pitch, as breaths and knocks do not.
    pub has_pitch: bool,
}

/// The sounds that a [`SoundFinder`] finds in all of `source`.
pub fn find_sounds(source: &dyn Source, longest: f64) -> Result<Vec<Sound>, Error> {
    let mut finder = SoundFinder::new(source.rate(), longest)?;
    let mut sounds = Vec::new();
    source.for_each_block(&mut |block| finder.push(block, &mut sounds))?;
    finder.finish(&mut sounds);
    Ok(sounds)
}

/// Takes samples a block at a time, and gives their sounds in order and without overlap. The result
/// depends neither on the gain nor on where the blocks end.
#[derive(Debug, Clone)]
pub struct SoundFinder {
    rate: f64,
    framing: Framing,
    longest: f64,
    samples: Tape,
    /// Each frame's power, and its smoothed level in dB.
    powers: Tape,
    levels: Tape,
    /// The same levels, but infinite in and beside digital silence, which says nothing of the room.
    live_levels: Tape,
    /// The first frame that may yet be part of a sound.
    undecided: usize,
    /// Whether a sound may be under way there. If not, what is loud there is an earlier background.
    is_open: bool,
}

impl SoundFinder {
    /// The most seconds from the last loud moment of a sound until it is given.
    pub const DELAY: f64 = 0.6;

    /// A sound that reaches `longest` seconds, which counts as at least 1, is divided.
    pub fn new(rate: f64, longest: f64) -> Result<Self, Error> {
        Ok(Self {
            rate,
            framing: Framing::from_seconds(FRAME_SECONDS, 0.5, rate)?,
            longest: longest.max(1.0),
            samples: Tape::default(),
            powers: Tape::default(),
            levels: Tape::default(),
            live_levels: Tape::default(),
            undecided: 0,
            is_open: true,
        })
    }

    /// Takes the next samples, and appends the sounds that have now ended.
    pub fn push(&mut self, samples: &[f64], sounds: &mut Vec<Sound>) {
        self.samples.extend(samples.iter().copied());
        while self.samples_of(self.powers.end()).end <= self.samples.end() {
            let filtered = self.filtered(self.powers.end());
            self.powers.extend([crate::dot(&filtered, &filtered)]);
            if self.powers.end() > SMOOTHING_FRAMES {
                self.add_level();
                if self.levels.end().is_multiple_of(JUDGING_FRAMES) {
                    self.judge(false, sounds);
                }
            }
        }
        self.samples.forget_before(self.first_needed());
    }

    /// Appends the sound that was under way, if any. Call it once, after the last samples.
    pub fn finish(&mut self, sounds: &mut Vec<Sound>) {
        while self.levels.end() < self.powers.end() {
            self.add_level();
        }
        self.judge(true, sounds);
    }

    /// The position of the first sample that a later sound could have.
    pub fn first_needed(&self) -> usize {
        self.samples_of(self.undecided).start
    }

    fn frames_in(&self, seconds: f64) -> usize {
        (seconds * self.rate / self.framing.hop() as f64).round() as usize
    }

    fn samples_of(&self, frame: usize) -> Range<usize> {
        let start = frame * self.framing.hop();
        start..start + self.framing.length()
    }

    fn filtered(&self, frame: usize) -> Vec<f64> {
        high_pass(self.samples.slice(self.samples_of(frame)), self.rate)
    }

    fn add_level(&mut self) {
        let frame = self.levels.end();
        let first = frame.saturating_sub(SMOOTHING_FRAMES);
        let powers = self.powers.slice(first..frame + SMOOTHING_FRAMES + 1);
        let level = decibels(mean(powers).max(LEAST_POWER));
        self.levels.extend([level]);
        self.live_levels.extend([if powers.contains(&0.0) { f64::INFINITY } else { level }]);

        self.powers.forget_before(first);
        let oldest = frame.saturating_sub(self.frames_in(RECENT_SECONDS)).min(self.undecided);
        self.levels.forget_before(oldest);
        self.live_levels.forget_before(oldest);
    }

    /// The last `seconds` of these `levels`.
    fn latest<'a>(&self, levels: &'a Tape, seconds: f64) -> impl Iterator<Item = f64> + use<'a> {
        let now = levels.end();
        levels.slice(now.saturating_sub(self.frames_in(seconds))..now).iter().copied()
    }

    /// The undecided frames that are sound.
    fn sounding(&self, has_ended: bool) -> Vec<usize> {
        let above = |threshold: f64| {
            let frames = self.undecided..self.levels.end();
            Vec::from_iter(frames.filter(|&frame| self.levels.nearest(frame) > threshold))
        };
        let live = |seconds| self.latest(&self.live_levels, seconds);
        let background = quantile(live(BACKGROUND_SECONDS), BELOW_BACKGROUND_SHARE);
        let quietest = live(RECENT_SECONDS).fold(f64::INFINITY, f64::min);
        let recent = || self.latest(&self.levels, RECENT_SECONDS);
        let faintest = f64::max(quantile(recent(), 0.9) - RANGE_DB, decibels(LEAST_POWER));
        let mut threshold = faintest.max(background + ABOVE_BACKGROUND_DB);
        let surely_sound = recent().fold(f64::MIN, f64::max) - SURELY_SOUND_DB;
        if surely_sound > quietest + ABOVE_BACKGROUND_DB {
            threshold = threshold.min(surely_sound);
        }
        let frames = above(threshold);

        // A steady sound may be only a room's hum, until silence or the end cuts it short.
        let is_silent = self.latest(&self.live_levels, PAUSE_SECONDS).all(f64::is_infinite);
        if frames.is_empty() && (is_silent || has_ended) { above(faintest) } else { frames }
    }

    fn judge(&mut self, has_ended: bool, sounds: &mut Vec<Sound>) {
        let now = self.levels.end();
        let [pause, margin, longest] =
            [PAUSE_SECONDS, MARGIN_SECONDS, self.longest].map(|seconds| self.frames_in(seconds));
        for run in self.sounding(has_ended).chunk_by(|earlier, later| later - earlier <= pause) {
            let start = run[0].saturating_sub(margin).max(self.undecided);
            let end = run[run.len() - 1] + 1;
            if run[0] == self.undecided && !self.is_open {
                self.undecided = end;
                continue;
            }
            let is_long = (end - start) as f64 > LONG_SHARE * longest as f64;
            let needed_pause = if is_long { pause / 2 } else { pause };
            let is_over = has_ended || now - end >= needed_pause;
            self.is_open = !is_over;
            if !is_over && now - start < longest {
                self.undecided = start;
                return;
            }
            let end =
                if is_over { now.min(end + margin) } else { self.quietest_in(now - pause..now) };
            if run.len() >= self.frames_in(SHORTEST_SECONDS) {
                sounds.push(self.sound(start..end));
            }
            self.undecided = end;
        }
        if now - self.undecided > longest {
            self.undecided = now - longest;
            self.is_open = false;
        }
    }

    fn quietest_in(&self, frames: Range<usize>) -> usize {
        let level = |frame: &usize| self.levels.nearest(*frame);
        frames.clone().min_by(|a, b| level(a).total_cmp(&level(b))).unwrap_or(frames.end)
    }

    fn sound(&self, frames: Range<usize>) -> Sound {
        let is_pitched =
            |&frame: &usize| periodicity(&self.filtered(frame), self.rate) >= MIN_PERIODICITY;
        let pitched = frames.clone().filter(is_pitched).take(MIN_PITCHED_FRAMES).count();
        let time = |frame: usize| self.samples_of(frame).start as f64 / self.rate;
        Sound {
            span: time(frames.start)..time(frames.end),
            has_pitch: pitched == MIN_PITCHED_FRAMES,
        }
    }
}

/// The frame after a filter of one pole.
fn high_pass(frame: &[f64], rate: f64) -> Vec<f64> {
    let pole = (-TAU * HIGH_PASS_HZ / rate).exp();
    let mut value = 0.0;
    let mut filtered = Vec::with_capacity(frame.len());
    for [earlier, later] in frame.array_windows() {
        value = pole * value + (later - earlier);
        filtered.push(value);
    }
    filtered
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Signal;

    const RATE: f64 = 8000.0;

    /// Twelve seconds with tones at 1–2 s, 2.2–3 s and, 30 dB quieter, 5–6 s; and hiss at 9–10 s.
    fn talk(background: f64, gain: f64) -> Signal {
        let mut state = 1u32;
        let sample = |n: u32| {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let noise = f64::from(state) / f64::from(u32::MAX) - 0.5;
            let time = f64::from(n) / RATE;
            let tone = (TAU * 200.0 * time).sin();
            let sound = match time {
                1.0..2.0 | 2.2..3.0 => tone,
                5.0..6.0 => 0.03 * tone,
                9.0..10.0 => noise,
                _ => 0.0,
            };
            gain * (sound + background * noise)
        };
        Signal::new((0..96_000).map(sample).collect(), RATE).unwrap()
    }

    #[test]
    fn sounds_are_found_at_any_gain_over_any_quiet_background() {
        for (background, gain) in [(0.0, 1.0), (0.01, 1.0), (0.01, 1e-6), (1e-4, 1e6)] {
            let sounds = find_sounds(&talk(background, gain), 10.0).unwrap();
            let expected = [(1.0, 3.0, true), (5.0, 6.0, true), (9.0, 10.0, false)];
            assert_eq!(sounds.len(), expected.len(), "{sounds:?}");
            for (sound, (start, end, has_pitch)) in sounds.iter().zip(expected) {
                assert!((0.0..0.25).contains(&(start - sound.span.start)), "{sound:?}");
                assert!((0.0..0.25).contains(&(sound.span.end - end)), "{sound:?}");
                assert_eq!(sound.has_pitch, has_pitch);
            }
        }
    }

    /// A tone whose size follows the time, over hiss of this size.
    fn sounds_of(seconds: u32, hiss: f64, size: impl Fn(f64) -> f64) -> Vec<Sound> {
        let sample = |n: u32| {
            let time = f64::from(n) / RATE;
            size(time) * (TAU * 200.0 * time).sin() + hiss * f64::from(n).powi(2).sin()
        };
        find_sounds(&Signal::new((0..8000 * seconds).map(sample).collect(), RATE).unwrap(), 5.0)
            .unwrap()
    }

    #[test]
    fn a_held_tone_is_covered_throughout() {
        let sounds = sounds_of(21, 0.01, |time| f64::from(time >= 1.0));
        let covered: f64 = sounds.iter().map(|sound| sound.span.end - sound.span.start).sum();
        assert!(covered > 19.9 && sounds.iter().all(|sound| sound.has_pitch), "{sounds:?}");
        assert!(sounds.iter().all(|sound| sound.span.end - sound.span.start <= 5.1), "{sounds:?}");
        assert_eq!(sounds_of(3, 0.0, |_| 1.0).len(), 1);
    }

    #[test]
    fn a_hum_is_no_sound_after_digital_silence_or_once_it_stops() {
        assert_eq!(sounds_of(20, 0.0, |time| f64::from(time >= 0.1)), []);
        for hiss in [0.0, 0.01] {
            assert_eq!(sounds_of(20, hiss, |time| f64::from(time < 15.0)), []);
        }
        let with_call =
            |time: f64| f64::from(time >= 0.1) + 20.0 * f64::from((2.0..3.0).contains(&time));
        let sounds = sounds_of(6, 0.0, with_call);
        assert!(
            matches!(&sounds[..], [only] if (1.7..2.0).contains(&only.span.start)),
            "{sounds:?}"
        );
    }

    #[test]
    fn a_brief_dip_in_the_background_hides_no_pause() {
        let size = |time: f64| match time {
            1.0..2.0 | 3.0..4.0 | 5.0..6.0 => 1.0,
            2.5..2.62 => 0.003,
            _ => 0.05,
        };
        let lengths =
            sounds_of(7, 0.0, size).into_iter().map(|sound| sound.span.end - sound.span.start);
        assert_eq!(Vec::from_iter(lengths.map(f64::round)), [1.0; 3]);
    }

    #[test]
    fn a_short_pause_divides_only_a_sound_that_is_near_its_limit() {
        let with_pause_at = |pause: f64| {
            let is_on = |time| (1.0..pause).contains(&time) || (pause + 0.4..5.5).contains(&time);
            sounds_of(7, 0.01, |time| f64::from(is_on(time)))
        };
        assert_eq!(with_pause_at(2.0).len(), 1);
        let sounds = with_pause_at(4.5);
        assert_eq!(sounds.len(), 2, "{sounds:?}");
        assert!((4.5..4.9).contains(&sounds[0].span.end), "{sounds:?}");
    }

    #[test]
    fn each_sound_is_given_soon_after_its_end_in_blocks_of_any_size() {
        let signal = talk(0.01, 1.0);
        let mut finder = SoundFinder::new(RATE, 10.0).unwrap();
        let mut sounds = Vec::new();
        let mut given_at = Vec::new();
        for (index, block) in signal.samples().chunks(7).enumerate() {
            finder.push(block, &mut sounds);
            given_at.resize(sounds.len(), (7 * index) as f64 / RATE);
        }
        assert_eq!(sounds, find_sounds(&signal, 10.0).unwrap());
        for (given, end) in given_at.iter().zip([3.0, 6.0, 10.0]) {
            assert!(given - end < SoundFinder::DELAY, "{given_at:?}");
        }
    }
}
