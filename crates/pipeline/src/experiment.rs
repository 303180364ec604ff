//! Evaluating, auditing and training. All that can be checked is, before anything is extracted.

use corpus::{Progress, Purpose, Roster};
use evaluate::audit::{self, Measurement};
use evaluate::{Across, Cv, Extras, Splits, Study};
use learn_core::Finding;

use crate::dataset::{Dataset, Run};
use crate::error::Error;
use crate::featuriser::Featuriser;
use crate::input::Input;
use crate::model::Model;
use crate::recipe::Recipe;

/// What to learn from, and how to hold rows out.
#[derive(Debug, Clone)]
pub struct Experiment<'a> {
    /// What is learnt from.
    pub input: &'a Input,
    /// How to split it. If unset, there are five folds, of subjects if those are known.
    pub cv: Option<Cv>,
    /// Another corpus to test on in place of a split, and what to call it.
    pub test: Option<(&'a Input, &'a str)>,
    /// The seed of the split and of the learners.
    pub seed: u64,
    /// What an evaluation measures besides its scores.
    pub extras: Extras,
}

/// One recipe's result.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Ranked {
    /// The recipe's position among those given.
    pub position: usize,
    /// Its scores.
    pub run: Run,
    /// Its rows. With a test corpus, the table has those of both.
    pub dataset: Dataset,
}

impl<'a> Experiment<'a> {
    /// An experiment with the default split.
    pub fn new(input: &'a Input, seed: u64) -> Self {
        Self { input, cv: None, test: None, seed, extras: Extras::default() }
    }

    /// Splits as [`Cv::parse_with`] reads `text`. The file of `split:FILE` is `subject,fold`.
    pub fn with_cv(self, text: Option<&str>) -> Result<Self, Error> {
        let read = |name: &str| store::read_split(name.as_ref()).map_err(Error::from);
        Ok(Self { cv: text.map(|text| Cv::parse_with(text, read)).transpose()?, ..self })
    }

    /// Scores each recipe on the same folds, and gives the results from best to worst.
    pub fn evaluate(
        &self,
        recipes: &[Recipe],
        progress: Progress<'_>,
    ) -> Result<Vec<Ranked>, Error> {
        let featurisers = recipes.iter().map(|recipe| self.plan(recipe, true));
        let featurisers = featurisers.collect::<Result<Vec<_>, _>>()?;
        let datasets = datasets_for(recipes, |position| {
            let featuriser = featurisers[position].as_ref();
            self.with_named_attributes(self.input.rows(featuriser, Purpose::Learn, progress)?)?
                .under(&recipes[position])
        })?;
        let scored = match self.test {
            Some((test, name)) => self.score_across(recipes, datasets, test, name, progress)?,
            None => self.score_within(recipes, datasets)?,
        };
        let number = |(position, (run, dataset))| Ranked { position, run, dataset };
        let mut ranked: Vec<Ranked> = scored.into_iter().enumerate().map(number).collect();
        ranked.sort_by(|a, b| b.run.evaluation.scores.uar.total_cmp(&a.run.evaluation.scores.uar));
        if let [best, others @ ..] = &mut ranked[..] {
            let others = others.iter_mut().map(|other| &mut other.run.evaluation);
            evaluate::compare_with_best(&best.dataset.table, &mut best.run.evaluation, others)?;
        }
        Ok(ranked)
    }

    fn score_within(
        &self,
        recipes: &[Recipe],
        datasets: Vec<Dataset>,
    ) -> Result<Vec<(Run, Dataset)>, Error> {
        let datasets =
            datasets.into_iter().map(Dataset::with_families).collect::<Result<Vec<_>, _>>()?;
        let Some(first) = datasets.first() else { return Ok(Vec::new()) };
        let splits = first.splits(self.cv.clone(), self.seed)?;
        let score = |(recipe, dataset): (&Recipe, Dataset)| {
            let study = Study::new(&dataset.table, &dataset.provenance, splits.clone());
            Ok((dataset.run(&recipe.normalised(study)?, recipe, &self.extras)?, dataset))
        };
        recipes.iter().zip(datasets).map(score).collect()
    }

    fn score_across(
        &self,
        recipes: &[Recipe],
        datasets: Vec<Dataset>,
        test: &Input,
        name: &str,
        progress: Progress<'_>,
    ) -> Result<Vec<(Run, Dataset)>, Error> {
        let tests = datasets_for(recipes, |position| {
            let training = datasets[position].extraction();
            let featuriser = test.plan_like(&recipes[position].name, training)?;
            test.rows(featuriser.as_ref(), Purpose::Learn, progress)?.like(training)
        })?;
        let mut scored = Vec::new();
        for ((recipe, mut dataset), test) in recipes.iter().zip(datasets).zip(&tests) {
            let training = (&dataset.table, &dataset.provenance);
            let study = Study::across(training, (&test.table, &test.provenance), name, self.seed)?;
            let study = recipe.normalised(study)?;
            let run = dataset.run(&study, recipe, &self.extras)?;
            dataset.table = study.into_table();
            scored.push((run, dataset));
        }
        Ok(scored)
    }

