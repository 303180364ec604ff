//! A span of time out of a [`Multichannel`].

use std::ops::Range;
use std::sync::Arc;

use super::{BlockReader, BlockSource, Multichannel, Storage};
use crate::Error;

impl Multichannel {
    /// The samples within `seconds`, which may run past the end. Only those are read, where the
    /// source can skip.
    pub fn part(&self, seconds: Range<f64>) -> Result<Self, Error> {
        if seconds == (0.0..f64::INFINITY) {
            return Ok(self.clone());
        }
        let sample_range = |rate: f64| {
            let first = (seconds.start * rate).round() as usize;
            first..((seconds.end * rate).round() as usize).max(first)
        };
        let ranges: Vec<_> = self.channels.iter().map(|info| sample_range(info.rate)).collect();
        if let Storage::Held(signals) = &self.samples {
            let parts = signals.iter().zip(&ranges).map(|(signal, range)| {
                signal.samples()[clipped(range, signal.samples().len())].to_vec()
            });
            return Self::held(self.channels.clone(), parts.collect());
        }
        let source = PartSource { whole: self.clone(), start: seconds.start, ranges };
        Self::streamed(self.channels.clone(), Arc::new(source)).held_if_short()
    }
}

fn clipped(range: &Range<usize>, length: usize) -> Range<usize> {
    range.start.min(length)..range.end.min(length)
}

struct PartSource {
    whole: Multichannel,
    start: f64,
    /// The samples to keep of each channel.
    ranges: Vec<Range<usize>>,
}

impl BlockSource for PartSource {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        let mut input = self.whole.open(channels)?;
        let skipped_seconds = input.skip(self.start)?;
        let still_wanted = |&channel: &usize| {
            let skipped = (skipped_seconds * self.whole.channels[channel].rate).round() as usize;
            let range = &self.ranges[channel];
            range.start.saturating_sub(skipped)..range.end.saturating_sub(skipped)
        };
        Ok(Box::new(PartReader { input, wanted: channels.iter().map(still_wanted).collect() }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let whole = self.ranges.iter().zip(self.whole.known_lengths()?);
        Some(whole.map(|(range, length)| clipped(range, length).len()).collect())
    }
}

struct PartReader {
    input: Box<dyn BlockReader>,
    /// The samples to keep of each channel, counted from the next that `input` gives.
    wanted: Vec<Range<usize>>,
}

impl BlockReader for PartReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        let mut block = vec![Vec::new(); out.len()];
        if self.wanted.iter().all(Range::is_empty) || !self.input.read(&mut block)? {
            return Ok(false);
        }
        for ((wanted, samples), out) in self.wanted.iter_mut().zip(block).zip(out) {
            let count = samples.len();
            out.extend_from_slice(&samples[clipped(wanted, count)]);
            *wanted = wanted.start.saturating_sub(count)..wanted.end.saturating_sub(count);
        }
        Ok(true)
    }
}
