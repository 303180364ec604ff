//! Looking at all rows together. Nothing here is a score, so nothing is held out.

use cluster::{Exploration, Method, Projection};
use learn_core::{Fit, Transform};
use reduce::{Pca, Step};

use crate::error::Error;
use extract::Dataset;
use recipe::Recipe;

/// The rows on their first two principal components, unless no column varies.
pub fn projection(
    dataset: &Dataset,
    recipe: &Recipe,
    seed: u64,
) -> Result<Option<Projection>, Error> {
    let mut steps = recipe.unsupervised_steps();
    // Shares of the variance are to be of the table, and not of what a PCA has left.
    steps.pop_if(|last| matches!(last, Step::Pca(_)));
    let rows = dataset.after_steps(recipe, &steps, seed)?;
    let settings = Pca { components: Some(2), ..Pca::default() };
    let Ok(pca) = settings.fit(&rows) else { return Ok(None) };
    Ok(Some(Projection::new(pca.explained_ratio(), pca.transform(rows.values())?.view())))
}

/// Clusters the rows, and finds the outliers and anomalies.
pub fn clusters(
    dataset: &Dataset,
    recipe: &Recipe,
    method: Method,
    k: Option<usize>,
    seed: u64,
) -> Result<Exploration, Error> {
    let rows = dataset.after_steps(recipe, &recipe.unsupervised_steps(), seed)?;
    let found = Exploration::new(&dataset.table, rows.values(), method, k, seed)?;
    let events = dataset.extraction().and_then(|extraction| extraction.events());
    Ok(found.with_event_times(events.map(|events| events.before), &dataset.provenance))
}
