//! What a prediction is asked for, and whether the model can give it.

use std::path::PathBuf;

use extract::Clipping;
use prepare::{Cutting, SlidingWindows};
use recipe::Extraction;
use serde::Deserialize;

use crate::error::Error;
use crate::trained_model::Model;

/// What to classify, and how to sum the decisions up. The command and Python both fill this in.
///
/// By default each recording is classified whole, or in the model's own segments. With a model of
/// speech, audio that is far longer than the training clips, or has a person on each channel, is
/// classified utterance by utterance.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictRequest {
    /// Whether to classify each utterance, or each recording whole. If unset, the length decides.
    pub utterances: Option<bool>,
    /// Whether to classify window by window. A model with segments keeps those.
    pub timeline: bool,
    /// The length of a timeline's windows, in seconds. If unset, that of the median training recording.
    pub window: Option<f64>,
    /// The seconds from one window to the next. If unset, the step is half a window.
    pub step: Option<f64>,
    /// Whether per-speaker normalisation takes all the input as one person's.
    pub one_speaker: bool,
    /// Whether to give one decision for each subject, in place of one for each row.
    pub per_subject: bool,
    /// Whether to give one decision for each run of windows or utterances that have one class.
    pub episodes: bool,
    /// If set, a model with cues takes every cue, and gives one decision for this many repetitions of each.
    pub average: Option<usize>,
    /// Whether the statistics of each night's sleep are what is wanted.
    pub statistics: bool,
    /// If set, a decision gets no class if it is unfamiliar, or its class is less probable than this.
    pub abstain: Option<f64>,
    /// Whether each decision says which features and channels moved it.
    pub explain: bool,
    /// The folder in which the caller will save each utterance.
    pub save_utterances: Option<PathBuf>,
}

/// Something that can be asked for: what messages call it, and whether it was.
type Wish = (&'static str, bool);

pub(crate) fn refuse_together((name, is_asked): Wish, others: &[Wish]) -> Result<(), Error> {
    match others.iter().find(|(_, is_asked_too)| is_asked && *is_asked_too) {
        Some((other, _)) => Err(Error::Conflict(name, other)),
        None => Ok(()),
    }
}

impl PredictRequest {
    fn wants_timeline(&self) -> bool {
        self.timeline || self.window.is_some() || self.step.is_some()
    }

    /// Fails if it contradicts itself, or if it `is_live` and asks for what only a whole recording has.
    pub(crate) fn check(&self, is_live: bool) -> Result<(), Error> {
        self.abstain.map(learn_core::check_abstaining).transpose()?;
        let utterances = ("classifying utterances", self.utterances == Some(true));
        let whole = ("classifying recordings whole", self.utterances == Some(false));
        let timeline = ("a timeline", self.wants_timeline());
        let per_subject = ("one decision for each subject", self.per_subject);
        let episodes = ("merging episodes", self.episodes);
        let statistics = ("giving statistics of sleep", self.statistics);
        let saving = ("saving utterances", self.save_utterances.is_some());
        refuse_together(timeline, &[utterances, whole])?;
        refuse_together(episodes, &[per_subject, whole])?;
        refuse_together(
            ("averaging repetitions", self.average.is_some()),
            &[per_subject, episodes, timeline, utterances],
        )?;
        refuse_together(statistics, &[per_subject, ("explaining", self.explain)])?;
        refuse_together(saving, &[whole, timeline, per_subject, episodes])?;
        refuse_together(
            ("a live signal", is_live),
            &[whole, per_subject, episodes, statistics, saving],
        )
    }

    /// How to cut recordings for `model`. Gives `None` if the model's own cutting serves.
    pub(crate) fn cutting_for(&self, model: &Model) -> Result<Option<Clipping>, Error> {
        if self.wants_timeline() {
            return Ok(self.timeline_for(model)?.map(Clipping::from));
        }
        let extraction = model.extraction.as_ref();
        if self.average.is_some() {
            return Ok(Some(Clipping::around_every_cue(extraction)?));
        }
        let clip_seconds = model.trained.trained_on.median_seconds;
        if self.utterances == Some(true) || self.save_utterances.is_some() {
            if !extraction.is_some_and(Extraction::takes_audio_clips) {
                return Err(Error::NoUtterances);
            }
            return Ok(Some(Clipping::utterances(clip_seconds.unwrap_or(0.0))));
        }
        let clip_seconds =
            clip_seconds.filter(|_| extraction.is_some_and(Extraction::hears_speech));
        let is_whole = self.utterances == Some(false);
        Ok(clip_seconds.map(if is_whole { Clipping::whole } else { Clipping::by_length }))
    }

    /// The same request, for input whose turns or voices are given. Those imply utterances.
    pub(crate) fn with_speakers(&self) -> Result<Self, Error> {
        let request = Self { utterances: self.utterances.or(Some(true)), ..self.clone() };
        let whole = ("classifying recordings whole", request.utterances == Some(false));
        let timeline = ("a timeline", self.wants_timeline());
        refuse_together(("turns or voices", true), &[whole, timeline])?;
        Ok(request)
    }

    pub(crate) fn timeline_for(&self, model: &Model) -> Result<Option<Cutting>, Error> {
        let has_segments =
            model.extraction.as_ref().is_some_and(|all| all.lead().plan.cutting != Cutting::Whole);
        if has_segments {
            return if self.window.or(self.step).is_some() {
                Err(Error::OwnWindows)
            } else {
                Ok(None)
            };
        }
        let window =
            self.window.or(model.trained.trained_on.median_seconds).ok_or(Error::NoWindow)?;
        let windows = SlidingWindows { window, step: self.step.unwrap_or(window / 2.0) };
        learn_core::Error::require_positive("the window", windows.window)?;
        learn_core::Error::require_positive("the step", windows.step)?;
        if windows.step > window {
            return Err(Error::Gaps(windows));
        }
        Ok(Some(Cutting::Timeline(windows)))
    }
}
