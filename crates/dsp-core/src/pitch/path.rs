//! The likeliest path through every frame's candidates, by Viterbi's method.

use super::{Pitch, PitchCandidate};

/// The cost of going from voiced to unvoiced, or back.
pub(super) const SWITCH_COST: f32 = 0.14;
/// The cost of a jump of one octave.
const JUMP_COST: f32 = 0.35;

fn transition_cost(from: &PitchCandidate, to: &PitchCandidate) -> f32 {
    if from.pitch.is_some() == to.pitch.is_some() {
        JUMP_COST * (from.octave - to.octave).abs()
    } else {
        SWITCH_COST
    }
}

/// The index of the best predecessor of `to`, and its score after the cost of the transition.
fn best_predecessor(previous: &[PitchCandidate], to: &PitchCandidate) -> (usize, f32) {
    let scores = previous.iter().map(|from| from.score - transition_cost(from, to));
    scores.enumerate().max_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap_or_default()
}

/// Each frame's pitch on the best path. Each frame needs at least one candidate.
pub(super) fn best(mut frames: Vec<Vec<PitchCandidate>>) -> Vec<Option<Pitch>> {
    // Going forwards, each score becomes that of the best path that ends at the candidate.
    for index in 1..frames.len() {
        let (earlier, later) = frames.split_at_mut(index);
        let previous = &earlier[index - 1];
        let current = &mut later[0];
        for candidate in current.iter_mut() {
            let (_, path_score) = best_predecessor(previous, candidate);
            candidate.score += path_score;
        }
        // Only differences matter, and small totals keep their precision.
        let base = current[0].score;
        for candidate in current {
            candidate.score -= base;
        }
    }

    // The path is traced back from an unvoiced frame past the end.
    let mut path = Vec::with_capacity(frames.len());
    let mut chosen = PitchCandidate::unvoiced(0.0);
    for candidates in frames.iter().rev() {
        let (index, _) = best_predecessor(candidates, &chosen);
        chosen = candidates[index];
        path.push(chosen.pitch);
    }
    path.reverse();
    path
}
