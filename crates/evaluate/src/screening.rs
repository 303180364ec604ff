//! One class against the rest, at the thresholds that the models chose in training.

use learn_core::FeatureTable;
use serde::Serialize;

use crate::uncertainty::Designs;
use crate::{Predictions, Share};

/// How the positive class fared on held-out rows. A rate is `None` if no row bears on it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Screening {
    /// The positive class.
    pub positive: String,
    /// The probability from which each fold's model chose it.
    pub thresholds: Vec<f64>,
    /// The share of its rows that were found.
    pub sensitivity: Option<Share>,
    /// The share of the other rows that were not taken for it.
    pub specificity: Option<Share>,
    /// The share of the rows that were called positive that are.
    pub precision: Option<Share>,
    /// The share of the rows that were not called positive that are not.
    pub negative_predictive_value: Option<Share>,
}

impl Screening {
    /// Gives `None` if the models have no threshold.
    pub(crate) fn of(
        table: &FeatureTable,
        tested: &Predictions,
        classes: &[String],
    ) -> Option<Self> {
        let thresholds = || tested.thresholds.iter().flatten();
        let positive = thresholds().next()?.class;
        let is_called = |index: usize| tested.predicted[index] == positive;
        let is_right = |index: usize| (tested.truth[index] == positive) == is_called(index);
        let designs = Designs::new(table, tested);
        let [sensitivity, specificity] =
            Self::rates_among(&designs, tested, &Vec::from_iter(0..tested.rows.len()));
        Some(Self {
            positive: classes.get(positive)?.clone(),
            thresholds: thresholds().map(|threshold| threshold.at_least).collect(),
            sensitivity,
            specificity,
            precision: designs.share(is_called, is_right),
            negative_predictive_value: designs.share(|index| !is_called(index), is_right),
        })
    }

    /// The sensitivity and the specificity among the tested rows at these `positions`, which ascend.
    pub(crate) fn rates_among(
        designs: &Designs<'_>,
        tested: &Predictions,
        positions: &[usize],
    ) -> [Option<Share>; 2] {
        [true, false].map(|is_positive| {
            let positive = tested.thresholds.iter().flatten().next()?.class;
            let counts = |index: usize| {
                (tested.truth[index] == positive) == is_positive
                    && positions.binary_search(&index).is_ok()
            };
            designs.share(counts, |index| (tested.predicted[index] == positive) == is_positive)
        })
    }
}
