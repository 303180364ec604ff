//! A recipe's branches: one for each modality, or else the recipe itself.

use dsp_core::Header;
use model::Fusing;
use prepare::ChannelChoice;

use crate::{FeatureSet, Recipe};

impl Recipe {
    /// A recipe that gives each of these modalities of a table the default learner.
    pub fn fusing(names: &[String]) -> Self {
        let modalities = names.iter().map(|name| (name.clone(), Self::default())).collect();
        Self { modalities, ..Self::default() }
    }

    /// Each modality's name and recipe, which cuts the segments that this one asks for. A recipe
    /// with no modalities is its own only branch, under the empty name.
    pub fn branches(&self) -> Vec<(String, Self)> {
        if self.modalities.is_empty() {
            return vec![(String::new(), self.clone())];
        }
        let branch = |(name, modality): (&String, &Self)| {
            let segments = self.segments.clone();
            (name.clone(), Self { name: self.name.clone(), segments, ..modality.clone() })
        };
        self.modalities.iter().map(branch).collect()
    }

    /// The same recipes as [`branches`](Self::branches), to be changed in place.
    pub fn branches_mut(&mut self) -> Vec<(&str, &mut Self)> {
        if self.modalities.is_empty() {
            return vec![("", self)];
        }
        self.modalities.iter_mut().map(|(name, modality)| (&**name, modality)).collect()
    }

    /// What makes its decisions: the kind of its classifier, or how it fuses its modalities.
    pub fn decider(&self) -> &'static str {
        if self.modalities.is_empty() {
            self.classifier.kind()
        } else {
            self.fusion.unwrap_or_default().name()
        }
    }

    /// Whether it has a classifier over the features of all its modalities.
    pub(crate) fn concatenates(&self) -> bool {
        self.fusion == Some(Fusing::Concatenation)
    }

    /// Whether a modality with this recipe, and no file of its own, can be measured on a file.
    pub fn suits(&self, header: &Header) -> bool {
        match &self.signal.channels {
            ChannelChoice::Named(names) => {
                names.iter().any(|name| header.lead(&first_only(name)).is_some())
            }
            ChannelChoice::Rule(_) => {
                header.is_audio && self.features.iter().any(FeatureSet::is_for_speech)
            }
        }
    }
}

/// `EEG**` stands for every channel that starts so, and `EEG*` for the first of those.
fn first_only(name: &str) -> String {
    name.replace("**", "*")
}
