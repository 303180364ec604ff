//! Jitter and shimmer: how much one cycle of the voice differs from the next.

use dsp_core::{Pitch, dot};

/// The next cycle is sought between these multiples of the period.
const SEARCH: [f64; 2] = [0.8, 1.25];
/// Cycles that correlate less than this are not the same voice going on.
const LEAST_LIKENESS: f32 = 0.3;
/// Neighbours that differ by more than these factors, in period and in amplitude, are a break.
const MOST_CHANGE: [f64; 2] = [1.3, 1.6];
/// A cycle's amplitude is its RMS within this share of a period of its peak.
const REACH: f64 = 0.2;

/// For each pair of neighbouring cycles, their difference over their mean: in period, and in amplitude.
pub(super) fn perturbations(
    samples: &[f32],
    pitch: &[Option<Pitch>],
    hop: usize,
    rate: f64,
) -> [Vec<f32>; 2] {
    let (mut changes, mut first) = ([Vec::new(), Vec::new()], 0);
    for run in pitch.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let period = |at: f64| {
            let frame = ((at / hop as f64).round() as usize).checked_sub(first)?;
            Some(rate / run.get(frame)?.as_ref()?.hertz)
        };
        let marks = mark_cycles(samples, (first + run.len() / 2) * hop, period);

        let periods: Vec<f64> = marks.array_windows().map(|[a, b]| b - a).collect();
        let amplitudes: Vec<f64> = marks
            .array_windows()
            .map(|&[a, b, c]| amplitude(samples, b, REACH * (c - a) / 2.0))
            .collect();
        for ((series, changes), most) in
            [periods, amplitudes].iter().zip(&mut changes).zip(MOST_CHANGE)
        {
            let steady = series.array_windows().filter(|&&[a, b]| a < most * b && b < most * a);
            changes.extend(steady.map(|[a, b]| (2.0 * (a - b).abs() / (a + b)) as f32));
        }
        first += run.len();
    }
    changes
}

/// The same point of each cycle, followed both ways from the highest peak near `middle`.
fn mark_cycles(samples: &[f32], middle: usize, period: impl Fn(f64) -> Option<f64>) -> Vec<f64> {
    let half = period(middle as f64).map_or(0, |period| period as usize / 2);
    let near = middle.saturating_sub(half)..samples.len().min(middle + half);
    let Some(start) = near.max_by(|&a, &b| samples[a].abs().total_cmp(&samples[b].abs())) else {
        return Vec::new();
    };
    let follow = |direction: f64| {
        let period = &period;
        std::iter::successors(Some(start as f64), move |&at| {
            next_cycle(samples, at, direction * period(at)?)
        })
    };
    let mut marks: Vec<f64> = follow(-1.0).skip(1).collect();
    marks.reverse();
    marks.extend(follow(1.0));
    marks
}

/// Where the cycle around `at` best repeats, about `step` samples on.
fn next_cycle(samples: &[f32], at: f64, step: f64) -> Option<f64> {
    let (length, centre) = (step.abs() as usize, at.round());
    let start = |shift: f64| usize::try_from((centre + shift) as isize - length as isize / 2).ok();
    let [a, b] = SEARCH.map(|factor| start(factor * step));
    let (from, own) = (a?.min(b?), start(0.0)?);
    let (cycle, others) =
        (samples.get(own..own + length)?, samples.get(from..a?.max(b?) + length + 1)?);
    let (own_energy, mut energy) = (dot(cycle, cycle), dot(&others[..length], &others[..length]));
    let likeness = |other: &[f32]| {
        let value = dot(cycle, other) / (own_energy * energy).max(f32::MIN_POSITIVE).sqrt();
        energy += other[length] * other[length] - other[0] * other[0];
        value
    };
    let curve: Vec<f32> = others.windows(length + 1).map(likeness).collect();
    let peaks = (1..)
        .zip(curve.array_windows())
        .filter(|&(_, &[a, b, c])| b > LEAST_LIKENESS && b > a && b >= c);
    let (lag, &[before, top, after]) = peaks.max_by(|a, b| a.1[1].total_cmp(&b.1[1]))?;
    let shift = (after - before) / (2.0 * ((top - before) + (top - after)));
    Some(at + (from + lag) as f64 - own as f64 + f64::from(shift))
}

/// The RMS under a smooth window that reaches `reach` samples each way.
fn amplitude(samples: &[f32], at: f64, reach: f64) -> f64 {
    let (mut sum, mut weights) = (0.0, f64::MIN_POSITIVE);
    for (n, &x) in samples
        .iter()
        .enumerate()
        .take((at + reach) as usize + 1)
        .skip((at - reach).ceil() as usize)
    {
        let weight = (1.0 - ((n as f64 - at) / reach).powi(2)).powi(4);
        (sum, weights) = (sum + weight * f64::from(x * x), weights + weight);
    }
    (sum / weights).sqrt()
}
