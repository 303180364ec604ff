use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};

use evaluate::Extras;
use model::Adapting;
use pipeline::{Experiment, Model, Outcomes, Recipe};
use present::{EvaluationPage, files};
use serde_json::json;

use crate::common::{self, Common};
use crate::output::Usage;
use crate::recipes::{Choice, RecipeArgs};
use crate::{advice, output};

/// Score a recipe or a saved model on data that it was not trained on, and audit the result
#[derive(clap::Args)]
#[command(
    after_help = "Several recipes, classifiers or tables of the same rows are ranked on the same folds.\n\nExamples:\n  \
                        bispec evaluate recordings/ --report report.html\n  \
                        bispec evaluate features.csv --classifier logistic,svm,forest --cv loso\n  \
    bispec evaluate ravdess/ --test emodb/ --test urdu/\n  \
    bispec evaluate model.json other-hospital/\n  \
                  bispec evaluate recordings/ --stress"
)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    input: common::Corpora,
    /// subjects:K, loso, kfold:K, loo, groups:NAME, sessions, within:K, column:NAME or split:FILE [default: five
    /// folds, of subjects or of the coarsest groups that can be held out; with several corpora, each is left out in turn]
    #[arg(long, value_parser = common::cv_syntax)]
    cv: Option<String>,
    /// Train on all of INPUT, and test on this other corpus, over the classes that they share. It can be repeated
    #[arg(long, value_name = "OTHER", conflicts_with = "cv")]
    test: Vec<PathBuf>,
    /// Also score the held-out recordings under noise, rooms, filters and other degradations
    #[arg(long)]
    stress: bool,
    /// Adapt to each held-out person on N of their recordings, and score the rest [default: 16 clips, or
    /// their first recording if it holds several classes]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    adapt: Option<Option<u16>>,
    /// Adapt on those recordings' labels too
    #[arg(long, requires = "adapt")]
    adapt_labels: bool,
    /// Adapt only on recordings of this class, such as neutral [default number: 3 clips]
    #[arg(long, value_name = "CLASS", requires = "adapt", conflicts_with = "adapt_labels")]
    baseline: Option<String>,
    /// Write a self-contained report
    #[arg(long, value_name = "FILE.html", value_parser = common::ending("html"))]
    report: Option<PathBuf>,
    /// Write each row's held-out prediction
    #[arg(long, value_name = "FILE.csv", value_parser = common::ending("csv"))]
    predictions: Option<PathBuf>,
    /// Also score only the rows that are familiar, and at least this sure
    #[arg(long, value_name = "P", value_parser = common::probability)]
    abstain: Option<f64>,
    /// Also score one decision for every N repetitions of a cue, as a speller makes
    #[arg(long, value_name = "N")]
    average: Option<usize>,
    /// Also give the scores for each value of these columns of the manifest or table
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    by: Vec<String>,
    /// Also merge the windows of these classes into episodes, and score those: sensitivity, precision and false alarms a day
    #[arg(long, value_name = "CLASS", value_delimiter = ',')]
    episodes: Vec<String>,
    /// Repeat it all this many times with shuffled labels, for a p-value
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    permutations: Option<u16>,
    /// Where the encoder's weights are now, for a saved model that has an encoder
    #[arg(long, value_name = "FOLDER")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    goal: common::GoalArgs,
    #[command(flatten)]
    recipe: RecipeArgs,
}

impl Evaluate {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let goal = if self.listed_sensitivity().is_some() { None } else { self.goal.goal()? };
        let paths = [&self.input.paths[..], &self.test].concat();
        files::check(files::REPORT, self.report.as_ref(), &paths)?;
        files::check(present::RESULT_LIST, self.predictions.as_ref(), &paths)?;
        let (saved, input_paths) = self.saved_model()?;
        let inputs = match &saved {
            Some(model) => pipeline::Input::open_each(
                input_paths,
                &common.options().for_model(&model.trained),
            )?,
            None => common.open_each(input_paths)?,
        };
        let choices = match &saved {
            Some(model) => vec![Choice {
                title: self.input.paths[0].display().to_string(),
                recipe: model.recipe.clone(),
            }],
            None => self.recipe.all(pipeline::Input::leading(&inputs))?,
        };
        let recipes: Vec<Recipe> = choices.iter().map(|choice| choice.recipe.clone()).collect();
        let tests = common.open_each(&self.test)?;
        let mut experiment = self.input.experiment(&inputs, common).with_cv(self.cv.as_deref())?;
        experiment.tests = &tests;
        experiment.stress = self.stress;
        experiment.goal = goal;
        experiment.extras = Extras {
            importance: self.report.is_some(),
            permutations: self.permutations.map_or(0, usize::from),
            by: self.by.clone(),
            episodes: self.episodes.clone(),
            abstain: self.abstain,
            average: self.average,
            ..Extras::default()
        };
        experiment.adapt = self.adapt.map(|count| Adapting {
            recordings: count.map(usize::from),
            uses_labels: self.adapt_labels,
            baseline: self.baseline.clone(),
        });

