//! Jitter and shimmer: how much one cycle of the voice differs from the next.

use dsp_core::statistics::peaks_above;
use dsp_core::{Pitch, dot};
use fearless_simd::{Level, dispatch};

/// The next cycle is sought between these multiples of the period.
const SEARCH_RANGE: [f64; 2] = [0.8, 1.25];
/// Tracking stops at a cycle that correlates no better than this with the one before.
const MIN_CORRELATION: f32 = 0.3;
/// Neighbours whose periods differ by this factor or more are a voice break, and not jitter.
const MAX_PERIOD_FACTOR: f64 = 1.3;
/// Neighbours whose amplitudes differ by this factor or more are a voice break, and not shimmer.
const MAX_AMPLITUDE_FACTOR: f64 = 1.6;
/// A cycle's amplitude is its RMS within this share of a period of its peak.
const AMPLITUDE_REACH: f64 = 0.2;
/// The correlation is summed for this many lags side by side.
const LAGS_AT_ONCE: usize = 48;

/// For each pair of neighbouring cycles, their difference divided by their mean.
#[derive(Default)]
pub(super) struct Perturbations {
    /// The relative changes in period.
    pub(super) jitter: Vec<f32>,
    /// The relative changes in amplitude.
    pub(super) shimmer: Vec<f32>,
}

/// Follows the cycles through each voiced stretch. `pitch` has a frame every `hop` samples.
pub(super) fn perturbations(
    samples: &[f32],
    pitch: &[Option<Pitch>],
    hop: usize,
    rate: f64,
) -> Perturbations {
    let mut found = Perturbations::default();
    let mut first_frame = 0;
    for stretch in pitch.chunk_by(|a, b| a.is_some() == b.is_some()) {
        // In samples. It is `None` outside the stretch, and throughout an unvoiced one.
        let period_at = |position: f64| {
            let frame = (position / hop as f64).round() as usize;
            let frame_in_stretch = frame.checked_sub(first_frame)?;
            let pitch = stretch.get(frame_in_stretch)?.as_ref()?;
            Some(rate / pitch.hertz)
        };
        let middle = (first_frame + stretch.len() / 2) * hop;
        let marks = mark_cycles(samples, middle, period_at);

        let periods: Vec<f64> = marks.array_windows().map(|[start, end]| end - start).collect();
        let mut amplitudes = Vec::new();
        for &[before, mark, after] in marks.array_windows() {
            let reach = AMPLITUDE_REACH * (after - before) / 2.0;
            amplitudes.push(amplitude(samples, mark, reach));
        }
        found.jitter.extend(relative_changes(&periods, MAX_PERIOD_FACTOR));
        found.shimmer.extend(relative_changes(&amplitudes, MAX_AMPLITUDE_FACTOR));
        first_frame += stretch.len();
    }
    found
}

/// The difference divided by the mean, for neighbours that differ by less than `max_factor`.
fn relative_changes(series: &[f64], max_factor: f64) -> impl Iterator<Item = f32> {
    let steady =
        series.array_windows().filter(move |&&[a, b]| a < max_factor * b && b < max_factor * a);
    steady.map(|[a, b]| (2.0 * (a - b).abs() / (a + b)) as f32)
}

/// The position of the same point in each cycle, followed both ways from the highest peak near
/// `middle`.
fn mark_cycles(samples: &[f32], middle: usize, period_at: impl Fn(f64) -> Option<f64>) -> Vec<f64> {
    let half_period = period_at(middle as f64).map_or(0, |period| period as usize / 2);
    let near = middle.saturating_sub(half_period)..samples.len().min(middle + half_period);
    let Some(start) = near.max_by(|&a, &b| samples[a].abs().total_cmp(&samples[b].abs())) else {
        return Vec::new();
    };
    let follow = |direction: f64| {
        let period_at = &period_at;
        std::iter::successors(Some(start as f64), move |&at| {
            next_cycle(samples, at, direction * period_at(at)?)
        })
    };
    let mut marks: Vec<f64> = follow(-1.0).skip(1).collect();
    marks.reverse();
    marks.extend(follow(1.0));
    marks
}