    /// Looks for the ways in which a score would mislead. With the default split, it needs no labels.
    pub fn audit(
        &self,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<(Vec<Finding>, Dataset), Error> {
        let featuriser = self.input.plan(recipe, Purpose::Describe)?;
        if let (Some(_), Some(roster)) = (&self.cv, self.input.roster(recipe)?) {
            self.check_split(&roster)?;
        }
        let dataset =
            self.input.rows(featuriser.as_ref(), Purpose::Describe, progress)?.under(recipe)?;
        let dataset = self.with_named_attributes(dataset)?.with_families()?;
        let corpus::Table { table, provenance, .. } = &*dataset;
        let findings = match Splits::new(table, self.cv.clone(), self.seed) {
            Ok(splits) => {
                recipe.normalised(Study::new(table, provenance, splits))?.audit(&recipe.learner()?)
            }
            Err(cause) if self.cv.is_none() => {
                audit::without_splits(table, provenance, &cause, self.seed)
            }
            Err(cause) => return Err(cause.into()),
        };
        Ok((findings, dataset))
    }

    /// Fits `recipe` on all of the input. Also gives what the user should know of that input.
    pub fn train(
        &self,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<(Model, Vec<Finding>, Dataset), Error> {
        let featuriser = self.plan(recipe, false)?;
        let dataset = self
            .input
            .rows(featuriser.as_ref(), Purpose::Learn, progress)?
            .under(recipe)?
            .with_families()?;
        let model = Model::train(&dataset, recipe, self.seed)?;
        let mut findings = dataset.notes();
        if dataset.origin.is_none() {
            findings.extend(audit::of_table(&dataset.table, Measurement::Unknown, self.seed));
        }
        Ok((model, findings, dataset))
    }

    /// In another tool's table, a column of fold or site numbers has been read as a feature.
    fn with_named_attributes(&self, mut dataset: Dataset) -> Result<Dataset, Error> {
        if let Some(Cv::Column(name)) = &self.cv {
            dataset.0.table =
                dataset.0.table.with_column_as_attribute(name)?.without_column(name)?;
        }
        for name in &self.extras.by {
            dataset.0.table = dataset.0.table.with_column_as_attribute(name)?;
        }
        Ok(dataset)
    }

    /// Plans the extraction, and fails now if learning from its rows is bound to.
    fn plan(&self, recipe: &Recipe, is_scored: bool) -> Result<Option<Featuriser>, Error> {
        let featuriser = self.input.plan(recipe, Purpose::Learn)?;
        let (Some(planned), Some(roster)) = (&featuriser, self.input.roster(recipe)?) else {
            return Ok(None);
        };
        for candidate in recipe.learner()?.candidates {
            reduce::check_columns(&candidate.learner.steps, &planned.columns())?;
        }
        if roster.has_all_labels {
            recipe.check_classes(evaluate::complete_labels(&roster.table)?.names())?;
        }
        if recipe.segments.is_none() && !roster.may_lose_recordings {
            recipe.normalise.apply(&roster.table)?;
        }
        for name in self.extras.by.iter().filter(|_| self.test.is_none() && roster.has_all_labels) {
            roster.table.attribute(name)?;
        }
        match self.test {
            Some((test, name)) => check_test(&roster, test.roster(recipe)?, name)?,
            None if is_scored => self.check_split(&roster)?,
            None => {}
        }
        Ok(featuriser)
    }

    fn check_split(&self, roster: &Roster) -> Result<(), Error> {
        match Splits::check(&roster.table, self.cv.clone()) {
            Err(error) if roster.may_lose_recordings && error.is_about_some_rows() => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

fn check_test(training: &Roster, test: Option<Roster>, name: &str) -> Result<(), Error> {
    if let Some(test) = test.filter(|test| test.has_all_labels && training.has_all_labels) {
        Across::shared_classes(&training.table, &test.table, name)?;
    }
    Ok(())
}

/// A dataset for each recipe, all with the same rows. Recipes that measure alike share an extraction.
fn datasets_for(
    recipes: &[Recipe],
    get: impl Fn(usize) -> Result<Dataset, Error>,
) -> Result<Vec<Dataset>, Error> {
    let mut datasets: Vec<Dataset> = Vec::new();
    for (position, recipe) in recipes.iter().enumerate() {
        let alike = recipes[..position].iter().position(|earlier| earlier.measures_as(recipe));
        datasets.push(match alike {
            Some(earlier) => datasets[earlier].clone(),
            None => get(position)?,
        });
    }
    corpus::Table::keep_common_rows(datasets.iter_mut().map(|dataset| &mut dataset.0).collect())?;
    Ok(datasets)
}
