//! Evaluating, auditing and training. All that can be checked is, before anything is extracted.

mod checks;
mod outcome;

use checks::Rosters;
use corpus::{Progress, Purpose};
use evaluate::audit::{self, Measurement};
use evaluate::{Cv, Extras, Study};
use learn_core::{Finding, Renaming};
use model::Adapting;
pub use outcome::{Outcome, Outcomes, Ranked};

use crate::corpora::{Corpora, Trial};
use crate::dataset::Dataset;
use crate::error::Error;
use crate::featuriser::Featuriser;
use crate::input::Input;
use crate::trained_model::Model;
use recipe::Recipe;

/// What to learn from, and how to hold rows out.
#[derive(Debug, Clone)]
pub struct Experiment<'a> {
    /// The corpora that are learnt from. The first one's options say which classes to keep.
    pub inputs: &'a [Input],
    /// How to split their rows. If unset, each of several corpora is left out in turn, and a lone
    /// one has five folds, of subjects if those are known.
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
    /// What each held-out person's model is adapted on, if it is.
    pub adapt: Option<Adapting>,
}

impl<'a> Experiment<'a> {
    /// An experiment with the default split.
    pub fn new(inputs: &'a [Input], seed: u64) -> Self {
        let extras = Extras::default();
        Self {
            inputs,
            cv: None,
            tests: &[],
            map: Vec::new(),
            seed,
            extras,
            stress: false,
            adapt: None,
        }
    }

    /// Splits as [`Cv::parse_with`] reads `text`. The file of `split:FILE` is `subject,fold`.
    pub fn with_cv(self, text: Option<&str>) -> Result<Self, Error> {
        let read = |name: &str| store::read_split(name.as_ref()).map_err(Error::from);
        Ok(Self { cv: text.map(|text| Cv::parse_with(text, read)).transpose()?, ..self })
    }

    /// Scores each recipe on the same rows.
    pub fn evaluate(&self, recipes: &[Recipe], progress: Progress<'_>) -> Result<Outcomes, Error> {
        if recipes.is_empty() {
            return Err(Error::NoRecipe);
        }

        if self.adapt.is_some() {
            recipes.iter().try_for_each(crate::applying::check_adapts)?;
        }
        let corpora = Corpora::new(self.inputs, self.tests, &self.map)?;
        let trials = match (self.inputs, self.tests, &self.cv) {
            ([_, _, ..], [], None) => corpora.trials_leaving_one_out(),
            _ => corpora.pooled_trials(),
        };
        let is_stressed = |position: usize| {
            self.stress && trials.iter().any(|own| own.test.is_none_or(|test| test == position))
        };
        let mut inputs = corpora.all.iter().enumerate();
        if inputs.any(|(position, input)| is_stressed(position) && input.recordings().is_none()) {
            return Err(Error::NeedsRecordings("a stress test"));
        }
        let plans = recipes.iter().map(|recipe| self.plan(&corpora, recipe, &trials, true));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;

        // For each recipe, a dataset for each corpus. Recipes that measure alike share theirs.
        let mut datasets: Vec<Vec<Dataset>> = Vec::new();
        for (recipe, planned) in recipes.iter().zip(&plans) {
            let earlier = recipes[..datasets.len()].iter().position(|own| own.measures_as(recipe));
            datasets.push(match earlier {
                Some(earlier) => datasets[earlier].clone(),
                None => self.to_learn_from(&corpora, recipe, planned, progress, is_stressed)?,
            });
        }
        for position in 0..corpora.all.len() {
            let of_corpus = datasets.iter_mut().map(|own| &mut own[position].0);
            corpus::Table::keep_common_rows(of_corpus.collect())?;
        }
        let outcomes = trials.iter().map(|trial| self.score(&corpora, trial, recipes, &datasets));
        Ok(Outcomes(outcomes.collect::<Result<_, _>>()?))
    }

    fn score(
        &self,
        corpora: &Corpora<'_>,
        trial: &Trial,
        recipes: &[Recipe],
        datasets: &[Vec<Dataset>],
    ) -> Result<Outcome, Error> {
        let mut ranked = Vec::new();
        let mut first_study: Option<Study> = None;
        for (position, (recipe, datasets)) in recipes.iter().zip(datasets).enumerate() {
            let mut dataset = self.with_named_attributes(corpora.pooled(datasets, trial)?)?;
            let study = match trial.test {
                Some(test) => {
                    let training = (&dataset.table, &dataset.provenance);
                    let tested = (&datasets[test].table, &datasets[test].provenance);
                    Study::across(training, tested, &corpora.all[test].name, self.seed)?
                }
                None => Study::new(
                    dataset.table.clone(),
                    dataset.provenance.clone(),
                    self.cv.clone(),
                    self.seed,
                )?,
            };
            let mut study = crate::applying::applied_to(recipe, study)?;
            if let Some(first) = &first_study {
                study = study.with_folds_of(first)?;
            }
            let run = dataset.run(&study, recipe, &self.extras, self.adapt)?;
            dataset.table = study.table().clone();
            first_study.get_or_insert(study);
            ranked.push(Ranked { position, run, dataset });
        }
        Outcome::new(trial.test.map(|test| corpora.all[test].name.clone()), ranked)
    }

