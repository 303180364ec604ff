//! The part of a recording in which blinks are sought: a bounded one, without the drift.

use dsp_core::{ChannelInfo, Error as SignalError, Filter, Multichannel};
use rayon::prelude::*;

use super::in_step;
use crate::Error;

/// Neighbouring samples are averaged for as long as that leaves this rate, in Hz.
const LEAST_RATE: f64 = 100.0;
/// Drift is large and is no fixed mixture of sources, so it would use up the components. This edge,
/// in Hz, is the one that MNE recommends.
const DRIFT_HZ: f64 = 1.0;
/// The length of an excerpt, in seconds, where its stretch allows.
const EXCERPT_SECONDS: f64 = 20.0;
/// A shorter one would be little but the filter's edges.
const LEAST_SECONDS: f64 = 1.0;
/// About this many samples of each channel are kept at most, which is over six minutes.
const MOST_SAMPLES: f64 = 80_000.0;

/// The unbroken stretches of one recording.
pub(crate) struct Stretches<'a> {
    /// The channels that each has.
    pub(crate) channels: &'a [ChannelInfo],
    /// How long they last together.
    pub(crate) seconds: f64,
    /// The stretches, each made only when it is due.
    pub(crate) each: &'a mut dyn Iterator<Item = Result<Multichannel, Error>>,
}

/// Evenly spread excerpts of some channels, end to end.
pub(super) struct Excerpts {
    pub(super) channels: Vec<Vec<f64>>,
    pub(super) rate: f64,
}

impl Excerpts {
    /// Takes excerpts of the channels at `positions`, all of which have this `rate`.
    pub(super) fn of(
        stretches: Stretches<'_>,
        positions: &[usize],
        rate: f64,
    ) -> Result<Self, Error> {
        let averaged = (rate / LEAST_RATE).floor().max(1.0);
        let mut taker = Taker {
            taken: Self { channels: vec![Vec::new(); positions.len()], rate: rate / averaged },
            averaged: averaged as usize,
            high_pass: Filter::butterworth(2, Some(DRIFT_HZ), None, rate / averaged)?,
            share: MOST_SAMPLES * averaged / (stretches.seconds * rate),
            offered: 0,
        };
        let expected = (stretches.seconds * taker.taken.rate).min(MOST_SAMPLES) as usize;
        taker.taken.channels.iter_mut().for_each(|samples| samples.reserve(expected));
        let length = (EXCERPT_SECONDS * rate) as usize;
        for stretch in stretches.each {
            let mut waiting = vec![Vec::new(); positions.len()];
            in_step::for_each_block(&stretch?, positions, |block| {
                for (waiting, samples) in waiting.iter_mut().zip(block) {
                    waiting.extend_from_slice(samples);
                }
                while waiting[0].len() >= length {
                    taker.offer(&mut waiting, length)?;
                }
                Ok(())
            })?;
            let rest = waiting[0].len();
            if rest as f64 >= LEAST_SECONDS * rate {
                taker.offer(&mut waiting, rest)?;
            }
        }
        Ok(taker.taken)
    }

    /// The number of samples in each channel.
    pub(super) fn len(&self) -> usize {
        self.channels.first().map_or(0, Vec::len)
    }
}

struct Taker {
    taken: Excerpts,
    /// This many samples become one.
    averaged: usize,
    high_pass: Filter,
    /// The share of the recording that there is room for.
    share: f64,
    /// The samples that have been offered so far, after averaging.
    offered: usize,
}

impl Taker {
    /// Removes the first `count` samples of each channel, and keeps them if an excerpt is due.
    fn offer(&mut self, waiting: &mut [Vec<f64>], count: usize) -> Result<(), SignalError> {
        if self.taken.len() as f64 <= self.share * self.offered as f64 {
            let take = |(taken, samples): (&mut Vec<f64>, &Vec<f64>)| {
                // Counting from the first sample leaves exact zeros of a flat channel.
                let mean = |run: &[f64]| {
                    run.iter().map(|sample| sample - samples[0]).sum::<f64>() / run.len() as f64
                };
                let means = Vec::from_iter(samples[..count].chunks_exact(self.averaged).map(mean));
                taken.extend(self.high_pass.zero_phase(&means)?);
                Ok::<(), SignalError>(())
            };
            self.taken.channels.par_iter_mut().zip(&*waiting).try_for_each(take)?;
        }
        self.offered += count / self.averaged;
        for samples in waiting {
            samples.drain(..count);
        }
        Ok(())
    }
}
