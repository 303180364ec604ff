//! The options that every command takes.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use corpus::Pattern;
use pipeline::{Dataset, Input, Options, Recipe};

use crate::output::{self, Usage};

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub(crate) struct Common {
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Use this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Seed for splits and classifiers
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Keep only these classes
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    classes: Vec<String>,
    /// Where the label and subject stand in each path, such as '{subject}/{label}_*'
    #[arg(long, global = true)]
    pattern: Option<Pattern>,
    /// The sample rate of files that state none
    #[arg(long, global = true, value_name = "HZ", value_parser = hertz)]
    rate: Option<f64>,
    /// Work at this rate, in place of the recipe's
    #[arg(long, global = true, value_name = "HZ", value_parser = hertz)]
    resample: Option<f64>,
    /// Accept recordings below the working rate, though they lack its upper band
    #[arg(long, global = true)]
    allow_upsample: bool,
    /// Go on without recordings that cannot be used, and list them in the result
    #[arg(long, global = true)]
    skip_bad: bool,
}

fn hertz(text: &str) -> Result<f64, &'static str> {
    let valid = |rate: &f64| rate.is_finite() && *rate > 0.0;
    text.parse().ok().filter(valid).ok_or("a rate is a number of Hz above 0, such as 16000")
}

impl Common {
    pub(crate) fn start_threads(&self) -> Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Input> {
        let options = Options {
            pattern: self.pattern.clone(),
            classes: self.classes.clone(),
            rate: self.rate,
            resample: self.resample,
            allow_upsample: self.allow_upsample,
            skip_bad: self.skip_bad,
        };
        Ok(Input::open(path, &options)?)
    }
}

/// The recipe, and the parts of it that the command line replaces.
#[derive(Args)]
pub(crate) struct RecipeArgs {
    /// A built-in recipe (paper-voiced, paper-entire) or a TOML file [default: paper-voiced]
    #[arg(long, value_name = "NAME|FILE.toml")]
    recipe: Option<String>,
    /// Replace the classifier: knn or simple-logistic, with any settings, as in knn:k=5
    #[arg(long, value_name = "KIND")]
    classifier: Option<String>,
}

impl RecipeArgs {
    pub(crate) fn load(&self, input: &Input) -> Result<Recipe> {
        let usage = |error: pipeline::Error| Usage(error.to_string());
        let recipe = match (&self.recipe, input) {
            (Some(name), _) if Path::new(name).exists() => Recipe::load(name)?,
            (Some(name), _) => Recipe::load(name).map_err(usage)?,
            (None, Input::Recordings(_)) => Recipe::load("paper-voiced")?,
            (None, Input::Table(_)) => Recipe::default(),
        };
        match &self.classifier {
            Some(classifier) => Ok(recipe.with_classifier(classifier).map_err(usage)?),
            None => Ok(recipe),
        }
    }
}

/// Extracts under a progress bar, and names each recording that was left out.
pub(crate) fn dataset(input: &Input, recipe: &Recipe) -> Result<Dataset> {
    let dataset = output::with_progress(&recipe.name, |progress| input.dataset(recipe, progress))?;
    for file in dataset.skipped() {
        output::tell(&format!("warning: skipped {}: {}", file.id, file.cause));
    }
    Ok(dataset)
}

/// Fails if writing `output` would replace one of `inputs`.
pub(crate) fn keep_inputs(output: &Path, inputs: &[&PathBuf]) -> Result<()> {
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
        bail!(Usage(format!(
            "{} is an input; choose another name for the output",
            output.display()
        )));
    }
    Ok(())
}
