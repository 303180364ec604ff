//! A model for one person.

use extract::{Clipping, Dataset, Input, Progress, Purpose};
use learn_core::{Categories, Code, FeatureTable, Finding, tidied};
use model::Known;
use recipe::{Extraction, Recipe};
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
        let whole = crate::PredictRequest { utterances: Some(false), ..Default::default() };
        let clipping = whole.cutting_for(self)?;
        let (table, mut findings) = self.rows_of_one_person(inputs, clipping.as_ref(), progress)?;
        let (table, known) =
            Known::labels_in(table, &self.trained.classes, uses_labels, &mut findings)?;
        self.adapted(&table, &known, findings)
    }

    /// A model for the one person whose `inputs` are all of one `class`, such as ten seconds of calm
    /// speech. Rows that are labelled as another class are passed over.
    pub fn adapt_to_baseline(
        &self,
        inputs: &[&Input],
        class: &str,
        progress: Progress<'_>,
    ) -> Result<Adapted, Error> {
        if self.trained.trained_on.adapted_on.is_some() {
            return Err(Error::AlreadyAdapted);
        }
        let known = Known::baseline(class, &self.trained.classes)?;
        let is_speech = self.extraction.as_ref().is_some_and(Extraction::hears_speech);
        let clip_seconds = self.trained.trained_on.median_seconds.filter(|_| is_speech);
        let clipping = clip_seconds.and_then(|seconds| Input::utterances_of(inputs, seconds));
        let (table, findings) = self.rows_of_one_person(inputs, clipping.as_ref(), progress)?;
        let table = Known::baseline_rows(&table, class);
        if table.ids().is_empty() {
            return Err(Error::NoBaselineRows(class.into()));
        }
        self.adapted(&table, &known, findings)
    }

    pub(crate) fn check_adapts(&self) -> Result<(), Error> {
        check_adapts(&self.recipe)?;
        if self.trained.can_adapt() { Ok(()) } else { Err(Error::NoPopulation) }
    }

    /// The rows to adapt on, and what the user should know of them.
    fn rows_of_one_person(
        &self,
        inputs: &[&Input],
        clipping: Option<&Clipping>,
        progress: Progress<'_>,
    ) -> Result<(FeatureTable, Vec<Finding>), Error> {
        self.check_adapts()?;
        let Dataset { table, mut provenance, .. } =
            self.rows(inputs, clipping, Purpose::Describe, progress)?;
        let mut findings = provenance.notes(&table);
        check_one_person(&table, &mut findings)?;
        let mut decisions = self.trained.decide(&table)?;
        self.leave_out_other_units(&mut decisions, &mut provenance, false)?;
        findings.extend(decisions.too_unfamiliar_to_adapt_on());
        Ok((table, findings))
    }

    fn adapted(
        &self,
        table: &FeatureTable,
        known: &Known,
        notes: Vec<Finding>,
    ) -> Result<Adapted, Error> {
        let model::AdaptedModel { model: trained, is_adapted, findings, .. } =
            self.trained.adapted(table, known)?;
        let model =
            Self { trained, recipe: self.recipe.clone(), extraction: self.extraction.clone() };
        let findings = tidied([notes, findings].concat());
        Ok(Adapted {
            model,
            is_adapted,
            rows: table.ids().len(),
            labelled: known.labelled(),
            findings,
        })
    }
}
