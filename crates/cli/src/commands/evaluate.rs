use std::path::{Path, PathBuf};

use anyhow::Result;
use pipeline::{Dataset, Input, Recipe, Run};
use report::evaluation::{add_figures, add_summary, ranking, thresholds};
use report::{Document, Table};
use serde_json::json;

use crate::common::{self, Common};
use crate::recipes::{Choice, RecipeArgs};
use crate::{files, output};

/// Score a recipe on data that it was not trained on, and audit the result
#[derive(clap::Args)]
#[command(
    after_help = "Several recipes or classifiers are ranked on the same folds.\n\nExamples:\n  \
                        bispec evaluate recordings/ --report report.html\n  \
                        bispec evaluate features.csv --classifier logistic,svm,forest --cv loso\n  \
    bispec evaluate ravdess/ --test emodb/"
)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    input: common::Inputs,
    /// subjects:K, loso, kfold:K, loo or split:FILE [default: five folds, of subjects if known]
    #[arg(long, value_parser = common::cv_syntax)]
    cv: Option<String>,
    /// Train on all of INPUT, and test on this other corpus, over the classes that they share
    #[arg(long, value_name = "OTHER", conflicts_with = "cv")]
    test: Option<PathBuf>,
    /// Write a self-contained report
    #[arg(long, value_name = "FILE.html", value_parser = files::ending("html"))]
    report: Option<PathBuf>,
    /// Write each row's held-out prediction
    #[arg(long, value_name = "FILE.csv", value_parser = files::ending("csv"))]
    predictions: Option<PathBuf>,
    /// For each class, find the threshold that reaches this sensitivity, such as 0.95
    #[arg(long, value_name = "SHARE", value_parser = share)]
    sensitivity: Option<f64>,
    #[command(flatten)]
    recipe: RecipeArgs,
}

fn share(text: &str) -> Result<f64, &'static str> {
    common::positive(text)
        .ok()
        .filter(|&share| share <= 1.0)
        .ok_or("it must be above 0 and at most 1")
}

impl Evaluate {
    pub(crate) fn run(self, common: &Common) -> Result<()> {
        let split_file =
            self.cv.as_deref().and_then(|cv| cv.strip_prefix("split:")).map(PathBuf::from);
        let inputs: Vec<PathBuf> = split_file
            .into_iter()
            .chain(self.test.clone())
            .chain(self.input.paths.clone())
            .collect();
        self.report
            .iter()
            .chain(&self.predictions)
            .try_for_each(|path| files::check_output(path, &inputs))?;
        let cv = self.cv.as_deref().map(pipeline::parse_cv).transpose()?;
        let input = common.open_all(&self.input)?.labelled();
        let choices = self.recipe.all(Some(&input))?;
        let other = self
            .test
            .as_deref()
            .map(|path| common.open(path).map(|other| (other.labelled(), path)))
            .transpose()?;
        let mut datasets = datasets(&choices, |recipe| common::dataset(&input, recipe))?;
        if let Some((other, path)) = other {
            datasets = against(datasets, &other, &path.display().to_string(), &choices)?;
        }
        common::mention_recipe(&datasets[0], &choices[0].recipe);
        let splits = datasets[0].splits(cv, common.seed)?;

        let evaluate = |(choice, dataset): (&Choice, &Dataset)| {
            output::with_progress(&choice.title, |_| {
                dataset.evaluate(&choice.recipe, &splits, self.report.is_some())
            })
        };
        let mut runs =
            choices.iter().zip(&datasets).map(evaluate).collect::<Result<Vec<_>, _>>()?;
        let order = datasets[0].rank(&mut runs)?;
        let (best, choice, dataset) = (&runs[order[0]], &choices[order[0]], &datasets[order[0]]);

        let mut document = Document::new(format!("{} on {}", choice.title, self.input));
        let ranked = order
            .iter()
            .map(|&i| (&*choices[i].title, &runs[i].evaluation, runs[i].behind_best.as_ref()));
        add_summary(&mut document, &best.evaluation, (runs.len() > 1).then(|| ranking(ranked)));
        self.add_choices(&mut document, best);
        let text = document.to_text();
        if let Some(path) = &self.report {
            add_figures(&mut document, &best.evaluation, &best.importance);
            if let Some((projection, labels)) =
                dataset.project(&choice.recipe, common.seed)?.zip(dataset.table.labels())
            {
                report::exploration::add_projection(
                    document.heading("The table"),
                    &projection,
                    labels.names(),
                    labels.codes(),
                );
            }
            common.add_provenance(&mut document, &choice.recipe, dataset)?;
            files::write_text(path, &document.to_html())?;
        }
        if let Some(path) = &self.predictions {
            write_predictions(path, dataset, best)?;
        }
        if !common.json {
            return output::print(&text);
        }
        let mut result = serde_json::to_value(best)?;
        if runs.len() > 1 {
            result["ranking"] = json!(order.iter().map(|&index| &runs[index]).collect::<Vec<_>>());
        }
        if let Some(wanted) = self.sensitivity {
            result["thresholds"] = best
                .evaluation
                .scores
                .thresholds_for(wanted)
                .map(|(class, point)| (class, json!(point)))
                .collect();
        }
        output::print_json(&result)
    }

