//! Telling music from speech.
//!
//! Speech changes its harmonics with every syllable, and its level dips between them. Music holds its
//! notes, and seldom falls silent.

use std::ops::Range;

use dsp_core::merged_spans;

use crate::activity::{Activity, quantile_of};
use crate::frames::{Frame, Frames, frames_in, level, seconds_of};

/// Each stretch of this many seconds is judged, so shorter music is not found.
const WINDOW_SECONDS: f64 = 5.0;
const STEP_SECONDS: f64 = 0.5;
/// A window's swing is the difference in level between these quantiles of its frames.
const DIP_QUANTILE: f64 = 0.15;
const PEAK_QUANTILE: f64 = 0.9;
/// Music is steadier than this, and steadier still for each dB of its swing.
const LEAST_STEADINESS: f64 = 0.1;
const STEADINESS_PER_DB: f64 = 0.015;
/// This share of the frames lies below the recording's quietest moments.
const QUIET_QUANTILE: f64 = 0.03;
/// Between two stretches of music, a passage of up to this many seconds is music too, if its dips stay
/// this far above those moments.
const MAX_PASSAGE_SECONDS: f64 = 15.0;
const ABOVE_QUIET_DB: f64 = 3.0;
/// A hum is steady too. Music is this many dB above those quiet moments, or as near the loud ones.
const AUDIBLE_DB: f64 = 8.0;
/// A telephone network's tone has this share of its power in its own band, for this many seconds.
const TONE_SHARE: f32 = 0.97;
const LEAST_TONE_SECONDS: f64 = 0.3;
/// Its start and its end spread over the spectrum for this many frames.
const TONE_EDGE_FRAMES: usize = 3;

/// The stretches of music and of a telephone's tones in a channel, in order.
pub(crate) fn find(frames: &Frames, activity: &Activity) -> Vec<Range<f64>> {
    merged_spans([music(frames, activity), tones(frames)].concat())
}

fn tones(frames: &Frames) -> Vec<Range<f64>> {
    let is_tone = |frame: &Frame| frame.tone_power > TONE_SHARE * frame.power;
    let mut spans = Vec::new();
    let mut start = 0usize;
    for run in frames.all.chunk_by(|a, b| is_tone(a) == is_tone(b)) {
        let end = start + run.len();
        if is_tone(&run[0]) && run.len() >= frames_in(LEAST_TONE_SECONDS) {
            let with_edges = start.saturating_sub(TONE_EDGE_FRAMES)
                ..frames.all.len().min(end + TONE_EDGE_FRAMES);
            spans.push(seconds_of(&with_edges));
        }
        start = end;
    }
    spans
}

fn music(frames: &Frames, activity: &Activity) -> Vec<Range<f64>> {
    // Digital silence says nothing of the room.
    let heard = Vec::from_iter(activity.powers.iter().copied().filter(|&power| power > 0.0));
    let quiet = level(quantile_of(&heard, QUIET_QUANTILE));
    let audible = f64::min(quiet + AUDIBLE_DB, level(activity.loud) - AUDIBLE_DB);
    let length = frames_in(WINDOW_SECONDS);
    let mut spans = Vec::new();
    for (start, window) in frames.all.windows(length).enumerate().step_by(frames_in(STEP_SECONDS)) {
        if is_music(window, audible) {
            // A window may reach into the quiet on either side.
            let is_audible = |frame: &Frame| level(frame.power) > audible;
            let first = window.iter().position(is_audible).unwrap_or(0);
            let last = window.iter().rposition(is_audible).unwrap_or(0);
            spans.push(seconds_of(&(start + first..start + last + 1)));
        }
    }
    let mut spans = merged_spans(spans);
    spans.dedup_by(|next, kept| {
        let between = &frames.all[frames.within(&(kept.end..next.start))];
        let dip =
            quantile_of(&Vec::from_iter(between.iter().map(|frame| frame.power)), DIP_QUANTILE);
        let plays_on =
            next.start - kept.end <= MAX_PASSAGE_SECONDS && level(dip) > quiet + ABOVE_QUIET_DB;
        if plays_on {
            kept.end = next.end;
        }
        plays_on
    });
    spans
}

fn is_music(window: &[Frame], audible: f64) -> bool {
    let mut powers = Vec::from_iter(window.iter().map(|frame| frame.power));
    let [dip, median, peak] = [DIP_QUANTILE, 0.5, PEAK_QUANTILE]
        .map(|fraction| quantile::nearest_in_place(&mut powers, fraction));
    if level(median) <= audible {
        return false;
    }
    let swing = level(peak) - level(dip);
    let louder = Vec::from_iter(window.iter().filter(|frame| frame.power >= median));
    let steadiness = louder.iter().map(|frame| frame.steadiness).sum::<f32>() / louder.len() as f32;
    f64::from(steadiness) > LEAST_STEADINESS + STEADINESS_PER_DB * swing
}
