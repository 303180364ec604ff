//! One speaker's frames of sound, cut into utterances.

use std::ops::Range;

use crate::frames::frames_in;

/// A shorter sound is a click.
const SHORTEST_SECONDS: f64 = 0.15;
/// This many seconds are kept on each side of the speech, for weak consonants.
const MARGIN_SECONDS: f64 = 0.2;
/// A stretch that is too long is divided within its middle, this share from each end.
const UNDIVIDED_SHARE: f64 = 0.25;
/// It is divided where this many frames together are quietest.
const DIP_FRAMES: usize = 8;

/// The stretches of sound within `room` that have no pause of `pause_seconds`.
pub(crate) fn stretches(
    is_sound: &[bool],
    room: Range<usize>,
    pause_seconds: f64,
) -> Vec<Range<usize>> {
    let sounding = Vec::from_iter(room.filter(|&frame| is_sound.get(frame) == Some(&true)));
    let pause = frames_in(pause_seconds);
    let runs = sounding.chunk_by(|earlier, later| later - earlier <= pause);
    let long_enough = runs.filter(|run| run.len() >= frames_in(SHORTEST_SECONDS));
    long_enough.map(|run| run[0]..run[run.len() - 1] + 1).collect()
}

/// `stretch` in parts of at most `longest` seconds with their margins, which meet at quiet moments.
pub(crate) fn divided(stretch: Range<usize>, powers: &[f32], longest: f64) -> Vec<Range<usize>> {
    let longest = frames_in(longest.max(1.0) - 2.0 * MARGIN_SECONDS);
    let dip = |frame: &usize| powers[frame - DIP_FRAMES / 2..][..DIP_FRAMES].iter().sum::<f32>();
    let mut parts = Vec::new();
    let mut start = stretch.start;
    while stretch.end - start > longest {
        let least = (UNDIVIDED_SHARE * longest as f64) as usize;
        let choices = start + least..usize::min(start + longest, stretch.end - least);
        let cut = choices.min_by(|a, b| dip(a).total_cmp(&dip(b))).unwrap_or(start + longest);
        parts.push(start..cut);
        start = cut;
    }
    parts.push(start..stretch.end);
    parts
}

/// `speech` with its margins, which take no frame that `is_taken`. They are then taken too.
pub(crate) fn with_margins(speech: &Range<usize>, is_taken: &mut [bool]) -> Range<usize> {
    let margin = frames_in(MARGIN_SECONDS);
    let before = is_taken[..speech.start].iter().rev().take(margin);
    let after = is_taken[speech.end..].iter().take(margin);
    let start = speech.start - before.take_while(|is_taken| !**is_taken).count();
    let end = speech.end + after.take_while(|is_taken| !**is_taken).count();
    is_taken[start..end].fill(true);
    start..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stretch_is_divided_at_its_dip() {
        let mut powers = vec![1.0; 500];
        powers[196..204].fill(0.1);
        assert_eq!(divided(0..500, &powers, 6.0), [0..200, 200..500]);
    }

    #[test]
    fn a_margin_stops_at_other_speech() {
        let mut is_taken = vec![false; 100];
        is_taken[10..47].fill(true);
        assert_eq!(with_margins(&(50..70), &mut is_taken), 47..83);
    }
}
