//! New inputs to decisions.

use std::collections::BTreeMap;

use evaluate::{SleepStatistics, Stage};
use extract::{Clipping, Dataset, Input, NO_PROGRESS, Progress, Purpose};
use learn_core::{Code, Facts, Finding, Provenance, Skipped, tidied};
use model::{Course, Decisions, Trained};
use recipe::Extraction;

use crate::error::Error;
use crate::request::PredictRequest;
use crate::trained_model::Model;

/// A model, and what is asked of it.
#[derive(Debug, Clone)]
pub struct Predictor<'a> {
    pub(crate) model: &'a Model,
    pub(crate) request: PredictRequest,
    /// The models that take its place for some speakers, by name.
    pub(crate) personal: BTreeMap<String, Trained>,
    /// Whether noises, overlap and music are listed as skipped. A conversation has its own marks.
    pub(crate) lists_noises: bool,
}

/// What a model says about some inputs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Predicted {
    /// A decision for each row.
    pub decisions: Decisions,
    /// What the user should know of the inputs and the decisions.
    pub findings: Vec<Finding>,
    /// The recordings and windows that were left out.
    pub skipped: Vec<Skipped>,
    /// What is known of each recording, by its id.
    pub recordings: BTreeMap<String, Facts>,
    /// The decision on each window, if `decisions` are their episodes.
    pub(crate) windows: Option<Decisions>,
}

impl Predicted {
    /// The classes over time of each recording that has windows, whether or not those were merged.
    pub fn courses(&self) -> Vec<Course<'_>> {
        self.windows.as_ref().unwrap_or(&self.decisions).courses()
    }

    /// The statistics of each night, by its id. There are none unless the classes are stages of sleep.
    pub fn sleep(&self) -> BTreeMap<&str, SleepStatistics> {
        Course::nights(self.courses(), &self.decisions.classes)
    }
}

impl Model {
    /// Classifies one input in the default way. A [`Predictor`] takes several, and any request.
    pub fn predict(&self, input: &Input) -> Result<Predicted, Error> {
        Predictor::new(self).predict(&[input], NO_PROGRESS)
    }

    /// Skips the recordings that are plainly in another unit. Fails on any, unless it `may_skip` and has others.
    pub(crate) fn leave_out_other_units(
        &self,
        decisions: &mut Decisions,
        provenance: &mut Provenance,
        may_skip: bool,
    ) -> Result<(), Error> {
        let refused = self.trained.in_other_units(decisions, provenance);
        decisions.leave_out(&refused);
        if !refused.is_empty() && (decisions.rows.is_empty() || !may_skip) {
            return Err(Error::OtherUnit(refused));
        }
        provenance.skipped.extend(refused);
        Ok(())
    }

    /// The rows of all `inputs`, in the model's columns.
    pub(crate) fn rows(
        &self,
        inputs: &[&Input],
        cutting: Option<&Clipping>,
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<Dataset, Error> {
        let training = (&self.recipe, self.extraction.as_ref());
        let in_columns = |table| self.trained.in_its_columns(table);
        Ok(extract::rows_of_all(inputs, training, cutting, purpose, in_columns, progress)?)
    }
}

impl<'a> Predictor<'a> {
    /// Takes the default [request](PredictRequest).
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            request: PredictRequest::default(),
            personal: BTreeMap::new(),
            lists_noises: true,
        }
    }

    /// Fails if `request` contradicts itself, or does not suit the model.
    pub fn with(model: &'a Model, request: PredictRequest) -> Result<Self, Error> {
        request.check(false)?;
        request.cutting_for(model)?;
        if request.statistics && !Stage::are_all(&model.trained.classes) {
            return Err(Error::NotSleep);
        }
        if request.abstain.is_some() || request.episodes {
            model.trained.task().check_has_classes("abstaining or merging episodes")?;
        }
        if request.explain {
            model.trained.check_explains()?;
        }
        Ok(Self { request, ..Self::new(model) })
    }

    /// The model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// What is asked of the model.
    pub fn request(&self) -> &PredictRequest {
        &self.request
    }

    /// Classifies the rows of all `inputs`. With several, each id starts with its input's path. The
    /// first input's options say which classes to choose among, and whether to skip bad files.
    pub fn predict(&self, inputs: &[&Input], progress: Progress<'_>) -> Result<Predicted, Error> {
        let Model { recipe, extraction, trained } = self.model;
        let options = &inputs.first().ok_or(extract::Error::NoInput)?.options;
        trained.check_restriction(&options.classes)?;
        let mut dataset = self.rows(inputs, progress)?;
        dataset.note_lacking_modalities(recipe);
        let Dataset { table, mut provenance, .. } = dataset;

        let normalised = recipe.normalised(&table)?;
        let mut decisions = trained.decide(&normalised)?;
        let are_speech = extraction.as_ref().is_some_and(Extraction::takes_audio_clips);
        decisions.note_speakers(&provenance, are_speech && !self.request.one_speaker);
        decisions.decide_personally(&normalised, &self.personal)?;
        provenance.findings.extend(decisions.heed_doubts(&table));
        decisions.restrict(&options.classes)?;
        self.model.leave_out_other_units(&mut decisions, &mut provenance, options.skip_bad)?;
        if let Some(events) = extraction.as_ref().and_then(|extraction| extraction.events()) {
            decisions.note_event_times(events.before, &provenance);
        }

        let mut findings = provenance.notes(&table);
        // These bear only on a score.
        findings.retain(|note| ![Code::AssumedSubjects, Code::MergedNames].contains(&note.code));
        // The rows are named before any are pooled, since a subject's decision leaves them out.
        findings.extend(decisions.unfamiliar());
        if self.request.per_subject {
            findings.extend(decisions.doubts_per_subject());
            decisions = decisions.per_subject();
        }
        if let Some(count) = self.request.average {
            decisions = trained.per_repetitions(&decisions, count)?;
        }
        if let Some(least) = self.request.abstain {
            decisions.abstain_below(least);
        }
        findings.extend(trained.shifts_in(&normalised)?);
        findings.extend(recipe.normalise.notice());
        let mut windows = None;
        if self.request.episodes {
            let episodes = decisions.per_episode();
            windows = Some(std::mem::replace(&mut decisions, episodes));
        }
        if self.request.explain {
            trained.explain(&mut decisions, &normalised, &self.model.channel_names())?;
        }
        Ok(Predicted {
            decisions,
            findings: tidied(findings),
            skipped: provenance.skipped,
            recordings: provenance.recordings,
            windows,
        })
    }

    fn rows(&self, inputs: &[&Input], progress: Progress<'_>) -> Result<Dataset, Error> {
        let cutting = if inputs.iter().any(|input| input.options.speakers.are_told()) {
            self.request.with_speakers()?.cutting_for(self.model)?
        } else {
            self.request.cutting_for(self.model)?
        };
        let mut dataset = self.model.rows(inputs, cutting.as_ref(), Purpose::Predict, progress)?;
        if cutting.as_ref().is_some_and(Clipping::gives_utterances) {
            dataset.note_recordings_without_sound();
        }
        if self.lists_noises {
            dataset.list_what_is_no_utterance();
        }
        if self.request.one_speaker {
            dataset.take_as_one_persons()?;
        }
        Ok(dataset)
    }
}
