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

    /// The highest threshold that finds at least the share `sensitivity` of the positives.
    ///
    /// It is chosen on these rows, so new rows will reach about that share, and not at least it.
    pub fn threshold_for(&self, sensitivity: f64) -> Option<RocPoint> {
        self.0.iter().copied().find(|point| point.sensitivity >= sensitivity)
    }

    /// The mean of several curves' true-positive rates, at 201 even false-positive rates.
    pub fn mean_curve<'a>(curves: impl IntoIterator<Item = &'a Self>) -> Vec<(f64, f64)> {
        let curves: Vec<Vec<(f64, f64)>> =
            curves.into_iter().map(|roc| roc.curve().collect()).collect();
        let height = |curve: &[(f64, f64)], x: f64| {
            let after = curve.partition_point(|point| point.0 <= x);
            let (x0, y0) = curve[after - 1];
            curve.get(after).map_or(y0, |(x1, y1)| y0 + (y1 - y0) * (x - x0) / (x1 - x0))
        };
        let mean =
            |x: f64| curves.iter().map(|c| height(c, x)).sum::<f64>() / curves.len().max(1) as f64;
        [(0.0, 0.0)]
            .into_iter()
            .chain((0..=200).map(|step| f64::from(step) / 200.0).map(|x| (x, mean(x))))
            .collect()
    }

    /// The area under the curve: the chance that a positive outscores a negative, ties counting half.
    pub fn area(&self) -> f64 {
        let steps = self.curve().zip(self.curve().skip(1));
        steps.map(|(a, b)| (b.0 - a.0) * (a.1 + b.1) / 2.0).sum()
    }
}
