//! Steps and a classifier, with what corrects their probabilities and what adapts them.

use classify::{Classifier, FittedClassifier};
use evaluate::ComponentTrial;
use learn_core::{Chain, ClassWeights, Error, FittedChain, Opinion, Predict, Training, Transform};
use ndarray::{Array2, ArrayView2};
use reduce::{FittedStep, Step};

use crate::component_trials::component_trials;
use crate::search::CALIBRATION_ROWS;
use crate::{Baseline, Calibration, Known, Personal, Population, Ring, Search, Unadapted, Usual};

/// Any steps and any classifier.
pub type Learner = Chain<Step, Classifier>;

/// A fitted [`Learner`].
pub type FittedLearner = FittedChain<FittedStep, FittedClassifier>;

/// Finds, by their names, the columns that hold the levels of a ring of electrodes.
pub type FindRing = fn(&[String]) -> Option<Ring>;

/// How to fit an [`Expert`].
#[derive(Debug, Clone)]
pub struct ExpertBlueprint {
    /// The learners to choose among.
    pub search: Search<Learner>,
    /// Set if the channels lie round a limb, so that adaptation looks for their rotation.
    pub find_ring: Option<FindRing>,
    /// Whether its calibrated confidence is lowered for rows that may be from another corpus.
    pub is_wary: bool,
}

impl From<Search<Learner>> for ExpertBlueprint {
    fn from(search: Search<Learner>) -> Self {
        Self { search, find_ring: None, is_wary: false }
    }
}

/// What gives calibrated probabilities for some columns: one modality's, or all of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Expert {
    /// The fitted steps and classifier.
    pub chain: FittedLearner,
    /// What corrects the classifier's probabilities. Without it they are given as they are.
    pub calibration: Option<Calibration>,
    /// How the training people differ, if that was learnt. Adaptation needs it.
    pub population: Option<Population>,
    /// What moves one person's rows between the steps and the classifier, if it was adapted to their baseline.
    pub baseline: Option<Baseline>,
    /// How each number of principal components fared, if that was searched.
    pub component_trials: Vec<ComponentTrial>,
    /// Each class's usual row, which an explanation needs.
    pub usual: Option<Usual>,
}

/// What fitting must give besides the classifier.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Needs {
    /// The statistics of people.
    pub(crate) population: bool,
    /// Each class's usual row.
    pub(crate) usual: bool,
    /// An opinion on every training row while it was held out, which a join learns from.
    pub(crate) every_row_held_out: bool,
}

/// An expert, and what else its fitting showed.
pub(crate) struct FittedExpert {
    pub(crate) expert: Expert,
    pub(crate) class_weights: ClassWeights,
    /// The settings that a search chose, if it had a choice.
    pub(crate) chosen: Option<String>,
    /// The expert's calibrated probabilities for the rows of the inner folds.
    pub(crate) held_out: Opinion,
}

impl ExpertBlueprint {
    /// Any `known` calibration is of the same learner on much the same rows. It is used where finding one
    /// would be the only reason to hold rows out.
    pub(crate) fn fit(
        &self,
        training: &Training,
        needs: Needs,
        known: Option<&Calibration>,
    ) -> Result<FittedExpert, Error> {
        let known =
            known.filter(|_| self.search.candidates.len() == 1 && !needs.every_row_held_out);
        let rows_to_hold_out = if needs.every_row_held_out {
            Some(usize::MAX)
        } else if needs.population || self.search.calibrate && known.is_none() {
            Some(CALIBRATION_ROWS)
        } else {
            None
        };
        let searched = self.search.fit_holding_out(training, rows_to_hold_out)?;
        let winner = &self.search.candidates[searched.chosen];
        let class_weights = winner.learner.classifier.class_weights().clone();

        let mut population = None;
        if needs.population {
            let ring = self.ring_in(training);
            let steps = steps_before_adapting(&searched.model, ring.is_some());
            let rows = training.transformed(&steps)?;
            population = Population::fit(&rows, &class_weights, ring.as_ref(), &searched.held_out)?;
        }
        let held_out = Opinion {
            probabilities: searched.calibrated(searched.held_out.probabilities.clone()),
            rows: searched.held_out.rows,
        };
        let component_trials = component_trials(
            &self.search.candidates,
            &searched.inner_scores,
            &searched.model.steps,
        );
        let usual = needs.usual.then(|| Usual::of(training, &searched.model.steps)).transpose()?;
        Ok(FittedExpert {
            expert: Expert {
                usual,
                component_trials,
                chain: searched.model,
                calibration: known.cloned().or(searched.calibration),
                population,
                baseline: None,
            },
            class_weights,
            chosen: (self.search.candidates.len() > 1).then(|| winner.name.clone()),
            held_out,
        })
    }

