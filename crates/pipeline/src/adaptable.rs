//! A recipe's learner, together with what lets it adapt to a new person.

use classify::{FittedClassifier, Personal, Population, Ring, Unadapted};
use evaluate::{Evaluation, Method, Search, Searched};
use learn_core::ndarray::{Array2, ArrayView2};
use learn_core::{FeatureTable, Finding, Fit, Predict, Training, Transform};

use crate::error::Error;
use crate::recipe::{FittedLearner, Learner, Recipe};

/// A recipe's search, which also learns how the training people differ.
pub(crate) struct Adaptable {
    search: Search<Learner>,
    is_ring: bool,
}

/// A fitted [`Adaptable`].
pub(crate) struct WithPeople {
    pub(crate) searched: Searched<FittedLearner>,
    pub(crate) population: Option<Population>,
}

impl Recipe {
    pub(crate) fn adaptable(&self) -> Result<Adaptable, Error> {
        self.check_adapts()?;
        Ok(Adaptable { search: self.learner()?, is_ring: self.ring })
    }

    pub(crate) fn check_adapts(&self) -> Result<(), Error> {
        if !self.modalities.is_empty() {
            return Err(Error::FusedAdaptation);
        }
        if self.smoothing > 0.0 {
            return Err(Error::SmoothedAdaptation);
        }
        self.normalise.notice().map_or(Ok(()), |_| Err(Error::AlreadyPersonal))
    }
}

impl Fit for Adaptable {
    type Fitted = WithPeople;

    fn check(&self) -> Result<(), learn_core::Error> {
        self.search.check()
    }

    fn takes_missing(&self) -> bool {
        self.search.takes_missing()
    }

    fn fit(&self, training: &Training) -> Result<WithPeople, learn_core::Error> {
        let searched = self.search.fit_and_try(training)?;
        let weights = self.search.candidates[searched.chosen].learner.classifier.class_weights();
        let is_whole = !training.values().iter().any(|value| value.is_nan());
        let ring = features_classic::Balance::levels_among(training.columns())
            .filter(|(_, channels)| {
                self.is_ring && is_whole && Ring::SIZES.contains(&channels.len())
            })
            .map(|(level, channels)| Ring { level, channels });
        let steps = if ring.is_some() { &Vec::new() } else { &searched.model.steps };
        let population = Population::fit(
            &training.transformed(steps)?,
            weights,
            ring.as_ref(),
            &searched.held_out,
        )?;
        Ok(WithPeople { searched, population })
    }
}

impl Predict for WithPeople {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, learn_core::Error> {
        self.searched.probabilities(rows)
    }
}

impl Method for Adaptable {
    fn split_gaps(
        &self,
        table: &FeatureTable,
        seed: u64,
        known: Option<&Evaluation>,
    ) -> Result<Vec<Finding>, evaluate::Error> {
        self.search.split_gaps(table, seed, known)
    }

    fn chosen(&self, fitted: &WithPeople) -> String {
        self.search.chosen(&fitted.searched)
    }

    fn adapted(
        &self,
        fitted: &WithPeople,
        known: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
        rows: ArrayView2<'_, f64>,
    ) -> Result<Option<Array2<f64>>, learn_core::Error> {
        let Some(population) = fitted.population.as_ref().filter(|_| !labels.is_empty()) else {
            return Ok(None);
        };
        let Ok((chain, calibration)) = personal(population, &fitted.searched.model, known, labels)?
        else {
            return Ok(None);
        };
        Ok(Some(calibration.apply(chain.probabilities(rows)?)))
    }
}

/// What takes the place of `chain` for the person who has these `rows`.
pub(crate) fn personal(
    population: &Population,
    chain: &FittedLearner,
    rows: ArrayView2<'_, f64>,
    labels: &[Option<usize>],
) -> Result<Result<(FittedLearner, learn_core::Calibration), Unadapted>, learn_core::Error> {
    // A ring's levels are compared with each other, so no step may scale them.
    let steps = if population.is_ring() { Vec::new() } else { chain.steps.clone() };
    let outcome = population.adapt(steps.transform(rows)?.view(), labels)?;
    Ok(outcome.map(|Personal { model, calibration }| {
        (FittedLearner { steps, classifier: FittedClassifier::Lda(model) }, calibration)
    }))
}
