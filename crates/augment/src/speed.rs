//! Playing a clip faster or slower, which moves its pitch and formants as another speaker would.

use dsp_core::{Error, Multichannel, Resampler, Stage};
use rand::Rng;

/// The most by which the length changes, in percent.
pub(crate) fn most_percent(strength: f64) -> u32 {
    (15.0 * strength).ceil() as u32
}

/// The clip with its length changed by half to all of the most. A recording too long to hold stays
/// as it is.
pub(crate) fn replayed(
    samples: &Multichannel,
    strength: f64,
    rng: &mut impl Rng,
) -> Result<Multichannel, Error> {
    let samples = samples.clone().held_if_short()?;
    if !samples.is_held() {
        return Ok(samples);
    }
    let most = most_percent(strength);
    let change = rng.gen_range(most.div_ceil(2)..=most);
    let percent = if rng.gen_bool(0.5) { 100 + change } else { 100 - change };
    let mut channels = Vec::new();
    for signal in samples.signals()?.iter() {
        channels.push(Resampler::new(100.0, percent.into())?.run(signal.samples())?);
    }
    Multichannel::held(samples.channels().clone(), channels)
}
