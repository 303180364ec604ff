//! Looking at all rows together. Nothing here is a score, so nothing is held out.

use cluster::{Exploration, Method, Projection};
use learn_core::{Fit, Training, Transform};
use ndarray::Array2;
use reduce::{Pca, Step};

use crate::learner::{fit_steps, scaled};
use crate::{Dataset, Error, Recipe};

impl Dataset {
    /// The rows after those of the recipe's steps that use no labels, scaled.
    fn unsupervised(&self, recipe: &Recipe, seed: u64) -> Result<Training, Error> {
        let mut steps = recipe.reduce.clone();
        steps.retain(|step| {
            !matches!(step, Step::Anova(_) | Step::MutualInformation(_) | Step::Mrmr(_))
        });
        let all = Training::unlabelled(recipe.normalise.apply(&self.table)?.values().to_owned())?
            .with_columns(self.table.columns())?
            .with_seed(seed);
        let (_, reduced) =
            fit_steps(&scaled(steps, Some(Step::Standard(Default::default()))), &all)?;
        Ok(reduced.unwrap_or(all))
    }

    /// The rows on their first two principal components, unless no column varies.
    pub fn project(&self, recipe: &Recipe, seed: u64) -> Result<Option<Projection>, Error> {
        let rows = self.unsupervised(recipe, seed)?;
        let Ok(pca) = Pca { components: Some(2), ..Pca::default() }.fit(&rows) else {
            return Ok(None);
        };
        let scores: Array2<f64> = pca.transform(rows.values())?;
        let points =
            scores.rows().into_iter().map(|row| (row[0], row.get(1).copied().unwrap_or(0.0)));
        Ok(Some(Projection { explained: pca.explained_ratio(), points: points.collect() }))
    }

    /// Clusters the rows, and finds the outliers.
    pub fn cluster(
        &self,
        recipe: &Recipe,
        method: Method,
        k: Option<usize>,
        seed: u64,
    ) -> Result<Exploration, Error> {
        Ok(Exploration::new(
            &self.table,
            self.unsupervised(recipe, seed)?.values(),
            method,
            k,
            seed,
        )?)
    }
}
