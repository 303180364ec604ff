//! How predictable a short series is, such as the intervals between heartbeats.

/// Time goes with the square of a series' length, so a longer one is taken in equal pieces of at most this many.
const PIECE: usize = 2000;

/// Sample entropy and approximate entropy.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entropies {
    pub(crate) sample: f64,
    pub(crate) approximate: f64,
}

impl Entropies {
    /// Measures how often `length` values in a row come again, each within `tolerance`, and how
    /// often the next value then matches too. Both entropies are 0 for a series that is too short.
    pub(crate) fn of(series: &[f64], length: usize, tolerance: f64) -> Self {
        let mut means = Self::default();
        if series.len() < length + 2 {
            return means;
        }
        let count = series.len().div_ceil(PIECE);
        for index in 0..count {
            let piece = &series[index * series.len() / count..(index + 1) * series.len() / count];
            let entropies = Self::of_piece(piece, length, tolerance);
            means.sample += entropies.sample / count as f64;
            means.approximate += entropies.approximate / count as f64;
        }
        means
    }

    fn of_piece(series: &[f64], length: usize, tolerance: f64) -> Self {
        let short = matches(series, length, tolerance);
        let long = matches(series, length + 1, tolerance);
        // Sample entropy counts no pattern with itself, and leaves out the last, which nothing follows.
        let short_pairs = matches(&series[..series.len() - 1], length, tolerance);
        let pairs = |counts: &[f64]| counts.iter().map(|count| count - 1.0).sum::<f64>() / 2.0;
        let mean_log = |counts: &[f64]| {
            let total = counts.len() as f64;
            counts.iter().map(|count| (count / total).ln()).sum::<f64>() / total
        };
        Self {
            // With no pair at all, one is assumed, which gives the highest value that could be seen.
            sample: (pairs(&short_pairs).max(1.0) / pairs(&long).max(1.0)).ln(),
            approximate: mean_log(&short) - mean_log(&long),
        }
    }
}

/// How far each value is from the nearest of the three before it. In bigeminy or trigeminy an
/// interval soon comes again, and in fibrillation it does not.
pub(crate) fn distances_to_repeat(series: &[f64]) -> Vec<f64> {
    let nearest = |[a, b, c, latest]: &[f64; 4]| {
        [a, b, c].map(|earlier| (latest - earlier).abs()).into_iter().fold(f64::MAX, f64::min)
    };
    series.array_windows().map(nearest).collect()
}

/// For each pattern of `length` values, how many are like it, itself included.
fn matches(series: &[f64], length: usize, tolerance: f64) -> Vec<f64> {
    let count_like = |pattern: &[f64]| {
        let is_like =
            |other: &&[f64]| pattern.iter().zip(*other).all(|(a, b)| (a - b).abs() <= tolerance);
        series.windows(length).filter(is_like).count() as f64
    };
    series.windows(length).map(count_like).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_antropy() {
        let series = Vec::from_iter((0..120).map(|n| f64::from(n * n * 7 % 23 + n % 5) / 10.0));
        let entropies = Entropies::of(&series, 2, 0.35);
        assert!((entropies.sample - 0.6640390964018745).abs() < 1e-9, "{entropies:?}");
        assert!((entropies.approximate - 0.5848217672562872).abs() < 1e-9, "{entropies:?}");
    }
}
