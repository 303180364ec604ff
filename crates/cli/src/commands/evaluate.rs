use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use corpus::Output;
use evaluate::{Adapting, Categories, Evaluation, Extras};
use pipeline::{Outcome, Outcomes, Ranked, Recipe};
use report::evaluation::{
    add_figures, add_summary, add_worst_errors, by_corpus, ranking, thresholds,
};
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
    bispec evaluate ravdess/ --test emodb/ --test urdu/\n  \
    bispec evaluate recordings/ --stress"
)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    input: common::Corpora,
    /// subjects:K, loso, kfold:K, loo, within:K, column:NAME or split:FILE [default: five folds, of subjects if known;
    /// with several corpora, each is left out in turn]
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
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, conflicts_with_all = ["stress", "permutations"])]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    adapt: Option<Option<u16>>,
    /// Adapt on those recordings' labels too
    #[arg(long, requires = "adapt")]
    adapt_labels: bool,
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
    /// Also merge the windows of these classes into episodes, and score those: sensitivity, precision and false alarms a day
    #[arg(long, value_name = "CLASS", value_delimiter = ',', conflicts_with = "adapt")]
    episodes: Vec<String>,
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
        let paths = [&self.input.paths[..], &self.test].concat();
        files::check(files::REPORT, self.report.as_ref(), &paths)?;
        files::check(Output::Results, self.predictions.as_ref(), &paths)?;
        let inputs = common.open_each(&self.input.paths)?;
        let choices = self.recipe.all(pipeline::Input::leading(&inputs))?;
        let recipes: Vec<Recipe> = choices.iter().map(|choice| choice.recipe.clone()).collect();
        let tests = common.open_each(&self.test)?;
        let mut experiment = self.input.experiment(&inputs, common).with_cv(self.cv.as_deref())?;
        experiment.tests = &tests;
        experiment.stress = self.stress;
        experiment.extras = Extras {
            importance: self.report.is_some(),
            permutations: self.permutations.map_or(0, usize::from),
            by: self.by.clone(),
            episodes: self.episodes.clone(),
            adapt: self.adapt.map(|count| Adapting {
                recordings: count.map(usize::from),
                uses_labels: self.adapt_labels,
            }),
        };

        let outcomes = output::with_progress("evaluating", |progress| {
            experiment.evaluate(&recipes, progress)
        })?;
        let skipped = outcomes.0.iter().flat_map(|own| own.best().run.evaluation.skipped.clone());
        output::warn_skipped(&Vec::from_iter(BTreeSet::from_iter(skipped)));
        let first = outcomes.0[0].best();
        common::mention_recipe(&first.dataset, &recipes[first.position]);

        // The score is printed even if a file then cannot be written.
        let printed = if common.json {
            output::print_json(&self.to_json(&outcomes)?)
        } else {
            output::print(&self.document(&outcomes, &choices, |_, _| Ok(()))?.to_text())
        };
        let write_report = |path: &PathBuf| {
            let add_details = |document: &mut Document, best: &Ranked| {
                add_details(document, best, &recipes[best.position], common.seed)
            };
            let mut document = self.document(&outcomes, &choices, add_details)?;
            common.add_provenance(&mut document, &recipes[first.position], &first.dataset)?;
            files::write_text(path, &document.to_html())
        };
        let report_written = self.report.as_ref().map_or(Ok(()), write_report);
        let list_written =
            self.predictions.as_ref().map_or(Ok(()), |path| write_predictions(path, &outcomes));
        report_written.and(list_written).and(printed)
    }

    /// The summary of each outcome, followed by whatever `add_details` says of its best result.
    fn document(
        &self,
        outcomes: &Outcomes,
        choices: &[Choice],
        add_details: impl Fn(&mut Document, &Ranked) -> Result<()>,
    ) -> Result<Document> {
        let title = |outcome: &Outcome| &choices[outcome.best().position].title;
        if let [only] = &outcomes.0[..] {
            let mut document = Document::new(format!("{} on {}", title(only), self.input));
            self.add_outcome(&mut document, only, choices);
            add_details(&mut document, only.best())?;
            return Ok(document);
        }
        let names = Vec::from_iter(outcomes.0.iter().map(|own| own.test.as_deref().unwrap_or("")));
        let evaluations = outcomes.0.iter().map(|own| &own.best().run.evaluation);
        let mut document = Document::new(if self.test.is_empty() {
            format!("Each of {} left out in turn", self.input)
        } else {
            format!("Trained on {}", self.input)
        });
        let mean = report::percent(outcomes.mean_uar());
        document.headline(format!("Mean UAR {mean} over {} corpora", names.len()));
        document.table(by_corpus(names.iter().copied().zip(evaluations)));
        for (outcome, name) in outcomes.0.iter().zip(names) {
            document.heading(format!("{} tested on {name}", title(outcome)));
            self.add_outcome(&mut document, outcome, choices);
            add_details(&mut document, outcome.best())?;
        }
        Ok(document)
    }

    fn add_outcome(&self, document: &mut Document, outcome: &Outcome, choices: &[Choice]) {
        let ranked = &outcome.ranked;
        let mut best = outcome.best().run.evaluation.clone();
        best.findings = advice::with_options(&best.findings);
        let all = ranked.iter().map(|own| (&*choices[own.position].title, &own.run.evaluation));
        add_summary(document, &best, (ranked.len() > 1).then(|| ranking(all)));
        if !best.chosen.is_empty() {
            let rows =
                best.chosen.iter().map(|(settings, folds)| [settings.clone(), folds.to_string()]);
            document.table(Table::new(["Chosen within the training rows", "Folds"]).rows(rows));
        }
        if let Some(wanted) = self.sensitivity {
            document.table(thresholds(&best.scores, wanted));
        }
    }

    fn to_json(&self, outcomes: &Outcomes) -> Result<serde_json::Value> {
        let mut result = serde_json::to_value(outcomes)?;
        let Some(wanted) = self.sensitivity else { return Ok(result) };
        for (index, outcome) in outcomes.0.iter().enumerate() {
            let own = if outcomes.0.len() == 1 { &mut result } else { &mut result["tests"][index] };
            let points = outcome.best().run.evaluation.scores.thresholds_for(wanted);
            own["thresholds"] = points.map(|(class, point)| (class, json!(point))).collect();
        }
        Ok(result)
    }
}

