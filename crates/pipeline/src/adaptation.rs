//! A model for one person.

use extract::{Dataset, Input, Progress, Purpose};
use learn_core::{Categories, Code, FeatureTable, Finding, tidied};
use recipe::Recipe;
use reduce::Normalise;

use crate::error::Error;
use crate::trained_model::Model;

/// What [`Model::adapt`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Adapted {
    /// The personal model, or the one that was given if that is better left as it is.
    pub model: Model,
    /// Whether the model is a personal one. If not, a finding says why.
    pub is_adapted: bool,
    /// The number of rows that were looked at.
    pub rows: usize,
    /// How many of those had a label that was used.
    pub labelled: usize,
    /// What the user should know.
    pub findings: Vec<Finding>,
}

/// Fails if a model of `recipe` is already personal.
pub(crate) fn check_adapts(recipe: &Recipe) -> Result<(), Error> {
    if recipe.normalise == Normalise::PerSpeaker {
        return Err(Error::AlreadyPersonal);
    }
    Ok(())
}

/// Fails if the rows are of several named people. If those were only guessed, it warns.
fn check_one_person(table: &FeatureTable, findings: &mut Vec<Finding>) -> Result<(), Error> {
    let is_guessed = findings.iter().any(|finding| finding.code == Code::AssumedSubjects);
    findings.retain(|finding| finding.code != Code::AssumedSubjects);
    let names = table.subjects().into_iter().flat_map(Categories::names);
    let people = Vec::from_iter(names.filter(|name| !name.is_empty()).cloned());
    if people.len() > 1 {
        let several = Error::SeveralPeople(people);
        if !is_guessed {
            return Err(several);
        }
        findings.push(Finding::new(Code::Adapted, format!("Going by their paths, {several}.")));
    }
    Ok(())
}

impl Model {
    /// A model for the one person whose recordings are in `inputs`. If it `uses_labels`, it learns
    /// from any that they have.
    pub fn adapt(
        &self,
        inputs: &[&Input],
        uses_labels: bool,
        progress: Progress<'_>,
    ) -> Result<Adapted, Error> {
        check_adapts(&self.recipe)?;
        if !self.trained.can_adapt() {
            return Err(Error::NoPopulation);
        }
        let Dataset { table, provenance, .. } =
            self.rows(inputs, None, Purpose::Describe, progress)?;
        let mut findings = provenance.notes(&table);
        check_one_person(&table, &mut findings)?;
        let decisions = self.trained.decide(&table)?;
        let refused = self.trained.in_other_units(&decisions, &provenance);
        if !refused.is_empty() {
            return Err(Error::OtherUnit(refused));
        }
        if 2 * decisions.rows.iter().filter(|row| row.unfamiliar).count() > decisions.rows.len() {
            let message = "Most of these rows are unlike the training data. If that is from their \
                           equipment or gain, the personal model will suit only the same.";
            findings.push(Finding::new(Code::Unfamiliar, message));
        }
        let (table, mut labels) = table.with_labels_among(&self.trained.classes, &mut findings);
        let are_predicted = findings.iter().any(|finding| finding.code == Code::PredictedLabels);
        findings.retain(|finding| finding.code != Code::PredictedLabels);
        if uses_labels && are_predicted {
            let message = "Some labels are a model's predictions, so no label was learnt from.";
            findings.push(Finding::new(Code::Adapted, message));
        }
        if !uses_labels || are_predicted {
            labels.fill(None);
        }

        let model::AdaptedModel { model: trained, is_adapted, findings: causes, .. } =
            self.trained.adapted(&table, &labels)?;
        findings.extend(causes);
        let model =
            Self { trained, recipe: self.recipe.clone(), extraction: self.extraction.clone() };
        let labelled = labels.iter().flatten().count();
        Ok(Adapted { model, is_adapted, rows: labels.len(), labelled, findings: tidied(findings) })
    }
}
