//! A file as channels that can be read any number of times.

use std::sync::{Arc, OnceLock};

use dsp_core::{Reader, Signal, Source};

use crate::audio::{self, Decoder};
use crate::{Bytes, Error};

/// A recording of up to this many samples, over all the channels kept, is decoded only once.
const HELD_SAMPLES: usize = 1 << 20;

/// Endings of the files that count as recordings. Those that cannot be decoded are listed too,
/// so that they are refused by name and not passed over.
const EXTENSIONS: [&str; 27] = [
    "wav", "wave", "rf64", "bwf", "flac", "mp3", "ogg", "oga", "aif", "aiff", "aifc", "m4a", "mp4",
    "aac", "mov", "avi", "opus", "wma", "webm", "mkv", "flv", "amr", "3gp", "au", "caf", "sph",
    "w64",
];

/// Whether a file's name marks it as a recording, in either case.
pub fn is_recording_name(name: &str) -> bool {
    let known = |ending: &str| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(ending));
    name.rsplit_once('.').is_some_and(|(_, ending)| known(ending))
}

/// What a file states before its samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    /// Samples a second.
    pub rate: f64,
    /// The channels' names. Those of an audio file are `ch1`, `ch2` and so on.
    pub channels: Vec<String>,
}

impl Header {
    /// Reads as little of the file as its format allows.
    pub fn read(bytes: &Arc<dyn Bytes>) -> Result<Self, Error> {
        let (layout, _) = audio::open(bytes)?;
        Ok(Self { rate: layout.rate.into(), channels: channel_names(layout.channels) })
    }
}

fn channel_names(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("ch{number}")).collect()
}

/// What to do with a file of several channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Channels<'a> {
    /// Mix them into one, as for speech.
    Average,
    /// Keep them apart, as for biosignals.
    Separate,
    /// Keep these apart, in this order, and leave the rest.
    Named(&'a [String]),
}

/// An open recording.
pub struct Recording {
    /// Its channels: at least one.
    pub channels: Vec<Channel>,
}

impl Recording {
    /// Opens a recording. Faults late in a long file come to light when a channel is read.
    pub fn open(bytes: Arc<dyn Bytes>, channels: Channels<'_>) -> Result<Self, Error> {
        let (layout, mut decoder) = audio::open(&bytes)?;
        let (count, rate) = (layout.channels, f64::from(layout.rate));
        let names = channel_names(count);
        let named = |name: &String| match names.iter().position(|n| n.eq_ignore_ascii_case(name)) {
            None => Err(Error::NoChannel { name: name.clone(), known: names.join(", ") }),
            only => Ok(Mix { count, only }),
        };
        let mixes: Vec<Mix> = match channels {
            Channels::Average => vec![Mix { count, only: None }],
            Channels::Separate => (0..count).map(|i| Mix { count, only: Some(i) }).collect(),
            Channels::Named([]) => vec![named(&String::new())?],
            Channels::Named(wanted) => wanted.iter().map(named).collect::<Result<_, _>>()?,
        };

        let mut held = vec![Vec::new(); mixes.len()];
        let (mut block, mut long) = (Vec::new(), false);
        while !long && decoder.decode(&mut block)? {
            mixes.iter().zip(&mut held).for_each(|(mix, samples)| mix.append(&block, samples));
            long = held[0].len() * held.len() > HELD_SAMPLES;
        }
        let channel = |(mix, samples): (Mix, Vec<f64>)| {
            let name = mix.only.map_or("mean".into(), |index| names[index].clone());
            let samples = if long {
                Samples::Streamed { bytes: bytes.clone(), mix, length: OnceLock::new() }
            } else {
                let mut check = Check::default();
                check.see(&samples).and_then(|()| check.finish()).map_err(|cause| {
                    match mix.only {
                        Some(_) => Error::InChannel { name: name.clone(), cause: Box::new(cause) },
                        None => cause,
                    }
                })?;
                Samples::Held(Signal::new(samples, rate)?)
            };
            Ok(Channel { name, rate, samples })
        };
        Ok(Self {
            channels: mixes.into_iter().zip(held).map(channel).collect::<Result<_, Error>>()?,
        })
    }
}

/// One channel of a recording. Reading it fails if it is empty, constant or not finite.
pub struct Channel {
    name: String,
    rate: f64,
    samples: Samples,
}

enum Samples {
    Held(Signal),
    Streamed { bytes: Arc<dyn Bytes>, mix: Mix, length: OnceLock<usize> },
}

impl Channel {
    /// `ch1`, `ch2` and so on, or `mean` for the average.
    pub fn name(&self) -> &str {
        &self.name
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
                Some(&known) => count = known,
                None => self.for_each_block(&mut |block| count += block.len())?,
            },
        }
        Ok(count as f64 / self.rate)
    }
}

impl Source for Channel {
    fn rate(&self) -> f64 {
        self.rate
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
    length: &'a OnceLock<usize>,
}

impl Reader for Pass<'_> {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, dsp_core::Error> {
        if !self.decoder.decode(&mut self.block)? {
            self.check.finish()?;
            self.length.get_or_init(|| self.check.count);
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

    fn finish(&self) -> Result<(), Error> {
        match (self.count, self.varies) {
            (0, _) => Err(Error::Empty),
            (_, false) => Err(dsp_core::Error::Flat.into()),
            _ => Ok(()),
        }
    }
}
