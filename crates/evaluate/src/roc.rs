use serde::Serialize;

/// What follows from calling a row positive when its score is at least `threshold`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct RocPoint {
    /// The least score that counts as positive.
    pub threshold: f64,
    /// The share of positives found.
    pub sensitivity: f64,
    /// The share of negatives rejected.
    pub specificity: f64,
}

/// A receiver operating characteristic: one point for each distinct score, highest first.
#[derive(Debug, Clone, PartialEq)]
pub struct Roc(Vec<RocPoint>);

impl Roc {
    /// Takes each row's score and whether it is positive. Gives `None` unless both kinds occur.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Option<Self> {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let positives = rows.iter().filter(|row| row.1).count();
        let negatives = rows.len() - positives;
        let (mut seen, mut found) = (0, 0);
        let point = |tied: &[(f64, bool)]| {
            seen += tied.len();
            found += tied.iter().filter(|row| row.1).count();
            RocPoint {
                threshold: tied[0].0,
                sensitivity: found as f64 / positives as f64,
                specificity: 1.0 - (seen - found) as f64 / negatives as f64,
            }
        };
        let points = rows.chunk_by(|a, b| a.0 == b.0).map(point);
        (positives > 0 && negatives > 0).then(|| Self(points.collect()))
    }

    /// The points, after the implied start where nothing is positive.
    pub fn points(&self) -> &[RocPoint] {
        &self.0
    }

    /// Pairs of false- and true-positive rate, from (0, 0) to (1, 1).
    pub fn curve(&self) -> impl Iterator<Item = (f64, f64)> {
        [(0.0, 0.0)].into_iter().chain(self.0.iter().map(|p| (1.0 - p.specificity, p.sensitivity)))
    }

    /// The area under the curve: the chance that a positive outscores a negative, ties counting half.
    pub fn area(&self) -> f64 {
        let steps = self.curve().zip(self.curve().skip(1));
        steps.map(|(a, b)| (b.0 - a.0) * (a.1 + b.1) / 2.0).sum()
    }
}
