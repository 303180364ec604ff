//! What a model's PCA steps keep, and how other numbers of components fared.

use evaluate::{ComponentSummary, ComponentTrial};
use learn_core::{Error, Transform};
use ndarray::{ArrayView2, Axis};
use reduce::{FittedStep, Pca, Step};

use crate::{Candidate, FittedLearner, Learner, Trained};

/// The best inner score of each setting that the `candidates` have for their first PCA. There are
/// none unless they differ in it. `winner` is the one that was fitted.
pub(crate) fn trials(
    candidates: &[Candidate<Learner>],
    inner_uars: &[f64],
    winner: &FittedLearner,
) -> Vec<ComponentTrial> {
    let position = winner.steps.iter().position(|step| matches!(step, FittedStep::Pca(_)));
    let Some((position, FittedStep::Pca(fitted))) = position.map(|at| (at, &winner.steps[at]))
    else {
        return Vec::new();
    };
    let mut best: Vec<(&Pca, f64)> = Vec::new();
    for (candidate, &uar) in candidates.iter().zip(inner_uars) {
        let Some(Step::Pca(settings)) = candidate.learner.steps.get(position) else { continue };
        let keeps_as_many = |other: &Pca| {
            (other.components, other.variance) == (settings.components, settings.variance)
        };
        match best.iter_mut().find(|(other, _)| keeps_as_many(other)) {
            Some((_, highest)) => *highest = highest.max(uar),
            None => best.push((settings, uar)),
        }
    }
    if best.len() < 2 {
        return Vec::new();
    }
    let trial = |(settings, inner_uar): (&Pca, f64)| ComponentTrial {
        components: settings.count_among(fitted.explained_variance()) as f64,
        inner_uar,
    };
    best.into_iter().map(trial).collect()
}

impl Trained {
    /// Each of its PCA steps, with what it loses of any `held_out` rows, which are in its columns.
    pub fn components(
        &self,
        held_out: Option<ArrayView2<'_, f64>>,
    ) -> Result<Vec<ComponentSummary>, Error> {
        let mut summaries = Vec::new();
        for (modality, expert) in self.experts() {
            let steps = &expert.chain.steps;
            let mut searched = expert.component_trials.clone();
            for (position, step) in steps.iter().enumerate() {
                let FittedStep::Pca(pca) = step else { continue };
                let mut reconstruction_error = None;
                if let Some(values) = held_out {
                    let rows = self.rows_for(&modality, values);
                    if !rows.is_empty() {
                        let mut part =
                            values.select(Axis(0), &rows).select(Axis(1), &modality.columns);
                        for earlier in &steps[..position] {
                            part = earlier.transform(part.view())?;
                        }
                        reconstruction_error = Some(pca.share_lost(part.view())?);
                    }
                }
                let explained = pca.explained_ratio();
                let kept = pca.axes().ncols();
                summaries.push(ComponentSummary {
                    modality: modality.name.clone(),
                    training_error: explained.iter().skip(kept).fold(0.0, |sum, share| sum + share),
                    explained,
                    kept: vec![kept],
                    reconstruction_error,
                    // Only an expert's first PCA can be searched.
                    searched: std::mem::take(&mut searched),
                });
            }
        }
        Ok(summaries)
    }
}
