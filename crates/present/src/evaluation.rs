//! An evaluation as a summary, and as a report.

use pipeline::{Dataset, Error, Outcome, Outcomes, Ranked, Recipe};
use report::evaluation::{
    Units, add_agreement, add_figures, add_summary, add_worst_errors, by_corpus, ranking,
    thresholds,
};
use report::exploration::add_projection;
use report::{Document, Table};

use crate::Advise;
use crate::gains::gain_tables;
use crate::waves::add_mean_waves;

/// What is shown of an evaluation.
#[derive(Debug, Clone)]
pub struct EvaluationPage<'a> {
    /// The evaluation's results.
    pub outcomes: &'a Outcomes,
    /// The recipes that were evaluated.
    pub recipes: &'a [Recipe],
    /// A title for each recipe.
    pub titles: Vec<String>,
    /// The name of the input that the recipes learnt from.
    pub input: String,
    /// Whether other corpora were tested.
    pub has_tests: bool,
    /// If set, the thresholds that give this sensitivity are listed.
    pub sensitivity: Option<f64>,
    /// The function that adds advice to the findings.
    pub advise: Advise,
}

impl EvaluationPage<'_> {
    /// A document with the scores and the findings.
    pub fn summary(&self) -> Result<Document, Error> {
        self.document(|_, _| Ok(()))
    }

    /// A document with the scores, the findings, figures, the worst errors and a picture of the
    /// table.
    pub fn report(&self, seed: u64) -> Result<Document, Error> {
        self.document(|document, best| {
            add_agreement(document, &best.run.assessment.evaluation, &best.dataset.table);
            add_figures(document, &best.run.assessment.evaluation);
            add_mean_waves(document, &best.dataset);
            add_worst_errors(document, &best.run.assessment.evaluation, &best.dataset.table);
            let projection =
                pipeline::explore::projection(&best.dataset, &self.recipes[best.position], seed)?;
            if let Some((projection, labels)) = projection.zip(best.dataset.table.labels()) {
                add_projection(
                    document.heading("The table"),
                    &projection,
                    labels.names(),
                    labels.codes(),
                );
            }
            Ok(())
        })
    }

    /// The summary of each outcome, followed by whatever `add_details` says of its best result.
    fn document(
        &self,
        add_details: impl Fn(&mut Document, &Ranked) -> Result<(), Error>,
    ) -> Result<Document, Error> {
        let outcomes = &self.outcomes.0;
        let title = |outcome: &Outcome| self.title_of(outcome.best());
        if let [only] = &outcomes[..] {
            let input = only.best().run.table.as_ref().unwrap_or(&self.input);
            let mut document = Document::new(format!("{} on {input}", title(only)));
            self.add_outcome(&mut document, only);
            add_details(&mut document, only.best())?;
            return Ok(document);
        }
        let names =
            Vec::from_iter(outcomes.iter().map(|outcome| outcome.test.as_deref().unwrap_or("")));
        let evaluations = outcomes.iter().map(|outcome| &outcome.best().run.assessment.evaluation);
        let mut document = Document::new(if self.has_tests {
            format!("Trained on {}", self.input)
        } else {
            format!("Each of {} left out in turn", self.input)
        });
        let mean = self.outcomes.mean_score();
        let units = Units::of(mean.task);
        document.headline(format!(
            "Mean {} {} over {} corpora",
            units.name,
            units.score(mean.value),
            names.len()
        ));
        document.table(by_corpus(mean.task, names.iter().copied().zip(evaluations)));
        for (outcome, name) in outcomes.iter().zip(names) {
            document.heading(format!("{} tested on {name}", title(outcome)));
            self.add_outcome(&mut document, outcome);
            add_details(&mut document, outcome.best())?;
        }
        Ok(document)
    }

    /// Its recipe's title, with the learner that took the classifier's place if one did.
    fn title_of(&self, result: &Ranked) -> String {
        let asked = format!(" with {}", self.recipes[result.position].decider());
        self.titles[result.position].replacen(
            &asked,
            &format!(" with {}", result.run.classifier),
            1,
        )
    }

    fn add_outcome(&self, document: &mut Document, outcome: &Outcome) {
        let ranked = &outcome.ranked;
        let mut best = outcome.best().run.assessment.evaluation.clone();
        best.findings = (self.advise)(&best.findings);
        let name = |result: &Ranked| match &result.run.table {
            Some(table) => format!("{table}: {}", self.title_of(result)),
            None => self.title_of(result),
        };
        let names = Vec::from_iter(ranked.iter().map(name));
        let all = names
            .iter()
            .zip(ranked)
            .map(|(name, result)| (&**name, &result.run.assessment.evaluation));
        add_summary(
            document,
            &best,
            (ranked.len() > 1).then(|| ranking(best.score().task, all)),
            gain_tables(&outcome.best().run.assessment),
        );
        if !best.chosen.is_empty() {
            let rows =
                best.chosen.iter().map(|(settings, folds)| [settings.clone(), folds.to_string()]);
            document.table(Table::new(["Chosen within the training rows", "Folds"]).rows(rows));
        }
        if let Some(wanted) = self.sensitivity
            && !best.scores.are_empty()
        {
            document.table(thresholds(&best.scores, wanted));
        }
    }
}

/// Adds what is needed to repeat a run: the `call` that made it, and the recipe as it measured `dataset`.
pub fn add_recipe(
    document: &mut Document,
    call: &str,
    recipe: &Recipe,
    dataset: &Dataset,
    seed: u64,
) -> Result<(), Error> {
    let mut recipe = recipe.for_task(dataset.table.task());
    if let Some(extraction) = dataset.extraction() {
        recipe = extraction.written_into(recipe);
    }
    let version = env!("CARGO_PKG_VERSION");
    let features = dataset.table.columns().len();
    document
        .heading("To repeat this")
        .paragraph(format!("bispec {version}, with seed {seed}, on {features} features:"))
        .code(call)
        .paragraph("The recipe, with every setting as it was resolved:")
        .code(recipe.to_toml()?);
    Ok(())
}
