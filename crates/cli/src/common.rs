//! The options that every command takes.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use corpus::{Pattern, Target};
use extract::{NamedFile, Purpose, Speakers};
use model::Goal;
use pipeline::{Dataset, Experiment, Input, Model, Options, Recipe};
use report::Document;

use crate::output;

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
    /// The column of a manifest or table that holds the labels [default: label, class, emotion or target]
    #[arg(long, global = true, value_name = "COLUMN")]
    target: Option<String>,
    /// What the labels are [default: numbers if any is a decimal, and otherwise classes]
    #[arg(long, global = true, value_name = "classes|numbers")]
    task: Option<learn_core::Task>,
    /// Make classes of labels that are numbers: this many of equal size, or with edges such as at:10,20
    #[arg(long, global = true, value_name = "N")]
    bins: Option<learn_core::Bins>,
    /// Where the label and subject stand in each path, such as '{subject}/{label}_*'
    #[arg(long, global = true)]
    pattern: Option<Pattern>,
    /// Use these channels, in place of the recipe's. OURS=THEIRS renames one
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    channels: Vec<corpus::ChannelName>,
    /// The sample rate of text, arrays and raw samples
    #[arg(long, global = true, value_name = "HZ", value_parser = positive)]
    rate: Option<f64>,
    /// Work at this rate, in place of the recipe's
    #[arg(long, global = true, value_name = "HZ", value_parser = positive)]
    resample: Option<f64>,
    /// Accept recordings below the working rate, though they lack its upper band
    #[arg(long, global = true)]
    allow_upsample: bool,
    /// Go on without recordings that cannot be used, and list them in the result
    #[arg(long, global = true)]
    skip_bad: bool,
    /// Keep each recording's features here, and reuse them
    #[arg(long, global = true, value_name = "DIR")]
    cache: Option<PathBuf>,
}

/// How to tell who speaks.
#[derive(Args)]
pub(crate) struct SpeakerArgs {
    /// Who speaks when: RTTM, TextGrid, WebVTT or CSV, or a folder of those [default: by channel, if the
    /// channels hold different people]
    #[arg(long, value_name = "FILE")]
    turns: Option<PathBuf>,
    /// About 15 s of one person's speech, to find them by. Give one for each person
    #[arg(long, value_name = "NAME=FILE", conflicts_with = "turns")]
    voice: Vec<NamedFile>,
}

impl SpeakerArgs {
    pub(crate) fn speakers(&self) -> Speakers {
        Speakers { turns: self.turns.clone(), voices: self.voice.clone() }
    }

    /// `inputs`, and the files that these options read.
    pub(crate) fn with_paths(&self, inputs: &[PathBuf]) -> Vec<PathBuf> {
        inputs.iter().cloned().chain(self.speakers().paths()).collect()
    }
}

/// What a threshold is chosen for.
#[derive(Args)]
#[command(next_help_heading = "Screening")]
pub(crate) struct GoalArgs {
    /// Choose this class by a threshold, which is set on held-out training subjects
    #[arg(long, value_name = "CLASS")]
    pub(crate) positive: Option<String>,
    /// Set the threshold to find this share of the positive class, such as 0.95
    #[arg(long, value_name = "SHARE", value_parser = share)]
    pub(crate) sensitivity: Option<f64>,
    /// Set the threshold to pass this share of the other classes
    #[arg(long, value_name = "SHARE", value_parser = share)]
    #[arg(requires = "positive", conflicts_with = "sensitivity")]
    specificity: Option<f64>,
}

impl GoalArgs {
    pub(crate) fn goal(&self) -> Result<Option<Goal>> {
        Goal::from_options(self.positive.as_deref(), self.sensitivity, self.specificity).map_err(
            |cause| output::Usage(format!("{cause}, as in --positive A --sensitivity 0.95")).into(),
        )
    }
}

/// What a command learns from.
#[derive(Args)]
pub(crate) struct Inputs {
    /// A folder, zip, manifest or feature table, or all the shards of a table
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) paths: Vec<PathBuf>,
}

impl std::fmt::Display for Inputs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&learn_core::list(self.paths.iter().map(|path| path.display())))
    }
}

/// One corpus or several, and how their classes are matched.
#[derive(Args)]
pub(crate) struct Corpora {
    /// Folders, zips, manifests or feature tables, each a corpus; all the shards of a table; or
    /// NAME=TABLE for each modality
    #[arg(required = true, value_name = "INPUT")]
    pub(crate) paths: Vec<PathBuf>,
    /// Rename classes, or merge them, as in calm=neutral,joy=happiness
    #[arg(long, value_name = "FROM=TO", value_delimiter = ',')]
    pub(crate) map: Vec<learn_core::Renaming>,
}

