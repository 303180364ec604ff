//! How the UAR and the concordance are each named and written.

use evaluate::learn_core::Task;
use evaluate::{Brief, Comparison, Interval};

use crate::{Axis, number, percent};

/// Writes the score of one kind of label.
#[derive(Debug, Clone, Copy)]
pub struct Units {
    /// The score's name.
    pub name: &'static str,
    /// What a difference of two scores is counted in.
    pub step: &'static str,
    /// The name of the score that stands beside it.
    pub(crate) second: &'static str,
    /// What a score is multiplied by on an axis.
    pub(crate) scale: f64,
    task: Task,
}

/// A correlation, which is never written as −0.
pub(crate) fn correlation(value: f64) -> String {
    format!("{:.3}", (1000.0 * value).round() / 1000.0 + 0.0)
}

impl Units {
    /// The units for labels of this kind.
    pub fn of(task: Task) -> Self {
        match task {
            Task::Classes => {
                Self { name: "UAR", step: "Points", second: "Accuracy", scale: 100.0, task }
            }
            Task::Numbers => Self { name: "CCC", step: "CCC", second: "MAE", scale: 1.0, task },
        }
    }

    /// A score.
    pub fn score(&self, value: f64) -> String {
        match self.task {
            Task::Classes => percent(value),
            Task::Numbers => correlation(value),
        }
    }

    pub(crate) fn between(&self, interval: Option<Interval>) -> String {
        interval.map_or("–".into(), |Interval { low, high }| {
            format!("{} to {}", self.score(low), self.score(high))
        })
    }

    /// A difference of two scores.
    pub(crate) fn difference(&self, value: f64) -> String {
        match self.task {
            // Adding zero turns a rounded −0 into 0.
            Task::Classes => format!("{:.1}", (1000.0 * value).round() / 10.0 + 0.0),
            Task::Numbers => correlation(value),
        }
    }

    pub(crate) fn second_of(brief: &Brief) -> String {
        brief.accuracy.map(percent).or(brief.mae.map(number)).unwrap_or_default()
    }

    /// An axis for these `scores`, which are then drawn at their [`scale`](Self::scale).
    pub(crate) fn axis(&self, scores: impl Iterator<Item = f64>) -> Axis {
        match self.task {
            Task::Classes => Axis::linear("UAR (%)", 0.0, 100.0),
            Task::Numbers => Axis::linear("CCC", scores.fold(0.0, f64::min), 1.0),
        }
    }
}

/// A difference of two scores, with its interval.
pub fn points(Comparison { difference, interval, .. }: &Comparison) -> String {
    let [value, low, high] = [difference.value, interval.low, interval.high]
        .map(|value| Units::of(difference.task).difference(value));
    format!("{value} ({low} to {high})")
}
