//! How to go from a signal to a prediction, as data.
//!
//! A [`Recipe`] is read from TOML and checked before any recording is opened. It reads no file and
//! measures nothing itself: an [`Extraction`] says what to measure on one corpus, and its
//! [`Blueprint`](model::Blueprint) what to learn.
//!
//! ```
//! use recipe::{Overrides, Recipe};
//!
//! let overrides = Overrides { classifier: Some("knn:k=3".into()), ..Overrides::default() };
//! let recipe = Recipe::built_in("classic")?.with(&overrides)?;
//! assert_eq!(recipe.decider(), "knn");
//!
//! let mistake = Recipe::parse("mine.toml", "[[features]]\nkind = 'wavlet'").unwrap_err();
//! assert!(mistake.to_string().contains("did you mean `wavelet`?"));
//! # Ok::<(), recipe::Error>(())
//! ```

mod blueprint;
mod check;
mod error;
mod extraction;
mod feature_set;
mod modalities;
mod overrides;
mod parse;
pub mod settings;

use std::collections::BTreeMap;

use augment::{Augment, Degradation};
pub use blueprint::Grid;
use classify::{ClassWeights, Classifier, Logistic};
pub use error::{Error, Problem};
pub use extraction::{Extraction, ModalityPlan, cutting_for};
pub use feature_set::FeatureSet;
use model::Fusing;
pub use overrides::Overrides;
pub use parse::{BUILT_IN, Draft};
use prepare::{ChannelRequest, Cleaning, Context, Segmenting};
use reduce::{Normalise, Step};
use serde::{Deserialize, Serialize};
pub use {
    augment, classify, features_classic, features_hos, features_neural, model, prepare, reduce,
};

/// How to go from a signal to a prediction. Every part has a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// What results call it: its built-in name, or its file's path. It changes no result.
    #[serde(skip)]
    pub name: String,
    /// Which channels are measured, and at which rate.
    pub signal: ChannelRequest,
    /// The degraded copies of each training recording, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub augment: Option<Augment>,
    /// How each recording is cleaned, in order.
    pub prepare: Vec<Cleaning>,
    /// How each recording is cut into rows. If unset, a recording is one row.
    pub segments: Option<Segmenting>,
    /// What is measured on each channel. A feature table needs none.
    pub features: Vec<FeatureSet>,
    /// The versions of those columns that are added from the recording's other rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<Context>,
    /// Whether each speaker's rows are first scaled by their own statistics.
    pub normalise: Normalise,
    /// What is done to the columns, in order.
    pub reduce: Vec<Step>,
    /// What learns the labels. If those are numbers and it knows only classes, [ridge takes its place](Self::for_task).
    pub classifier: Classifier,
    /// If the classifier was named as an [override](Overrides), the settings that were named with it. Nothing may
    /// take the place of either.
    #[serde(skip)]
    pub named_settings: Option<Vec<String>>,
    /// Settings to choose among, by cross-validation within the training rows.
    pub search: Grid,
    /// The number of folds in that search.
    pub search_folds: usize,
    /// Whether probabilities are calibrated on those folds, and lowered for unfamiliar input.
    pub calibrate: bool,
    /// Whether they are also lowered for input that is only as unusual as another corpus's would be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub wary: bool,
    /// How far each decision leans on its neighbours in time, from 0 for not at all to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub smoothing: f64,
    /// Whether the channels lie in order round a limb, so that adaptation looks for their rotation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ring: bool,
    /// A recipe for each modality, by its name, if several are fused.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub modalities: BTreeMap<String, Recipe>,
    /// How the modalities are fused. If unset, they are fused by their product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fusion: Option<Fusing>,
    /// The modality in whose first channel the beats are found, if the segments are beats. If unset,
    /// it is the one that is named like an ECG.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beats_from: Option<String>,
    /// For a modality: the name of a built-in recipe to use. Parsing replaces the modality with
    /// that recipe.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
    /// For a modality: the manifest's column that has its files. If unset, the column has the
    /// modality's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: "default".into(),
            signal: ChannelRequest::default(),
            augment: None,
            prepare: Vec::new(),
            segments: None,
            features: Vec::new(),
            context: Vec::new(),
            normalise: Normalise::None,
            reduce: Vec::new(),
            classifier: Classifier::Logistic(Logistic {
                class_weights: ClassWeights::Balanced,
                ..Logistic::default()
            }),
            named_settings: None,
            search: Grid::new(),
            search_folds: 3,
            calibrate: true,
            wary: false,
            smoothing: 0.0,
            ring: false,
            modalities: BTreeMap::new(),
            fusion: None,
            beats_from: None,
            like: None,
            file: None,
        }
    }
}

impl Recipe {
    /// Whether it measures anything on a recording. If not, it serves only feature tables.
    pub fn measures(&self) -> bool {
        self.branches().iter().any(|(_, branch)| !branch.features.is_empty())
    }

    /// Whether it would give the same rows and copies as `other`, whatever each learns from them.
    pub fn measures_as(&self, other: &Self) -> bool {
        let measuring = |recipe: &Self| {
            let of_branch = |(name, branch): (String, Self)| {
                let Self { signal, augment, prepare, segments, features, context, file, .. } =
                    branch;
                (name, signal, augment, prepare, segments, features, context, file)
            };
            Vec::from_iter(recipe.branches().into_iter().map(of_branch))
        };
        measuring(self) == measuring(other) && self.beats_from == other.beats_from
    }

    /// The settings of the degraded copies of each modality that has any.
    pub fn augmentation(&self) -> BTreeMap<String, Augment> {
        let of_branch = |(name, branch): (String, Self)| Some((name, branch.augment?));
        self.branches()
            .into_iter()
            .filter_map(of_branch)
            .filter(|(_, augment)| augment.copies > 0)
            .collect()
    }

    /// Whether a model of it has learnt from audio as narrow as a recording at `rate`, as from a telephone.
    pub fn has_heard_band_of(&self, rate: f64) -> bool {
        self.augment.as_ref().is_some_and(|augment| augment.reaches_band_of(rate))
    }

    /// Whether its copies have the time between their events stretched.
    fn stretches(&self) -> bool {
        self.augment.iter().any(|augment| augment.kinds.contains(&Degradation::Stretch))
    }

    /// The recipe as TOML, with every default spelled out.
    pub fn to_toml(&self) -> Result<String, Error> {
        settings::to_toml(self).map_err(|cause| Error::new(&self.name, cause))
    }
}
