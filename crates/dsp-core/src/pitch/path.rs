//! The likeliest path through every frame's candidates, by Viterbi's method.

use super::{Candidate, Pitch};

/// The cost of going from voiced to unvoiced, or back.
pub(super) const SWITCH_COST: f32 = 0.14;
/// The cost of a jump of one octave.
const JUMP_COST: f32 = 0.35;

fn cost(from: &Candidate, to: &Candidate) -> f32 {
    match from.pitch.is_some() == to.pitch.is_some() {
        true => JUMP_COST * (from.octave - to.octave).abs(),
        false => SWITCH_COST,
    }
}

/// The best of `from` to continue to `to`, and the score that it brings.
fn best_before(from: &[Candidate], to: &Candidate) -> (usize, f32) {
    let scores = from.iter().map(|from| from.score - cost(from, to)).enumerate();
    scores.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// Each frame needs at least one candidate.
pub(super) fn best(mut frames: Vec<Vec<Candidate>>) -> Vec<Option<Pitch>> {
    for index in 1..frames.len() {
        let (done, rest) = frames.split_at_mut(index);
        rest[0].iter_mut().for_each(|to| to.score += best_before(&done[index - 1], to).1);
        // Only differences matter, and small totals keep their precision.
        let base = rest[0][0].score;
        rest[0].iter_mut().for_each(|candidate| candidate.score -= base);
    }
    let mut next = Candidate { pitch: None, octave: 0.0, score: 0.0 };
    let step_back = |frame: &Vec<Candidate>| {
        next = frame[best_before(frame, &next).0];
        next.pitch
    };
    let mut path: Vec<_> = frames.iter().rev().map(step_back).collect();
    path.reverse();
    path
}
