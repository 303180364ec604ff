//! How to read an input, and what its rows are for.

use std::path::PathBuf;

use corpus::{ChannelName, Pattern, Reading, Target};
use learn_core::{Bins, Task};
use prepare::{ChannelChoice, ChannelRequest};
use recipe::model::Trained;
use store::Shard;

use crate::Speakers;

/// How to read an input.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Where labels and subjects stand in the paths.
    pub pattern: Option<Pattern>,
    /// The classes to keep, or for a prediction to choose among. If empty, all are.
    pub classes: Vec<String>,
    /// The column of a manifest or a table that holds the labels. If unset, it is `label` or the like.
    pub target: Option<Target>,
    /// What the labels are. If unset, [they say](learn_core::Categories::task).
    pub task: Option<Task>,
    /// How to make classes of labels that are numbers.
    pub bins: Option<Bins>,
    /// The channels to use, in place of the recipe's.
    pub channels: Vec<ChannelName>,
    /// The rate of files that state none.
    pub rate: Option<f64>,
    /// The rate to work at, in place of the recipe's.
    pub resample: Option<f64>,
    /// Whether to accept recordings below the working rate, though they lack its upper band.
    pub allow_upsample: bool,
    /// Whether to go on without the recordings that cannot be used.
    pub skip_bad: bool,
    /// A folder in which each recording's features are kept, and looked for.
    pub cache: Option<PathBuf>,
    /// The file that holds this code, if it is not the running program. The cache is keyed by it.
    pub library: Option<PathBuf>,
    /// The part of the corpus to extract. Settings are still resolved from all of it.
    pub shard: Option<Shard>,
    /// Whether a table that is extracted to be saved holds the recipe's degraded copies. A shard always does.
    pub saves_copies: bool,
    /// Whether a table that is extracted to be saved has a row for each utterance. Turns or voices imply that.
    pub utterances: bool,
    /// How to tell who speaks.
    pub speakers: Speakers,
}

/// What rows are wanted for, which decides what their labels do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The rows will be saved or looked at. Labels are used where there are any.
    Describe,
    /// The rows will be learnt from, so each needs a label.
    Learn,
    /// The rows will be classified, so no label may choose or place them.
    Predict,
}

impl Options {
    /// These options, for rows whose labels `model` is to be given. They are in the column that it was trained on, unless
    /// another is named.
    pub fn for_model(self, model: &Trained) -> Self {
        let of_model =
            model.trained_on.target.clone().map(|name| Target { name, is_a_models: true });
        Self { target: self.target.or(of_model), ..self }
    }

    /// Fails if a rate is not above 0, or the options contradict each other.
    pub(crate) fn check(&self) -> Result<(), learn_core::Error> {
        for (name, rate) in [("the rate", self.rate), ("the rate to work at", self.resample)] {
            learn_core::Error::require_positive(name, rate.unwrap_or(1.0))?;
        }
        let is_contradiction = self.bins.is_some() && self.task == Some(Task::Numbers);
        learn_core::Error::require(
            !is_contradiction,
            "the task",
            "numbers",
            "classes, since bins make those",
        )
    }
    pub(crate) fn reading(&self) -> Reading {
        Reading {
            rate: self.rate,
            channels: self.channels.clone(),
            bins: self.bins.clone(),
            target: self.target.clone(),
        }
    }

    /// Whether a table is to have a row for each utterance.
    pub(crate) fn cuts_utterances(&self) -> bool {
        self.utterances || self.speakers.are_told()
    }

    /// A recipe's `request`, with any channels and working rate that are set here.
    pub fn applied_to(&self, request: &ChannelRequest) -> ChannelRequest {
        let mut request =
            ChannelRequest { rate: self.resample.or(request.rate), ..request.clone() };
        // Where audio is cut by who speaks, channels are speakers, and not columns.
        let names_speakers = self.cuts_utterances() && request.channels == ChannelChoice::default();
        if !self.channels.is_empty() && !names_speakers {
            request.optional.clear();
            request.channels = ChannelChoice::Named(
                self.channels.iter().map(|channel| channel.ours.clone()).collect(),
            );
        }
        request
    }

    /// The classes whose rows are wanted. If there are none, all are.
    pub fn classes_for(&self, purpose: Purpose) -> &[String] {
        if purpose == Purpose::Predict { &[] } else { &self.classes }
    }
}
