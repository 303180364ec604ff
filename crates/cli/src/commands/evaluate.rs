use std::path::{Path, PathBuf};

use anyhow::Result;
use corpus::Output;
use evaluate::{Evaluation, Extras};
use pipeline::{Experiment, Ranked, Recipe};
use report::evaluation::{add_figures, add_summary, add_worst_errors, ranking, thresholds};
use report::exploration::add_projection;
use report::{Document, Table};
use serde_json::json;

use crate::common::{self, Common};
use crate::recipes::{Choice, RecipeArgs};
use crate::{advice, files, output};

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
    /// subjects:K, loso, kfold:K, loo, within:K, column:NAME or split:FILE [default: five folds, of subjects if known]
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
    /// Also give the scores for each value of these columns of the manifest or table
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    by: Vec<String>,
    /// Repeat it all this many times with shuffled labels, for a p-value
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    permutations: Option<u16>,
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
        let inputs = [&self.input.paths[..], self.test.as_slice()].concat();
        files::check(files::REPORT, self.report.as_ref(), &inputs)?;
        files::check(Output::Results, self.predictions.as_ref(), &inputs)?;
        let input = common.open_all(&self.input)?;
        let choices = self.recipe.all(Some(&input))?;
        let recipes: Vec<Recipe> = choices.iter().map(|choice| choice.recipe.clone()).collect();
        let test = self.test.as_deref().map(|path| common.open(path)).transpose()?;
        let test_name = self.test.as_ref().map(|path| path.display().to_string());
        let mut experiment = Experiment::new(&input, common.seed).with_cv(self.cv.as_deref())?;
        experiment.test = test.as_ref().zip(test_name.as_deref());
        experiment.extras = Extras {
            importance: self.report.is_some(),
            permutations: self.permutations.map_or(0, usize::from),
            by: self.by.clone(),
        };

        let ranked = output::with_progress("evaluating", |progress| {
            experiment.evaluate(&recipes, progress)
        })?;
        let best = &ranked[0];
        let recipe = &recipes[best.position];
        output::warn_skipped(&best.run.evaluation.skipped);
        common::mention_recipe(&best.dataset, recipe);

        // The score is printed even if a file then cannot be written.
        let document = self.summary(&ranked, &choices);
        let printed = if common.json {
            output::print_json(&self.to_json(&ranked)?)
        } else {
            output::print(&document.to_text())
        };
        let report_written = self
            .report
            .as_ref()
            .map_or(Ok(()), |path| write_report(path, document, best, recipe, common));
        let list_written =
            self.predictions.as_ref().map_or(Ok(()), |path| write_predictions(path, best));
        report_written.and(list_written).and(printed)
    }

    fn summary(&self, ranked: &[Ranked], choices: &[Choice]) -> Document {
        let title = |result: &Ranked| &*choices[result.position].title;
        let mut best = ranked[0].run.evaluation.clone();
        best.findings = advice::with_options(&best.findings);
        let mut document = Document::new(format!("{} on {}", title(&ranked[0]), self.input));
        let all = ranked.iter().map(|result| (title(result), &result.run.evaluation));
        add_summary(&mut document, &best, (ranked.len() > 1).then(|| ranking(all)));
        if !best.chosen.is_empty() {
            let rows =
                best.chosen.iter().map(|(settings, folds)| [settings.clone(), folds.to_string()]);
            document.table(Table::new(["Chosen within the training rows", "Folds"]).rows(rows));
        }
        if let Some(wanted) = self.sensitivity {
            document.table(thresholds(&best.scores, wanted));
        }
        document
    }

    fn to_json(&self, ranked: &[Ranked]) -> Result<serde_json::Value> {
        let best = &ranked[0].run;
        let mut result = serde_json::to_value(best)?;
        if ranked.len() > 1 {
            result["ranking"] = json!(Vec::from_iter(ranked.iter().map(|result| &result.run)));
        }
        if let Some(wanted) = self.sensitivity {
            let points = best.evaluation.scores.thresholds_for(wanted);
            result["thresholds"] = points.map(|(class, point)| (class, json!(point))).collect();
        }
        Ok(result)
    }
}

fn write_report(
    path: &Path,
    mut document: Document,
    best: &Ranked,
    recipe: &Recipe,
    common: &Common,
) -> Result<()> {
    add_figures(&mut document, &best.run.evaluation);
    add_worst_errors(&mut document, &best.run.evaluation, &best.dataset.table);
    let projection = best.dataset.project(recipe, common.seed)?;
    if let Some((projection, labels)) = projection.zip(best.dataset.table.labels()) {
        add_projection(document.heading("The table"), &projection, labels.names(), labels.codes());
    }
    common.add_provenance(&mut document, recipe, &best.dataset)?;
    files::write_text(path, &document.to_html())
}

fn write_predictions(path: &Path, best: &Ranked) -> Result<()> {
    let Evaluation { predictions: tested, scores, .. } = &best.run.evaluation;
    let classes = &scores.classes;
    let subjects = best.dataset.table.or_unknown(best.dataset.table.subjects());
    let row = |index: usize| {
        let id = &best.dataset.table.ids()[tested.rows[index]];
        let truth = &classes[tested.truth[index]];
        let predicted = &classes[tested.predicted[index]];
        let mut row = vec![id.clone(), truth.clone(), predicted.clone()];
        row.extend(tested.probabilities.row(index).iter().map(|p| format!("{p:?}")));
        row.extend([subjects[tested.rows[index]].into(), (tested.folds[index] + 1).to_string()]);
        row
    };
    let before = ["id", "label", "predicted"].map(String::from);
    let header = [&before[..], classes, &["subject".into(), "fold".into()]].concat();
    files::write_csv(path, header, (0..tested.rows.len()).map(row))
}
