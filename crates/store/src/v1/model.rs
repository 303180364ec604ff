//! A model of version 1, which had one form for a single learner and another for a fusion.

use learn_core::{Modality, distinct_names};
use model::classify::FittedClassifier;
use model::reduce::FittedStep;
use model::{
    Branch, Calibration, Expert, FittedLearner, Fusing, Guard, Join, Levels, Population, Ranges,
    Top, Trained, TrainedOn, Transitions,
};
use serde::Deserialize;
use serde_json::Value;

use super::extraction::upgrade_extraction;
use super::recipe::recipe_in_model;
use crate::versioned::MODEL;
use crate::{Problem, SavedExtraction, StoredModel};

const DAMAGED: Problem = Problem::Table(learn_core::Error::Damaged("parameters"));

#[derive(Deserialize)]
pub(crate) struct Model {
    recipe_name: String,
    recipe: Value,
    extraction: Option<Value>,
    classes: Vec<String>,
    columns: Vec<String>,
    trained_on: TrainedOn,
    ranges: Ranges,
    guard: Option<Guard>,
    levels: Option<Levels>,
    calibration: Option<Calibration>,
    transitions: Option<Transitions>,
    parameters: Parameters,
    population: Option<Population>,
}

/// A model's parameters, which are either steps and a classifier, or a fusion.
#[derive(Deserialize)]
struct Parameters {
    steps: Option<Vec<FittedStep>>,
    classifier: Option<FittedClassifier>,
    fusion: Option<Fused>,
}

#[derive(Deserialize)]
struct Fused {
    voters: Vec<Voter>,
    priors: Vec<f64>,
    fusing: Fusing,
    top: Option<FittedLearner>,
    calibration: Option<Calibration>,
}

#[derive(Deserialize)]
struct Voter {
    modality: Modality,
    priors: Vec<f64>,
    model: VoterModel,
}

#[derive(Deserialize)]
struct VoterModel {
    ranges: Ranges,
    guard: Option<Guard>,
    calibration: Option<Calibration>,
    parameters: FittedLearner,
}

impl Model {
    pub(crate) fn upgraded(self) -> Result<StoredModel, Problem> {
        let mut recipe = recipe_in_model(self.recipe)?;
        recipe.name = self.recipe_name;
        // Release 0.1 did not calibrate, and its recipes do not say so.
        if recipe.modalities.is_empty() {
            recipe.calibrate = self.calibration.is_some();
        }
        let mut extraction = None;
        if let Some(mut saved) = self.extraction {
            upgrade_extraction(&mut saved);
            extraction = Some(MODEL.convert::<SavedExtraction>(saved)?.0);
        }
        let (branches, join) = match self.parameters {
            Parameters { steps: Some(steps), classifier: Some(classifier), fusion: None } => {
                // Priors matter only between branches, so none were saved.
                let priors = vec![1.0 / self.classes.len() as f64; self.classes.len()];
                let chain = FittedLearner { steps, classifier };
                let branch = Branch {
                    modality: Modality {
                        name: String::new(),
                        columns: (0..self.columns.len()).collect(),
                    },
                    priors: priors.clone(),
                    expert: Expert {
                        population: self.population,
                        ..Expert::new(chain, self.calibration)
                    },
                    guard: self.guard,
                    ranges: self.ranges,
                    levels: self.levels,
                    recentred: None,
                };
                (vec![branch], Join { priors, top: Top::Product(None) })
            }
            Parameters { steps: None, classifier: None, fusion: Some(fused) } => {
                fused.upgraded()?
            }
            _ => return Err(DAMAGED),
        };
        let trained = Trained {
            classes: self.classes,
            // A name could repeat. The repeats are told apart just as extraction tells them apart.
            columns: distinct_names(self.columns),
            branches,
            join,
            transitions: self.transitions,
            operating_point: None,
            shift: None,
            fingerprints: None,
            trained_on: self.trained_on,
        };
        Ok(StoredModel { recipe, extraction, trained })
    }
}

impl Fused {
    fn upgraded(self) -> Result<(Vec<Branch>, Join), Problem> {
        let calibration = self.calibration;
        let top = match (self.fusing, self.top) {
            (Fusing::Product, _) => Top::Product(calibration),
            (Fusing::Stacking, Some(chain)) => Top::Stacking(Expert::new(chain, calibration)),
            (Fusing::Concatenation, Some(chain)) => {
                Top::Concatenation(Expert::new(chain, calibration))
            }
            (_, None) => return Err(DAMAGED),
        };
        let branch = |Voter { modality, priors, model }| Branch {
            modality,
            priors,
            expert: Expert::new(model.parameters, model.calibration),
            guard: model.guard,
            ranges: model.ranges,
            levels: None,
            recentred: None,
        };
        Ok((self.voters.into_iter().map(branch).collect(), Join { priors: self.priors, top }))
    }
}
