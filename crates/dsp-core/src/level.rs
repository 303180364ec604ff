//! Working in a channel's own deviations, so that a step does the same in any unit.

use std::sync::Arc;

use crate::{Error, Multichannel, Stage, dot, mean};

/// A channel's mean and standard deviation.
#[derive(Debug, Clone, Copy)]
pub struct Level {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub deviation: f64,
}

impl Level {
    /// Measures each channel in one pass.
    pub fn of_each_channel(samples: &Multichannel) -> Result<Vec<Self>, Error> {
        let mut moments = vec![Moments::default(); samples.channels().len()];
        samples.for_each_block(|block| {
            for (moments, samples) in moments.iter_mut().zip(block) {
                moments.add(samples);
            }
        })?;
        let levels = Vec::from_iter(moments.iter().map(Moments::level));
        let are_finite = levels.iter().all(|level| level.deviation.is_finite());
        if are_finite { Ok(levels) } else { Err(Error::OutOfRange) }
    }

    /// `stage`, which expects a mean of 0 and a deviation of 1, for a channel at this level.
    pub fn around(self, stage: Box<dyn Stage>) -> Box<dyn Stage> {
        Box::new(AtLevel { level: self, stage })
    }
}

/// `samples`, at this many dB over a root mean square of 1.
pub fn scaled(samples: Vec<f64>, decibels: f64) -> Arc<[f64]> {
    let level = (dot(&samples, &samples) / samples.len() as f64).sqrt();
    let factor = crate::amplitude_of(decibels) / level.max(f64::MIN_POSITIVE.sqrt());
    samples.iter().map(|sample| factor * sample).collect()
}

/// A stage that adds `noise` times `factor`, over and over.
pub fn looped(noise: Arc<[f64]>, factor: f64) -> Box<dyn Stage> {
    // It starts at the second sample, and saved models depend on that.
    Box::new(Looped { position: 1 % noise.len().max(1), noise, factor })
}

struct Looped {
    noise: Arc<[f64]>,
    factor: f64,
    /// The place in the noise of the next sample.
    position: usize,
}

impl Stage for Looped {
    fn push(&mut self, mut samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        Error::require(!self.noise.is_empty(), "the noise", "empty", "at least one sample")?;
        while !samples.is_empty() {
            let noise = &self.noise[self.position..];
            let (run, rest) = samples.split_at(noise.len().min(samples.len()));
            out.extend(run.iter().zip(noise).map(|(sample, noise)| sample + self.factor * noise));
            self.position = (self.position + run.len()) % self.noise.len();
            samples = rest;
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from that mean.
    squares: f64,
}

impl Moments {
    /// Chan's way to join two sets' moments, in which an offset costs no precision.
    fn add(&mut self, samples: &[f64]) {
        if samples.is_empty() {
            return;
        }
        let centre = mean(samples);
        let centred = Vec::from_iter(samples.iter().map(|sample| sample - centre));
        let shift = centre - self.mean;
        let share = samples.len() as f64 / (self.count + samples.len() as f64);
        self.squares += dot(&centred, &centred) + shift * shift * self.count * share;
        self.mean += shift * share;
        self.count += samples.len() as f64;
    }

    fn level(&self) -> Level {
        Level { mean: self.mean, deviation: (self.squares / self.count.max(1.0)).sqrt() }
    }
}

struct AtLevel {
    level: Level,
    stage: Box<dyn Stage>,
}

impl AtLevel {
    fn restore(&self, results: &mut [f64]) {
        for result in results {
            *result = self.level.mean + self.level.deviation * *result;
        }
    }
}

impl Stage for AtLevel {
    fn push(&mut self, samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        let Level { mean, deviation } = self.level;
        // A flat channel stays flat.
        let scale = if deviation.is_normal() { deviation.recip() } else { 0.0 };
        let standard = Vec::from_iter(samples.iter().map(|sample| (sample - mean) * scale));
        let start = out.len();
        self.stage.push(&standard, out)?;
        self.restore(&mut out[start..]);
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        let start = out.len();
        self.stage.finish(out)?;
        self.restore(&mut out[start..]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_starts_at_its_second_sample_and_wraps_wherever_blocks_end() {
        for block in [1, 2, 3, 8] {
            let mut stage = looped([1.0, 2.0, 3.0].into(), 10.0);
            let mut out = Vec::new();
            for samples in [0.5; 8].chunks(block) {
                stage.push(samples, &mut out).unwrap();
            }
            assert_eq!(out, [20.5, 30.5, 10.5, 20.5, 30.5, 10.5, 20.5, 30.5]);
        }
    }
}
