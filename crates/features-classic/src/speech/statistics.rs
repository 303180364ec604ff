//! The statistics that summarise a contour.

use std::f64::consts::PI;

use dsp_core::dot;

/// Added to a spread before its logarithm is taken, so that a steady contour gives no extreme
/// value.
const SPREAD_FLOOR: f32 = 1e-3;

#[derive(Debug, Clone, Copy)]
pub(super) enum Statistic {
    Mean,
    /// The logarithm of the standard deviation.
    Spread,
    Percentile(u8),
    /// The inverse hyperbolic sine of the skewness.
    Skew,
    /// This coefficient of the cosine transform: 1 measures a fall, 2 a dip, and so on.
    Trend(u8),
    /// The logarithm of the mean absolute change over this many frames.
    Delta(u8),
    /// [`Skew`](Self::Skew) of the change from frame to frame, which tells sharp rises from sharp
    /// falls.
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
    /// Appends the `statistics` of `values` to `out`. An empty contour counts as a single zero.
    pub(super) fn add(
        &mut self,
        out: &mut Vec<f64>,
        statistics: &[Statistic],
        mut values: Vec<f32>,
    ) {
        values.resize(values.len().max(1), 0.0);
        let count = values.len();
        let centre = mean(&values);
        let centred: Vec<f32> = values.iter().map(|x| x - centre).collect();
        for &statistic in statistics {
            let value = match statistic {
                Statistic::Mean => centre,
                Statistic::Spread => (deviation(&centred) + SPREAD_FLOOR).ln(),
                Statistic::Percentile(percent) => {
                    quantile::nearest_in_place(&mut values, f64::from(percent) / 100.0)
                }
                Statistic::Skew => skew(&centred),
                Statistic::Trend(turns) => dot(self.cosine(turns, count), &centred) / count as f32,
                Statistic::Delta(lag) => log_mean_change(&centred, lag.into()),
                Statistic::DeltaSkew => skew_of_changes(&centred),
            };
            out.push(value.into());
        }
    }

    /// A cosine that makes `turns` half-turns in `count` values.
    fn cosine(&mut self, turns: u8, count: usize) -> &[f32] {
        let cosine = &mut self.cosines[usize::from(turns) - 1];
        if cosine.len() != count {
            let step = PI * f64::from(turns) / count as f64;
            // Each follows from the two before it.
            let twice_step = 2.0 * step.cos();
            let next = |&[before, now]: &[f64; 2]| Some([now, twice_step * now - before]);
            let pairs = std::iter::successors(Some([(step / 2.0).cos(); 2]), next);
            cosine.clear();
            cosine.extend(pairs.take(count).map(|[_, now]| now as f32));
        }
        cosine
    }
}

fn changes(values: &[f32], lag: usize) -> impl Iterator<Item = f32> {
    values.iter().skip(lag).zip(values).map(|(later, earlier)| later - earlier)
}

fn log_mean_change(values: &[f32], lag: usize) -> f32 {
    let absolute_changes: Vec<f32> = changes(values, lag).map(f32::abs).collect();
    (mean(&absolute_changes) + SPREAD_FLOOR).ln()
}

fn skew_of_changes(values: &[f32]) -> f32 {
    let last = values.len() - 1;
    let mean_change = (values[last] - values[0]) / last.max(1) as f32;
    let centred: Vec<f32> = changes(values, 1).map(|change| change - mean_change).collect();
    skew(&centred)
}

/// The mean, from eight running sums so that it vectorises.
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
    (mean(&cubes) / (deviation(centred) + SPREAD_FLOOR).powi(3)).asinh()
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
        let expected =
            [2.0, 3f64.sqrt().ln(), 5.0, 1.0, skews[0], 0.5f64.sqrt(), 4f64.ln(), skews[1]];
        ::tests::assert_close("statistics", out, expected, 2e-3);
    }
}
