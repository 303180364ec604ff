use prepare::{Cleaning, Segmenting};
use serde::{Deserialize, Serialize};

use crate::{ChannelChoice, FeatureSet, Recipe, SignalSettings};

/// Everything that a recording's features depend on, other than the recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Extraction {
    /// With the rate and channels fixed.
    pub signal: SignalSettings,
    /// The cleaning steps.
    pub prepare: Vec<Cleaning>,
    /// How recordings are cut into rows, if they are.
    pub segments: Option<Segmenting>,
    /// The feature sets.
    pub features: Vec<FeatureSet>,
    /// A checksum of the weights of each set that has any.
    pub weights: Vec<String>,
}

impl Extraction {
    pub(crate) fn new(recipe: &Recipe, signal: SignalSettings) -> Self {
        Self {
            signal,
            prepare: recipe.prepare.clone(),
            segments: recipe.segments.clone(),
            features: recipe.features.clone(),
            weights: Vec::new(),
        }
    }

    /// Makes `recipe` measure exactly this.
    pub fn write_into(&self, recipe: &mut Recipe) {
        Self {
            signal: recipe.signal,
            prepare: recipe.prepare,
            segments: recipe.segments,
            features: recipe.features,
            weights: _,
        } = self.clone();
    }

    /// Whether `recipe` would measure the same things, at some rate.
    pub(crate) fn follows(&self, recipe: &Recipe) -> bool {
        let (ours, theirs) = (&self.signal, &recipe.signal);
        let channels_agree = ours.channels == theirs.channels
            || matches!(
                (&ours.channels, &theirs.channels),
                (ChannelChoice::Named(_), ChannelChoice::Rule(_))
            );
        channels_agree
            && ours.pre_emphasis == theirs.pre_emphasis
            && *self == Self { weights: self.weights.clone(), ..Self::new(recipe, ours.clone()) }
    }
}
