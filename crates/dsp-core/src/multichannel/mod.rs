//! Several channels that are read together, a block at a time.

mod only;
mod part;
mod staged;

use std::sync::Arc;

use crate::{ChannelInfo, Error, Reader, Signal, Source};

/// Up to this many samples, over all channels, are worth holding to save reading them again.
const HELD_SAMPLES: usize = 1 << 21;

/// Where the samples of a [`Multichannel`] come from when they are not in memory.
pub trait BlockSource: Send + Sync {
    /// Starts a pass over the channels at these positions.
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error>;

    /// Each channel's number of samples, if that is known without a pass.
    fn known_lengths(&self) -> Option<Vec<usize>>;
}

/// One pass over some channels.
pub trait BlockReader: Send {
    /// Appends each channel's next samples to its own vector in `out`. Channels need not keep
    /// exactly in step. At the end, appends nothing and returns `false`.
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error>;

    /// Before the first read, passes over up to `seconds` if it can do so without reading them.
    /// Gives the seconds passed over, which are a whole number of samples in every channel.
    fn skip(&mut self, _seconds: f64) -> Result<f64, Error> {
        Ok(0.0)
    }
}

/// Named channels that start together, each at its own rate.
///
/// It can be read from its start any number of times, and cloning it copies no samples. A short one
/// is held in memory. A long one is a recipe for its samples: each pass reads the file again, and
/// makes every change again, so memory does not depend on its length.
#[derive(Clone)]
pub struct Multichannel {
    channels: Arc<[ChannelInfo]>,
    samples: Storage,
}

#[derive(Clone)]
enum Storage {
    Held(Arc<[Signal]>),
    Streamed(Arc<dyn BlockSource>),
}

impl Multichannel {
    /// Channels in memory. Fails unless there are finite samples for each.
    pub fn held(
        channels: impl Into<Arc<[ChannelInfo]>>,
        samples: Vec<Vec<f64>>,
    ) -> Result<Self, Error> {
        let channels = channels.into();
        let count = channels.len();
        Error::require(samples.len() == count, "the number of signals", samples.len(), count)?;
        let signals =
            channels.iter().zip(samples).map(|(info, samples)| Signal::new(samples, info.rate));
        let samples = Storage::Held(signals.collect::<Result<_, _>>()?);
        Ok(Self { channels, samples })
    }

    /// Channels that `source` reads for each pass.
    pub fn streamed(channels: impl Into<Arc<[ChannelInfo]>>, source: Arc<dyn BlockSource>) -> Self {
        Self { channels: channels.into(), samples: Storage::Streamed(source) }
    }

    /// The channels' names, rates and units.
    pub fn channels(&self) -> &Arc<[ChannelInfo]> {
        &self.channels
    }

    /// Whether the samples are in memory, so that a pass costs next to nothing.
    pub fn is_held(&self) -> bool {
        matches!(self.samples, Storage::Held(_))
    }

    /// The same samples under other names, one for each channel.
    pub fn renamed(mut self, names: impl IntoIterator<Item = String>) -> Self {
        for (channel, name) in Arc::make_mut(&mut self.channels).iter_mut().zip(names) {
            channel.name = name;
        }
        self
    }

    /// Each channel on its own.
    pub fn split(&self) -> Vec<Channel> {
        (0..self.channels.len()).filter_map(|index| self.channel(index)).collect()
    }

    /// The channel at `index`, if there is one.
    pub fn channel(&self, index: usize) -> Option<Channel> {
        (index < self.channels.len()).then(|| Channel { all: self.clone(), index })
    }

    /// Starts a pass over the channels at these positions.
    pub fn open(&self, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        let count = self.channels.len();
        for &index in channels {
            Error::require(index < count, "a channel", index, format_args!("below {count}"))?;
        }
        match &self.samples {
            Storage::Streamed(source) => source.clone().open(channels),
            Storage::Held(signals) => Ok(Box::new(HeldReader {
                signals: signals.clone(),
                channels: channels.to_vec(),
                position: 0,
            })),
        }
    }

    /// Starts a pass over every channel.
    pub fn open_all(&self) -> Result<Box<dyn BlockReader>, Error> {
        self.open(&Vec::from_iter(0..self.channels.len()))
    }

    /// Makes one pass, showing `visit` each block: some samples of every channel.
    pub fn for_each_block(&self, mut visit: impl FnMut(&[Vec<f64>])) -> Result<(), Error> {
        let mut reader = self.open_all()?;
        let mut block = vec![Vec::new(); self.channels.len()];
        while reader.read(&mut block)? {
            visit(&block);
            block.iter_mut().for_each(Vec::clear);
        }
        Ok(())
    }

