//! The components that correlate with a reference channel, in the signal just as it is.

use dsp_core::statistics::correlation;
use dsp_core::{ChannelInfo, Error as SignalError, Multichannel};
use learn_core::{Fit, Training, matrix};
use ndarray::Array2;
use reduce::Ica;

use super::decomposition::{Component, Decomposition, Verdict};
use super::in_step;
use crate::Error;

/// The sources are found from at most this many evenly spaced samples.
const FITTED_SAMPLES: usize = 60_000;

/// The position of the `reference`. Fails unless the other channels can be cleaned by it.
pub(super) fn find(reference: &str, channels: &[ChannelInfo]) -> Result<usize, SignalError> {
    let names: Vec<&str> = channels.iter().map(|channel| &*channel.name).collect();
    let position = names.iter().position(|name| name.eq_ignore_ascii_case(reference));
    let position = position.ok_or_else(|| SignalError::Setting {
        name: "reference",
        value: format!("`{reference}`"),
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

pub(super) fn decompose(
    reference: &str,
    threshold: f64,
    samples: &Multichannel,
) -> Result<Decomposition, Error> {
    let channels = samples.channels();
    let reference = find(reference, channels)?;
    let lengths = samples.lengths()?;
    let length = lengths[reference];
    for &other in &lengths {
        SignalError::require(other == length, "a channel's length", other, "the reference's")?;
    }
    let step = length.div_ceil(FITTED_SAMPLES).max(1);
    let mut sampled = every_nth(samples, step)?;
    let guide = sampled.remove(reference);
    let rows = Array2::from_shape_fn((guide.len(), sampled.len()), |(row, at)| sampled[at][row]);
    let training = Training::unlabelled(rows)?;
    let unmixing = Ica::default().fit(&training)?;

    let ChannelInfo { name, rate, .. } = &channels[reference];
    let mut components = Component::all_of(&unmixing, &vec![1.0; sampled.len()]);
    for component in &mut components {
        component.activity = in_step::mixed(&component.weights, &sampled);
        component.nearest.clone_from(name);
        component.correlation = correlation(&component.activity, &guide).abs();
        if component.correlation >= threshold {
            component.verdict = Verdict::FollowsReference;
        }
    }
    let positions = Vec::from_iter((0..channels.len()).filter(|&at| at != reference));
    let mut found = Decomposition {
        components,
        channels: positions.iter().map(|&at| channels[at].name.clone()).collect(),
        guides: vec![name.clone()],
        rate: rate / step as f64,
        converged: unmixing.converged(),
        note: String::new(),
        positions,
        means: Some(matrix::mean(training.values()).to_vec()),
    };
    found.note = found.describe_removal("following").unwrap_or_else(|| {
        format!(
            "`ica` removed nothing, since no component correlates with `{name}` by {threshold}; to \
             have it look for blinks, leave out `reference`"
        )
    });
    Ok(found)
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
