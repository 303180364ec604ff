//! New inputs to decisions.

use std::collections::BTreeMap;

use corpus::{Batch, Progress, Purpose};
use evaluate::SleepStatistics;
use learn_core::{Categories, Code, Facts, FeatureTable, Finding, Provenance, Skipped, tidied};
use model::Decisions;
use prepare::{Cutting, SlidingWindows, Utterances};

use crate::error::Error;
use crate::extraction::Extraction;
use crate::input::Input;
use crate::trained_model::Model;
use recipe::FeatureSet;

/// A model, and how to apply it.
#[derive(Debug, Clone)]
pub struct Predictor<'a> {
    pub(crate) model: &'a Model,
    pub(crate) cutting: Option<Cutting>,
    /// Whether per-speaker normalisation takes all the input as one person's.
    pub one_speaker: bool,
    /// Whether to give one decision for each subject, in place of one for each row.
    pub per_subject: bool,
    /// Whether to give one decision for each run of windows that have one class.
    pub per_episode: bool,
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
}

impl Predicted {
    /// The statistics of each night, by its id. There are none unless the classes are stages of sleep.
    pub fn sleep(&self) -> BTreeMap<&str, SleepStatistics> {
        let nights = self.decisions.episodes().into_iter();
        nights
            .filter_map(|(id, own)| Some((id, SleepStatistics::of(&own, &self.decisions.classes)?)))
            .collect()
    }
}

impl<'a> Predictor<'a> {
    /// Classifies each recording whole, or in the model's own segments. With a model of speech,
    /// audio that is far longer than the training clips is classified utterance by utterance.
    pub fn new(model: &'a Model) -> Self {
        let hears_speech =
            model.extraction.iter().any(|own| own.features.iter().any(FeatureSet::is_for_speech));
        let clip_seconds = model.trained.trained_on.median_seconds.filter(|_| hears_speech);
        let only_over = clip_seconds.map(Utterances::far_longer_than);
        let cutting = only_over.and_then(|limit| utterances_for(model, Some(limit)));
        Self { model, cutting, one_speaker: false, per_subject: false, per_episode: false }
    }

    /// Cuts no recording into utterances, however long it is.
    pub fn whole(self) -> Self {
        Self { cutting: None, ..self }
    }

    /// Finds the speech in each recording, however short it is, and classifies each utterance.
    pub fn with_utterances(self) -> Result<Self, Error> {
        let cutting = utterances_for(self.model, None).ok_or(Error::NoUtterances)?;
        Ok(Self { cutting: Some(cutting), ..self })
    }

    /// Classifies each recording window by window. By default a window is as long as the median
    /// training recording, and the step is half of that. A model with segments keeps those.
    pub fn with_timeline(self, window: Option<f64>, step: Option<f64>) -> Result<Self, Error> {
        if self.model.extraction.as_ref().is_some_and(|own| own.plan.cutting.segments().is_some()) {
            return if window.or(step).is_some() { Err(Error::OwnWindows) } else { Ok(self) };
        }
        let window =
            window.or(self.model.trained.trained_on.median_seconds).ok_or(Error::NoWindow)?;
        let timeline = SlidingWindows { window, step: step.unwrap_or(window / 2.0) };
        if timeline.step > window {
            return Err(Error::Gaps(timeline));
        }
        Ok(Self { cutting: Some(Cutting::Timeline(timeline)), ..self })
    }