    fn add_choices(&self, document: &mut Document, run: &Run) {
        if !run.chosen.is_empty() {
            let rows =
                run.chosen.iter().map(|(settings, folds)| [settings.clone(), folds.to_string()]);
            document.table(Table::new(["Chosen within the training rows", "Folds"]).rows(rows));
        }
        if let Some(wanted) = self.sensitivity {
            document.table(thresholds(&run.evaluation.scores, wanted));
        }
    }
}

/// A table for each choice, all with the same rows. Choices that measure alike share an extraction.
fn datasets(
    choices: &[Choice],
    extract: impl Fn(&Recipe) -> Result<Dataset>,
) -> Result<Vec<Dataset>> {
    let mut datasets: Vec<Dataset> = Vec::new();
    for Choice { recipe, .. } in choices {
        let earlier =
            choices.iter().zip(&datasets).find(|(other, _)| other.recipe.name == recipe.name);
        datasets.push(earlier.map_or_else(|| extract(recipe), |(_, dataset)| Ok(dataset.clone()))?);
    }
    Dataset::keep_common_rows(&mut datasets)?;
    Ok(datasets)
}

/// Each choice's table, followed by the rows of another corpus, measured alike.
fn against(
    trained: Vec<Dataset>,
    other: &Input,
    name: &str,
    choices: &[Choice],
) -> Result<Vec<Dataset>> {
    let tested = datasets(choices, |recipe| {
        let own =
            choices.iter().zip(&trained).find(|(choice, _)| choice.recipe.name == recipe.name);
        let extraction = own.and_then(|(_, dataset)| Some(&dataset.origin.as_ref()?.extraction));
        let dataset = output::with_progress(name, |progress| {
            other.dataset_as(&recipe.name, extraction, progress)
        })?;
        output::warn_skipped(dataset.skipped());
        Ok(dataset)
    })?;
    trained
        .into_iter()
        .zip(&tested)
        .map(|(dataset, test)| Ok(dataset.against(test, name)?))
        .collect()
}

fn write_predictions(path: &Path, dataset: &Dataset, run: &Run) -> Result<()> {
    let (tested, classes) = (&run.evaluation.predictions, &run.evaluation.scores.classes);
    let row = |i: usize| {
        let names = [
            &dataset.table.ids()[tested.rows[i]],
            &classes[tested.truth[i]],
            &classes[tested.predicted[i]],
        ];
        names
            .into_iter()
            .cloned()
            .chain(tested.probabilities.row(i).iter().map(|p| format!("{p:?}")))
            .collect()
    };
    let header = [&["id", "label", "predicted"].map(String::from), &classes[..]].concat();
    files::write_csv(path, [header].into_iter().chain((0..tested.rows.len()).map(row)))
}
