//! Values of utterances, smoothed over time so that they can be drawn.

use std::ops::Range;

use crate::summary::weighted_mean;

/// The number of moments at which a recording is sampled.
const MOMENTS: usize = 400;
/// A kernel reaches this many deviations each way.
const REACH: f64 = 3.0;
/// A mean needs this share of the time around it to be covered.
const LEAST_COVER: f64 = 0.02;

/// A Gaussian kernel over a recording's time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Smoother {
    /// The recording's duration.
    pub seconds: f64,
    /// The kernel's standard deviation, in seconds.
    pub deviation: f64,
}

impl Smoother {
    /// The moments that values are given for, in seconds. Each is the middle of an equal part of the time.
    pub fn moments(&self) -> impl Iterator<Item = f64> + use<> {
        let step = self.seconds / MOMENTS as f64;
        (0..MOMENTS).map(move |index| (index as f64 + 0.5) * step)
    }

    /// Around each moment, the share of the time that `spans` cover.
    pub fn cover(&self, spans: impl Iterator<Item = Range<f64>>) -> Vec<f64> {
        self.smoothed(spans.map(|span| (span, 1.0)))
    }

    /// Around each moment, the mean of the `values` of some spans. There is none where those are far off.
    pub fn mean(&self, values: &[(Range<f64>, f64)]) -> Vec<Option<f64>> {
        let covers = self.cover(values.iter().map(|(span, _)| span.clone()));
        let sums = self.smoothed(values.iter().cloned());
        sums.iter()
            .zip(covers)
            .map(|(sum, cover)| (cover > LEAST_COVER).then(|| sum / cover))
            .collect()
    }

    /// The smoothed signal that has these `values`, and is 0 elsewhere.
    fn smoothed(&self, values: impl Iterator<Item = (Range<f64>, f64)>) -> Vec<f64> {
        let step = self.seconds / MOMENTS as f64;
        let mut parts = [0.0; MOMENTS];
        for (span, value) in values {
            let last = usize::min((span.end / step) as usize, MOMENTS - 1);
            for (index, part) in
                parts.iter_mut().enumerate().take(last + 1).skip((span.start / step) as usize)
            {
                let shared =
                    span.end.min((index + 1) as f64 * step) - span.start.max(index as f64 * step);
                *part += value * shared / step;
            }
        }
        let deviation = (self.deviation / step).max(0.1);
        let reach = (REACH * deviation).min(MOMENTS as f64) as usize;
        let around = |moment: usize| {
            let near = moment.saturating_sub(reach)..MOMENTS.min(moment + reach + 1);
            let weight =
                |index: usize| (-0.5 * (index.abs_diff(moment) as f64 / deviation).powi(2)).exp();
            weighted_mean(near.map(|index| (parts[index], weight(index)))).unwrap_or(0.0)
        };
        (0..MOMENTS).map(around).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_weighs_by_time_and_is_missing_in_a_long_silence() {
        let smoother = Smoother { seconds: 4000.0, deviation: 60.0 };
        let pair = |index: u32| {
            let start = 10.0 * f64::from(index);
            [(start..start + 3.0, 1.0), (start + 4.0..start + 5.0, 5.0)]
        };
        let values = Vec::from_iter((0..200).flat_map(pair));
        let means = smoother.mean(&values);
        assert!((means[100].unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(means[300], None);
        let cover = smoother.cover(values.into_iter().map(|(span, _)| span));
        assert!((cover[0] - 0.4).abs() < 1e-9);
    }
}
