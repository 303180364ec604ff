//! The one score that results are ranked and compared by.

use learn_core::Task;
use serde::{Serialize, Serializer};

/// The UAR of classes or the concordance of numbers, or a difference of two of those.
///
/// It serialises as one entry, `uar` or `ccc`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// What the labels are.
    pub task: Task,
    /// The score.
    pub value: f64,
}

impl Score {
    /// Serialises it as one entry, whose key has its name between these two texts.
    pub fn serialize_between<S: Serializer>(
        &self,
        [before, after]: [&str; 2],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        let name = match self.task {
            Task::Classes => "uar",
            Task::Numbers => "ccc",
        };
        serializer.collect_map([(format!("{before}{name}{after}"), self.value)])
    }

    pub(crate) fn as_difference<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_between(["", "_difference"], serializer)
    }

    pub(crate) fn as_drop<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_between(["", "_drop"], serializer)
    }

    pub(crate) fn as_mean<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_between(["mean_", ""], serializer)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize_between(["", ""], serializer)
    }
}

/// The main scores of some rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Brief {
    /// The mean recall of the classes that they have, or their concordance.
    #[serde(flatten)]
    pub score: Score,
    /// Of classes, the share of the rows that were right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accuracy: Option<f64>,
    /// Of numbers, the mean absolute error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
    /// Of numbers, how far the predictions are above the truth on average.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bias: Option<f64>,
}

impl Brief {
    pub(crate) fn of_classes(uar: f64, accuracy: f64) -> Self {
        Self {
            score: Score { task: Task::Classes, value: uar },
            accuracy: Some(accuracy),
            mae: None,
            bias: None,
        }
    }

    /// Takes pairs of a true and a predicted number.
    pub(crate) fn of_numbers(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let moments = crate::moments::Moments::of(pairs);
        let score = Score { task: Task::Numbers, value: moments.ccc() };
        Self { score, accuracy: None, mae: Some(moments.mae()), bias: Some(moments.bias()) }
    }
}
