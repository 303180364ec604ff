//! How each number of principal components fared in a search.

use evaluate::ComponentTrial;
use learn_core::Chain;
use reduce::{FittedStep, Pca, Step};

use crate::Candidate;

/// The best inner score of each setting that the `candidates` have for their first PCA. There are
/// none unless they differ in it. `winner` has the steps that were fitted.
pub(crate) fn component_trials<C>(
    candidates: &[Candidate<Chain<Step, C>>],
    inner_scores: &[f64],
    winner: &[FittedStep],
) -> Vec<ComponentTrial> {
    let position = winner.iter().position(|step| matches!(step, FittedStep::Pca(_)));
    let Some((position, FittedStep::Pca(fitted))) = position.map(|at| (at, &winner[at])) else {
        return Vec::new();
    };
    let mut best: Vec<(&Pca, f64)> = Vec::new();
    for (candidate, &score) in candidates.iter().zip(inner_scores) {
        let Some(Step::Pca(settings)) = candidate.learner.steps.get(position) else { continue };
        let keeps_as_many = |other: &Pca| {
            (other.components, other.variance) == (settings.components, settings.variance)
        };
        match best.iter_mut().find(|(other, _)| keeps_as_many(other)) {
            Some((_, highest)) => *highest = highest.max(score),
            None => best.push((settings, score)),
        }
    }
    if best.len() < 2 {
        return Vec::new();
    }
    let trial = |(settings, inner_score): (&Pca, f64)| ComponentTrial {
        components: settings.count_among(fitted.explained_variance()) as f64,
        inner_score,
    };
    best.into_iter().map(trial).collect()
}
