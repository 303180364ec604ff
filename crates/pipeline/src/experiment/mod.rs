//! Evaluating, auditing and training. All that can be checked is, before anything is extracted.

mod checks;
mod tables;
mod validation;

use std::collections::BTreeSet;

use evaluate::audit::{self, Measurement};
use evaluate::{Cv, Extras, Study, Trial};
use extract::{Corpora, Dataset, Featuriser, Input, NO_PROGRESS, Progress, Purpose};
use learn_core::{FeatureTable, Finding, Renaming};
use model::{Adapting, Blueprint, Goal};
use outcome::{Outcome, Outcomes, Ranked, Run};
use recipe::{Extraction, Recipe};

use crate::error::Error;
use crate::trained_model::Model;

/// What to learn from, and how to hold rows out. It is the one way from recordings to a score or a
/// model, so degraded copies are always made and altered copies are always kept together.
#[derive(Clone)]
pub struct Experiment<'a> {
    /// The corpora that are learnt from. The first one's options say which classes to keep.
    pub inputs: &'a [Input],
    /// How to split their rows. If unset, each of several corpora is left out in turn, and a lone
    /// one has [the default split](evaluate::Splits::new).
    pub cv: Option<Cv>,
    /// Other corpora to test on, one at a time, in place of a split.
    pub tests: &'a [Input],
    /// New names for classes, in every corpus.
    pub map: Vec<Renaming>,
    /// The seed of the split and of the learners.
    pub seed: u64,
    /// What an evaluation measures besides its scores.
    pub extras: Extras,
    /// Whether it also scores the held-out rows under each kind of degradation.
    pub stress: bool,
    /// What each held-out person's model is adapted on. If unset, no model is adapted.
    pub adapt: Option<Adapting>,
    /// What a threshold is chosen for. If unset, models take the most probable class.
    pub goal: Option<Goal>,
    /// Whether to train on a table in which a feature looks like the label in another form.
    pub trusts_features: bool,
    /// The callback that is told how many recordings have been measured.
    pub progress: Progress<'a>,
}

impl std::fmt::Debug for Experiment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Experiment")
            .field("cv", &self.cv)
            .field("seed", &self.seed)
            .finish_non_exhaustive()
    }
}

impl<'a> Experiment<'a> {
    /// An experiment with the default split, and the seed 0.
    pub fn new(inputs: &'a [Input]) -> Self {
        Self {
            inputs,
            cv: None,
            tests: &[],
            map: Vec::new(),
            seed: 0,
            extras: Extras::default(),
            stress: false,
            adapt: None,
            goal: None,
            trusts_features: false,
            progress: NO_PROGRESS,
        }
    }

    /// Splits as [`Cv::parse_with`] reads `text`. The file of `split:FILE` is `subject,fold`.
    pub fn with_cv(self, text: Option<&str>) -> Result<Self, Error> {
        let read = |name: &str| store::read_split(name).map_err(Error::from);
        Ok(Self { cv: text.map(|text| Cv::parse_with(text, read)).transpose()?, ..self })
    }

    /// Scores each recipe on the same rows, and audits each score. Inputs that are tables of the
    /// [same rows](evaluate::SameRows) are ranked too.
    pub fn evaluate(&self, recipes: &[Recipe]) -> Result<Outcomes, Error> {
        self.check_request(recipes)?;
        if self.tests.is_empty()
            && let Some(tables) = Input::tables_of_same_rows(self.inputs)?
        {
            return self.rank_tables(&tables, recipes);
        }
        let corpora = Corpora::new(self.inputs, self.tests, &self.map)?;
        let trials = Trial::all_for(self.inputs.len(), self.tests.len(), self.cv.is_some());
        let datasets = self.measure(&corpora, &trials, recipes)?;
        let mut outcomes = Vec::new();
        for trial in &trials {
            let results = self.score(&corpora, trial, recipes, &datasets, &mut None)?;
            outcomes.push(Outcome::new(
                trial.test.map(|test| corpora.input(test).name.clone()),
                results,
            )?);
        }
        Ok(Outcomes(outcomes))
    }

