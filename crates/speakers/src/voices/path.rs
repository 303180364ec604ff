//! The likeliest speaker of each frame, by Viterbi's method.

use nalgebra::DMatrix;

use crate::activity::{Activity, quantile_of};
use crate::frames::level;

/// Scores are scaled to this deviation, and then kept within this far of 0.
const SCORE_DEVIATION: f32 = 0.75;
const MAX_SCORE: f32 = 1.0;
/// A frame counts by its height above the background, which is at least this many dB. That is taken as
/// a share of the median frame's, up to `MAX_WEIGHT`.
const LEAST_HEIGHT_DB: f32 = 4.0;
const MAX_WEIGHT: f32 = 1.5;
/// What a change of speaker costs within speech. It falls to a share of that over a pause of this
/// many frames.
const CHANGE_COST: f32 = 14.0;
const LEAST_CHANGE_SHARE: f32 = 0.1;
const FREE_PAUSE_FRAMES: f32 = 20.0;

/// `scores` has a row for each speaker, and a column for each of `frames`.
pub(super) fn likeliest(
    mut scores: DMatrix<f32>,
    frames: &[usize],
    activity: &Activity,
) -> Vec<usize> {
    for mut column in scores.column_iter_mut() {
        column.add_scalar_mut(-column.mean());
    }
    let deviation = scores.norm() / (scores.len() as f32).sqrt();
    scores *= SCORE_DEVIATION / deviation.max(f32::MIN_POSITIVE);
    best_path(&scores, frames, &weights(frames, activity))
}

/// How much each frame counts. One near the background says little.
fn weights(frames: &[usize], activity: &Activity) -> Vec<f32> {
    let height = |&frame: &usize| {
        (level(activity.powers[frame]) - level(activity.threshold(frame))) as f32 + LEAST_HEIGHT_DB
    };
    let heights = Vec::from_iter(frames.iter().map(height));
    let usual = quantile_of(&heights, 0.5).max(f32::MIN_POSITIVE);
    heights.iter().map(|height| (height / usual).min(MAX_WEIGHT)).collect()
}

fn best_path(scores: &DMatrix<f32>, frames: &[usize], weights: &[f32]) -> Vec<usize> {
    // Each speaker's best total so far, less the best of all.
    let mut totals = vec![0.0f32; scores.nrows()];
    let mut leader = 0;
    // For each frame, the leader before it, and for each speaker whether their path came from that one.
    let mut leaders = Vec::with_capacity(frames.len());
    let mut changes = Vec::with_capacity(scores.len());
    for (index, column) in scores.column_iter().enumerate() {
        let pause = (frames[index] - frames[index.saturating_sub(1)]).saturating_sub(1) as f32;
        let cost = CHANGE_COST * (1.0 - pause / FREE_PAUSE_FRAMES).max(LEAST_CHANGE_SHARE);
        leaders.push(leader);
        for (total, score) in totals.iter_mut().zip(&column) {
            changes.push(*total < -cost);
            *total = total.max(-cost) + weights[index] * score.clamp(-MAX_SCORE, MAX_SCORE);
        }
        leader = (0..totals.len()).max_by(|&a, &b| totals[a].total_cmp(&totals[b])).unwrap_or(0);
        let best = totals[leader];
        totals.iter_mut().for_each(|total| *total -= best);
    }

    let mut path = vec![0; frames.len()];
    let mut speaker = leader;
    for index in (0..frames.len()).rev() {
        path[index] = speaker;
        if changes[index * totals.len() + speaker] {
            speaker = leaders[index];
        }
    }
    path
}
