//! Training on every row, and saving the result.

use std::path::Path;

use corpus::Output;
use model::Trained;
use store::StoredModel;

use crate::dataset::Dataset;
use crate::error::Error;
use crate::extraction::Extraction;
use recipe::FeatureSet;
use recipe::Recipe;

/// Everything needed to classify a new recording.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Model {
    /// The recipe, with every default spelled out.
    pub recipe: Recipe,
    /// The rate, channels and feature sets. A model trained on another tool's table has none.
    pub extraction: Option<Extraction>,
    /// Its classes, its columns and what was fitted.
    pub trained: Trained,
}

impl Model {
    /// Fits `recipe` on all of `dataset`. Any search holds out subjects, if there are several.
    pub fn train(dataset: &Dataset, recipe: &Recipe, seed: u64) -> Result<Self, Error> {
        let table = recipe.normalise.apply(&dataset.table)?;
        let mut trained = recipe.blueprint()?.train(&table, seed)?;
        let extraction = dataset.extraction().cloned();
        let ignores_gain = |name: &str| {
            extraction
                .as_ref()
                .is_some_and(|all| all.modalities.get(name).unwrap_or(all).ignores_gain())
        };
        trained.note_recordings(&table, &dataset.provenance, ignores_gain);
        let mut recipe = recipe.clone();
        if table.training_copies() == 0 {
            recipe = recipe.with(&recipe::Overrides { copies: Some(0), ..Default::default() })?;
        }
        Ok(Self { recipe, extraction, trained })
    }

    /// Writes the model as one JSON file.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Output::Model.check(path, &[])?;
        let Self { recipe, extraction, trained } = self.clone();
        Ok(store::write_model(
            path,
            StoredModel { recipe_name: recipe.name.clone(), recipe, extraction, trained },
        )?)
    }

    /// Reads a model that this or any earlier release wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let StoredModel { recipe_name, recipe, extraction, trained } = store::read_model(path)?;
        Ok(Self { recipe: Recipe { name: recipe_name, ..recipe }, extraction, trained })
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
