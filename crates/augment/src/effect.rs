//! The few operations that all degradations come down to.

use std::sync::Arc;

use dsp_core::{Convolver, EachSample, Stage};

use dsp_core::level::looped;

/// What is done to one channel, whose mean is 0 and whose deviation is 1.
pub(crate) enum Effect {
    Scale(f64),
    /// Adds these samples, over and over.
    Add(Arc<[f64]>),
    Filter(Convolver),
    /// Cuts the peaks off at this height.
    Clip(f64),
    /// Bends the peaks towards this height.
    Saturate(f64),
    /// Rounds the square root of each sample's size to a multiple of this step.
    Quantise(f64),
    /// Multiplies by (envelope / `knee`)^`power`, but by at most `most`. The envelope rises at
    /// once, and falls by the factor `decay` with each sample.
    Follow {
        decay: f64,
        knee: f64,
        power: f64,
        most: f64,
    },
}

impl Effect {
    /// A stage for one pass over the channel.
    pub(crate) fn stage(&self) -> Box<dyn Stage> {
        match *self {
            Self::Scale(factor) => Box::new(EachSample(move |sample| factor * sample)),
            Self::Add(ref noise) => looped(noise.clone(), 1.0),
            Self::Filter(ref filter) => Box::new(filter.clone()),
            Self::Clip(height) => {
                Box::new(EachSample(move |sample: f64| sample.clamp(-height, height)))
            }
            Self::Saturate(height) => {
                Box::new(EachSample(move |sample: f64| height * tanh(sample / height)))
            }
            Self::Quantise(step) => Box::new(EachSample(move |sample: f64| {
                let root = (sample.abs().sqrt() / step).round() * step;
                (root * root).copysign(sample)
            })),
            Self::Follow { decay, knee, power, most } => {
                let gain_at = move |envelope: f64| (envelope / knee).powf(power);
                // While the envelope falls, the gain changes by a steady factor, and needs no power.
                let gain_step = decay.powf(power);
                let mut envelope = f64::EPSILON;
                let mut gain = gain_at(envelope);
                Box::new(EachSample(move |sample: f64| {
                    envelope *= decay;
                    gain *= gain_step;
                    let size = sample.abs().max(f64::EPSILON);
                    if size > envelope {
                        envelope = size;
                        gain = gain_at(size);
                    }
                    sample * gain.min(most)
                }))
            }
        }
    }
}

/// The hyperbolic tangent. `f64::tanh` is several times slower, for digits near 0 that no signal needs.
fn tanh(x: f64) -> f64 {
    1.0 - 2.0 / ((2.0 * x).exp() + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_following_gain_is_the_envelope_s_power_through_bursts_and_silence() {
        let burst = (0..3000).map(|n| (0.05 * f64::from(n)).sin() * (0.003 * f64::from(n)).cos());
        let samples = Vec::from_iter(burst.clone().chain([0.0; 5000]).chain(burst));
        for (power, most) in [(-0.7, 10.0), (2.5, 1.0)] {
            let mut envelope = f64::EPSILON;
            let by_definition = samples.iter().map(|sample| {
                envelope = (0.99 * envelope).max(sample.abs()).max(f64::EPSILON);
                sample * (envelope / 0.3).powf(power).min(most)
            });
            let effect = Effect::Follow { decay: 0.99, knee: 0.3, power, most };
            let found = effect.stage().run(&samples).unwrap();
            assert!(found.iter().zip(by_definition).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }
}
