//! How to go from a signal to a prediction.

mod parse;

use std::path::Path;

use classify::Classifier;
use reduce::Step;
use serde::{Deserialize, Serialize};

use crate::{Error, FeatureSet, Learner, SignalSettings};

const MAX_BYTES: u64 = 1 << 20;

const BUILT_IN: [(&str, &str); 2] = [
    ("paper-voiced", include_str!("../../recipes/paper-voiced.toml")),
    ("paper-entire", include_str!("../../recipes/paper-entire.toml")),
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
    /// What is measured on each channel. A feature table needs none.
    pub features: Vec<FeatureSet>,
    /// What is done to the columns, in order.
    pub reduce: Vec<Step>,
    /// What learns the classes.
    pub classifier: Classifier,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            name: "default".into(),
            signal: SignalSettings::default(),
            features: Vec::new(),
            reduce: Vec::new(),
            classifier: Classifier::SimpleLogistic(Default::default()),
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
    /// already there keeps its settings.
    pub fn with_classifier(mut self, text: &str) -> Result<Self, Error> {
        if text != self.classifier.kind() {
            self.classifier = parse::part(text)
                .map_err(|cause| Error::Recipe { name: format!("--classifier {text}"), cause })?;
        }
        Ok(self)
    }

    /// The part of the recipe that learns.
    pub fn learner(&self) -> Learner {
        Learner::new(self.reduce.clone(), self.classifier.clone())
    }
}
