//! What a recipe asks of a table.

use evaluate::Study;
use learn_core::{Code, FeatureTable, Finding, Fit, Modality, Provenance};
use recipe::Recipe;
use reduce::Normalise;

use crate::error::Error;

pub(crate) fn check_adapts(recipe: &Recipe) -> Result<(), Error> {
    if recipe.normalise == Normalise::PerSpeaker {
        return Err(Error::AlreadyPersonal);
    }
    Ok(())
}

/// Fails if a modality of `table` lacks values, and its first step does not fill them in.
pub(crate) fn check_missing(
    recipe: &Recipe,
    table: &FeatureTable,
    provenance: &Provenance,
) -> Result<(), Error> {
    for (name, branch) in recipe.branches() {
        let is_filled_in = branch.reduce.first().is_some_and(Fit::takes_missing);
        if !is_filled_in && Modality::find(&name, table.columns())?.table(table)?.has_missing() {
            let said =
                provenance.findings.iter().find(|finding| finding.code == Code::MissingValues);
            let message = said.map_or("The table has NaN values.", |finding| &finding.message);
            return Err(Error::MissingValues(message.into()).in_modality(&name));
        }
    }
    Ok(())
}

/// A warning for each of the recipe's modalities that some rows of `table` lack.
pub(crate) fn lacking_in(recipe: &Recipe, table: &FeatureTable) -> Vec<Finding> {
    let found =
        recipe.modalities.keys().filter_map(|name| Modality::find(name, table.columns()).ok());
    found.filter_map(|modality| modality.lacking_in(table)).collect()
}

/// `study`, with any normalisation per speaker that the recipe asks for.
pub(crate) fn applied_to(recipe: &Recipe, study: Study) -> Result<Study, Error> {
    match recipe.normalise.notice() {
        Some(notice) => Ok(study.transformed(notice, reduce::normalise_per_subject)?),
        None => Ok(study),
    }
}
