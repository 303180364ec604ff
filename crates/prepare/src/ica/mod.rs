//! Removing blinks, or what a reference channel shows, by independent component analysis.

mod blinks;
mod decomposition;
mod excerpts;
mod eyes;
mod in_step;
mod judge;
mod reference;
mod removal;

pub use decomposition::{Component, Decomposition, Verdict};
use dsp_core::{ChannelInfo, Error as SignalError, Multichannel};
pub(crate) use excerpts::Stretches;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::electrode::is_eog_name;

/// Which independent components count as artefacts. By default, those that hold blinks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IcaSettings {
    /// The channels that are nearest to the eyes. If there are none, they are told by their types and
    /// names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub eyes: Vec<String>,
    /// The name of a channel that shows the artefacts. If one is given, whatever follows it is removed,
    /// blink or not.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reference: String,
    /// The least absolute correlation with an eye's channel, or with the reference, that an artefact has.
    pub threshold: f64,
}

impl Default for IcaSettings {
    fn default() -> Self {
        Self { eyes: Vec::new(), reference: String::new(), threshold: 0.5 }
    }
}

impl IcaSettings {
    /// Whether it looks for blinks, and not for what a reference shows.
    pub fn finds_blinks(&self) -> bool {
        self.reference.is_empty()
    }

    pub(crate) fn named_channels(&self) -> &[String] {
        if self.finds_blinks() { &self.eyes } else { std::slice::from_ref(&self.reference) }
    }

    pub(crate) fn check(&self) -> Result<(), SignalError> {
        let is_share = self.threshold > 0.0 && self.threshold <= 1.0;
        SignalError::require(is_share, "threshold", self.threshold, "above 0 and at most 1")?;
        let has_one_rule = self.finds_blinks() || self.eyes.is_empty();
        SignalError::require(has_one_rule, "reference", &self.reference, "unset beside `eyes`")
    }

    /// The positions of the channels that the step leaves. Fails if it cannot work on `channels`.
    pub(crate) fn kept(&self, channels: &[ChannelInfo]) -> Result<Vec<usize>, SignalError> {
        let mut kept = Vec::from_iter(0..channels.len());
        if !self.finds_blinks() {
            kept.remove(reference::find(&self.reference, channels)?);
            return Ok(kept);
        }
        eyes::listed(&self.eyes, channels)?;
        // A saved model knows its channels by name alone, so their stated types cannot count here.
        if !channels.iter().all(|channel| is_eog_name(&channel.name)) {
            kept.retain(|&position| !is_eog_name(&channels[position].name));
        }
        Ok(kept)
    }

    /// Finds and judges the components of one unbroken stretch.
    pub(crate) fn decompose(&self, samples: &Multichannel) -> Result<Decomposition, Error> {
        if !self.finds_blinks() {
            return reference::decompose(&self.reference, self.threshold, samples);
        }
        let each = &mut std::iter::once(Ok(samples.clone()));
        self.find_blinks(Stretches {
            channels: samples.channels(),
            seconds: samples.seconds()?,
            each,
        })
    }

    /// Finds one set of components for all the stretches of a recording, and judges which are blinks.
    pub(crate) fn find_blinks(&self, stretches: Stretches<'_>) -> Result<Decomposition, Error> {
        blinks::decompose(&self.eyes, self.threshold, stretches)
    }

    /// The channels that the step leaves, without the components that `found` marks.
    pub(crate) fn remove(
        &self,
        found: &Decomposition,
        samples: &Multichannel,
    ) -> Result<Multichannel, Error> {
        Ok(removal::without_artefacts(samples, found, self.kept(samples.channels())?)?)
    }
}
