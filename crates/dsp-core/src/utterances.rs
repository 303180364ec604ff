//! Where the utterances are in a long recording of talk.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::statistics::quantile;
use crate::voicing::periodicity::periodicity;
use crate::{Error, Framing, Source, mean};

const FRAME_SECONDS: f64 = 0.032;
/// Rumble and hum below this frequency count for less.
const HIGH_PASS_HZ: f64 = 150.0;
/// Power is averaged over this many frames each way, so that noise has a steady level.
const SMOOTHING_FRAMES: usize = 2;
/// The background is the lowest level within this many seconds each way.
const BACKGROUND_SECONDS: f64 = 4.0;
/// A sound stands this many dB above the background.
const ABOVE_BACKGROUND_DB: f64 = 7.0;
/// A sound is also within this many dB of the recording's loudest tenth. That finds the pauses where
/// digital silence hides the true background.
const RANGE_DB: f64 = 38.0;
/// What is within this many dB of the loudest frame is a sound, though a held vowel is its own background.
const SURELY_SOUND_DB: f64 = 10.0;
/// A shorter pause does not end an utterance.
const PAUSE_SECONDS: f64 = 0.4;
/// A shorter sound is a click.
const SHORTEST_SECONDS: f64 = 0.15;
/// Kept on each side, for weak consonants. It is under half a pause.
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

/// The sounds of `source`, in order and without overlap, whatever its gain. One that is longer than
/// `longest` seconds, which counts as at least 1, is divided where it is quietest.
pub fn find_sounds(source: &dyn Source, longest: f64) -> Result<Vec<Sound>, Error> {
    let framing = Framing::from_seconds(FRAME_SECONDS, 0.5, source.rate())?;
    let hop = framing.hop() as f64 / source.rate();
    let frames_in = |seconds: f64| (seconds / hop).round() as usize;

    let levels = levels(source, framing)?;
    let faintest = quantile(levels.iter().copied(), 0.9) - RANGE_DB;
    let surely_sound = quantile(levels.iter().copied(), 1.0) - SURELY_SOUND_DB;
    let is_sound = |&frame: &usize| {
        let nearby = around(&levels, frame, frames_in(BACKGROUND_SECONDS));
        let background = nearby.iter().copied().fold(f64::MAX, f64::min);
        levels[frame] > f64::max(background + ABOVE_BACKGROUND_DB, faintest).min(surely_sound)
    };
    let sounding: Vec<usize> = (0..levels.len()).filter(is_sound).collect();

    let margin = frames_in(MARGIN_SECONDS);
    let mut stretches = Vec::new();
    for run in sounding.chunk_by(|earlier, later| later - earlier <= frames_in(PAUSE_SECONDS)) {
        if run.len() >= frames_in(SHORTEST_SECONDS) {
            let end = levels.len().min(run[run.len() - 1] + 1 + margin);
            let whole = run[0].saturating_sub(margin)..end;
            divide(whole, &levels, frames_in(longest.max(1.0)), &mut stretches);
        }
    }

    let pitched = count_pitched(source, framing, &stretches)?;
    let sound = |(frames, pitched): (Range<usize>, usize)| Sound {
        span: frames.start as f64 * hop..frames.end as f64 * hop,
        has_pitch: pitched >= MIN_PITCHED_FRAMES,
    };
    Ok(stretches.into_iter().zip(pitched).map(sound).collect())
}

/// Each frame's smoothed level, in dB.
fn levels(source: &dyn Source, framing: Framing) -> Result<Vec<f64>, Error> {
    let mut powers = Vec::new();
    let mut filtered = Vec::new();
    let mut frames = framing.read(source)?;
    while let Some(frame) = frames.next_frame()? {
        high_pass(frame, source.rate(), &mut filtered);
        powers.push(crate::dot(&filtered, &filtered));
    }
    let level = |frame: usize| {
        10.0 * mean(around(&powers, frame, SMOOTHING_FRAMES)).max(f64::MIN_POSITIVE).log10()
    };
    Ok((0..powers.len()).map(level).collect())
}

/// Replaces `out` with the frame after a filter of one pole.
fn high_pass(frame: &[f64], rate: f64, out: &mut Vec<f64>) {
    let pole = (-TAU * HIGH_PASS_HZ / rate).exp();
    let mut value = 0.0;
    out.clear();
    for [earlier, later] in frame.array_windows() {
        value = pole * value + (later - earlier);
        out.push(value);
    }
}

/// The values within `reach` of the one at `index`.
fn around(values: &[f64], index: usize, reach: usize) -> &[f64] {
    &values[index.saturating_sub(reach)..values.len().min(index + reach + 1)]
}

/// Adds `frames` to `parts`, cut at the quietest point of its middle half until no part is too long.
fn divide(frames: Range<usize>, levels: &[f64], longest: usize, parts: &mut Vec<Range<usize>>) {
    let quarter = frames.len().div_ceil(4);
    let middle = frames.start + quarter..frames.end - quarter;
    match middle.min_by(|&a, &b| levels[a].total_cmp(&levels[b])) {
        Some(cut) if frames.len() > longest => {
            divide(frames.start..cut, levels, longest, parts);
            divide(cut..frames.end, levels, longest, parts);
        }
        _ => parts.push(frames),
    }
}

/// For each stretch, its frames that have a pitch. Counting stops once there are enough.
fn count_pitched(
    source: &dyn Source,
    framing: Framing,
    stretches: &[Range<usize>],
) -> Result<Vec<usize>, Error> {
    let mut counts = Vec::new();
    let mut filtered = Vec::new();
    let mut frames = framing.read(source)?;
    let mut index = 0;
    for stretch in stretches {
        let mut count = 0;
        while index < stretch.end {
            let Some(frame) = frames.next_frame()? else { break };
            if index >= stretch.start && count < MIN_PITCHED_FRAMES {
                high_pass(frame, source.rate(), &mut filtered);
                count += usize::from(periodicity(&filtered, source.rate()) >= MIN_PERIODICITY);
            }
            index += 1;
        }
        counts.push(count);
    }
    Ok(counts)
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

    #[test]
    fn a_held_tone_is_covered_throughout() {
        let tone = (0..160_000).map(|n| (TAU * 200.0 * f64::from(n) / RATE).sin());
        let sounds = find_sounds(&Signal::new(tone.collect(), RATE).unwrap(), 5.0).unwrap();
        let covered: f64 = sounds.iter().map(|sound| sound.span.end - sound.span.start).sum();
        assert!(covered > 19.9 && sounds.iter().all(|sound| sound.has_pitch), "{sounds:?}");
    }

    #[test]
    fn a_long_sound_is_divided_at_its_short_pause() {
        let sounds = find_sounds(&talk(0.01, 1.0), 2.0).unwrap();
        assert_eq!(sounds.len(), 4);
        assert_eq!(sounds[0].span.end, sounds[1].span.start);
        assert!((2.0..2.2).contains(&sounds[0].span.end), "{sounds:?}");
    }
}