    /// Looks for the ways in which a score of the pooled inputs would mislead. With the default
    /// split, it needs no labels.
    pub fn audit(
        &self,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<(Vec<Finding>, Dataset), Error> {
        let corpora = Corpora::new(self.inputs, &[], &self.map)?;
        let trial = &corpora.pooled_trials()[0];
        let planned = corpora.plan(recipe, Purpose::Describe)?;
        if self.cv.is_some()
            && let Some(rosters) = Rosters::of(&corpora, recipe)?
        {
            self.check_split(&corpora, &rosters, trial)?;
        }
        let as_it_is = |_, featuriser: &Featuriser| Ok(featuriser.clone());
        let datasets =
            corpora.datasets(recipe, planned.as_ref(), Purpose::Describe, progress, as_it_is)?;
        let dataset = self.with_named_attributes(corpora.pooled(&datasets, trial)?)?;
        let dataset = dataset.with_families()?;
        let corpus::Table { table, provenance, .. } = &*dataset;
        let findings =
            match Study::new(table.clone(), provenance.clone(), self.cv.clone(), self.seed) {
                Ok(study) => {
                    crate::applying::applied_to(recipe, study)?.audit(&recipe.blueprint()?)
                }
                Err(cause) if self.cv.is_none() => {
                    evaluate::audit_without_splits(table, provenance, &cause, self.seed)
                }
                Err(cause) => return Err(cause.into()),
            };
        Ok((findings, dataset))
    }

    /// Fits `recipe` on all of the inputs. Also gives what the user should know of them.
    pub fn train(
        &self,
        recipe: &Recipe,
        progress: Progress<'_>,
    ) -> Result<(Model, Vec<Finding>, Dataset), Error> {
        let corpora = Corpora::new(self.inputs, &[], &self.map)?;
        let trials = corpora.pooled_trials();
        let planned = self.plan(&corpora, recipe, &trials, false)?;
        let datasets = self.to_learn_from(&corpora, recipe, &planned, progress, |_| false)?;
        let dataset = corpora.pooled(&datasets, &trials[0])?.with_families()?;
        self.check_keeps_every_class(&dataset)?;
        let model = Model::train(&dataset, recipe, self.seed)?;
        let mut findings = dataset.notes();
        if dataset.origin.is_none() {
            findings.extend(audit::of_table(&dataset.table, Measurement::Unknown, self.seed));
        }
        Ok((model, findings, dataset))
    }

    /// Fails if an annotated class has no row, unless the classes were chosen, renamed, binned or matched between corpora.
    fn check_keeps_every_class(&self, dataset: &Dataset) -> Result<(), Error> {
        let takes_all = |input: &Input| {
            input.recordings().is_some()
                && input.options.classes.is_empty()
                && input.options.bins.is_none()
        };
        let lost = dataset.provenance.lost_classes(&dataset.table);
        if self.map.is_empty()
            && matches!(self.inputs, [only] if takes_all(only))
            && !lost.is_empty()
        {
            return Err(Error::LostClasses(lost));
        }
        Ok(())
    }

    /// Each corpus's rows, with the recipe's copies unless it is only tested.
    fn to_learn_from(
        &self,
        corpora: &Corpora<'_>,
        recipe: &Recipe,
        planned: &Option<Featuriser>,
        progress: Progress<'_>,
        is_stressed: impl Fn(usize) -> bool,
    ) -> Result<Vec<Dataset>, Error> {
        let degraded = |position: usize, featuriser: &Featuriser| {
            let training = (position < self.inputs.len()).then_some(recipe);
            featuriser.degrading(training, is_stressed(position))
        };
        let mut datasets =
            corpora.datasets(recipe, planned.as_ref(), Purpose::Learn, progress, degraded)?;
        for dataset in &mut datasets[..self.inputs.len()] {
            dataset.note_missing_copies(recipe);
        }
        Ok(datasets)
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

    /// Plans the extraction, and fails now if any of the `trials` is bound to.
    fn plan(
        &self,
        corpora: &Corpora<'_>,
        recipe: &Recipe,
        trials: &[Trial],
        is_scored: bool,
    ) -> Result<Option<Featuriser>, Error> {
        let Some(planned) = corpora.plan(recipe, Purpose::Learn)? else { return Ok(None) };
        planned.degrading(Some(recipe), false)?;
        if let Some(rosters) = Rosters::of(corpora, recipe)? {
            for trial in trials {
                self.check_learning(corpora, &rosters, trial, (recipe, &planned))?;
                if is_scored && trial.test.is_none() {
                    self.check_split(corpora, &rosters, trial)?;
                }
            }
        }
        Ok(Some(planned))
    }
}
