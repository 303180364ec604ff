//! What an evaluation can ask of a fold's model, besides its probabilities.

use learn_core::{Error, Finding, Predict, Threshold};
use ndarray::{Array2, ArrayView2};

use crate::ComponentSummary;

/// What a [`Method`](crate::Method) fits. By default it has nothing to tell.
pub trait FoldModel: Predict + Send {
    /// The settings that were chosen in fitting it. It is empty if there was no choice.
    fn chosen(&self) -> String {
        String::new()
    }

    /// The threshold by which it chooses a class, unless it takes the most probable.
    fn threshold(&self) -> Option<Threshold> {
        None
    }

    /// What fitting it showed that a user should know.
    fn doubts(&self) -> Vec<Finding> {
        Vec::new()
    }

    /// Each of its PCA steps, with what it loses of any `held_out` rows.
    fn components(
        &self,
        _held_out: Option<ArrayView2<'_, f64>>,
    ) -> Result<Vec<ComponentSummary>, Error> {
        Ok(Vec::new())
    }
}

/// A fitted learner, which gives probabilities and nothing else.
#[derive(Debug, Clone, PartialEq)]
pub struct Plain<P>(pub P);

impl<P: Predict> Predict for Plain<P> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.0.probabilities(rows)
    }
}

impl<P: Predict + Send> FoldModel for Plain<P> {}
