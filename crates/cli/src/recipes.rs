//! The recipe, and the parts of it that the command line replaces.

use std::path::Path;

use anyhow::{Result, bail};
use pipeline::reduce::Normalise;
use pipeline::{Input, Recipe};
use store::settings::split_parts;

use crate::output::Usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Recipe")]
pub(crate) struct RecipeArgs {
    /// A built-in recipe (see `bispec recipe`) or a TOML file [default: speech for audio, classic
    /// for other signals, and scaling with logistic regression for a table]
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Vec<String>,
    /// Replace the feature sets, as in time,spectral,wavelet:levels=3
    #[arg(long, value_name = "SETS")]
    features: Vec<String>,
    /// Replace the steps before the classifier, as in robust,pca:components=10, or none
    #[arg(long, value_name = "STEPS")]
    reduce: Vec<String>,
    /// Replace the classifier: knn, simple-logistic, logistic, lda, svm, tree, forest, boosting or mlp, with any
    /// settings, as in svm:kernel=linear,c=0.1
    #[arg(long, value_name = "KIND")]
    classifier: Vec<String>,
    /// per-speaker scales each speaker's features by their own recordings, test ones included [default: none]
    #[arg(long, value_name = "HOW", value_parser = |name: &str| serde_json::from_value::<Normalise>(name.into()))]
    normalise: Option<Normalise>,
    /// In evaluate and train, also learn from this many degraded copies of each recording; 0 is none [default: the recipe's]
    #[arg(long, value_name = "N")]
    pub(crate) augment: Option<usize>,
}

/// A recipe, and a name that tells it from the others that were asked for.
pub(crate) struct Choice {
    pub(crate) title: String,
    pub(crate) recipe: Recipe,
}

fn usage(error: pipeline::Error) -> Usage {
    Usage(error.to_string())
}

/// A name that is neither built in nor a file is wrong usage. A fault in a file is not.
pub(crate) fn load(name: &str) -> Result<Recipe> {
    match Recipe::load(name) {
        Err(error) if !Path::new(name).exists() => Err(usage(error).into()),
        loaded => Ok(loaded?),
    }
}

impl RecipeArgs {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.recipe.iter().flat_map(|list| {
            if Path::new(list).exists() { vec![&**list] } else { list.split(',').collect() }
        })
    }

    /// Each recipe with each classifier.
    pub(crate) fn all(&self, input: Option<&Input>) -> Result<Vec<Choice>> {
        let mut recipes = self.names().map(load).collect::<Result<Vec<_>>>()?;
        if recipes.is_empty() {
            recipes.push(input.map_or_else(|| Ok(Recipe::default()), Input::default_recipe)?);
        }
        let classifiers = split_parts(&self.classifier.join(","));
        let mut choices = Vec::new();
        for mut recipe in recipes {
            if !self.features.is_empty() {
                recipe = recipe.with_features(&self.features.join(",")).map_err(usage)?;
            }
            if !self.reduce.is_empty() {
                recipe = recipe.with_reduce(&self.reduce.join(",")).map_err(usage)?;
            }
            if let Some(copies) = self.augment {
                recipe = recipe.with_copies(copies).map_err(usage)?;
            }
            recipe.normalise = self.normalise.unwrap_or(recipe.normalise);
            let normalised = if recipe.normalise == Normalise::PerSpeaker {
                ", normalised per speaker,"
            } else {
                ""
            };
            let title = |decider: &str| format!("{} with {decider}{normalised}", recipe.name);
            if classifiers.is_empty() {
                choices.push(Choice { title: title(recipe.decider()), recipe: recipe.clone() });
            }
            for classifier in &classifiers {
                let recipe = recipe.clone().with_classifier(classifier).map_err(usage)?;
                choices.push(Choice { title: title(classifier), recipe });
            }
        }
        Ok(choices)
    }

    /// The recipe, for a command that takes only one.
    pub(crate) fn one(&self, input: Option<&Input>) -> Result<Recipe> {
        let Ok([only]) = <[Choice; 1]>::try_from(self.all(input)?) else {
            bail!(Usage("only `evaluate` takes several recipes or classifiers".into()));
        };
        Ok(only.recipe)
    }
}