/// What only a report shows.
fn add_details(document: &mut Document, best: &Ranked, recipe: &Recipe, seed: u64) -> Result<()> {
    add_figures(document, &best.run.evaluation);
    add_worst_errors(document, &best.run.evaluation, &best.dataset.table);
    let projection = best.dataset.project(recipe, seed)?;
    if let Some((projection, labels)) = projection.zip(best.dataset.table.labels()) {
        add_projection(document.heading("The table"), &projection, labels.names(), labels.codes());
    }
    Ok(())
}

/// Each test corpus counts as a fold. A class that it was not scored on has no probability.
fn write_predictions(path: &Path, outcomes: &Outcomes) -> Result<()> {
    let results = Vec::from_iter(outcomes.0.iter().map(Outcome::best));
    let all_classes =
        Categories::new(results.iter().flat_map(|own| &own.run.evaluation.scores.classes));
    let mut rows = Vec::new();
    for (earlier_folds, result) in results.iter().enumerate() {
        let Evaluation { predictions: tested, scores, .. } = &result.run.evaluation;
        let table = &result.dataset.table;
        let subjects = table.or_unknown(table.subjects());
        for (index, &row) in tested.rows.iter().enumerate() {
            let truth = &scores.classes[tested.truth[index]];
            let predicted = &scores.classes[tested.predicted[index]];
            let mut cells = vec![table.ids()[row].clone(), truth.clone(), predicted.clone()];
            for class in all_classes.names() {
                let column = scores.classes.iter().position(|own| own == class);
                let probability = column.map(|column| tested.probabilities[[index, column]]);
                cells.push(probability.map_or(String::new(), |own| format!("{own:?}")));
            }
            let fold = earlier_folds + tested.folds[index] + 1;
            cells.extend([subjects[row].into(), fold.to_string()]);
            rows.push(cells);
        }
    }
    let before = ["id", "label", "predicted"].map(String::from);
    let header = [&before[..], all_classes.names(), &["subject".into(), "fold".into()]].concat();
    files::write_csv(path, header, rows.into_iter())
}
