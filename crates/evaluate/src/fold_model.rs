//! What an evaluation can ask of a fold's model, besides its probabilities.

use learn_core::{Error, Finding, Predict, Threshold};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use crate::ComponentSummary;

/// Two classes that are set against each other, by their positions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rivalry {
    /// The class that a positive effect favours.
    pub class: usize,
    /// The other.
    pub rival: usize,
}

/// Two rows of different classes.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'a> {
    /// The row of the class.
    pub row: ArrayView1<'a, f64>,
    /// The row of its rival.
    pub reference: ArrayView1<'a, f64>,
    /// The two classes.
    pub rivalry: Rivalry,
}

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

    /// For each of the `pairs`, what each column adds to the margin of one class over another as it changes
    /// from the reference's value to the row's. Gives `None` if the model cannot say.
    fn effects(&self, _pairs: &[Pair<'_>]) -> Result<Option<Vec<Array1<f64>>>, Error> {
        Ok(None)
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
