//! The keyword arguments, which are the command's options.

use std::path::PathBuf;

use pipeline::corpus::Target;
use pipeline::extract::{NamedFile, Speakers};
use pipeline::reduce::Normalise;
use pipeline::{Input, Options, Overrides, Recipe};
use serde::Deserialize;

use crate::Failure;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    recipe: Option<String>,
    features: Option<String>,
    reduce: Option<String>,
    classifier: Option<String>,
    normalise: Option<Normalise>,
    augment: Option<usize>,
    pattern: Option<String>,
    classes: Vec<String>,
    target: Option<String>,
    /// The target that a model was trained on.
    models_target: Option<String>,
    task: Option<String>,
    bins: Option<String>,
    channels: Vec<String>,
    rate: Option<f64>,
    resample: Option<f64>,
    allow_upsample: bool,
    skip_bad: bool,
    cache: Option<PathBuf>,
    library: Option<PathBuf>,
    shard: Option<String>,
    utterances: bool,
    turns: Option<PathBuf>,
    voice: Vec<NamedFile>,
    pub(crate) cv: Option<String>,
    pub(crate) seed: u64,
    pub(crate) by: Option<String>,
    pub(crate) episodes: Vec<String>,
    pub(crate) permutations: usize,
    pub(crate) stress: bool,
    pub(crate) trust_features: bool,
    pub(crate) importance: bool,
    /// The number of recordings to adapt on, or 0 for the default.
    pub(crate) adapt: Option<usize>,
    pub(crate) adapt_labels: bool,
    pub(crate) baseline: Option<String>,
    pub(crate) positive: Option<String>,
    pub(crate) sensitivity: Option<f64>,
    pub(crate) specificity: Option<f64>,
    pub(crate) abstain: Option<f64>,
    pub(crate) average: Option<usize>,
    /// The renamings of classes, each written `FROM=TO`.
    pub(crate) map: Vec<String>,
}

impl Settings {
    pub(crate) fn options(&self) -> Result<Options, Failure> {
        Ok(Options {
            pattern: self.pattern.as_deref().map(str::parse).transpose()?,
            classes: self.classes.clone(),
            target: self
                .target
                .clone()
                .or(self.models_target.clone())
                .map(|name| Target { name, is_a_models: self.target.is_none() }),
            task: self.task.as_deref().map(str::parse).transpose()?,
            bins: self.bins.as_deref().map(str::parse).transpose()?,
            channels: self.channels.iter().flat_map(|name| name.parse()).collect(),
            rate: self.rate,
            resample: self.resample,
            allow_upsample: self.allow_upsample,
            skip_bad: self.skip_bad,
            cache: self.cache.clone(),
            library: self.library.clone(),
            saves_copies: self.augment.is_some(),
            utterances: self.utterances,
            speakers: Speakers { turns: self.turns.clone(), voices: self.voice.clone() },
            shard: self.shard.as_deref().map(str::parse).transpose()?,
        })
    }

    pub(crate) fn recipe(&self, input: &Input) -> Result<Recipe, pipeline::Error> {
        let recipe = match &self.recipe {
            Some(name) => store::load_recipe(name)?,
            None => input.default_recipe()?,
        };
        Ok(recipe.with(&Overrides {
            features: self.features.clone(),
            reduce: self.reduce.clone(),
            classifier: self.classifier.clone(),
            copies: self.augment,
            normalise: self.normalise,
        })?)
    }
}
