use learn_core::{Error, Fit, Predict, Training, map_jobs, matrix};
use ndarray::{Array2, ArrayView2};

use crate::Confusion;

/// Chooses among learners by cross-validation within the training rows, and refits the best.
///
/// It is a learner itself, so under [`cross_validate`](crate::cross_validate) the search is nested.
/// Its inner folds keep the training groups whole: they hold out subjects whenever the outer ones do.
/// With only one group there is nothing to hold out, and the middle candidate is taken.
#[derive(Debug, Clone, PartialEq)]
pub struct Search<L> {
    /// The learners. The first of equals wins, and a lone one is simply fitted.
    pub candidates: Vec<L>,
    /// The number of inner folds.
    pub folds: usize,
}

impl<L> Search<L> {
    /// The middle candidate alone, for a quick estimate that a search would make many times slower.
    pub fn middle(self) -> Self {
        let before = self.candidates.len() / 2;
        Self { candidates: self.candidates.into_iter().skip(before).take(1).collect(), ..self }
    }
}

/// The outcome of a [`Search`].
#[derive(Debug, Clone, PartialEq)]
pub struct Searched<M> {
    /// The position of the winner among the candidates.
    pub chosen: usize,
    /// Each candidate's inner UAR. The winner's is optimistic, so never report it as a score.
    pub inner_uars: Vec<f64>,
    /// The winner, fitted on all the training rows.
    pub model: M,
}

impl<L: Fit<Fitted: Predict>> Fit for Search<L> {
    type Fitted = Searched<L::Fitted>;

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        let count = self.candidates.len();
        Error::require(count > 0, "the number of candidates", count, "at least 1")?;
        let inner_uars = if count > 1 { self.inner_uars(training)? } else { Vec::new() };
        let chosen = if inner_uars.is_empty() {
            count / 2
        } else {
            matrix::argmax(inner_uars.iter().copied())
        };
        Ok(Searched { chosen, inner_uars, model: self.candidates[chosen].fit(training)? })
    }
}

impl<L: Fit<Fitted: Predict>> Search<L> {
    fn inner_uars(&self, training: &Training) -> Result<Vec<f64>, Error> {
        Error::require(self.folds > 1, "search_folds", self.folds, "at least 2")?;
        let folds = training.folds(self.folds);
        if folds.is_empty() {
            return Ok(Vec::new());
        }
        let mut outcomes = vec![Vec::new(); self.candidates.len()];
        for fold in folds {
            let (train, test) = (training.subset(&fold.train)?, training.subset(&fold.test)?);
            let predict = |index: usize| self.candidates[index].fit(&train)?.predict(test.values());
            for (pairs, predicted) in
                outcomes.iter_mut().zip(map_jobs(self.candidates.len(), predict))
            {
                pairs.extend(test.labels().iter().copied().zip(predicted?));
            }
        }
        outcomes
            .into_iter()
            .map(|pairs| Ok(Confusion::tally(training.classes().len(), pairs)?.uar()))
            .collect()
    }
}

impl<M: Predict> Predict for Searched<M> {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.model.probabilities(rows)
    }
}
