use crate::dot;

/// The range of speaking pitch, in Hz.
const LOWEST: f64 = 65.0;
const HIGHEST: f64 = 600.0;

/// How strongly a centred frame repeats at a speaking pitch: its highest peak of normalised
/// autocorrelation, from 0 for none to 1 for an exact repeat.
pub(crate) fn periodicity(frame: &[f64], rate: f64) -> f64 {
    let correlation = |lag: usize| {
        let (early, late) = (&frame[..frame.len() - lag], &frame[lag..]);
        dot(early, late) / (dot(early, early).sqrt() * dot(late, late).sqrt())
    };
    let lags = (rate / HIGHEST) as usize..=((rate / LOWEST) as usize + 1).min(frame.len() / 2);
    let curve: Vec<f64> = lags.map(correlation).collect();
    // Only peaks count: slow drift correlates well at short lags without repeating.
    let peaks = curve.windows(3).filter(|near| near[1] > near[0] && near[1] >= near[2]);
    peaks.map(|near| near[1]).fold(0.0, f64::max)
}
