//! What is gained by giving no class to the rows that are unsure or unfamiliar.

use learn_core::{FeatureTable, is_answered};
use serde::Serialize;

use crate::uncertainty::Designs;
use crate::{Predictions, Share};

/// The scores of the rows that a model still answers when it may abstain.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Abstention {
    /// The probability below which it abstains.
    pub below: f64,
    /// The share of the rows that are answered.
    pub answered: Option<Share>,
    /// The share of those that are right, if there are any.
    pub accuracy: Option<Share>,
    /// The share answered and the accuracy for each true class, since a hard class may be all that is left unanswered.
    pub per_class: Vec<AnsweredClass>,
}

/// How one class's rows fare when a model may abstain.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AnsweredClass {
    /// The class.
    pub class: String,
    /// The share of its rows that are answered.
    pub answered: Option<Share>,
    /// The share of those that are right.
    pub accuracy: Option<Share>,
}

impl Abstention {
    pub(crate) fn of(
        table: &FeatureTable,
        tested: &Predictions,
        classes: &[String],
        below: f64,
    ) -> Self {
        let designs = Designs::new(table, tested);
        let is_given = |index: usize| tested.is_answered(index, below);
        let is_right = |index: usize| tested.truth[index] == tested.predicted[index];
        let of_class = |(class, name): (usize, &String)| {
            let is_its = |index: usize| tested.truth[index] == class;
            AnsweredClass {
                class: name.clone(),
                answered: designs.share(is_its, is_given),
                accuracy: designs.share(|index| is_its(index) && is_given(index), is_right),
            }
        };
        Self {
            below,
            answered: designs.share(|_| true, is_given),
            accuracy: designs.share(is_given, is_right),
            per_class: classes.iter().enumerate().map(of_class).collect(),
        }
    }
}

impl Predictions {
    /// Whether the tested row at this position keeps its class if the model abstains `below` a probability.
    pub fn is_answered(&self, index: usize, below: f64) -> bool {
        is_answered(self.confidence(index), self.unfamiliar[index], below)
    }

    /// Pairs of the share of the rows that are answered and the accuracy on those, for each probability
    /// to abstain below, from the highest down.
    pub fn accuracy_by_share_answered(&self) -> Vec<(f64, f64)> {
        let mut familiar =
            Vec::from_iter((0..self.rows.len()).filter(|&index| !self.unfamiliar[index]));
        familiar.sort_by(|&a, &b| self.confidence(b).total_cmp(&self.confidence(a)));
        let mut points = Vec::new();
        let mut answered = 0;
        let mut right = 0;
        for tied in familiar.chunk_by(|&a, &b| self.confidence(a) == self.confidence(b)) {
            answered += tied.len();
            right +=
                tied.iter().filter(|&&index| self.truth[index] == self.predicted[index]).count();
            points.push((answered as f64 / self.rows.len() as f64, right as f64 / answered as f64));
        }
        points
    }
}
