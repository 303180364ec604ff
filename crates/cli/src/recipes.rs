//! The recipe, and the parts of it that the command line replaces.

use std::path::Path;

use anyhow::{Result, bail};
use pipeline::reduce::Normalise;
use pipeline::{Input, Recipe};
use recipe::Overrides;
use recipe::settings::split_parts;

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
    /// Replace the learner: knn, simple-logistic, logistic, lda, svm, linfa-svm, tree, forest, boosting, mlp or ridge, with any
    /// settings, as in svm:kernel=linear,c=0.1
    #[arg(long, value_name = "KIND")]
    classifier: Vec<String>,
    /// per-speaker scales each speaker's features by their own recordings, test ones included [default: none]
    #[arg(long, value_name = "HOW", value_parser = |name: &str| serde_json::from_value::<Normalise>(name.into()))]
    normalise: Option<Normalise>,
    /// Also learn from this many degraded copies of each recording; 0 is none. With extract, they are saved beside the
    /// table [default: the recipe's; a table that is not a shard has none]
    #[arg(long, value_name = "N")]
    pub(crate) augment: Option<usize>,
}

/// A recipe, and a name that tells it from the others that were asked for.
pub(crate) struct Choice {
    pub(crate) title: String,
    pub(crate) recipe: Recipe,
}

fn usage(error: impl ToString) -> Usage {
    Usage(error.to_string())
}

/// Loads a recipe. A name that is neither built in nor a file is wrong usage, but a fault in a file
/// is not.
pub(crate) fn load(name: &str) -> Result<Recipe> {
    match store::load_recipe(name) {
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

    /// Whether any of these options was given.
    pub(crate) fn is_given(&self) -> bool {
        let lists = [&self.recipe, &self.features, &self.reduce, &self.classifier];
        lists.iter().any(|list| !list.is_empty())
            || self.normalise.is_some()
            || self.augment.is_some()
    }

    /// Each recipe with each classifier.
    pub(crate) fn all(&self, input: Option<&Input>) -> Result<Vec<Choice>> {
        let mut recipes = self.names().map(load).collect::<Result<Vec<_>>>()?;
        if recipes.is_empty() {
            recipes.push(input.map_or_else(|| Ok(Recipe::default()), Input::default_recipe)?);
        }
        let mut classifiers =
            Vec::from_iter(split_parts(&self.classifier.join(",")).into_iter().map(Some));
        if classifiers.is_empty() {
            classifiers.push(None);
        }
        let joined = |lists: &[String]| (!lists.is_empty()).then(|| lists.join(","));
        let mut choices = Vec::new();
        for recipe in &recipes {
            for classifier in &classifiers {
                let overrides = Overrides {
                    features: joined(&self.features),
                    reduce: joined(&self.reduce),
                    classifier: classifier.clone(),
                    copies: self.augment,
                    normalise: self.normalise,
                };
                let recipe = recipe.clone().with(&overrides).map_err(usage)?;
                let mut title = format!(
                    "{} with {}",
                    recipe.name,
                    classifier.as_deref().unwrap_or(recipe.decider())
                );
                if recipe.normalise == Normalise::PerSpeaker {
                    title += ", normalised per speaker,";
                }
                choices.push(Choice { title, recipe });
            }
        }
        Ok(choices)
    }

    /// Says so if a table that some recipe extracted is about to be learnt from without that recipe.
    pub(crate) fn mention_tables_own(&self, inputs: &[Input], dataset: &pipeline::Dataset) {
        let are_tables = inputs.iter().all(|input| input.recordings().is_none());
        if let (Some(origin), []) = (&dataset.origin, &self.recipe[..])
            && are_tables
// A built-in recipe may have changed since it extracted the table.
&& Recipe::built_in(&origin.recipe).ok().is_none_or(|now| origin.extraction.could_come_from(&now)) && Input::leading(inputs).is_some_and(|input| {
                input.default_recipe().is_ok_and(|recipe| recipe.modalities.is_empty())
            })
        {
            crate::output::tell(&format!(
                "note: this table gets the default learner; for the one that goes with its features, pass --recipe {}",
                origin.recipe
            ));
        }
    }

    /// The recipe, for a command that takes only one.
    pub(crate) fn one(&self, input: Option<&Input>) -> Result<Recipe> {
        let Ok([only]) = <[Choice; 1]>::try_from(self.all(input)?) else {
            bail!(Usage("only `evaluate` takes several recipes or classifiers".into()));
        };
        Ok(only.recipe)
    }
}
