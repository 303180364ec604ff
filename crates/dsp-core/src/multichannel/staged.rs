//! A [`Multichannel`] with each channel pushed through a [`Stage`] of its own.

use std::sync::Arc;

use rayon::prelude::*;

use super::{BlockReader, BlockSource, Multichannel, are_few};
use crate::{ChannelInfo, EachSample, Error, Resampler, Signal, Stage};

/// Makes a new stage for the channel at a position, for each pass.
type MakeStage = dyn Fn(usize) -> Result<Box<dyn Stage>, Error> + Send + Sync;

impl Multichannel {
    /// Each channel after the stage that `make` gives for its position. The stage must keep the
    /// rate and the length.
    pub fn through(
        &self,
        make: impl Fn(usize) -> Result<Box<dyn Stage>, Error> + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        self.staged(self.channels.clone(), Box::new(make))
    }

    /// Each channel at its own one of `rates`.
    pub fn resampled(&self, rates: &[f64]) -> Result<Self, Error> {
        let count = self.channels.len();
        Error::require(rates.len() == count, "the number of rates", rates.len(), count)?;
        let at_rate = |(info, &rate): (&ChannelInfo, &f64)| ChannelInfo { rate, ..info.clone() };
        let outputs: Arc<[ChannelInfo]> = self.channels.iter().zip(rates).map(at_rate).collect();
        if outputs == self.channels {
            return Ok(self.clone());
        }
        let inputs = self.channels.clone();
        let rates = rates.to_vec();
        let make = move |channel: usize| -> Result<Box<dyn Stage>, Error> {
            if inputs[channel].rate == rates[channel] {
                return Ok(Box::new(EachSample(|sample| sample)));
            }
            Ok(Box::new(Resampler::new(inputs[channel].rate, rates[channel])?))
        };
        self.staged(outputs, Box::new(make))
    }

    fn staged(&self, outputs: Arc<[ChannelInfo]>, make: Box<MakeStage>) -> Result<Self, Error> {
        let staged = Staged { input: self.clone(), outputs: outputs.clone(), make };
        // Samples that are held, and will be again, need not be copied into blocks.
        if self.is_held() && are_few(staged.known_lengths()) {
            let signals = self.signals()?;
            let run =
                |(channel, signal): (usize, &Signal)| (staged.make)(channel)?.run(signal.samples());
            let results: Vec<_> = signals.par_iter().enumerate().map(run).collect();
            return Self::held(outputs, results.into_iter().collect::<Result<_, _>>()?);
        }
        Self::streamed(outputs, Arc::new(staged)).held_if_short()
    }
}

struct Staged {
    input: Multichannel,
    outputs: Arc<[ChannelInfo]>,
    make: Box<MakeStage>,
}

impl BlockSource for Staged {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        let stages = channels.iter().map(|&channel| (self.make)(channel));
        Ok(Box::new(StagedReader {
            stages: stages.collect::<Result<_, _>>()?,
            input: self.input.open(channels)?,
            current: vec![Vec::new(); channels.len()],
            next: vec![Vec::new(); channels.len()],
            reads_ahead: !self.input.is_held(),
            state: ReaderState::Reading,
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let mut lengths = self.input.known_lengths()?;
        for (channel, length) in lengths.iter_mut().enumerate() {
            let from = self.input.channels[channel].rate;
            *length = Resampler::output_length(*length, from, self.outputs[channel].rate);
        }
        Some(lengths)
    }
}

enum ReaderState {
    Reading,
    InputEnded,
    Finished,
}

struct StagedReader {
    input: Box<dyn BlockReader>,
    stages: Vec<Box<dyn Stage>>,
    /// The block that is due to go through the stages.
    current: Vec<Vec<f64>>,
    /// The block after it.
    next: Vec<Vec<f64>>,
    /// Whether the input costs enough to be read on another thread while the stages work.
    reads_ahead: bool,
    state: ReaderState,
}

impl StagedReader {
    fn advance(&mut self, out: &mut [Vec<f64>]) -> Result<(), Error> {
        let mut push = || {
            let channels = self.stages.par_iter_mut().zip(&self.current).zip(&mut *out);
            let pushed = channels.map(|((stage, samples), out)| stage.push(samples, out));
            pushed.collect::<Vec<_>>().into_iter().collect::<Result<(), _>>()
        };
        let mut read = || self.input.read(&mut self.next);
        let (pushed, has_more) =
            if self.reads_ahead { rayon::join(push, read) } else { (push(), read()) };
        pushed?;
        if !has_more? {
            self.state = ReaderState::InputEnded;
        }
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.iter_mut().for_each(Vec::clear);
        Ok(())
    }
}

impl BlockReader for StagedReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        match self.state {
            ReaderState::Reading => self.advance(out)?,
            ReaderState::InputEnded => {
                self.state = ReaderState::Finished;
                for (stage, out) in self.stages.iter_mut().zip(out) {
                    stage.finish(out)?;
                }
            }
            ReaderState::Finished => return Ok(false),
        }
        Ok(true)
    }
}
