//! A trained model, with all that is needed to measure a new recording for it.

use std::path::Path;

use extract::Dataset;
use model::{Blueprint, Trained};
use recipe::{Extraction, ModalityPlan, Overrides, Recipe};
use store::StoredModel;

use crate::error::Error;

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
    /// Fits the `blueprint` of `recipe` on all of `dataset`.
    pub(crate) fn train(
        dataset: &Dataset,
        recipe: &Recipe,
        blueprint: &Blueprint,
        seed: u64,
    ) -> Result<Self, Error> {
        let table = recipe.normalised(&dataset.table)?;
        let mut trained = blueprint.train(&table, seed)?;
        let extraction = dataset.extraction();
        let plan_of = |name: &str| extraction?.modality(name);
        trained.note_recordings(&dataset.table, &dataset.provenance, |name| {
            plan_of(name).is_some_and(ModalityPlan::ignores_gain)
        });
        // The recipe that is kept says what was done.
        let copies = (table.training_copies() == 0).then_some(0);
        let recipe =
            recipe.for_task(table.task()).with(&Overrides { copies, ..Overrides::default() })?;
        let extraction = extraction.map(|all| all.clone().with_commonest_epoch(table.spans()));
        Ok(Self { recipe, extraction, trained })
    }

    /// Writes the model as one JSON file, which replaces only another model.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let Self { recipe, extraction, trained } = self.clone();
        Ok(store::write_model(path, StoredModel { recipe, extraction, trained })?)
    }

    /// Reads a model that this or any earlier release wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let StoredModel { recipe, extraction, trained } = store::read_model(path)?;
        Ok(Self { recipe, extraction, trained })
    }

    /// Takes the encoder's weights from `folder`. They must still be those that it was trained with.
    pub fn find_weights_in(&mut self, folder: impl AsRef<Path>) {
        if let Some(extraction) = &mut self.extraction {
            extraction.find_weights_in(folder.as_ref());
        }
    }

    /// Its [rules](Trained::rules), if it is a single tree.
    pub fn rules(&self) -> Result<Option<String>, Error> {
        Ok(self.trained.rules(self.recipe.normalise)?)
    }

    pub(crate) fn channel_names(&self) -> Vec<String> {
        self.extraction.as_ref().map(Extraction::channel_names).unwrap_or_default()
    }

    /// How its recordings are measured. It fails if another tool measured the training rows.
    pub fn measured_by(&self) -> Result<&Extraction, Error> {
        Ok(self.extraction.as_ref().ok_or(extract::Error::NeedsTable)?)
    }
}