    fn ring_in(&self, training: &Training) -> Option<Ring> {
        let ring = (self.find_ring?)(training.columns())?;
        let lacks_values = training.values().iter().any(|value| value.is_nan());
        (Ring::SIZES.contains(&ring.channels.len()) && !lacks_values).then_some(ring)
    }
}

/// A ring's levels are compared with each other, so no step may scale them.
fn steps_before_adapting(chain: &FittedLearner, is_ring: bool) -> Vec<FittedStep> {
    if is_ring { Vec::new() } else { chain.steps.clone() }
}

impl Expert {
    /// An expert of which only the `chain` and its `calibration` are known.
    pub fn new(chain: FittedLearner, calibration: Option<Calibration>) -> Self {
        Self {
            chain,
            calibration,
            population: None,
            baseline: None,
            component_trials: Vec::new(),
            usual: None,
        }
    }

    /// The calibrated probabilities of rows that have already been through the steps.
    pub(crate) fn classify(
        &self,
        reduced: ArrayView2<'_, f64>,
        classes: usize,
    ) -> Result<Array2<f64>, Error> {
        let classifier = &self.chain.classifier;
        let probabilities = match &self.baseline {
            Some(baseline) => {
                baseline.probabilities(reduced, |moved| classifier.probabilities(moved))?
            }
            None => classifier.probabilities(reduced)?,
        };
        // A learner of numbers gives one column, to which its margin adds another.
        let has_margin = self.calibration.as_ref().and_then(Calibration::margin).is_some();
        let width = classes - usize::from(has_margin);
        let are_sound = learn_core::matrix::check(probabilities.view(), width).is_ok();
        Error::intact(are_sound, "classes and parameters")?;
        Ok(match &self.calibration {
            Some(calibration) => calibration.apply(probabilities),
            None => probabilities,
        })
    }

    /// The expert for the person who has these `rows`, or the reason to keep this one.
    pub(crate) fn adapted(
        &self,
        rows: ArrayView2<'_, f64>,
        known: &Known,
    ) -> Result<Result<Self, Unadapted>, Error> {
        let Some(population) = &self.population else { return Ok(Err(Unadapted::FewPeople)) };
        let steps = steps_before_adapting(&self.chain, population.is_ring());
        let reduced = steps.transform(rows)?;
        let labels = match known {
            Known::Labels(labels) => labels,
            Known::Numbers(_) => return Err(Error::NeedsClasses("a personal classifier")),
            Known::Baseline(class) => {
                let outcome = population.baseline(reduced.view(), *class)?;
                return Ok(
                    outcome.map(|baseline| Self { baseline: Some(baseline), ..self.clone() })
                );
            }
        };
        let outcome = population.adapt(reduced.view(), labels)?;
        Ok(outcome.map(|Personal { model, calibration }| Self {
            chain: FittedLearner { steps, classifier: FittedClassifier::Lda(model) },
            calibration: Some(calibration),
            population: Some(population.clone()),
            component_trials: self.component_trials.clone(),
            usual: self.usual.clone(),
            baseline: None,
        }))
    }
}
