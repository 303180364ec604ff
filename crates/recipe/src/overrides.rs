//! Replacing parts of a recipe, as the command's options and Python's keywords do.

use augment::Augment;
use prepare::Cleaning;
use reduce::Normalise;

use crate::{Error, FeatureSet, Problem, Recipe, settings};

/// What to replace in a recipe. They are applied together, so they have no order.
///
/// With modalities, copies are replaced in each, and steps and classifiers wherever features are
/// learnt from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Overrides {
    /// The feature sets, as a list such as `time,wavelet:levels=3`. Those that describe whole segments
    /// stay. Columns are then no longer searched.
    pub features: Option<String>,
    /// The steps, as a list such as `robust,pca:components=10`, or `none`.
    pub reduce: Option<String>,
    /// The classifier, as `kind` or `kind:key=value,…`. Naming the kind that is already there keeps
    /// its other settings. What is replaced is no longer searched.
    pub classifier: Option<String>,
    /// The number of degraded copies of each training recording, which may be 0.
    pub copies: Option<usize>,
    /// Whether each speaker's rows are scaled by their own statistics.
    pub normalise: Option<Normalise>,
}

impl Recipe {
    /// The recipe with these parts replaced, and checked again. An error names the text at fault.
    pub fn with(mut self, overrides: &Overrides) -> Result<Self, Error> {
        if let Some(text) = &overrides.features {
            if !self.modalities.is_empty() {
                return Err(Error::new(text, Problem::FeaturesOfModalities));
            }
            self.replace(text, |recipe| recipe.replace_features(text))?;
            self.name += &format!(" with features {text}");
        }
        if let Some(text) = &overrides.reduce {
            self.replace(text, |recipe| recipe.for_each_learner(|part| part.replace_steps(text)))?;
            self.name += &format!(" with steps {text}");
        }
        if let Some(text) = &overrides.classifier {
            self.replace(text, |recipe| {
                recipe.for_each_learner(|part| part.replace_classifier(text))
            })?;
        }
        if let Some(copies) = overrides.copies {
            self.replace("augmentation", |recipe| {
                recipe.set_copies(copies);
                Ok(())
            })?;
        }
        self.normalise = overrides.normalise.unwrap_or(self.normalise);
        Ok(self)
    }

    /// The recipe with only its [classifier](Overrides::classifier) replaced.
    pub fn with_classifier(self, text: &str) -> Result<Self, Error> {
        self.with(&Overrides { classifier: Some(text.into()), ..Overrides::default() })
    }

    /// Makes a change and checks the result. Any fault is blamed on `text`.
    fn replace(
        &mut self,
        text: &str,
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Error> {
        change(self)
            .and_then(|()| self.first_problem())
            .map_err(|problem| Error::new(text, problem))
    }

    /// Changes each part that learns from features: the branches, and the top of a concatenation.
    fn for_each_learner(
        &mut self,
        change: impl Fn(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        for (_, branch) in self.branches_mut() {
            change(branch)?;
        }
        if self.concatenates() { change(self) } else { Ok(()) }
    }

    fn replace_features(&mut self, text: &str) -> Result<(), Problem> {
        let was_for_speech = self.features.iter().any(FeatureSet::is_for_speech);
        let named = settings::parts(text, &self.features)?;
        // The sets that describe whole segments go with the recipe's way of cutting.
        let is_named = |kind: &str| named.iter().any(|set| set.kind() == kind);
        self.features.retain(|set| set.is_for_whole_segment() && !is_named(set.kind()));
        self.features.extend(named);
        let is_for_speech = self.features.iter().any(FeatureSet::is_for_speech);
        // What made clips alike for a classifier of speech would falsify any other measurement.
        if was_for_speech && !is_for_speech && self.alters_voice() {
            use Cleaning::{Equalise, Mask, Normalise, Trim};
            self.prepare
                .retain(|step| !matches!(step, Trim {} | Equalise(_) | Mask(_) | Normalise {}));
            self.augment = None;
        }
        self.search.remove("columns");
        Ok(())
    }

    fn replace_steps(&mut self, text: &str) -> Result<(), Problem> {
        self.reduce = settings::parts(text, &self.reduce)?;
        self.search.retain(|part, _| part == "classifier");
        Ok(())
    }

    fn replace_classifier(&mut self, text: &str) -> Result<(), Problem> {
        let (classifier, keys) = settings::part(text, std::slice::from_ref(&self.classifier))?;
        let is_same_kind = classifier.kind() == self.classifier.kind();
        if let Some(searched) = self.search.get_mut("classifier") {
            searched.retain(|key, _| is_same_kind && !keys.contains(key));
        }
        self.search.retain(|_, searched| !searched.is_empty());
        self.classifier = classifier;
        self.named_settings = Some(keys);
        Ok(())
    }

    fn set_copies(&mut self, copies: usize) {
        for (_, branch) in self.branches_mut() {
            let augment = Augment { copies, ..branch.augment.take().unwrap_or_default() };
            branch.augment = (copies > 0).then_some(augment);
        }
    }
}
