//! Training on every row, and saving the result.

use std::path::Path;

use classify::FittedClassifier;
use corpus::Output;
use learn_core::{Fit, FittedChain, Guard, Levels, Ranges, Trained};
use reduce::FittedStep;
use store::v1::{self, TrainedOn};

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use crate::feature_set::FeatureSet;
use crate::recipe::Recipe;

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
    pub trained: Trained<FittedChain<FittedStep, FittedClassifier>>,
}

impl Model {
    /// Fits `recipe` on all of `dataset`. Any search holds out subjects, if there are several.
    pub fn train(dataset: &Dataset, recipe: &Recipe, seed: u64) -> Result<Self, Error> {
        let table = recipe.normalise.apply(&dataset.table)?;
        let training = evaluate::training_of(&table, &table.groups(), seed)?;
        let search = recipe.learner()?;
        let fitted = search.fit(&training)?;
        let guard = Guard::fit(&training.transformed(&fitted.model.steps)?)?;
        let outlines =
            dataset.provenance.recordings.values().filter_map(|own| own.outline.as_ref());
        let levels = outlines.filter(|own| !own.is_sound).map(|own| own.level);
        Ok(Self {
            recipe: Recipe {
                augment: recipe.augment.clone().filter(|_| table.training_copies() > 0),
                calibrate: fitted.calibration.is_some(),
                ..recipe.clone()
            },
            extraction: dataset.extraction().cloned(),
            trained_on: TrainedOn {
                rows: table.ids().len(),
                subjects: table.subjects().map_or(0, |subjects| subjects.names().len()),
                median_seconds: dataset.provenance.median_seconds(&table),
                seed,
                chosen: search.candidates[fitted.chosen].name.clone(),
            },
            trained: Trained {
                classes: training.classes().to_vec(),
                columns: table.columns().to_vec(),
                ranges: Ranges::of(table.values()),
                guard,
                levels: Levels::of(levels.collect()),
                calibration: fitted.calibration,
                parameters: fitted.model,
            },
        })
    }

    /// Writes the model as one JSON file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Output::Model.check(path, &[])?;
        let Self { recipe, extraction, trained_on, trained } = self.clone();
        Ok(v1::Model::new(recipe.name.clone(), recipe, extraction, trained_on, trained)
            .write(path)?)
    }

    /// Reads a model that this or any earlier release wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let saved: v1::Model<Recipe, Extraction, _> = v1::Model::read(path)?;
        let mut model = Self {
            recipe: Recipe { name: saved.recipe_name.clone(), ..saved.recipe.clone() },
            extraction: saved.extraction.clone(),
            trained_on: saved.trained_on.clone(),
            trained: saved.into_trained(),
        };
        model.recipe.calibrate = model.trained.calibration.is_some();
        Ok(model)
    }

    /// The rules, if the classifier is a single tree.
    pub fn rules(&self) -> Result<Option<String>, Error> {
        let Trained { classes, columns, parameters, .. } = &self.trained;
        let (FittedClassifier::Tree(tree) | FittedClassifier::LinfaTree(tree)) =
            &parameters.classifier
        else {
            return Ok(None);
        };
        Ok(Some(tree.rules(&parameters.classifier_columns(columns), classes)?))
    }

    /// Takes the encoder's weights from `folder`. They must still be those that it was trained with.
    pub fn find_weights_in(&mut self, folder: &Path) {
        for set in self.extraction.iter_mut().flat_map(|extraction| &mut extraction.features) {
            if let FeatureSet::Whisper(settings) = set {
                settings.model = folder.display().to_string();
            }
        }
    }
}
