//! Samples that a biosignal lacks: NaN, an empty cell, or WFDB's mark for an invalid one.

use std::ops::Range;
use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, ChannelInfo};

use crate::Error;

const MAX_STRETCHES: u64 = 1 << 20;

/// For each of the `channels` of `source`, the times at which it lacks samples. It takes a pass.
pub(crate) fn find(
    source: &Arc<dyn BlockSource>,
    channels: &[ChannelInfo],
) -> Result<Vec<Vec<Range<f64>>>, Error> {
    let mut reader = source.clone().open(&Vec::from_iter(0..channels.len()))?;
    let mut block = vec![Vec::new(); channels.len()];
    let mut positions = vec![0; channels.len()];
    let mut found: Vec<Vec<Range<usize>>> = vec![Vec::new(); channels.len()];
    while reader.read(&mut block)? {
        for ((samples, position), dropouts) in block.iter_mut().zip(&mut positions).zip(&mut found)
        {
            for (index, _) in (*position..).zip(&*samples).filter(|(_, x)| !x.is_finite()) {
                match dropouts.last_mut() {
                    Some(last) if last.end == index => last.end += 1,
                    _ => dropouts.push(index..index + 1),
                }
            }
            *position += samples.len();
            samples.clear();
            Error::limit(
                "the number of dropouts in a channel",
                dropouts.len() as u64,
                MAX_STRETCHES,
            )?;
        }
    }
    let in_seconds = |(dropouts, channel): (Vec<Range<usize>>, &ChannelInfo)| {
        let time = |index: usize| index as f64 / channel.rate;
        dropouts.into_iter().map(|run| time(run.start)..time(run.end)).collect()
    };
    Ok(found.into_iter().zip(channels).map(in_seconds).collect())
}

/// A source in which each missing sample repeats the one before it.
pub(crate) struct Filled(pub(crate) Arc<dyn BlockSource>);

impl BlockSource for Filled {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let input = self.0.clone().open(channels)?;
        Ok(Box::new(FilledReader { input, previous: vec![0.0; channels.len()] }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        self.0.known_lengths()
    }
}

struct FilledReader {
    input: Box<dyn BlockReader>,
    previous: Vec<f64>,
}

impl BlockReader for FilledReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let starts: Vec<usize> = out.iter().map(Vec::len).collect();
        let has_more = self.input.read(out)?;
        for ((samples, start), previous) in out.iter_mut().zip(starts).zip(&mut self.previous) {
            for sample in &mut samples[start..] {
                if sample.is_finite() {
                    *previous = *sample;
                }
                *sample = *previous;
            }
        }
        Ok(has_more)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        self.input.skip(seconds)
    }
}
