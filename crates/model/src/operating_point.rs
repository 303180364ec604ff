//! Choosing a threshold for one class, on training rows that the model was not fitted on.

use std::fmt;

use learn_core::{Categories, Code, Error, Finding, Threshold};
use serde::{Deserialize, Serialize};

/// A threshold is of no use if sensitivity and specificity add up to no more than this. A coin's add up to 1.
const USELESS_SUM: f64 = 1.05;

/// The rate that a threshold is to reach on new people.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rate {
    /// The share of the positive rows that are found.
    Sensitivity(f64),
    /// The share of the other rows that are not taken for positive.
    Specificity(f64),
}

impl Rate {
    fn share(self) -> f64 {
        let (Self::Sensitivity(share) | Self::Specificity(share)) = self;
        share
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sensitivity(_) => "sensitivity",
            Self::Specificity(_) => "specificity",
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {} of {:.1}%", self.name(), 100.0 * self.share())
    }
}

/// What a threshold is chosen for.
#[derive(Debug, Clone, PartialEq)]
pub struct Goal {
    /// The class that is screened for. All the others count as negative.
    pub positive: String,
    /// The rate to reach.
    pub rate: Rate,
}

impl Goal {
    /// The goal that a user's three options ask for, if any. Fails unless a class comes with exactly one rate.
    pub fn from_options(
        positive: Option<&str>,
        sensitivity: Option<f64>,
        specificity: Option<f64>,
    ) -> Result<Option<Self>, Error> {
        let (positive, rate) = match (positive, sensitivity, specificity) {
            (None, None, None) => return Ok(None),
            (Some(positive), Some(share), None) => (positive, Rate::Sensitivity(share)),
            (Some(positive), None, Some(share)) => (positive, Rate::Specificity(share)),
            _ => return Err(Error::IncompleteGoal),
        };
        let goal = Self { positive: positive.into(), rate };
        goal.check()?;
        Ok(Some(goal))
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let share = self.rate.share();
        Error::require(
            share > 0.0 && share <= 1.0,
            self.rate.name(),
            share,
            "above 0 and at most 1",
        )
    }

    pub(crate) fn class_among(&self, classes: &[String]) -> Result<usize, Error> {
        Categories::new(classes).position_of_class(&self.positive)
    }

    /// The operating point of the class at this position. Its probabilities were `of_positives` on its
    /// own held-out rows, and `of_negatives` on the others.
    pub(crate) fn operating_point(
        &self,
        class: usize,
        mut of_positives: Vec<f64>,
        mut of_negatives: Vec<f64>,
    ) -> Result<OperatingPoint, Error> {
        if of_positives.is_empty() || of_negatives.is_empty() {
            return Err(Error::NothingToSetThreshold(self.positive.clone()));
        }
        // Each list starts with the rows that are the first to be wrong.
        of_positives.sort_by(f64::total_cmp);
        of_negatives.sort_by(|a, b| b.total_cmp(a));
        let limiting = |rows: &[f64]| rows[limiting_rank(rows.len(), self.rate).max(1) - 1];
        let at_least = match self.rate {
            Rate::Sensitivity(_) => limiting(&of_positives),
            Rate::Specificity(_) => limiting(&of_negatives).next_up(),
        };
        let called = |rows: &[f64]| {
            rows.iter().filter(|&&probability| probability >= at_least).count() as f64
                / rows.len() as f64
        };
        Ok(OperatingPoint {
            threshold: Threshold { class, at_least },
            goal: self.rate,
            positives: of_positives.len(),
            negatives: of_negatives.len(),
            sensitivity: called(&of_positives),
            specificity: 1.0 - called(&of_negatives),
        })
    }
}

/// The rank, from 1, of the one among `count` rows that sets the threshold. A new row is beyond the kth of
/// n with the chance k / (n + 1). It is 0 if even the first leaves too high a chance.
fn limiting_rank(count: usize, rate: Rate) -> usize {
    const ROUNDING: f64 = 1e-9;
    let rank = (count + 1) as f64 * (1.0 - rate.share()) + ROUNDING;
    (rank as usize).min(count)
}

/// A model's threshold, with what it gave on the held-out training rows that it was chosen on.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// The threshold.
    pub threshold: Threshold,
    /// What it was chosen for.
    pub goal: Rate,
    /// The number of those rows that are of the positive class.
    pub positives: usize,
    /// The number of the others.
    pub negatives: usize,
    /// The share of the positives that reached it.
    pub sensitivity: f64,
    /// The share of the others that did not.
    pub specificity: f64,
}

impl OperatingPoint {
    /// The reasons to doubt that it serves its goal.
    pub fn findings(&self) -> Vec<Finding> {
        let goal = self.goal;
        let (count, kind) = match goal {
            Rate::Sensitivity(_) => (self.positives, "positive"),
            Rate::Specificity(_) => (self.negatives, "negative"),
        };
        let mut messages = Vec::new();
        if limiting_rank(count, goal) == 0 {
            messages.push(format!(
                "{count} {kind} training rows are too few to promise {goal}. The threshold gets them all \
                 right, so expect about {:.1}% on new ones. Record more, or ask for less.",
                100.0 * count as f64 / (count + 1) as f64
            ));
        }
        if self.sensitivity + self.specificity <= USELESS_SUM {
            messages.push(format!(
                "At the threshold for {goal}, the model does no better than a coin. Either the features say \
                 little of the class, or its probabilities are too coarse, as a tree's are."
            ));
        }
        messages.into_iter().map(|message| Finding::new(Code::Threshold, message)).collect()
    }
}
