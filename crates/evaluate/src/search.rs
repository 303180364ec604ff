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
    pub candidates: Vec<Candidate<L>>,
    /// The number of inner folds.
    pub folds: usize,
}

/// One learner of a [`Search`].
#[derive(Debug, Clone, PartialEq)]
pub struct Candidate<L> {
    /// What sets it apart from the others, such as `classifier.c = 10`.
    pub name: String,
    /// The learner.
    pub learner: L,
}

impl<L> From<L> for Candidate<L> {
    fn from(learner: L) -> Self {
        Self { name: String::new(), learner }
    }
}

/// A search that has nothing to choose.
impl<L> From<L> for Search<L> {
    fn from(learner: L) -> Self {
        Self { candidates: vec![learner.into()], folds: 0 }
    }
}

impl<L> Search<L> {
    /// The middle candidate, for a quick estimate that a search would make many times slower.
    pub(crate) fn middle(&self) -> Option<&L> {
        self.candidates.get(self.candidates.len() / 2).map(|candidate| &candidate.learner)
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

    fn check(&self) -> Result<(), Error> {
        let count = self.candidates.len();
        Error::require(count > 0, "the number of candidates", count, "at least 1")?;
        Error::require(count == 1 || self.folds > 1, "search_folds", self.folds, "at least 2")?;
        self.candidates.iter().try_for_each(|candidate| candidate.learner.check())
    }

    fn fit(&self, training: &Training) -> Result<Self::Fitted, Error> {
        self.check()?;
        let count = self.candidates.len();
        let inner_uars = if count > 1 { self.inner_uars(training)? } else { Vec::new() };
        let chosen = if inner_uars.is_empty() {
            count / 2
        } else {
            matrix::argmax(inner_uars.iter().copied())
        };
        Ok(Searched { chosen, inner_uars, model: self.candidates[chosen].learner.fit(training)? })
    }
}

impl<L: Fit<Fitted: Predict>> Search<L> {
    fn inner_uars(&self, training: &Training) -> Result<Vec<f64>, Error> {
        let folds = training.folds(self.folds);
        if folds.is_empty() {
            return Ok(Vec::new());
        }
        let mut outcomes = vec![Vec::new(); self.candidates.len()];
        for fold in folds {
            let train = training.subset(&fold.train)?;
            let test = training.subset(&fold.test)?;
            let predict =
                |index: usize| self.candidates[index].learner.fit(&train)?.predict(test.values());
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