    /// For each recipe, a dataset for each corpus. Recipes that measure alike share theirs.
    fn measure(
        &self,
        corpora: &Corpora<'_>,
        trials: &[Trial],
        recipes: &[Recipe],
    ) -> Result<Vec<Vec<Dataset>>, Error> {
        let mut stressed = Vec::new();
        if self.stress {
            stressed.extend(BTreeSet::from_iter(trials.iter().flat_map(Trial::tested)));
        }
        if stressed.iter().any(|&corpus| corpora.input(corpus).recordings().is_none()) {
            return Err(extract::Error::NeedsRecordings("a stress test").into());
        }
        let plans = recipes.iter().map(|recipe| self.plan(corpora, recipe, trials, true));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;

        let mut datasets: Vec<Vec<Dataset>> = Vec::new();
        for (recipe, planned) in recipes.iter().zip(&plans) {
            let earlier =
                recipes[..datasets.len()].iter().position(|earlier| earlier.measures_as(recipe));
            datasets.push(match earlier {
                Some(earlier) => datasets[earlier].clone(),
                None => corpora.datasets(
                    recipe,
                    planned.as_ref(),
                    Purpose::Learn,
                    &stressed,
                    self.progress,
                )?,
            });
        }
        for corpus in 0..self.inputs.len() + self.tests.len() {
            Dataset::keep_common_rows(
                datasets.iter_mut().map(|of_recipe| &mut of_recipe[corpus]).collect(),
            )?;
        }
        Ok(datasets)
    }

    /// Looks for the ways in which a score of the pooled inputs would mislead. With the default
    /// split, it needs no labels.
    pub fn audit(&self, recipe: &Recipe) -> Result<(Vec<Finding>, Dataset), Error> {
        let corpora = Corpora::new(self.inputs, &[], &self.map)?;
        let trial = Trial::in_folds(self.inputs.len());
        let planned = corpora.plan(recipe, Purpose::Describe)?;
        if self.cv.is_some()
            && let Some(rosters) = corpora.rosters(recipe)?
        {
            self.check_split(&corpora, &rosters, &trial)?;
        }
        let datasets =
            corpora.datasets(recipe, planned.as_ref(), Purpose::Describe, &[], self.progress)?;
        let dataset = corpora
            .pooled(&datasets, &trial.training)?
            .with_attributes(self.cv.as_ref(), &self.extras.by)?;
        let Dataset { table, provenance, .. } = dataset.clone();
        let findings = match Study::new(table, provenance, self.cv.clone(), self.seed) {
            Ok(study) => {
                recipe.normalised_study(study)?.audit(&self.blueprint(recipe, &dataset.table)?)
            }
            Err(cause) if self.cv.is_none() => {
                let Dataset { table, provenance, .. } = dataset.clone().with_copies_grouped()?;
                evaluate::audit_without_splits(&table, &provenance, &cause, self.seed)
            }
            Err(cause) => return Err(cause.into()),
        };
        Ok((findings, dataset))
    }

    /// Fits `recipe` on all of the inputs. Also gives what the user should know of them, and their rows.
    pub fn train(&self, recipe: &Recipe) -> Result<(Model, Vec<Finding>, Dataset), Error> {
        let corpora = Corpora::new(self.inputs, &[], &self.map)?;
        let trials = [Trial::in_folds(self.inputs.len())];
        let planned = self.plan(&corpora, recipe, &trials, false)?;
        let datasets =
            corpora.datasets(recipe, planned.as_ref(), Purpose::Learn, &[], self.progress)?;
        let dataset = corpora.pooled(&datasets, &trials[0].training)?.with_copies_grouped()?;
        self.check_keeps_every_class(&dataset)?;
        self.check_no_label_in_features(&dataset)?;
        let model =
            Model::train(&dataset, recipe, &self.blueprint(recipe, &dataset.table)?, self.seed)?;
        let mut findings = [dataset.notes(), model.trained.doubts()].concat();
        if dataset.origin.is_none() {
            findings.extend(audit::of_table(&dataset.table, Measurement::Unknown, self.seed));
        }
        Ok((model, findings, dataset))
    }

