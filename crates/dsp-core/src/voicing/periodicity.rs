use crate::dot;

/// The range of speaking pitch, in Hz.
const LOWEST_HZ: f64 = 65.0;
const HIGHEST_HZ: f64 = 600.0;

/// How strongly a centred frame repeats at a speaking pitch: its highest peak of normalised
/// autocorrelation, from 0 for none to 1 for an exact repeat.
pub(crate) fn periodicity(frame: &[f64], rate: f64) -> f64 {
    let correlation = |lag: usize| {
        let early = &frame[..frame.len() - lag];
        let late = &frame[lag..];
        dot(early, late) / (dot(early, early).sqrt() * dot(late, late).sqrt())
    };
    let shortest_lag = (rate / HIGHEST_HZ) as usize;
    let longest_lag = ((rate / LOWEST_HZ) as usize + 1).min(frame.len() / 2);
    let curve: Vec<f64> = (shortest_lag..=longest_lag).map(correlation).collect();
    // Only peaks count: slow drift correlates well at short lags without repeating.
    let peaks = curve.array_windows().filter(|[before, at, after]| at > before && at >= after);
    peaks.map(|&[_, at, _]| at).fold(0.0, f64::max)
}