    /// Each channel's number of samples, if that is known without a pass.
    pub fn known_lengths(&self) -> Option<Vec<usize>> {
        match &self.samples {
            Storage::Held(signals) => {
                Some(signals.iter().map(|signal| signal.samples().len()).collect())
            }
            Storage::Streamed(source) => source.known_lengths(),
        }
    }

    /// Each channel's number of samples. Finding that may take a pass.
    pub fn lengths(&self) -> Result<Vec<usize>, Error> {
        if let Some(lengths) = self.known_lengths() {
            return Ok(lengths);
        }
        let mut lengths = vec![0; self.channels.len()];
        self.for_each_block(|block| {
            for (length, samples) in lengths.iter_mut().zip(block) {
                *length += samples.len();
            }
        })?;
        Ok(lengths)
    }

    /// The duration of the shortest channel. Finding that may take a pass.
    pub fn seconds(&self) -> Result<f64, Error> {
        let lengths = self.lengths()?;
        let durations = self.channels.iter().zip(lengths).map(|(info, n)| n as f64 / info.rate);
        Ok(durations.reduce(f64::min).unwrap_or(0.0))
    }

    /// All the samples, in memory.
    pub fn signals(&self) -> Result<Arc<[Signal]>, Error> {
        match &self.samples {
            Storage::Held(signals) => Ok(signals.clone()),
            Storage::Streamed(_) => {
                let mut reader = self.open_all()?;
                let mut samples = vec![Vec::new(); self.channels.len()];
                while reader.read(&mut samples)? {}
                Self::held(self.channels.clone(), samples)?.signals()
            }
        }
    }

    /// Reads the samples into memory, if they are known to be few.
    pub fn held_if_short(self) -> Result<Self, Error> {
        if are_few(self.known_lengths()) {
            return Ok(Self { samples: Storage::Held(self.signals()?), ..self });
        }
        Ok(self)
    }

    /// For each channel, whether it holds one value throughout. Reading stops once all have varied.
    pub fn flat_channels(&self) -> Result<Vec<bool>, Error> {
        let mut reader = self.open_all()?;
        let mut is_flat = vec![true; self.channels.len()];
        let mut block = vec![Vec::new(); self.channels.len()];
        while is_flat.contains(&true) && reader.read(&mut block)? {
            for (is_flat, samples) in is_flat.iter_mut().zip(&mut block) {
                *is_flat = *is_flat && samples.iter().all(|&sample| sample == samples[0]);
                // The first sample stays, to be compared with the next block.
                samples.truncate(1);
            }
        }
        Ok(is_flat)
    }
}

/// Whether channels of these lengths, if they are known, are worth holding.
fn are_few(lengths: Option<Vec<usize>>) -> bool {
    let Some(lengths) = lengths else { return false };
    lengths.into_iter().fold(0, usize::saturating_add) <= HELD_SAMPLES
}

impl std::fmt::Debug for Multichannel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Multichannel").field("channels", &self.channels).finish_non_exhaustive()
    }
}

struct HeldReader {
    signals: Arc<[Signal]>,
    channels: Vec<usize>,
    position: usize,
}

impl BlockReader for HeldReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        let mut has_more = false;
        for (&channel, out) in self.channels.iter().zip(out) {
            let rest = self.signals[channel].samples().get(self.position..).unwrap_or_default();
            out.extend_from_slice(&rest[..rest.len().min(crate::signal::BLOCK)]);
            has_more |= !rest.is_empty();
        }
        self.position += crate::signal::BLOCK;
        Ok(has_more)
    }
}

/// One channel of a [`Multichannel`].
#[derive(Debug, Clone)]
pub struct Channel {
    all: Multichannel,
    index: usize,
}

impl Channel {
    /// Its name, rate and unit.
    pub fn info(&self) -> &ChannelInfo {
        &self.all.channels[self.index]
    }
}

impl Source for Channel {
    fn rate(&self) -> f64 {
        self.info().rate
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, Error> {
        match &self.all.samples {
            Storage::Held(signals) => signals[self.index].open(),
            Storage::Streamed(_) => Ok(Box::new(OneChannel(self.all.open(&[self.index])?))),
        }
    }
}

struct OneChannel(Box<dyn BlockReader>);

impl Reader for OneChannel {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        self.0.read(std::slice::from_mut(out))
    }
}