    /// Classifies the rows of all `inputs`. With several, each id starts with its input's path. The
    /// first input's options say which classes to choose among, and whether to skip bad files.
    pub fn predict(&self, inputs: &[&Input], progress: Progress<'_>) -> Result<Predicted, Error> {
        let Model { recipe, trained, .. } = self.model;
        let options = &inputs.first().ok_or(corpus::InputError::NoInput)?.options;
        Categories::new(&trained.classes).among(&options.classes)?;
        let (mut table, mut provenance) = self.rows(inputs, Purpose::Predict, progress)?;
        if self.one_speaker {
            let one = Categories::new(vec!["1"; table.ids().len()]);
            table = table.with_subjects(one)?;
        }
        let normalised = recipe.normalise.apply(&table)?;
        let mut decisions = trained.decide(&normalised)?;
        decisions.restrict(&options.classes)?;
        let refused = trained.in_other_units(&decisions, &provenance);
        decisions.leave_out(&refused);
        if !refused.is_empty() && (decisions.rows.is_empty() || !options.skip_bad) {
            return Err(Error::OtherUnit(refused));
        }
        provenance.skipped.extend(refused);
        if let Some(events) = self.model.extraction.as_ref().and_then(Extraction::events) {
            decisions.note_event_times(events.before, &provenance);
        }
        if self.per_subject {
            decisions = decisions.per_subject();
        }

        let mut findings = provenance.notes(&table);
        // These bear only on a score.
        findings.retain(|note| ![Code::AssumedSubjects, Code::MergedNames].contains(&note.code));
        if self.per_subject && table.subjects().is_none() {
            findings.push(Finding::new(
                Code::NoSubjects,
                "No subject is named, so each recording has a decision of its own.",
            ));
        }
        findings.extend(crate::applying::lacking_in(recipe, &table));
        findings.extend(decisions.unfamiliar());
        findings.extend(trained.shifts_in(&normalised)?);
        findings.extend(recipe.normalise.notice());
        if self.per_episode {
            decisions = decisions.per_episode();
        }
        Ok(Predicted {
            decisions,
            findings: tidied(findings),
            skipped: provenance.skipped,
            recordings: provenance.recordings,
        })
    }

    /// The rows of all `inputs`, in the model's columns.
    pub(crate) fn rows(
        &self,
        inputs: &[&Input],
        purpose: Purpose,
        progress: Progress<'_>,
    ) -> Result<(FeatureTable, Provenance), Error> {
        let Model { recipe, extraction, trained, .. } = self.model;
        let options = &inputs.first().ok_or(corpus::InputError::NoInput)?.options;
        let mut featuriser = None;
        for input in inputs {
            if input.recordings().is_none() {
                self.check_takes_tables()?;
            }
            if featuriser.is_none() {
                featuriser = input.plan_like(recipe, extraction.as_ref())?;
            }
        }
        let featuriser = featuriser.map(|featuriser| featuriser.with_cutting(self.cutting.clone()));

        let mut batch = Batch::default();
        for input in inputs {
            let prefix = input.id_prefix(inputs.len());
            match input.rows(featuriser.as_ref(), purpose, progress) {
                Err(Error::Input(error)) => batch.add_failure(&prefix, error)?,
                rows => {
                    let mut rows = rows?.like(extraction.as_ref())?.0;
                    rows.table = trained.in_its_columns(rows.table)?;
                    batch.add(&prefix, rows, &trained.columns)?;
                }
            }
        }
        let (table, provenance) = batch.finish(options.skip_bad)?;
        crate::applying::check_missing(recipe, &table, &provenance)?;
        Ok((table, provenance))
    }

    fn check_takes_tables(&self) -> Result<(), Error> {
        match self.cutting {
            Some(Cutting::Timeline(_)) => Err(Error::NeedsRecordings("a timeline")),
            Some(Cutting::Utterances(Utterances { only_over: None, .. })) => {
                Err(Error::NeedsRecordings("finding utterances"))
            }
            _ => Ok(()),
        }
    }
}

/// Utterances about as long as the model's training clips, if those were whole clips of audio.
pub(crate) fn utterances_for(model: &Model, only_over: Option<f64>) -> Option<Cutting> {
    let plan = &model.extraction.as_ref().filter(|own| own.modalities.is_empty())?.plan;
    let takes_clips =
        plan.cutting.segments().is_none() && plan.channels.rate >= dsp_core::AUDIO_RATE;
    let clip_seconds = model.trained.trained_on.median_seconds.unwrap_or(0.0);
    let longest = Utterances::longest_for(clip_seconds);
    takes_clips.then_some(Cutting::Utterances(Utterances { longest, only_over }))
}
