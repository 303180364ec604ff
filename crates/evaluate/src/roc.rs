use serde::Serialize;

/// The mean curve is sampled at this many even steps of the false-positive rate.
const MEAN_CURVE_STEPS: u32 = 200;

/// An operating point: the rates when a row is called positive at a score of `threshold` or more.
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
pub struct Roc {
    points: Vec<RocPoint>,
    /// The share of the rows that are positive.
    prevalence: f64,
}

impl Roc {
    /// Takes each row's score and whether it is positive. Gives `None` unless both kinds occur.
    pub fn new(rows: impl IntoIterator<Item = (f64, bool)>) -> Option<Self> {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let positives = count_positives(&rows);
        let negatives = rows.len() - positives;
        if positives == 0 || negatives == 0 {
            return None;
        }
        let mut points = Vec::new();
        let mut true_positives = 0;
        let mut false_positives = 0;
        for tied in rows.chunk_by(|a, b| a.0 == b.0) {
            let (threshold, _) = tied[0];
            let tied_positives = count_positives(tied);
            true_positives += tied_positives;
            false_positives += tied.len() - tied_positives;
            points.push(RocPoint {
                threshold,
                sensitivity: true_positives as f64 / positives as f64,
                specificity: 1.0 - false_positives as f64 / negatives as f64,
            });
        }
        Some(Self { points, prevalence: positives as f64 / rows.len() as f64 })
    }

    /// The points, after the implied start where nothing is positive.
    pub fn points(&self) -> &[RocPoint] {
        &self.points
    }

    /// Pairs of false- and true-positive rate, from (0, 0) to (1, 1).
    pub fn curve(&self) -> impl Iterator<Item = (f64, f64)> {
        let points = self.points.iter().map(|point| (1.0 - point.specificity, point.sensitivity));
        std::iter::once((0.0, 0.0)).chain(points)
    }

    /// Pairs of recall and precision, one for each of the [points](Self::points).
    pub fn precision_curve(&self) -> impl Iterator<Item = (f64, f64)> {
        self.points.iter().map(|point| {
            let found = self.prevalence * point.sensitivity;
            let mistaken = (1.0 - self.prevalence) * (1.0 - point.specificity);
            (point.sensitivity, found / (found + mistaken))
        })
    }

    /// The mean, over the positives, of the precision at which each is found.
    pub fn average_precision(&self) -> f64 {
        let mut sum = 0.0;
        let mut last_recall = 0.0;
        for (recall, precision) in self.precision_curve() {
            sum += (recall - last_recall) * precision;
            last_recall = recall;
        }
        sum
    }

    /// The highest threshold that finds at least the share `sensitivity` of the positives.
    ///
    /// It is chosen on these rows, so the sensitivity on new rows may be a little lower or higher.
    pub fn threshold_for(&self, sensitivity: f64) -> Option<RocPoint> {
        self.points.iter().copied().find(|point| point.sensitivity >= sensitivity)
    }

    /// The mean of several curves' true-positive rates, at 201 even false-positive rates.
    pub fn mean_curve<'a>(curves: impl IntoIterator<Item = &'a Self>) -> Vec<(f64, f64)> {
        let curves: Vec<Vec<(f64, f64)>> =
            curves.into_iter().map(|roc| roc.curve().collect()).collect();
        let mut mean = vec![(0.0, 0.0)];
        for step in 0..=MEAN_CURVE_STEPS {
            let fp_rate = f64::from(step) / f64::from(MEAN_CURVE_STEPS);
            let total: f64 = curves.iter().map(|curve| interpolate(curve, fp_rate)).sum();
            mean.push((fp_rate, total / curves.len().max(1) as f64));
        }
        mean
    }

    /// The area under the curve: the chance that a positive outscores a negative, with ties
    /// counting half.
    pub fn area(&self) -> f64 {
        let steps = self.curve().zip(self.curve().skip(1));
        steps.map(|((x0, y0), (x1, y1))| (x1 - x0) * (y0 + y1) / 2.0).sum()
    }
}

fn count_positives(rows: &[(f64, bool)]) -> usize {
    rows.iter().filter(|&&(_, is_positive)| is_positive).count()
}

/// The height of `curve` at `x`. Where the curve is vertical, it is the top of that stretch.
fn interpolate(curve: &[(f64, f64)], x: f64) -> f64 {
    let after = curve.partition_point(|point| point.0 <= x);
    let (x0, y0) = curve[after - 1];
    match curve.get(after) {
        Some((x1, y1)) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
        None => y0,
    }
}