impl std::fmt::Display for Corpora {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&learn_core::list(self.paths.iter().map(|path| path.display())))
    }
}

impl Corpora {
    /// An experiment on `inputs`, which are these paths opened.
    pub(crate) fn experiment<'a>(&self, inputs: &'a [Input], common: &Common) -> Experiment<'a> {
        Experiment { map: self.map.clone(), seed: common.seed, ..Experiment::new(inputs) }
    }
}

/// Accepts only names with the given ending, so that a slip of the hand replaces no other file.
pub(crate) fn ending(ending: &'static str) -> impl Fn(&str) -> Result<PathBuf, String> + Clone {
    move |name| match Path::new(name).extension() {
        Some(extension) if extension.eq_ignore_ascii_case(ending) => Ok(name.into()),
        _ => Err(format!("the name must end in .{ending}")),
    }
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    let valid = |value: &f64| value.is_finite() && *value > 0.0;
    text.parse().ok().filter(valid).ok_or("it must be a number above 0")
}

pub(crate) fn share(text: &str) -> Result<f64, &'static str> {
    positive(text).ok().filter(|&share| share <= 1.0).ok_or("it must be above 0 and at most 1")
}

pub(crate) fn probability(text: &str) -> Result<f64, &'static str> {
    let is_valid = |value: &f64| learn_core::check_abstaining(*value).is_ok();
    text.parse().ok().filter(is_valid).ok_or("it must be from 0 to 1")
}

impl Common {
    pub(crate) fn start_threads(&self) -> Result<()> {
        let threads = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?)
    }

    pub(crate) fn options(&self) -> Options {
        Options {
            pattern: self.pattern.clone(),
            classes: self.classes.clone(),
            channels: self.channels.clone(),
            target: self.target.clone().map(|name| Target { name, is_a_models: false }),
            task: self.task,
            bins: self.bins.clone(),
            rate: self.rate,
            resample: self.resample,
            allow_upsample: self.allow_upsample,
            skip_bad: self.skip_bad,
            cache: self.cache.clone(),
            ..Options::default()
        }
    }

    pub(crate) fn open(&self, path: &Path) -> Result<Input> {
        Ok(Input::open(path, &self.options())?)
    }

    pub(crate) fn open_all(&self, inputs: &Inputs) -> Result<Input> {
        Ok(Input::open_all(&inputs.paths, &self.options())?)
    }

    /// Opens each path as a corpus of its own, unless the paths are shards.
    pub(crate) fn open_each(&self, paths: &[PathBuf]) -> Result<Vec<Input>> {
        Ok(Input::open_each(paths, &self.options())?)
    }

    /// Opens each path as an input to classify, unless the paths are the modalities of one input.
    pub(crate) fn open_apart(&self, paths: &[PathBuf], speakers: Speakers) -> Result<Vec<Input>> {
        Ok(Input::open_apart(paths, &Options { speakers, ..self.options() })?)
    }

    /// Adds what is needed to repeat a run.
    pub(crate) fn add_provenance(
        &self,
        document: &mut Document,
        recipe: &Recipe,
        dataset: &Dataset,
    ) -> Result<()> {
        let words: Vec<String> =
            std::env::args_os().skip(1).map(|word| shell_quoted(&word.to_string_lossy())).collect();
        let call = format!("bispec {}", words.join(" "));
        Ok(present::add_recipe(document, &call, recipe, dataset, self.seed)?)
    }
}

/// Whether `path` is named as a model is. No recording or table is JSON.
pub(crate) fn names_a_model(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

/// Loads a model, whose encoder's `weights` may have moved.
pub(crate) fn load_model(path: &Path, weights: Option<&Path>) -> Result<Model> {
    let mut model = Model::load(path)?;
    if let Some(folder) = weights {
        model.find_weights_in(folder);
    }
    Ok(model)
}

fn shell_quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_./:,=".contains(c)) {
        return word.into();
    }
    if cfg!(windows) {
        return format!("\"{}\"", word.replace('"', "\"\""));
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Extracts under a progress bar, and names each recording that was left out.
pub(crate) fn dataset(input: &Input, recipe: &Recipe) -> Result<Dataset> {
    let dataset = output::with_progress(&recipe.name, |progress| {
        input.dataset_for(Purpose::Describe, recipe, progress)
    })?;
    output::warn_skipped(&dataset.provenance.skipped);
    Ok(dataset)
}

/// Checks the spelling of `--cv`. Any file is read later, since its faults are not wrong usage.
pub(crate) fn cv_syntax(text: &str) -> Result<String, evaluate::Error> {
    if !text.starts_with("split:") {
        text.parse::<evaluate::Cv>()?;
    }
    Ok(text.into())
}
