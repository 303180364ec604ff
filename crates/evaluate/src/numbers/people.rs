//! Whether a model tells people apart, follows each person's changes, or both.

use learn_core::FeatureTable;
use serde::Serialize;

use crate::moments::Moments;
use crate::uncertainty::Jackknife;
use crate::{Interval, PredictedNumber, Predictions};

/// With fewer people than this, the means are always in line once one is left out.
const LEAST_PEOPLE: usize = 4;
/// Labels vary within people if more than this share of their variance lies there.
const LEAST_SHARE: f64 = 1e-9;

/// How the predictions agree with the labels at one level.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// Pearson's correlation.
    pub pearson: f64,
    /// Its 95% interval, over people.
    pub interval: Option<Interval>,
    /// The share of the labels' variance at this level that is explained.
    pub r2: f64,
}

/// The scores, split between people and within a person.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct People {
    /// The share of the labels' variance that lies between people.
    pub share_between: f64,
    /// The share of a person's labels that lie within their intervals, on average over people.
    pub coverage: f64,
    /// How each person's mean prediction agrees with their mean label, if there are four people or more, and the model
    /// was told none of their labels.
    pub between: Option<Agreement>,
    /// How the predictions' changes around each person's mean agree with the labels', if those change.
    pub within: Option<Agreement>,
}

impl Agreement {
    /// Each of `rows` is a person, a true number and a predicted one.
    fn of(rows: &[(usize, (f64, f64))]) -> Self {
        let moments = Moments::of(rows.iter().map(|&(_, pair)| pair));
        let jackknife =
            Jackknife::over_people(rows.iter().map(|&(person, pair)| (person, [Some(pair), None])));
        let interval =
            jackknife.map(|jackknife| jackknife.of_correlation(|[sums, _]| sums.pearson()));
        Self { pearson: moments.pearson(), interval, r2: moments.r2() }
    }
}

impl People {
    /// Gives `None` unless some subject has several tested rows.
    pub(super) fn of(
        table: &FeatureTable,
        tested: &Predictions,
        numbers: &[PredictedNumber],
    ) -> Option<Self> {
        let people = tested.parts(table.subjects()?).ok()?;
        if people.len() == numbers.len() {
            return None;
        }
        let mut means = Vec::new();
        let mut changes = Vec::new();
        let mut coverages = 0.0;
        let mut within_sums = 0.0;
        for (person, (_, members)) in people.iter().enumerate() {
            let pairs = || members.iter().map(|&index| numbers[index].pair());
            let mean_truth = pairs().map(|(truth, _)| truth).sum::<f64>() / members.len() as f64;
            let mean_value = pairs().map(|(_, value)| value).sum::<f64>() / members.len() as f64;
            coverages += members.iter().filter(|&&index| numbers[index].is_covered()).count()
                as f64
                / members.len() as f64;
            means.push((person, (mean_truth, mean_value)));
            within_sums += pairs().map(|(truth, _)| (truth - mean_truth).powi(2)).sum::<f64>();
            for row in members.iter().map(|&index| &numbers[index]) {
                // A person's own training mean moves against whatever was held out, and so would every prediction.
                let [of_truth, of_value] =
                    if tested.are_personal { [row.guess; 2] } else { [mean_truth, mean_value] };
                changes.push((person, (row.truth - of_truth, row.estimate.value - of_value)));
            }
        }
        let whole = Moments::of(numbers.iter().map(PredictedNumber::pair)).truth_variance();
        let within = within_sums / numbers.len() as f64;
        let share_within = if whole > 0.0 { (within / whole).min(1.0) } else { 0.0 };
        Some(Self {
            share_between: 1.0 - share_within,
            coverage: coverages / people.len() as f64,
            between: (means.len() >= LEAST_PEOPLE && !tested.are_guesses_personal)
                .then(|| Agreement::of(&means)),
            within: (share_within > LEAST_SHARE).then(|| Agreement::of(&changes)),
        })
    }
}
