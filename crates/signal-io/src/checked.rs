//! Watches every pass over a file for samples that nothing can be measured on.

use std::sync::{Arc, OnceLock};

use dsp_core::{BlockReader, BlockSource, ChannelInfo, Multichannel};

use crate::Error;

/// The channels of `source`. Reading them fails where a sample is not finite, or if one has none.
pub(crate) fn checked(channels: Vec<ChannelInfo>, source: Arc<dyn BlockSource>) -> Multichannel {
    let channels: Arc<[ChannelInfo]> = channels.into();
    let checked = Checked { channels: channels.clone(), source, counted: OnceLock::new() };
    Multichannel::streamed(channels, Arc::new(checked))
}

struct Checked {
    channels: Arc<[ChannelInfo]>,
    source: Arc<dyn BlockSource>,
    /// The lengths that a whole pass found, for a format that does not state them.
    counted: OnceLock<Vec<usize>>,
}

impl Checked {
    fn fault_in(&self, channel: usize, cause: Error) -> dsp_core::Error {
        if self.channels.len() == 1 {
            return cause.into();
        }
        Error::InChannel { name: self.channels[channel].name.clone(), cause: cause.into() }.into()
    }
}

impl BlockSource for Checked {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        Ok(Box::new(CheckedReader {
            input: self.source.clone().open(channels)?,
            file: self,
            channels: channels.to_vec(),
            positions: vec![0; channels.len()],
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        self.source.known_lengths().or_else(|| self.counted.get().cloned())
    }
}

struct CheckedReader {
    file: Arc<Checked>,
    input: Box<dyn BlockReader>,
    channels: Vec<usize>,
    /// How many samples of each channel have gone by.
    positions: Vec<usize>,
}

impl CheckedReader {
    fn end(&self) -> Result<(), dsp_core::Error> {
        if self.positions.contains(&0) {
            return Err(Error::Empty.into());
        }
        if self.channels.iter().copied().eq(0..self.file.channels.len()) {
            self.file.counted.get_or_init(|| self.positions.clone());
        }
        Ok(())
    }
}

impl BlockReader for CheckedReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let starts: Vec<usize> = out.iter().map(Vec::len).collect();
        if !self.input.read(out)? {
            self.end()?;
            return Ok(false);
        }
        for (slot, samples) in out.iter().enumerate() {
            let fresh = &samples[starts[slot]..];
            // A fold, unlike a search, becomes vector instructions.
            if !fresh.iter().fold(true, |all, sample| all & sample.is_finite()) {
                let finite = fresh.iter().take_while(|sample| sample.is_finite()).count();
                let cause = dsp_core::Error::NotFinite { index: self.positions[slot] + finite };
                return Err(self.file.fault_in(self.channels[slot], cause.into()));
            }
            self.positions[slot] += fresh.len();
        }
        Ok(true)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        let skipped = self.input.skip(seconds)?;
        for (position, &channel) in self.positions.iter_mut().zip(&self.channels) {
            *position = (skipped * self.file.channels[channel].rate).round() as usize;
        }
        Ok(skipped)
    }
}