        let outcomes = output::with_progress("evaluating", |progress| {
            let experiment = Experiment { progress, ..experiment };
            match &saved {
                Some(model) => experiment.validate(model),
                None => experiment.evaluate(&recipes),
            }
        })?;
        if self.listed_sensitivity().is_some() {
            outcomes.mean_score().task.check_has_classes("a sensitivity")?;
        }
        let skipped = outcomes
            .0
            .iter()
            .flat_map(|outcome| outcome.best().run.assessment.evaluation.skipped.clone());
        output::warn_skipped(&Vec::from_iter(BTreeSet::from_iter(skipped)));
        let first = outcomes.0[0].best();
        self.recipe.mention_tables_own(&inputs, &first.dataset);

        let page = EvaluationPage {
            outcomes: &outcomes,
            recipes: &recipes,
            titles: choices.into_iter().map(|choice| choice.title).collect(),
            input: learn_core::list(input_paths.iter().map(|path| path.display())),
            has_tests: !self.test.is_empty(),
            sensitivity: self.listed_sensitivity(),
            advise: advice::with_options,
        };
        // The score is printed even if a file then cannot be written.
        let printed = if common.json {
            output::print_json(&self.to_json(&outcomes)?)
        } else {
            output::print(&page.summary()?.to_text())
        };
        let write_report = || -> Result<()> {
            let Some(path) = &self.report else { return Ok(()) };
            let mut document = page.report(common.seed)?;
            common.add_provenance(&mut document, &recipes[first.position], &first.dataset)?;
            Ok(files::write_text(path, &document.to_html())?)
        };
        let write_predictions = || -> Result<()> {
            let Some(path) = &self.predictions else { return Ok(()) };
            let (header, rows) = present::held_out_rows(&outcomes);
            Ok(files::write_csv(path, header, rows.into_iter())?)
        };
        let report_written = write_report();
        let list_written = write_predictions();
        report_written.and(list_written).and(printed)
    }

    /// The model, if the first path is one, and the paths of the inputs.
    fn saved_model(&self) -> Result<(Option<Model>, &[PathBuf])> {
        let paths = &self.input.paths[..];
        let Some((path, inputs)) =
            paths.split_first().filter(|(first, _)| common::names_a_model(first))
        else {
            if self.weights.is_some() {
                bail!(Usage(
                    "--weights is for a saved model; a recipe names its weights itself".into()
                ));
            }
            return Ok((None, paths));
        };
        if inputs.is_empty() {
            bail!(Usage(
                "give the labelled recordings or table to score it on, after the model".into()
            ));
        }
        if self.recipe.is_given() {
            bail!(Usage(
                "a saved model has its own recipe; leave out the options that choose or change one"
                    .into()
            ));
        }
        Ok((Some(common::load_model(path, self.weights.as_deref())?), inputs))
    }

    /// With no positive class, a sensitivity asks only for a list of each class's threshold.
    fn listed_sensitivity(&self) -> Option<f64> {
        self.goal.sensitivity.filter(|_| self.goal.positive.is_none())
    }

    fn to_json(&self, outcomes: &Outcomes) -> Result<serde_json::Value> {
        let mut result = serde_json::to_value(outcomes)?;
        let Some(wanted) = self.listed_sensitivity() else { return Ok(result) };
        for (index, outcome) in outcomes.0.iter().enumerate() {
            let section =
                if outcomes.0.len() == 1 { &mut result } else { &mut result["tests"][index] };
            let points = outcome.best().run.assessment.evaluation.scores.thresholds_for(wanted);
            section["thresholds"] = points.map(|(class, point)| (class, json!(point))).collect();
        }
        Ok(result)
    }
}
