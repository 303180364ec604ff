//! How to go from a signal to a prediction.

mod modalities;
mod search;

use std::collections::BTreeMap;
use std::path::Path;

use augment::Augment;
use classify::{ClassWeights, Classifier, Logistic};
use evaluate::Study;
use learn_core::{Code, FeatureTable, Finding, Fit, Modality, Provenance};
use model::{Fusing, Learner, Search, Smoothing};
use prepare::{ChannelRequest, Cleaning, Context, Segmenting};
use reduce::{Normalise, Step};
pub use search::Grid;
use serde::{Deserialize, Serialize};
use store::settings::{self, Position};

use crate::error::{Error, RecipeProblem};
use crate::feature_set::FeatureSet;

const MAX_BYTES: u64 = 1 << 20;

const BUILT_IN: [(&str, &str); 14] = [
    ("paper-voiced", include_str!("../../recipes/paper-voiced.toml")),
    ("paper-entire", include_str!("../../recipes/paper-entire.toml")),
    ("speech", include_str!("../../recipes/speech.toml")),
    ("speech-encoder", include_str!("../../recipes/speech-encoder.toml")),
    ("speech-face", include_str!("../../recipes/speech-face.toml")),
    ("speech-encoder-face", include_str!("../../recipes/speech-encoder-face.toml")),
    ("classic", include_str!("../../recipes/classic.toml")),
    ("eeg", include_str!("../../recipes/eeg.toml")),
    ("sleep", include_str!("../../recipes/sleep.toml")),
    ("ecg", include_str!("../../recipes/ecg.toml")),
    ("rhythm", include_str!("../../recipes/rhythm.toml")),
    ("emg", include_str!("../../recipes/emg.toml")),
    ("imagery", include_str!("../../recipes/imagery.toml")),
    ("wrist", include_str!("../../recipes/wrist.toml")),
];

/// How to go from a signal to a prediction. Every part has a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// What results call it: its built-in name, or its file's path.
    #[serde(skip)]
    pub name: String,
    /// Which channels are measured, and at which rate.
    #[serde(with = "store::v1::request")]
    pub signal: ChannelRequest,
    /// The degraded copies of each training recording, if there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub augment: Option<Augment>,
    /// How each recording is cleaned, in order.
    pub prepare: Vec<Cleaning>,
    /// How it is cut into rows. If unset, it is one row.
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
    /// What learns the classes.
    pub classifier: Classifier,
    /// Settings to choose among, by cross-validation within the training rows.
    pub search: Grid,
    /// The number of folds in that search.
    pub search_folds: usize,
    /// Whether probabilities are calibrated on those folds, and lowered for unfamiliar input.
    pub calibrate: bool,
    /// How far each decision leans on its neighbours in time, from 0 for not at all to 1.
    #[serde(skip_serializing_if = "is_zero")]
    pub smoothing: f64,
    /// Whether the channels lie in order round a limb, so that adaptation looks for their rotation.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ring: bool,
    /// A recipe for each modality, by its name, if several are fused.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub modalities: BTreeMap<String, Recipe>,
    /// How they are fused. If unset, by their product.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fusion: Option<Fusing>,
    /// For a modality: the built-in recipe that it is. Parsing writes that out in its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<String>,
    /// For a modality: the manifest's column that has its files. If unset, its own name.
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
            search: Grid::new(),
            search_folds: 3,
            calibrate: true,
            smoothing: 0.0,
            ring: false,
            modalities: BTreeMap::new(),
            fusion: None,
            like: None,
            file: None,
        }
    }
}

