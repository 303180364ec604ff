//! What a model's PCA steps keep.

use evaluate::ComponentSummary;
use learn_core::{Error, Transform};
use ndarray::{ArrayView2, Axis};
use reduce::FittedStep;

use crate::Trained;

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
