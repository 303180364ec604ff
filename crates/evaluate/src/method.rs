//! What a study needs of a learner, beyond fitting it.

use learn_core::{FeatureTable, Fit, Opinion, Predict};
use ndarray::{Array2, ArrayView2};

use crate::{Error, Evaluation, Finding, Search, gap};

/// A learner that a [`Study`](crate::Study) can score and audit, such as a [`Search`] or a
/// [`Fusion`](crate::Fusion).
pub trait Method: Fit<Fitted: Predict> {
    /// A quick look at what it gains from meeting the same people in training.
    /// `known` is its own evaluation on this table.
    fn split_gaps(
        &self,
        table: &FeatureTable,
        seed: u64,
        known: Option<&Evaluation>,
    ) -> Result<Vec<Finding>, Error>;

    /// The settings that were chosen in fitting it. It is empty if there was no choice.
    fn chosen(&self, fitted: &Self::Fitted) -> String;

    /// If it has modalities, the name of each and what that alone says of `rows`.
    fn each_alone(
        &self,
        _fitted: &Self::Fitted,
        _rows: ArrayView2<'_, f64>,
    ) -> Result<Vec<(String, Opinion)>, learn_core::Error> {
        Ok(Vec::new())
    }

    /// The probabilities for `rows`, once it is adapted on their person's `known` rows. Those may
    /// have `labels`. There are none if it stays as it was.
    fn adapted(
        &self,
        _fitted: &Self::Fitted,
        _known: ArrayView2<'_, f64>,
        _labels: &[Option<usize>],
        _rows: ArrayView2<'_, f64>,
    ) -> Result<Option<Array2<f64>>, learn_core::Error> {
        Ok(None)
    }
}

impl<L: Fit<Fitted: Predict>> Method for Search<L> {
    /// The middle candidate is fitted on the rows alone, since a search would be many times slower.
    fn split_gaps(
        &self,
        table: &FeatureTable,
        seed: u64,
        known: Option<&Evaluation>,
    ) -> Result<Vec<Finding>, Error> {
        let Some(middle) = self.candidates.get(self.candidates.len() / 2) else {
            return Ok(Vec::new());
        };
        let is_same = self.candidates.len() == 1 && table.training_copies() == 0;
        let gap = gap::split_gap(table, &middle.learner, seed, known.filter(|_| is_same))?;
        Ok(Vec::from_iter(gap))
    }

    fn chosen(&self, fitted: &Self::Fitted) -> String {
        let winner = self.candidates.get(fitted.chosen).filter(|_| self.candidates.len() > 1);
        winner.map_or(String::new(), |own| own.name.clone())
    }
}
