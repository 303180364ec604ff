//! What can be found wrong with an experiment from its recordings' names and headers.

use corpus::{Roster, Table};
use evaluate::{Across, Splits};
use learn_core::Provenance;

use super::Experiment;
use crate::corpora::{Corpora, Trial};
use crate::dataset::Dataset;
use crate::error::Error;
use crate::featuriser::Featuriser;
use recipe::Recipe;

/// A row for each recording of each corpus.
pub(super) struct Rosters {
    datasets: Vec<Dataset>,
    has_all_labels: bool,
    may_lose_recordings: bool,
}

impl Rosters {
    /// There are none if any corpus is a table, whose rows cost nothing to try.
    pub(super) fn of(corpora: &Corpora<'_>, recipe: &Recipe) -> Result<Option<Self>, Error> {
        let mut rosters: Vec<Roster> = Vec::new();
        for input in &corpora.all {
            match input.roster(recipe).map_err(|cause| input.among(corpora.all.len(), cause))? {
                Some(roster) => rosters.push(roster),
                None => return Ok(None),
            }
        }
        let has_all_labels = rosters.iter().all(|own| own.has_all_labels);
        let may_lose_recordings = rosters.iter().any(|own| own.may_lose_recordings);
        let as_dataset = |Roster { table, .. }| {
            Dataset(Table { table, provenance: Provenance::default(), origin: None })
        };
        let mut datasets = rosters.into_iter().map(as_dataset).collect();
        if has_all_labels {
            datasets = corpora.with_final_classes(datasets)?;
        }
        Ok(Some(Self { datasets, has_all_labels, may_lose_recordings }))
    }
}

impl Experiment<'_> {
    /// Fails if learning from the rows that `planned` will give is bound to.
    pub(super) fn check_learning(
        &self,
        corpora: &Corpora<'_>,
        rosters: &Rosters,
        trial: &Trial,
        (recipe, planned): (&Recipe, &Featuriser),
    ) -> Result<(), Error> {
        recipe.blueprint()?.check_columns(&planned.columns())?;
        let training = corpora.pooled(&rosters.datasets, trial)?.0.table;
        if recipe.segments.is_none() && !rosters.may_lose_recordings {
            recipe.normalise.apply(&training)?;
        }
        if !rosters.has_all_labels {
            return Ok(());
        }
        recipe.blueprint()?.check_classes(evaluate::complete_labels(&training)?.names())?;
        if let Some(test) = trial.test {
            let name = &corpora.all[test].name;
            Across::shared_classes(&training, &rosters.datasets[test].table, name)?;
            return Ok(());
        }
        for name in &self.extras.by {
            training.attribute(name)?;
        }
        Ok(())
    }

    pub(super) fn check_split(
        &self,
        corpora: &Corpora<'_>,
        rosters: &Rosters,
        trial: &Trial,
    ) -> Result<(), Error> {
        match Splits::check(&corpora.pooled(&rosters.datasets, trial)?.table, self.cv.clone()) {
            Err(error) if rosters.may_lose_recordings && error.is_about_some_rows() => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}