    fn blueprint(&self, recipe: &Recipe, table: &FeatureTable) -> Result<Blueprint, Error> {
        Ok(Blueprint { goal: self.goal.clone(), ..recipe.for_task(table.task()).blueprint()? })
    }

    /// Plans the extraction, and fails now if any of the `trials` is bound to fail.
    fn plan(
        &self,
        corpora: &Corpora<'_>,
        recipe: &Recipe,
        trials: &[Trial],
        is_scored: bool,
    ) -> Result<Option<Featuriser>, Error> {
        let Some(planned) = corpora.plan(recipe, Purpose::Learn)? else { return Ok(None) };
        if let Some(rosters) = corpora.rosters(recipe)? {
            for trial in trials {
                self.check_learning(corpora, &rosters, trial, (recipe, &planned))?;
                if is_scored && trial.test.is_none() {
                    self.check_split(corpora, &rosters, trial)?;
                }
            }
        }
        Ok(Some(planned))
    }

    /// Scores each recipe in one trial, on the folds of the `first_study`, which is kept if there is none yet.
    fn score(
        &self,
        corpora: &Corpora<'_>,
        trial: &Trial,
        recipes: &[Recipe],
        datasets: &[Vec<Dataset>],
        first_study: &mut Option<Study>,
    ) -> Result<Vec<Ranked>, Error> {
        let mut ranked = Vec::new();

        for (position, (recipe, datasets)) in recipes.iter().zip(datasets).enumerate() {
            let mut dataset = corpora
                .pooled(datasets, &trial.training)?
                .with_attributes(self.cv.as_ref(), &self.extras.by)?;
            let mut study =
                recipe.normalised_study(self.study(corpora, trial, &dataset, datasets)?)?;
            if let Some(first) = first_study {
                study = study.with_folds_of(first)?;
            }
            dataset.table = study.table().clone();
            ranked.push(Ranked { position, run: self.run(&study, recipe, &dataset)?, dataset });
            first_study.get_or_insert(study);
        }
        Ok(ranked)
    }

    fn study(
        &self,
        corpora: &Corpora<'_>,
        trial: &Trial,
        training: &Dataset,
        datasets: &[Dataset],
    ) -> Result<Study, evaluate::Error> {
        let Dataset { table, provenance, .. } = training;
        let Some(test) = trial.test else {
            return Study::new(table.clone(), provenance.clone(), self.cv.clone(), self.seed);
        };
        let Dataset { table: tested, provenance: mut of_tested, .. } = datasets[test].clone();
        of_tested.findings.extend(training.other_units_in(&datasets[test]));
        Study::across(
            (table, provenance),
            (&tested, &of_tested),
            &corpora.input(test).name,
            self.seed,
        )
    }

    fn run(&self, study: &Study, recipe: &Recipe, dataset: &Dataset) -> Result<Run, Error> {
        let extras = self.extras_for(dataset.extraction())?;
        let assessment =
            self.blueprint(recipe, study.table())?.assess(study, &extras, self.adapt.clone())?;
        Ok(Run::new(recipe, dataset.extraction(), dataset.table.columns().len(), assessment))
    }

    /// The extras for rows of this `extraction`, provided that they suit those.
    fn extras_for(&self, extraction: Option<&Extraction>) -> Result<Extras, Error> {
        if extraction.and_then(Extraction::events).is_some() && !self.extras.episodes.is_empty() {
            return Err(evaluate::Error::NoWindows.into());
        }
        let channels = extraction.map(Extraction::channel_names).unwrap_or_default();
        Ok(Extras {
            channels,
            are_trials: extraction.is_some_and(Extraction::gives_trials),
            ..self.extras.clone()
        })
    }
}
