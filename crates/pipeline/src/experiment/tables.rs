//! Ranking several feature tables of the same rows.

use evaluate::Trial;
use extract::{Corpora, Input};
use outcome::{Outcome, Outcomes};
use recipe::Recipe;

use super::Experiment;
use crate::error::Error;

impl Experiment<'_> {
    /// Scores each recipe on each of the `tables`, on the folds of the first.
    pub(super) fn rank_tables(
        &self,
        tables: &[Input],
        recipes: &[Recipe],
    ) -> Result<Outcomes, Error> {
        let trials = [Trial::in_folds(1)];
        let mut first_study = None;
        let mut results = Vec::new();
        for table in tables {
            let alone = Experiment { inputs: std::slice::from_ref(table), ..self.clone() };
            let corpora = Corpora::new(alone.inputs, &[], &self.map)?;
            let datasets = alone.measure(&corpora, &trials, recipes)?;
            for mut result in
                alone.score(&corpora, &trials[0], recipes, &datasets, &mut first_study)?
            {
                result.run.table = Some(table.name.clone());
                results.push(result);
            }
        }
        Ok(Outcomes(vec![Outcome::new(None, results)?]))
    }
}
