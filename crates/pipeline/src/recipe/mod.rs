//! How to go from a signal to a prediction.

mod parse;
mod search;

use std::path::Path;

use classify::Classifier;
use evaluate::Search;
pub use parse::split_parts;
use prepare::{Cleaning, Segmenting};
use reduce::Step;
pub use search::Grid;
use serde::{Deserialize, Serialize};

use crate::{Error, FeatureSet, Learner, Normalise, SignalSettings};

const MAX_BYTES: u64 = 1 << 20;

const BUILT_IN: [(&str, &str); 8] = [
    ("paper-voiced", include_str!("../../recipes/paper-voiced.toml")),
    ("paper-entire", include_str!("../../recipes/paper-entire.toml")),
    ("speech", include_str!("../../recipes/speech.toml")),
    ("speech-encoder", include_str!("../../recipes/speech-encoder.toml")),
    ("classic", include_str!("../../recipes/classic.toml")),
    ("eeg", include_str!("../../recipes/eeg.toml")),
    ("ecg", include_str!("../../recipes/ecg.toml")),
    ("emg", include_str!("../../recipes/emg.toml")),
];

/// How to go from a signal to a prediction. Every part has a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// What results call it: its built-in name, or its file's path.
    #[serde(skip)]
    pub name: String,
    /// How recordings become signals.
    pub signal: SignalSettings,
    /// How each recording is cleaned, in order.
    pub prepare: Vec<Cleaning>,
    /// How it is cut into rows. If unset, it is one row.
    pub segments: Option<Segmenting>,
    /// What is measured on each channel. A feature table needs none.
    pub features: Vec<FeatureSet>,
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
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: "default".into(),
            signal: SignalSettings::default(),
            prepare: Vec::new(),
            segments: None,
            features: Vec::new(),
            normalise: Normalise::None,
            reduce: Vec::new(),
            classifier: Classifier::Logistic(Default::default()),
            search: Grid::new(),
            search_folds: 3,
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
        let path = Path::new(name);
        if !path.exists() {
            let names = BUILT_IN.map(|(name, _)| name);
            let cause = format!("no such recipe or file; {}", parse::suggest(name, &names));
            return Err(Error::Recipe { name: name.into(), cause });
        }
        let text = delimited::read_text(path, MAX_BYTES);
        Self::parse(name, &text.map_err(|cause| Error::Text { path: path.into(), cause })?)
    }

    /// Reads a recipe from TOML.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let recipe =
            parse::recipe(text).map_err(|cause| Error::Recipe { name: name.into(), cause })?;
        Ok(Self { name: name.into(), ..recipe })
    }

    /// Replaces the classifier by `kind`, or by `kind:key=value,…`. Naming the kind that is
    /// already there keeps its other settings. What is replaced is no longer searched.
    pub fn with_classifier(mut self, text: &str) -> Result<Self, Error> {
        let current = std::slice::from_ref(&self.classifier);
        let (classifier, keys): (Classifier, _) =
            parse::part(text, current).map_err(wrong("--classifier", text))?;
        if let Some(searched) = self.search.get_mut("classifier") {
            searched.retain(|key, _| {
                classifier.kind() == self.classifier.kind() && !keys.contains(key)
            });
        }
        self.search.retain(|_, searched| !searched.is_empty());
        self.classifier = classifier;
        Ok(self)
    }

    /// Replaces the feature sets by a list such as `time,wavelet:levels=3`. Columns are then no
    /// longer searched.
    pub fn with_features(mut self, text: &str) -> Result<Self, Error> {
        let sets =
            split_parts(text).into_iter().map(|part| Ok(parse::part(&part, &self.features)?.0));
        self.features = sets.collect::<Result<_, _>>().map_err(wrong("--features", text))?;
        self.search.remove("columns");
        self.name += &format!(" --features {text}");
        Ok(self)
    }

    /// Replaces the steps by a list such as `robust,pca:components=10`, or by `none`.
    pub fn with_reduce(mut self, text: &str) -> Result<Self, Error> {
        let parts = split_parts(text).into_iter().filter(|part| part != "none");
        let steps = parts.map(|part| Ok(parse::part(&part, &self.reduce)?.0));
        self.reduce = steps.collect::<Result<_, _>>().map_err(wrong("--reduce", text))?;
        self.search.retain(|part, _| part == "classifier");
        self.name += &format!(" --reduce {text}");
        Ok(self)
    }

    /// Whether it measures anything on a recording. If not, it serves only feature tables.
    pub(crate) fn measures(&self) -> bool {
        !self.features.is_empty()
            || self.segments.as_ref().is_some_and(|cut| !cut.context(&[String::new()]).is_empty())
    }

    /// The part of the recipe that learns: one candidate, or one for each combination searched.
    pub fn learner(&self) -> Result<Search<Learner>, Error> {
        let candidates = search::candidates(self)
            .map_err(|(cause, _)| Error::Recipe { name: self.name.clone(), cause })?;
        Ok(Search { candidates, folds: self.search_folds })
    }

    /// The recipe as TOML, with every default spelled out.
    pub fn to_toml(&self) -> Result<String, Error> {
        toml::to_string(self)
            .map_err(|error| Error::Recipe { name: self.name.clone(), cause: error.to_string() })
    }
}

fn wrong(option: &str, text: &str) -> impl FnOnce(String) -> Error {
    let name = format!("{option} {text}");
    |cause| Error::Recipe { name, cause }
}
