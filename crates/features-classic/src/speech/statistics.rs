//! One contour to a few numbers.

use std::f64::consts::PI;

use dsp_core::dot;

/// Added to a spread before its logarithm is taken, so that a steady contour gives no extreme value.
const FLOOR: f32 = 1e-3;

#[derive(Debug, Clone, Copy)]
pub(super) enum Statistic {
    Mean,
    /// The logarithm of the standard deviation.
    Spread,
    Percentile(u8),
    /// The inverse hyperbolic sine of the skewness.
    Skew,
    /// The mean product with this many half-turns of a cosine: a fall, a dip, and so on.
    Trend(u8),
    /// The logarithm of the mean size of the change over this many frames.
    Delta(u8),
    /// [`Skew`](Self::Skew) of the change from frame to frame, which tells sharp rises from sharp falls.
    DeltaSkew,
}

impl std::fmt::Display for Statistic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Mean => write!(f, "mean"),
            Self::Spread => write!(f, "spread"),
            Self::Percentile(percent) => write!(f, "p{percent}"),
            Self::Skew => write!(f, "skew"),
            Self::Trend(turns) => write!(f, "trend{turns}"),
            Self::Delta(frames) => write!(f, "delta{frames}"),
            Self::DeltaSkew => write!(f, "delta_skew"),
        }
    }
}

/// Summarises contours, and keeps the cosines while their length stays the same.
#[derive(Default)]
pub(super) struct Summariser {
    cosines: [Vec<f32>; 4],
}

impl Summariser {
    /// An empty contour gives what a steady one at zero would.
    pub(super) fn add(
        &mut self,
        out: &mut Vec<f64>,
        statistics: &[Statistic],
        mut values: Vec<f32>,
    ) {
        values.resize(values.len().max(1), 0.0);
        let (count, centre) = (values.len(), mean(&values));
        let centred: Vec<f32> = values.iter().map(|x| x - centre).collect();
        let changes = |lag: usize| {
            centred.iter().skip(lag).zip(&centred).map(|(later, earlier)| later - earlier)
        };
        out.extend(statistics.iter().map(|statistic| {
            f64::from(match *statistic {
                Statistic::Mean => centre,
                Statistic::Spread => (deviation(&centred) + FLOOR).ln(),
                Statistic::Percentile(percent) => {
                    *values
                        .select_nth_unstable_by(
                            ((count - 1) * usize::from(percent) + 50) / 100,
                            f32::total_cmp,
                        )
                        .1
                }
                Statistic::Skew => skew(&centred),
                Statistic::Trend(turns) => dot(self.cosine(turns, count), &centred) / count as f32,
                Statistic::Delta(lag) => {
                    (mean(&Vec::from_iter(changes(lag.into()).map(f32::abs))) + FLOOR).ln()
                }
                Statistic::DeltaSkew => {
                    let drift = (centred[count - 1] - centred[0]) / (count - 1).max(1) as f32;
                    skew(&Vec::from_iter(changes(1).map(|change| change - drift)))
                }
            })
        }));
    }

    fn cosine(&mut self, turns: u8, count: usize) -> &[f32] {
        let cosine = &mut self.cosines[usize::from(turns) - 1];
        if cosine.len() != count {
            *cosine = (0..count)
                .map(|n| (PI * f64::from(turns) * (n as f64 + 0.5) / count as f64) as f32)
                .map(f32::cos)
                .collect();
        }
        cosine
    }
}

fn mean(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let sums = chunks
        .iter()
        .fold([0.0; 8], |sums, chunk| std::array::from_fn(|lane| sums[lane] + chunk[lane]));
    sums.iter().chain(rest).sum::<f32>() / values.len().max(1) as f32
}

fn deviation(centred: &[f32]) -> f32 {
    (dot(centred, centred) / centred.len().max(1) as f32).sqrt()
}

fn skew(centred: &[f32]) -> f32 {
    let cubes: Vec<f32> = centred.iter().map(|x| x * x * x).collect();
    (mean(&cubes) / (deviation(centred) + FLOOR).powi(3)).asinh()
}

#[cfg(test)]
mod tests {
    use super::Statistic::*;
    use super::*;

    #[test]
    fn values_follow_the_definitions() {
        let mut out = Vec::new();
        let statistics =
            [Mean, Spread, Percentile(95), Percentile(25), Skew, Trend(2), Delta(3), DeltaSkew];
        Summariser::default().add(&mut out, &statistics, vec![1.0, 1.0, 1.0, 5.0]);
        let skews = [2.0 / 3f64.sqrt(), 0.5f64.sqrt()].map(f64::asinh);
        ::tests::assert_close(
            "statistics",
            out,
            [2.0, 3f64.sqrt().ln(), 5.0, 1.0, skews[0], 0.5f64.sqrt(), 4f64.ln(), skews[1]],
            2e-3,
        );
    }
}
