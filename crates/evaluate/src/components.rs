//! What a model's principal components keep, and what they lose.

use serde::{Deserialize, Serialize};

/// One PCA step, in one model or on average over the folds' models.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ComponentSummary {
    /// The modality whose step it is. It is empty if there is only one.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub modality: String,
    /// The share of the training rows' variance along each component, kept or not.
    pub explained: Vec<f64>,
    /// The number of components that each model kept.
    pub kept: Vec<usize>,
    /// The share of the training rows' variance that those lose.
    pub training_error: f64,
    /// The same share of held-out rows', if any were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reconstruction_error: Option<f64>,
    /// The score of each setting, if several were searched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub searched: Vec<ComponentTrial>,
}

/// One setting of a PCA in a search.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ComponentTrial {
    /// The number of components that it keeps.
    pub components: f64,
    /// The best UAR, or R² of numbers, that it reached on the inner folds. The winner's is optimistic, so it is no score to report.
    pub inner_score: f64,
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let values = Vec::from_iter(values);
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

impl ComponentSummary {
    /// The mean of each step over the `folds`, each of which lists the same steps.
    pub(crate) fn pooled(folds: &[Vec<Self>]) -> Vec<Self> {
        let steps = folds.first().map_or(0, Vec::len);
        let of_step = |step: usize| {
            Self::mean_of(&Vec::from_iter(folds.iter().filter_map(|fold| fold.get(step))))
        };
        (0..steps).map(of_step).collect()
    }

    fn mean_of(folds: &[&Self]) -> Self {
        let longest =
            |length: fn(&Self) -> usize| folds.iter().map(|fold| length(fold)).max().unwrap_or(0);
        let explained = |at: usize| {
            mean(folds.iter().map(|fold| fold.explained.get(at).copied().unwrap_or(0.0)))
        };
        let trial = |at: usize| {
            let trials = || folds.iter().filter_map(|fold| fold.searched.get(at));
            Some(ComponentTrial {
                components: mean(trials().map(|trial| trial.components))?,
                inner_score: mean(trials().map(|trial| trial.inner_score))?,
            })
        };
        Self {
            modality: folds[0].modality.clone(),
            explained: (0..longest(|fold| fold.explained.len())).filter_map(explained).collect(),
            kept: folds.iter().flat_map(|fold| &fold.kept).copied().collect(),
            training_error: mean(folds.iter().map(|fold| fold.training_error)).unwrap_or(0.0),
            reconstruction_error: mean(folds.iter().filter_map(|fold| fold.reconstruction_error)),
            searched: (0..longest(|fold| fold.searched.len())).filter_map(trial).collect(),
        }
    }
}
