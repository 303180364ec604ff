//! Cutting off what comes before and after the speech.

use std::ops::Range;

use crate::statistics::quantile;
use crate::{Channel, Error, Framing, Multichannel, Source, dot, mean};

const FRAME_SECONDS: f64 = 0.01;
/// Power is averaged over this many frames each way, so that noise has a steady level.
const SMOOTHING_FRAMES: usize = 4;
/// Speech is within this many dB of the loudest hundredth of the frames.
const RANGE_DB: f64 = 35.0;
/// It also stands this share of the way from the quietest tenth up to those,
const OVER_BACKGROUND: f64 = 0.35;
/// unless it is within this many dB of them, as all of a held vowel is.
const SURELY_SPEECH_DB: f64 = 12.0;
/// Kept on each side, for weak consonants.
const MARGIN_SECONDS: f64 = 0.15;

/// From the first speech in any channel to the last.
pub fn trimmed_to_speech(samples: &Multichannel) -> Result<Multichannel, Error> {
    let mut spans = Vec::new();
    for channel in samples.split() {
        spans.extend(span_of_speech(&channel)?);
    }
    let Some(span) = spans.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else {
        return Ok(samples.clone());
    };
    samples.part((span.start - MARGIN_SECONDS).max(0.0)..span.end + MARGIN_SECONDS)
}

/// In seconds. There is none if the channel is flat.
fn span_of_speech(channel: &Channel) -> Result<Option<Range<f64>>, Error> {
    let framing = Framing::from_seconds(FRAME_SECONDS, 0.0, channel.rate())?;
    let mut powers = Vec::new();
    let mut centred = Vec::new();
    let mut frames = framing.read(channel)?;
    while let Some(frame) = frames.next_frame()? {
        let centre = mean(frame);
        centred.clear();
        centred.extend(frame.iter().map(|sample| sample - centre));
        powers.push(dot(&centred, &centred));
    }
    let level = |frame: usize| {
        let end = powers.len().min(frame + SMOOTHING_FRAMES + 1);
        let power = mean(&powers[frame.saturating_sub(SMOOTHING_FRAMES)..end]);
        crate::decibels(power.max(f64::MIN_POSITIVE))
    };
    let levels = Vec::from_iter((0..powers.len()).map(level));

    let loudest = quantile(levels.iter().copied(), 0.99);
    let background = quantile(levels.iter().copied(), 0.1);
    let over_background = background + OVER_BACKGROUND * (loudest - background);
    let threshold = over_background.max(loudest - RANGE_DB).min(loudest - SURELY_SPEECH_DB);
    let is_speech = |frame: &usize| powers[*frame] > 0.0 && levels[*frame] > threshold;
    let seconds = |frame: usize| (frame * framing.hop()) as f64 / channel.rate();
    let first = (0..levels.len()).find(is_speech);
    let last = (0..levels.len()).rfind(is_speech);
    Ok(first.zip(last).map(|(first, last)| seconds(first)..seconds(last + 1)))
}
