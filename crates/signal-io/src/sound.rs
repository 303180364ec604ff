//! An audio file's channels: held in memory if it is short, and else decoded again for each pass.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, ChannelInfo, Lead, Multichannel, Piece};

use crate::audio::{self, Decoder};
use crate::checked::checked;
use crate::format::pick;
use crate::{Bytes, Error};

/// Audio of up to this many samples, over all the channels kept, is decoded only once.
const HELD_SAMPLES: usize = 1 << 20;
/// A file of more bytes than this is streamed at once, without trying to hold its samples.
const HELD_BYTES: u64 = 8 << 20;
/// Packets are gathered into blocks of at least this many samples.
const MIN_BLOCK: usize = 8192;

/// How one output channel is made from the file's channels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Mix {
    Mean,
    Only(Lead),
}

impl Mix {
    /// Takes frames of `width` interleaved samples.
    pub(crate) fn append(self, interleaved: &[f64], width: usize, out: &mut Vec<f64>) {
        let frames = interleaved.chunks_exact(width);
        match (self, width) {
            (_, 1) => out.extend_from_slice(interleaved),
            (Self::Mean, 2) => {
                out.extend(interleaved.as_chunks().0.iter().map(|[a, b]| (a + b) / 2.0));
            }
            (Self::Mean, _) => out.extend(frames.map(|f| f.iter().sum::<f64>() / width as f64)),
            (Self::Only(Lead { channel, reference }), _) => {
                out.extend(
                    frames.map(|frame| frame[channel] - reference.map_or(0.0, |at| frame[at])),
                );
            }
        }
    }
}

pub(crate) const CANCELLING_NOTE: &str =
    "its channels cancel when mixed, so the loudest is used alone";

/// The energy of each channel at the start of some audio, and that of their sum.
#[derive(Debug)]
pub(crate) struct Balance {
    energies: Vec<f64>,
    of_sum: f64,
    /// The number of frames that were not silent.
    pub(crate) sounding: usize,
}

impl Balance {
    pub(crate) fn new(channels: usize) -> Self {
        Self { energies: vec![0.0; channels], of_sum: 0.0, sounding: 0 }
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.sounding >= HELD_SAMPLES
    }

    pub(crate) fn add(&mut self, interleaved: &[f64]) {
        for frame in interleaved.chunks_exact(self.energies.len()) {
            self.of_sum += frame.iter().sum::<f64>().powi(2);
            self.sounding += usize::from(frame.iter().any(|&sample| sample != 0.0));
            for (energy, sample) in self.energies.iter_mut().zip(frame) {
                *energy += sample * sample;
            }
        }
    }

    /// The mean of the channels, unless it has under half the power that unrelated channels would leave
    /// it, as when a cable inverts one of them. It is then the loudest channel.
    pub(crate) fn safe_mix(&self) -> Mix {
        let energies = &self.energies;
        let loudest =
            (0..energies.len()).rev().max_by(|&a, &b| energies[a].total_cmp(&energies[b]));
        let cancels = 2.0 * self.of_sum < energies.iter().sum();
        match loudest {
            Some(channel) if cancels => Mix::Only(Lead::stored(channel)),
            _ => Mix::Mean,
        }
    }
}

/// The [safe mix](Balance::safe_mix) of a file.
pub(crate) fn safe_mix(bytes: &Arc<dyn Bytes>) -> Result<Mix, Error> {
    let (layout, mut decoder) = audio::open(bytes)?;
    let mut balance = Balance::new(layout.channels);
    let mut packet = Vec::new();
    while !balance.is_settled() && decoder.decode(&mut packet)? {
        balance.add(&packet);
    }
    Ok(balance.safe_mix())
}

/// An audio file's channels.
pub(crate) struct Sound {
    pub(crate) samples: Multichannel,
    /// Its pieces, if it was short enough to be decoded at once.
    pub(crate) pieces: Option<Vec<Piece>>,
}

/// One channel for each of `mixes`, described by `channels`.
pub(crate) fn samples(
    bytes: &Arc<dyn Bytes>,
    opened: audio::Opened,
    mixes: Vec<Mix>,
    channels: Vec<ChannelInfo>,
) -> Result<Sound, Error> {
    let mut reader = AudioReader::new(opened, mixes.clone());
    let mut held = vec![Vec::new(); mixes.len()];
    let (_, file_length) = bytes.clone().open()?;
    while file_length <= HELD_BYTES && held.iter().map(Vec::len).sum::<usize>() <= HELD_SAMPLES {
        if reader.read(&mut held)? {
            continue;
        }
        if held.iter().any(Vec::is_empty) {
            return Err(Error::Empty);
        }
        return Ok(Sound {
            samples: Multichannel::held(channels, held)?,
            pieces: Some(reader.decoder.pieces()),
        });
    }
    let samples = checked(channels, Arc::new(StreamedAudio { bytes: bytes.clone(), mixes }));
    Ok(Sound { samples, pieces: None })
}

struct StreamedAudio {
    bytes: Arc<dyn Bytes>,
    mixes: Vec<Mix>,
}

impl BlockSource for StreamedAudio {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        Ok(Box::new(AudioReader::new(audio::open(&self.bytes)?, pick(&self.mixes, channels))))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        None
    }
}

struct AudioReader {
    decoder: Box<dyn Decoder>,
    width: usize,
    mixes: Vec<Mix>,
    packet: Vec<f64>,
    has_ended: bool,
}

impl AudioReader {
    fn new((layout, decoder): audio::Opened, mixes: Vec<Mix>) -> Self {
        Self { decoder, width: layout.channels, mixes, packet: Vec::new(), has_ended: false }
    }
}

impl BlockReader for AudioReader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let mut count = 0;
        while count < MIN_BLOCK && !self.has_ended {
            self.has_ended = !self.decoder.decode(&mut self.packet)?;
            if !self.has_ended {
                for (mix, out) in self.mixes.iter().zip(&mut *out) {
                    mix.append(&self.packet, self.width, out);
                }
                count += self.packet.len();
            }
        }
        Ok(count > 0)
    }
}
