//! Training on every row, and saving the result.

use std::path::Path;

use classify::{FittedClassifier, Population};
use corpus::Output;
use evaluate::{Fusion, Method};
use learn_core::{Fit, Fused, Levels, Parameters, Sequences, Trained, Training, Voter};
use reduce::FittedStep;
use store::v1::{self, TrainedOn};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use crate::feature_set::FeatureSet;
use crate::recipe::{Learner, Recipe};

type AnyTrained = Trained<Parameters<FittedStep, FittedClassifier>>;

/// Everything needed to classify a new recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The recipe, with every default spelled out.
    pub recipe: Recipe,
    /// The rate, channels and feature sets. A model trained on another tool's table has none.
    pub extraction: Option<Extraction>,
    /// What it was trained on.
    pub trained_on: TrainedOn,
    /// Its classes, its columns and what was fitted.
    pub trained: AnyTrained,
    /// How the training people differ, if that could be learnt. [`adapt`](Self::adapt) needs it.
    pub population: Option<Population>,
}

/// Each modality gets a guard of its own. Also gives the settings that were chosen.
fn train_fused(
    fusion: &Fusion<Learner>,
    training: &Training,
) -> Result<(AnyTrained, String), Error> {
    let fitted = fusion.fit(training)?;
    let chosen = fusion.chosen(&fitted);
    let Fused { voters, priors, fusing, top, calibration } = fitted.fused;
    let mut fused = Fused { voters: Vec::new(), priors, fusing, top, calibration };
    for Voter { modality, priors, model } in voters {
        let model =
            Trained::guarded(model.model, model.calibration, &training.of_modality(&modality)?)?;
        fused.voters.push(Voter { modality, priors, model });
    }
    Ok((Trained::unguarded(Parameters::Fused { fusion: fused.into() }, training), chosen))
}

impl Model {
    /// Fits `recipe` on all of `dataset`. Any search holds out subjects, if there are several.
    pub fn train(dataset: &Dataset, recipe: &Recipe, seed: u64) -> Result<Self, Error> {
        let table = recipe.normalise.apply(&dataset.table)?;
        let training = evaluate::training_of(&table, &table.groups(), seed)?;
        let mut recipe = recipe.clone();
        let mut population = None;
        let (trained, chosen) = match recipe.fusion_learner()? {
            Some(fusion) => train_fused(&fusion, &training)?,
            None => {
                let search = recipe.learner()?;
                let has_people = table.subjects().is_some_and(|own| own.names().len() > 1);
                let fitted = match recipe.adaptable().ok().filter(|_| has_people) {
                    Some(adaptable) => {
                        let fitted = adaptable.fit(&training)?;
                        population = fitted.population;
                        fitted.searched
                    }
                    None => search.fit(&training)?,
                };
                recipe.calibrate = fitted.calibration.is_some();
                let chosen = search.chosen(&fitted);
                let mut trained = Trained::guarded(fitted.model, fitted.calibration, &training)?;
                let outlines =
                    dataset.provenance.recordings.values().filter_map(|own| own.outline.as_ref());
                trained.levels = Levels::of(
                    outlines
                        .filter(|own| !own.is_sound && !dataset.provenance.ignores_gain)
                        .map(|own| own.level)
                        .collect(),
                );
                if let Some(smoothing) = recipe.smoother() {
                    trained.transitions =
                        Some(smoothing.fit(&training, &Sequences::of(&table).runs())?);
                }
                (trained.map(Parameters::Chain), chosen)
            }
        };
        if table.training_copies() == 0 {
            recipe = recipe.with_copies(0)?;
        }
        let trained_on = TrainedOn {
            rows: table.ids().len(),
            subjects: table.subjects().map_or(0, |subjects| subjects.names().len()),
            median_seconds: dataset.provenance.median_seconds(&table),
            seed,
            chosen,
            adapted_on: None,
        };
        Ok(Self {
            recipe,
            extraction: dataset.extraction().cloned(),
            trained_on,
            trained,
            population,
        })
    }

    /// Writes the model as one JSON file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Output::Model.check(path, &[])?;
        let Self { recipe, extraction, trained_on, trained, population } = self.clone();
        let mut saved =
            v1::Model::new(recipe.name.clone(), recipe, extraction, trained_on, trained);
        saved.population = population;
        Ok(saved.write(path)?)
    }

    /// Reads a model that this or any earlier release wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let saved: v1::Model<Recipe, Extraction, _, Population> = v1::Model::read(path)?;
        let mut model = Self {
            recipe: Recipe { name: saved.recipe_name.clone(), ..saved.recipe.clone() },
            extraction: saved.extraction.clone(),
            trained_on: saved.trained_on.clone(),
            population: saved.population.clone(),
            trained: saved.into_trained(),
        };
        if model.recipe.modalities.is_empty() {
            model.recipe.calibrate = model.trained.calibration.is_some();
        }
        Ok(model)
    }

    /// The rules, if the classifier is a single tree.
    pub fn rules(&self) -> Result<Option<String>, Error> {
        let Trained { classes, columns, parameters: Parameters::Chain(parameters), .. } =
            &self.trained
        else {
            return Ok(None);
        };
        let (FittedClassifier::Tree(tree) | FittedClassifier::LinfaTree(tree)) =
            &parameters.classifier
        else {
            return Ok(None);
        };
        Ok(Some(tree.rules(&parameters.classifier_columns(columns), classes)?))
    }

    /// Takes the encoder's weights from `folder`. They must still be those that it was trained with.
    pub fn find_weights_in(&mut self, folder: &Path) {
        let Some(Extraction { features, modalities, .. }) = &mut self.extraction else { return };
        for set in modalities.values_mut().flat_map(|own| &mut own.features).chain(features) {
            if let FeatureSet::Whisper(settings) = set {
                settings.model = folder.display().to_string();
            }
        }
    }
}