impl Recipe {
    /// The built-in recipes' names and TOML texts.
    pub fn built_in() -> &'static [(&'static str, &'static str)] {
        &BUILT_IN
    }

    /// The built-in recipe called `name`, or else the TOML file at that path.
    pub fn load(name: &str) -> Result<Self, Error> {
        if let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == name) {
            return Self::parse(name, text);
        }
        if !Path::new(name).exists() {
            let built_in = BUILT_IN.map(|(known, _)| known.into()).to_vec();
            return Err(Error::in_recipe(
                name,
                RecipeProblem::Unknown { given: name.into(), built_in },
            ));
        }
        let text = delimited::read_text(Path::new(name), MAX_BYTES);
        Self::parse(name, &text.map_err(|cause| Error::in_recipe(name, cause))?)
    }

    /// Reads a recipe from TOML, and [checks](Self::check) it.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let recipe: Self = settings::parse(text).map_err(|cause| Error::in_recipe(name, cause))?;
        let recipe = recipe.with_likes_resolved().map_err(|cause| Error::in_recipe(name, cause))?;
        let recipe = Self { name: name.into(), ..recipe };
        match recipe.first_problem() {
            Ok(()) => Ok(recipe),
            Err(RecipeProblem::Search { key, cause, .. }) => {
                let position = Position::of_key(text, "search", &key);
                Err(Error::in_recipe(name, RecipeProblem::Search { key, position, cause }))
            }
            Err(problem) => Err(Error::in_recipe(name, problem)),
        }
    }

    /// Fails if any value is wrong whatever the recordings are.
    pub fn check(&self) -> Result<(), Error> {
        self.first_problem().map_err(|problem| Error::in_recipe(&self.name, problem))
    }

    fn first_problem(&self) -> Result<(), RecipeProblem> {
        self.check_modalities()?;
        self.check_context()?;
        Smoothing::check(self.smoothing)?;
        self.signal.check()?;
        self.augment.iter().try_for_each(Augment::check)?;
        self.prepare.iter().try_for_each(Cleaning::check)?;
        self.segments.iter().try_for_each(|segments| segments.check(&[]))?;
        self.features.iter().try_for_each(FeatureSet::check)?;
        let alters_voice =
            |step: &Cleaning| matches!(step, Cleaning::Equalise(_) | Cleaning::Mask(_));
        let reports_voice = self.features.iter().any(|set| matches!(set, FeatureSet::Voice(_)));
        if reports_voice && self.prepare.iter().any(alters_voice) {
            return Err(RecipeProblem::AlteredVoice);
        }
        Ok(self.search()?.check()?)
    }

    fn check_context(&self) -> Result<(), RecipeProblem> {
        let count = self.context.len();
        let allowed = format_args!("at most {}", Context::MAX_COUNT);
        dsp_core::Error::require(
            count <= Context::MAX_COUNT,
            "the number of contexts",
            count,
            allowed,
        )?;
        if count > 0 && self.segments.is_none() {
            let place = "in a recipe that has [segments]";
            return Err(RecipeProblem::Misplaced { key: "context", place });
        }
        Ok(self.context.iter().try_for_each(Context::check)?)
    }

    fn search(&self) -> Result<Search<Learner>, RecipeProblem> {
        let candidates = search::candidates(&self.reduce, &self.classifier, &self.search)?;
        Ok(Search { candidates, folds: self.search_folds, calibrate: self.calibrate })
    }

    pub(crate) fn check_adapts(&self) -> Result<(), Error> {
        if self.normalise == Normalise::PerSpeaker {
            return Err(Error::AlreadyPersonal);
        }
        Ok(())
    }

    /// Fails if `table` lacks values, and the first step does not fill them in.
    pub(crate) fn check_missing(
        &self,
        table: &FeatureTable,
        provenance: &Provenance,
    ) -> Result<(), Error> {
        for (name, own) in self.branches() {
            let modality = Modality::find(name, table.columns())?;
            own.check_missing(&*modality.table(table)?, provenance)
                .map_err(|cause| cause.in_modality(name))?;
        }
        let is_fused = !self.modalities.is_empty();
        if is_fused || !table.has_missing() || self.reduce.first().is_some_and(Fit::takes_missing) {
            return Ok(());
        }
        let said = provenance.findings.iter().find(|own| own.code == Code::MissingValues);
        Err(Error::MissingValues(
            said.map_or("The table has NaN values.".into(), |own| own.message.clone()),
        ))
    }

    /// A warning for each of its modalities that some rows of `table` lack.
    pub(crate) fn lacking_in(&self, table: &FeatureTable) -> Vec<Finding> {
        let found =
            self.modalities.keys().filter_map(|name| Modality::find(name, table.columns()).ok());
        found.filter_map(|modality| modality.lacking_in(table)).collect()
    }

    /// `study`, with any normalisation per speaker that the recipe asks for.
    pub(crate) fn applied_to(&self, study: Study) -> Result<Study, Error> {
        match self.normalise.notice() {
            Some(notice) => Ok(study.transformed(notice, reduce::normalise_per_subject)?),
            None => Ok(study),
        }
    }

    /// Replaces the classifier by `kind`, or by `kind:key=value,…`. Naming the kind that is
    /// already there keeps its other settings. What is replaced is no longer searched.
    /// With modalities, it is replaced wherever features are learnt from, and so are steps and copies.
    pub fn with_classifier(mut self, text: &str) -> Result<Self, Error> {
        self = self.with_each_modality(|own| own.with_classifier(text))?;
        if !self.learns_from_features() {
            return Ok(self);
        }
        let read = settings::part(text, std::slice::from_ref(&self.classifier));
        let (classifier, keys) = read.map_err(|cause| Error::in_recipe(text, cause))?;
        let is_same_kind = classifier.kind() == self.classifier.kind();
        if let Some(searched) = self.search.get_mut("classifier") {
            searched.retain(|key, _| is_same_kind && !keys.contains(key));
        }
        self.search.retain(|_, searched| !searched.is_empty());
        self.classifier = classifier;
        self.checked_after(text)
    }

    /// Replaces the feature sets by a list such as `time,wavelet:levels=3`. Columns are then no
    /// longer searched. A built-in recipe's steps and copies for speech go with its sets for speech.
    pub fn with_features(mut self, text: &str) -> Result<Self, Error> {
        if !self.modalities.is_empty() {
            return Err(Error::NotForFusion("replacing the feature sets"));
        }
        let is_built_in = BUILT_IN.iter().any(|(name, _)| *name == self.name);
        let was_for_speech = self.features.iter().any(FeatureSet::is_for_speech);
        self.features =
            settings::parts(text, &self.features).map_err(|cause| Error::in_recipe(text, cause))?;
        if is_built_in && was_for_speech && !self.features.iter().any(FeatureSet::is_for_speech) {
            self.prepare.clear();
            self.augment = None;
        }
        self.search.remove("columns");
        self.name += &format!(" with features {text}");
        self.checked_after(text)
    }

    /// Replaces the steps by a list such as `robust,pca:components=10`, or by `none`.
    pub fn with_reduce(mut self, text: &str) -> Result<Self, Error> {
        self = self.with_each_modality(|own| own.with_reduce(text))?;
        if self.learns_from_features() {
            self.reduce = settings::parts(text, &self.reduce)
                .map_err(|cause| Error::in_recipe(text, cause))?;
            self.search.retain(|part, _| part == "classifier");
        }
        self.name += &format!(" with steps {text}");
        self.checked_after(text)
    }

    /// Trains on this many degraded copies of each recording, which may be none.
    pub fn with_copies(mut self, copies: usize) -> Result<Self, Error> {
        if !self.modalities.is_empty() {
            return self.with_each_modality(|own| own.with_copies(copies));
        }
        let augment = Augment { copies, ..self.augment.unwrap_or_default() };
        self.augment = (copies > 0).then_some(augment);
        self.checked_after("augmentation")
    }

    fn checked_after(self, replacement: &str) -> Result<Self, Error> {
        self.first_problem().map_err(|problem| Error::in_recipe(replacement, problem))?;
        Ok(self)
    }

    /// Whether it measures anything on a recording. If not, it serves only feature tables.
    pub(crate) fn measures(&self) -> bool {
        let segments_give_columns = match &self.segments {
            Some(Segmenting::Windows(windows)) => windows.balance,
            Some(Segmenting::Events(events)) => events.rhythm || events.template,
            _ => false,
        };
        let has_measured_modality = self.modalities.values().any(Self::measures);
        segments_give_columns || has_measured_modality || !self.features.is_empty()
    }

    /// Whether it would give the same dataset as `other`.
    pub(crate) fn measures_as(&self, other: &Self) -> bool {
        (&self.name, &self.signal, &self.prepare, &self.segments, &self.features)
            == (&other.name, &other.signal, &other.prepare, &other.segments, &other.features)
            && (&self.augment, &self.file, &self.context)
                == (&other.augment, &other.file, &other.context)
            && self.modalities.keys().eq(other.modalities.keys())
            && self
                .modalities
                .values()
                .zip(other.modalities.values())
                .all(|(a, b)| a.measures_as(b))
    }

    /// The recipe as TOML, with every default spelled out.
    pub fn to_toml(&self) -> Result<String, Error> {
        settings::to_toml(self).map_err(|cause| Error::in_recipe(&self.name, cause))
    }
}
