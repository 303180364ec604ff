//! A model for one person.

use corpus::{Progress, Purpose};
use learn_core::{Categories, Code, Finding, tidied};

use crate::error::Error;
use crate::input::Input;
use crate::predictor::Predictor;
use crate::trained_model::Model;

/// What [`Model::adapt`] gives.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Adapted {
    /// The personal model, or the one that was given if that is better left as it is.
    pub model: Model,
    /// Whether it is a personal one. If not, a finding says why.
    pub is_adapted: bool,
    /// The number of rows that were looked at.
    pub rows: usize,
    /// How many of those had a label that was used.
    pub labelled: usize,
    /// What the user should know.
    pub findings: Vec<Finding>,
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
        crate::applying::check_adapts(&self.recipe)?;
        if !self.trained.can_adapt() {
            return Err(Error::NoPopulation);
        }
        let (table, provenance) = Predictor::new(self).rows(inputs, Purpose::Describe, progress)?;
        let mut findings = provenance.notes(&table);
        let is_guessed = findings.iter().any(|own| own.code == Code::AssumedSubjects);
        findings.retain(|own| own.code != Code::AssumedSubjects);
        let people = Vec::from_iter(
            table.subjects().into_iter().flat_map(Categories::names).filter(|own| !own.is_empty()),
        );
        if people.len() > 1 {
            let several = Error::SeveralPeople(people.into_iter().cloned().collect());
            if !is_guessed {
                return Err(several);
            }
            findings.push(Finding::new(Code::Adapted, format!("Going by their paths, {several}.")));
        }
        let decisions = self.trained.decide(&table)?;
        if let refused @ [_, ..] = &self.trained.in_other_units(&decisions, &provenance)[..] {
            return Err(Error::OtherUnit(refused.to_vec()));
        }
        if 2 * decisions.rows.iter().filter(|row| row.unfamiliar).count() > decisions.rows.len() {
            let message = "Most of these rows are unlike the training data. If that is from their \
                           equipment or gain, the personal model will suit only the same.";
            findings.push(Finding::new(Code::Unfamiliar, message));
        }
        let (table, mut labels) = table.with_labels_among(&self.trained.classes, &mut findings);
        if !uses_labels {
            labels.fill(None);
        }

        let model::Adapted { model: trained, is_adapted, findings: causes, .. } =
            self.trained.adapted(&table, &labels)?;
        findings.extend(causes);
        let model =
            Self { trained, recipe: self.recipe.clone(), extraction: self.extraction.clone() };
        let labelled = labels.iter().flatten().count();
        Ok(Adapted { model, is_adapted, rows: labels.len(), labelled, findings: tidied(findings) })
    }
}
