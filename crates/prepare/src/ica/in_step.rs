//! Reading channels of one rate in step, as mixing them needs.

use dsp_core::{Error, Multichannel, halt};

/// Makes one pass over the channels at these `positions`. Each block has as many samples of each.
pub(super) fn for_each_block(
    samples: &Multichannel,
    positions: &[usize],
    mut visit: impl FnMut(&[&[f64]]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut reader = samples.open(positions)?;
    let mut pending = vec![Vec::new(); positions.len()];
    while reader.read(&mut pending)? {
        halt::check()?;
        let count = pending.iter().map(Vec::len).min().unwrap_or(0);
        visit(&Vec::from_iter(pending.iter().map(|samples| &samples[..count])))?;
        for samples in &mut pending {
            samples.drain(..count);
        }
    }
    Ok(())
}

/// Adds `factor` times each of `samples` to `sums`.
pub(super) fn add_scaled(sums: &mut [f64], factor: f64, samples: &[f64]) {
    for (sum, sample) in sums.iter_mut().zip(samples) {
        *sum += factor * sample;
    }
}

/// The sum of the channels of a `block`, each times its own one of `weights`.
pub(super) fn mixed(weights: &[f64], block: &[impl AsRef<[f64]>]) -> Vec<f64> {
    let mut sums = vec![0.0; block.first().map_or(0, |first| first.as_ref().len())];
    // Taking four channels at a time saves most of the reading and writing of the sums.
    let (weights_by_four, last_weights) = weights.as_chunks::<4>();
    let (channels_by_four, last_channels) = block.as_chunks::<4>();
    for (weights, channels) in weights_by_four.iter().zip(channels_by_four) {
        let [a, b, c, d] = channels.each_ref().map(AsRef::as_ref);
        for ((((sum, a), b), c), d) in sums.iter_mut().zip(a).zip(b).zip(c).zip(d) {
            *sum += weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d;
        }
    }
    for (&weight, samples) in last_weights.iter().zip(last_channels) {
        add_scaled(&mut sums, weight, samples.as_ref());
    }
    sums
}
