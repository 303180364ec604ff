//! The scores of predicted numbers.

mod people;

use learn_core::{FeatureTable, MAX_GRADES};

pub use people::{Agreement, People};
use quantile::Z_95;
use serde::Serialize;

use crate::moments::Moments;
use crate::uncertainty::{Designs, Jackknife};
use crate::{Interval, PredictedNumber, Predictions, Share};

/// The five scores, or something about each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Measures<T> {
    /// Lin's concordance correlation. It is 1 only if the predictions equal the labels.
    pub ccc: T,
    /// Pearson's correlation, which ignores their offset and their scale.
    pub pearson: T,
    /// The mean absolute error.
    pub mae: T,
    /// The root of the mean squared error.
    pub rmse: T,
    /// The share of the labels' variance that the predictions explain. It can be below 0.
    pub r2: T,
}

impl Measures<f64> {
    fn of(moments: &Moments) -> Self {
        Self {
            ccc: moments.ccc(),
            pearson: moments.pearson(),
            mae: moments.mae(),
            rmse: moments.mse().sqrt(),
            r2: moments.r2(),
        }
    }
}

/// The 95% intervals of the five scores.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NumberIntervals {
    /// What is taken to vary, such as `subjects`.
    pub resampled: &'static str,
    /// How many of them there were.
    pub count: usize,
    /// The intervals.
    #[serde(flatten)]
    pub measures: Measures<Interval>,
    /// The interval for [`error_saved`](NumberScores::error_saved).
    pub error_saved: Interval,
}

/// Scores pooled over every tested row.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NumberScores {
    /// The number of rows tested.
    pub n: usize,
    /// The scores.
    #[serde(flatten)]
    pub measures: Measures<f64>,
    /// How far they might move, unless only one recording was tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<NumberIntervals>,
    /// The scores of always giving the training rows' mean.
    pub guessing_mean: Measures<f64>,
    /// The share of that guess's squared error which the model saves. It is below 0 if the model is worse.
    pub error_saved: f64,
    /// Whether that share's whole interval is above 0, and the R² is too.
    pub beats_mean: bool,
    /// How far the predictions are above the labels on average.
    pub bias: f64,
    /// Bland and Altman's limits, between which 95% of the errors lie if they are normal.
    pub limits_of_agreement: Interval,
    /// The share of the labels that lie within their predictions' intervals, if those have any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Share>,
    /// The mean width of those intervals.
    pub interval_width: f64,
    /// Cohen's κ with quadratic weights, if the labels have few levels. Each prediction goes to the nearest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weighted_kappa: Option<f64>,
    /// What is found between people and within a person, if people have several rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub people: Option<People>,
}

impl NumberScores {
    /// `numbers` are those of the `tested` rows of `table`.
    pub(crate) fn of(
        table: &FeatureTable,
        tested: &Predictions,
        numbers: &[PredictedNumber],
    ) -> Self {
        let moments = Moments::of(numbers.iter().map(PredictedNumber::pair));
        let guessing = Moments::of(numbers.iter().map(|row| (row.truth, row.guess)));
        let designs = Designs::new(table, tested);
        let intervals = intervals(&designs, numbers);
        let widths: f64 = numbers.iter().map(|row| 2.0 * row.estimate.reach()).sum();
        let spread = Z_95 * moments.error_variance().sqrt();
        Self {
            n: numbers.len(),
            measures: Measures::of(&moments),
            guessing_mean: Measures::of(&guessing),
            error_saved: 1.0 - error_ratio(&[moments, guessing]),
            beats_mean: moments.r2() > 0.0
                && intervals.as_ref().is_some_and(|intervals| intervals.error_saved.low > 0.0),
            intervals,
            bias: moments.bias(),
            limits_of_agreement: Interval {
                low: moments.bias() - spread,
                high: moments.bias() + spread,
            },
            coverage: designs.share(|_| widths > 0.0, |index| numbers[index].is_covered()),
            interval_width: widths / numbers.len().max(1) as f64,
            weighted_kappa: weighted_kappa(numbers),
            people: People::of(table, tested, numbers),
        }
    }
}

/// The model's squared error over that of guessing. It is 1 if guessing makes none.
fn error_ratio([model, guessing]: &[Moments; 2]) -> f64 {
    if guessing.mse() > 0.0 { model.mse() / guessing.mse() } else { 1.0 }
}

fn intervals(designs: &Designs<'_>, numbers: &[PredictedNumber]) -> Option<NumberIntervals> {
    let beside_guess = |index: usize| {
        [Some(numbers[index].pair()), Some((numbers[index].truth, numbers[index].guess))]
    };
    let jackknife: Jackknife =
        designs.jackknife(&Vec::from_iter(0..numbers.len()), beside_guess)?;
    let complement = |Interval { low, high }| Interval { low: 1.0 - high, high: 1.0 - low };
    Some(NumberIntervals {
        resampled: jackknife.what,
        count: jackknife.count(),
        measures: Measures {
            ccc: jackknife.of_correlation(|[model, _]| model.ccc()),
            pearson: jackknife.of_correlation(|[model, _]| model.pearson()),
            mae: jackknife.of_size(|[model, _]| model.mae()),
            rmse: jackknife.of_size(|[model, _]| model.mse().sqrt()),
            r2: complement(jackknife.of_size(|[model, _]| 1.0 - model.r2())),
        },
        error_saved: complement(jackknife.of_size(error_ratio)),
    })
}

/// With quadratic weights, κ is the concordance of the levels' ranks.
fn weighted_kappa(numbers: &[PredictedNumber]) -> Option<f64> {
    let mut levels = Vec::from_iter(numbers.iter().map(|row| row.truth));
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    let rank = |value: f64| {
        levels.array_windows().filter(|[below, above]| value > below.midpoint(*above)).count()
            as f64
    };
    let ranks = numbers.iter().map(|row| (rank(row.truth), rank(row.estimate.value)));
    (2..=MAX_GRADES).contains(&levels.len()).then(|| Moments::of(ranks).ccc())
}
