//! One channel, held in memory or decoded again for each pass.

use std::sync::{Arc, OnceLock};

use dsp_core::{Reader, Signal, Source};

use crate::audio::{self, Decoder};
use crate::{Bytes, ChannelInfo, Error};

/// Audio of up to this many samples, over all the channels kept, is decoded only once.
const HELD_SAMPLES: usize = 1 << 20;
/// A larger file is streamed from the start, without first decoding that many to find out.
const HELD_BYTES: u64 = 8 << 20;

/// An audio file's channels. `None` in place of a position is the mean of all.
pub(crate) fn of_audio(
    bytes: &Arc<dyn Bytes>,
    opened: audio::Opened,
    wanted: Vec<(Option<usize>, ChannelInfo)>,
) -> Result<Vec<Channel>, Error> {
    let (layout, mut decoder) = opened;
    let mixes: Vec<Mix> =
        wanted.iter().map(|&(only, _)| Mix { count: layout.channels, only }).collect();
    let mut held = vec![Vec::new(); mixes.len()];
    let (mut block, mut long) = (Vec::new(), bytes.clone().open()?.1 > HELD_BYTES);
    while !long && decoder.decode(&mut block)? {
        mixes.iter().zip(&mut held).for_each(|(mix, samples)| mix.append(&block, samples));
        long = held.iter().map(Vec::len).sum::<usize>() > HELD_SAMPLES;
    }
    let channel = |((mix, samples), (_, info)): ((Mix, Vec<f64>), (_, ChannelInfo))| match long {
        true => Ok(Channel {
            info,
            samples: Samples::Streamed { bytes: bytes.clone(), mix, length: OnceLock::new() },
        }),
        false => Channel::held(info, samples),
    };
    mixes.iter().copied().zip(held).zip(wanted).map(channel).collect()
}

/// One channel of a recording. Reading a long one fails where a sample is not finite.
pub struct Channel {
    info: ChannelInfo,
    samples: Samples,
}

enum Samples {
    Held(Signal),
    Streamed { bytes: Arc<dyn Bytes>, mix: Mix, length: OnceLock<(usize, bool)> },
}

impl Channel {
    pub(crate) fn held(info: ChannelInfo, samples: Vec<f64>) -> Result<Self, Error> {
        if samples.is_empty() {
            return Err(Error::Empty);
        }
        Ok(Self { samples: Samples::Held(Signal::new(samples, info.rate)?), info })
    }

    /// Its name, rate and unit. The mean of an audio file's channels is called `mean`.
    pub fn info(&self) -> &ChannelInfo {
        &self.info
    }

    /// Whether it is known to hold one value throughout. For a long recording, that takes a pass.
    pub fn is_flat(&self) -> bool {
        match &self.samples {
            Samples::Held(signal) => signal.samples().array_windows().all(|[a, b]| a == b),
            Samples::Streamed { length, .. } => length.get().is_some_and(|&(_, varies)| !varies),
        }
    }

    /// Whether the samples are in memory, so that another pass costs no decoding.
    pub fn is_held(&self) -> bool {
        matches!(self.samples, Samples::Held(_))
    }

    /// The duration. This makes a pass over a long recording if none has been made yet.
    pub fn seconds(&self) -> Result<f64, dsp_core::Error> {
        let mut count = 0;
        match &self.samples {
            Samples::Held(signal) => count = signal.samples().len(),
            Samples::Streamed { length, .. } => match length.get() {
                Some(&(known, _)) => count = known,
                None => self.for_each_block(&mut |block| count += block.len())?,
            },
        }
        Ok(count as f64 / self.info.rate)
    }
}

impl Source for Channel {
    fn rate(&self) -> f64 {
        self.info.rate
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, dsp_core::Error> {
        match &self.samples {
            Samples::Held(signal) => signal.open(),
            Samples::Streamed { bytes, mix, length } => {
                let (_, decoder) = audio::open(bytes)?;
                let (block, check) = (Vec::new(), Check::default());
                Ok(Box::new(Pass { decoder, mix: *mix, block, check, length }))
            }
        }
    }
}

struct Pass<'a> {
    decoder: Box<dyn Decoder>,
    mix: Mix,
    block: Vec<f64>,
    check: Check,
    length: &'a OnceLock<(usize, bool)>,
}

impl Reader for Pass<'_> {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, dsp_core::Error> {
        if !self.decoder.decode(&mut self.block)? {
            self.length.get_or_init(|| (self.check.count, self.check.varies));
            return Ok(false);
        }
        let start = out.len();
        self.mix.append(&self.block, out);
        self.check.see(&out[start..])?;
        Ok(true)
    }
}

/// One of `count` interleaved channels, or their mean.
#[derive(Clone, Copy)]
struct Mix {
    count: usize,
    only: Option<usize>,
}

impl Mix {
    fn append(self, interleaved: &[f64], out: &mut Vec<f64>) {
        let frames = interleaved.chunks_exact(self.count);
        match (self.count, self.only) {
            (1, _) => out.extend_from_slice(interleaved),
            (2, None) => out.extend(interleaved.as_chunks().0.iter().map(|[a, b]| (a + b) / 2.0)),
            (count, None) => out.extend(frames.map(|f| f.iter().sum::<f64>() / count as f64)),
            (_, Some(index)) => out.extend(frames.map(|frame| frame[index])),
        }
    }
}

/// Watches a channel for samples that nothing can be measured on.
#[derive(Default)]
struct Check {
    count: usize,
    first: Option<f64>,
    varies: bool,
}

impl Check {
    fn see(&mut self, block: &[f64]) -> Result<(), Error> {
        if let Some(at) = block.iter().position(|sample| !sample.is_finite()) {
            return Err(dsp_core::Error::NotFinite { index: self.count + at }.into());
        }
        self.first = self.first.or(block.first().copied());
        self.varies = self.varies || block.iter().any(|&sample| Some(sample) != self.first);
        self.count += block.len();
        Ok(())
    }
}
