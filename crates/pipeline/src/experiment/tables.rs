//! Ranking several feature tables of the same rows.

use evaluate::{SameRows, Trial};
use extract::{Contents, Corpora, Input};
use outcome::{Outcome, Outcomes};
use recipe::Recipe;

use super::Experiment;
use crate::error::Error;

impl Experiment<'_> {
    /// The inputs lined up, if they are tables of the same rows.
    pub(super) fn tables_of_same_rows(&self) -> Result<Option<Vec<Input>>, Error> {
        let tables = self.inputs.iter().map(|input| match &input.contents {
            Contents::Table(dataset) if self.tests.is_empty() => Some(&dataset.table),
            _ => None,
        });
        let Some(same) = SameRows::of(&tables.collect::<Option<Vec<_>>>().unwrap_or_default())?
        else {
            return Ok(None);
        };
        let mut inputs = self.inputs.to_vec();
        for (input, table) in inputs.iter_mut().zip(same.tables) {
            if let Contents::Table(dataset) = &mut input.contents {
                dataset.table = table;
                dataset.provenance.findings.extend_from_slice(&same.findings);
            }
        }
        Ok(Some(inputs))
    }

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