/// Where the cycle around `at` best repeats, about `step` samples on. A negative step looks back.
fn next_cycle(samples: &[f32], at: f64, step: f64) -> Option<f64> {
    let length = step.abs() as usize;
    // The first sample of a cycle whose centre is `shift` away from this one's.
    let cycle_start = |shift: f64| {
        let centre = (at.round() + shift) as isize;
        usize::try_from(centre - length as isize / 2).ok()
    };
    let current_start = cycle_start(0.0)?;
    let nearest_start = cycle_start(SEARCH_RANGE[0] * step)?;
    let farthest_start = cycle_start(SEARCH_RANGE[1] * step)?;
    let first_start = nearest_start.min(farthest_start);
    let last_start = nearest_start.max(farthest_start);

    let cycle = samples.get(current_start..current_start + length)?;
    let searched = samples.get(first_start..last_start + length + 1)?;
    let correlations = dispatch!(Level::new(), _simd => sliding_correlation(cycle, searched));
    let (lag, fraction) = highest_peak(&correlations)?;
    Some(at + (first_start + lag) as f64 - current_start as f64 + f64::from(fraction))
}

/// The normalised correlation of `cycle` with `searched` at each lag but the last possible one.
#[inline(always)]
fn sliding_correlation(cycle: &[f32], searched: &[f32]) -> Vec<f32> {
    let length = cycle.len();
    let lags = searched.len() - length;
    let padded = [searched, &[0.0; LAGS_AT_ONCE]].concat();
    let mut correlations = Vec::with_capacity(lags + LAGS_AT_ONCE);
    for first_lag in (0..lags).step_by(LAGS_AT_ONCE) {
        let mut sums = [0.0; LAGS_AT_ONCE];
        for (sample, later) in cycle.iter().zip(padded[first_lag..].array_windows::<LAGS_AT_ONCE>())
        {
            for lag in 0..LAGS_AT_ONCE {
                sums[lag] += sample * later[lag];
            }
        }
        correlations.extend(sums);
    }
    correlations.truncate(lags);

    let cycle_energy = dot(cycle, cycle);
    // In single precision, a loud pulse would leave more rounding behind than a quiet window holds.
    let square = |sample: &f32| f64::from(*sample).powi(2);
    let mut energy: f64 = searched[..length].iter().map(square).sum();
    let mut energies = vec![0.0; lags];
    for ((at_lag, leaving), entering) in energies.iter_mut().zip(searched).zip(&searched[length..])
    {
        *at_lag = energy as f32;
        energy += square(entering) - square(leaving);
    }
    for (correlation, energy) in correlations.iter_mut().zip(energies) {
        *correlation /= (cycle_energy * energy).max(f32::MIN_POSITIVE).sqrt();
    }
    correlations
}

/// The lag of the highest local maximum above [`MIN_CORRELATION`], and the fraction of a sample
/// that parabolic interpolation adds to it.
fn highest_peak(correlations: &[f32]) -> Option<(usize, f32)> {
    let peaks = peaks_above(correlations, MIN_CORRELATION).into_iter();
    let lag = peaks.max_by(|&a, &b| correlations[a].total_cmp(&correlations[b]))?;
    let [before, top, after] = [lag - 1, lag, lag + 1].map(|lag| correlations[lag]);
    let fraction = (after - before) / (2.0 * ((top - before) + (top - after)));
    Some((lag, fraction))
}

/// The RMS under a smooth window that reaches `reach` samples each way.
fn amplitude(samples: &[f32], at: f64, reach: f64) -> f64 {
    let first = (at - reach).ceil() as usize;
    let last = (at + reach) as usize;
    let mut weighted_squares = 0.0;
    let mut total_weight = f64::MIN_POSITIVE;
    for (n, &sample) in samples.iter().enumerate().take(last + 1).skip(first) {
        let weight = (1.0 - ((n as f64 - at) / reach).powi(2)).powi(4);
        weighted_squares += weight * f64::from(sample * sample);
        total_weight += weight;
    }
    (weighted_squares / total_weight).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sliding_correlation_follows_its_definition_past_a_loud_pulse() {
        let cycle = Vec::from_iter((0..20).map(|n| (0.9 * n as f32).sin()));
        for lags in [1, LAGS_AT_ONCE - 1, LAGS_AT_ONCE, LAGS_AT_ONCE + 1, 2 * LAGS_AT_ONCE + 1] {
            let mut searched = Vec::from_iter((0..20 + lags).map(|n| 1e-4 * (n as f32).cos()));
            searched[2] = 1.0;
            let found = sliding_correlation(&cycle, &searched);
            assert_eq!(found.len(), lags);
            for (found, part) in found.iter().zip(searched.windows(20)) {
                let expected = dot(&cycle, part) / (dot(&cycle, &cycle) * dot(part, part)).sqrt();
                assert!((found - expected).abs() < 1e-4, "{found} {expected}");
            }
        }
    }
}
