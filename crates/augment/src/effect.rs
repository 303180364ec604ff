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
                Box::new(EachSample(move |sample: f64| height * (sample / height).tanh()))
            }
            Self::Quantise(step) => Box::new(EachSample(move |sample: f64| {
                let root = (sample.abs().sqrt() / step).round() * step;
                (root * root).copysign(sample)
            })),
            Self::Follow { decay, knee, power, most } => {
                let mut envelope = f64::EPSILON;
                Box::new(EachSample(move |sample: f64| {
                    envelope = (envelope * decay).max(sample.abs()).max(f64::EPSILON);
                    sample * (envelope / knee).powf(power).min(most)
                }))
            }
        }
    }
}
