//! Removing what a reference channel shows, by independent component analysis.

use std::sync::Arc;

use dsp_core::statistics::correlation;
use dsp_core::{BlockReader, BlockSource, ChannelInfo, Error as SignalError, Multichannel};
use learn_core::{Fit, Training, Transform};
use ndarray::{Array1, Array2, ArrayView1, Axis};
use reduce::{Ica, Unmixing};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The sources are found from at most this many evenly spaced samples.
const FITTED_SAMPLES: usize = 60_000;

/// Which independent components count as artefacts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IcaSettings {
    /// The name of the channel that shows the artefacts.
    pub reference: String,
    /// The least absolute correlation with it that marks one.
    pub threshold: f64,
}

impl Default for IcaSettings {
    fn default() -> Self {
        Self { reference: String::new(), threshold: 0.5 }
    }
}

impl IcaSettings {
    pub(crate) fn check(&self) -> Result<(), SignalError> {
        let is_share = self.threshold > 0.0 && self.threshold <= 1.0;
        SignalError::require(is_share, "threshold", self.threshold, "above 0 and at most 1")?;
        SignalError::require(!self.reference.is_empty(), "reference", "unset", "a channel's name")
    }

    /// The reference's position. Fails unless the other channels can be cleaned by it.
    pub(crate) fn find_reference(&self, channels: &[ChannelInfo]) -> Result<usize, SignalError> {
        let names: Vec<&str> = channels.iter().map(|channel| &*channel.name).collect();
        let position = names.iter().position(|name| name.eq_ignore_ascii_case(&self.reference));
        let position = position.ok_or_else(|| SignalError::Setting {
            name: "reference",
            value: format!("`{}`", self.reference),
            allowed: format!("one of {}", names.join(", ")),
        })?;
        let enough = "at least two besides the reference";
        SignalError::require(names.len() > 2, "the number of channels", names.len(), enough)?;
        for &ChannelInfo { rate, .. } in channels {
            let is_alike = rate == channels[position].rate;
            SignalError::require(is_alike, "a channel's rate", rate, "the reference's")?;
        }
        Ok(position)
    }

    pub(crate) fn remove_artefacts(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let reference = self.find_reference(samples.channels())?;
        let lengths = samples.lengths()?;
        let length = lengths[reference];
        for &channel_length in &lengths {
            SignalError::require(
                channel_length == length,
                "a channel's length",
                channel_length,
                "the reference's",
            )?;
        }
        let mut sampled = every_nth(samples, length.div_ceil(FITTED_SAMPLES).max(1))?;
        let guide = sampled.remove(reference);
        let training = Training::unlabelled(as_rows(&sampled, guide.len()))?;
        let unmixing = Ica::default().fit(&training)?;
        let is_artefact = |source: ArrayView1<'_, f64>| {
            f64::from(correlation(&source.to_vec(), &guide).abs() >= self.threshold)
        };
        let artefacts = unmixing.transform(training.values())?.map_axis(Axis(0), is_artefact);

        let mut channels = samples.channels().to_vec();
        channels.remove(reference);
        let cleaned = Cleaned {
            input: samples.clone(),
            others: (0..lengths.len()).filter(|&channel| channel != reference).collect(),
            length,
            unmixing,
            artefacts,
        };
        Ok(Multichannel::streamed(channels, Arc::new(cleaned)).held_if_short()?)
    }
}

/// The first sample of each channel, and every `step`th after it.
fn every_nth(samples: &Multichannel, step: usize) -> Result<Vec<Vec<f64>>, SignalError> {
    let mut sampled = vec![Vec::new(); samples.channels().len()];
    let mut seen = vec![0; sampled.len()];
    samples.for_each_block(|block| {
        for ((sampled, seen), samples) in sampled.iter_mut().zip(&mut seen).zip(block) {
            let next = sampled.len() * step - *seen;
            sampled.extend(samples.iter().skip(next).step_by(step));
            *seen += samples.len();
        }
    })?;
    Ok(sampled)
}

/// The first `count` samples, with a column for each channel.
fn as_rows(channels: &[Vec<f64>], count: usize) -> Array2<f64> {
    Array2::from_shape_fn((count, channels.len()), |(row, channel)| channels[channel][row])
}

struct Cleaned {
    input: Multichannel,
    /// The positions of the input's channels other than the reference.
    others: Vec<usize>,
    length: usize,
    unmixing: Unmixing,
    /// For each source, 1 if it is an artefact and else 0.
    artefacts: Array1<f64>,
}

impl BlockSource for Cleaned {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, SignalError> {
        Ok(Box::new(CleanedReader {
            input: self.input.open(&self.others)?,
            pending: vec![Vec::new(); self.others.len()],
            channels: channels.to_vec(),
            cleaned: self,
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some(vec![self.length; self.others.len()])
    }
}

struct CleanedReader {
    cleaned: Arc<Cleaned>,
    input: Box<dyn BlockReader>,
    /// Samples that wait for the other channels to catch up.
    pending: Vec<Vec<f64>>,
    channels: Vec<usize>,
}

impl BlockReader for CleanedReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, SignalError> {
        if !self.input.read(&mut self.pending)? {
            return Ok(false);
        }
        let count = self.pending.iter().map(Vec::len).min().unwrap_or(0);
        let rows = as_rows(&self.pending, count);
        for samples in &mut self.pending {
            samples.drain(..count);
        }
        let Cleaned { unmixing, artefacts, .. } = &*self.cleaned;
        let sources = unmixing.transform(rows.view()).map_err(SignalError::of_source)?;
        let rest = rows - (sources * artefacts).dot(&unmixing.mixing().t());
        for (&channel, out) in self.channels.iter().zip(out) {
            out.extend(rest.column(channel));
        }
        Ok(true)
    }
}
