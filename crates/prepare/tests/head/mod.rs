//! A made-up EEG whose sources are known.

use std::f64::consts::TAU;

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// The rate of a [`Head`].
pub(crate) const HEAD_RATE: f64 = 128.0;
/// The share of a blink that reaches each channel, from the front to the back.
pub(crate) const BLINK_SPREAD: [f64; 8] = [1.0, 0.9, 0.45, 0.4, 0.2, 0.15, 0.05, 0.03];

/// Eight channels in microvolts, from the front of the head to the back.
#[derive(Debug, Clone)]
pub(crate) struct Head {
    /// Each channel's mixture of seven sources in the brain.
    pub(crate) brain: Vec<Vec<f64>>,
    /// The blinks at the first channel, which come every two to six seconds.
    pub(crate) blinks: Vec<f64>,
}

/// Bell-shaped pulses of this `height`, whose deviation is `width` seconds, at intervals within `apart`.
pub(crate) fn pulses(
    length: usize,
    height: f64,
    width: f64,
    apart: [f64; 2],
    seed: u64,
) -> Vec<f64> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut samples = vec![0.0; length];
    let mut time = 1.0;
    while time * HEAD_RATE < length as f64 {
        let first = ((time - 1.0) * HEAD_RATE) as usize;
        for (n, sample) in samples.iter_mut().enumerate().skip(first).take(2 * HEAD_RATE as usize) {
            *sample += height * (-0.5 * ((n as f64 / HEAD_RATE - time) / width).powi(2)).exp();
        }
        time += rng.gen_range(apart[0]..apart[1]);
    }
    samples
}

impl Head {
    /// One that lasts these `seconds`. Its foremost source is theta that comes in bursts.
    pub(crate) fn new(seconds: usize, seed: u64) -> Self {
        let length = seconds * HEAD_RATE as usize;
        let mut rng = StdRng::seed_from_u64(seed);
        let mut brain = vec![vec![0.0; length]; BLINK_SPREAD.len()];
        for source in 0..7 {
            let bursts = pulses(length, 25.0, 0.4, [2.0, 7.0], rng.r#gen());
            let hertz = 5.0 + source as f64;
            let mut noise = 0.0;
            for (n, burst) in bursts.iter().enumerate() {
                noise = 0.9 * noise + rng.gen_range(-4.0..4.0);
                let value = noise + burst * (TAU * hertz * n as f64 / HEAD_RATE).sin();
                for (channel, samples) in brain.iter_mut().enumerate() {
                    samples[n] +=
                        value * 0.45f64.powf((channel as f64 - 1.1 * source as f64).abs());
                }
            }
        }
        Self { brain, blinks: pulses(length, 200.0, 0.07, [2.0, 6.0], rng.r#gen()) }
    }

    /// The channels, with `source` added to each by its share in `spread`.
    pub(crate) fn with(&self, source: &[f64], spread: [f64; 8]) -> Vec<Vec<f64>> {
        let add = |(brain, share): (&Vec<f64>, f64)| {
            brain.iter().zip(source).map(|(brain, value)| brain + share * value).collect()
        };
        self.brain.iter().zip(spread).map(add).collect()
    }

    /// The channels with the blinks.
    pub(crate) fn blinking(&self) -> Vec<Vec<f64>> {
        self.with(&self.blinks, BLINK_SPREAD)
    }

    /// The power by which `first` differs from the brain's first channel, as a share of the blinks'.
    /// Offsets do not count.
    pub(crate) fn blinks_left(&self, first: &[f64]) -> f64 {
        let variance = |x: &[f64]| {
            let mean = x.iter().sum::<f64>() / x.len() as f64;
            x.iter().map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        assert_eq!(first.len(), self.blinks.len());
        let gaps = Vec::from_iter(first.iter().zip(&self.brain[0]).map(|(a, b)| a - b));
        variance(&gaps) / variance(&self.blinks)
    }
}
