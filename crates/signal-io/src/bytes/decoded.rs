//! Samples that stand in for a file.

use std::io;
use std::sync::Arc;

use dsp_core::{
    Annotation, BlockReader, BlockSource, ChannelInfo, ChannelRole, Epoch, Header, Piece,
};

use super::{Bytes, Input};
use crate::format::{Contents, Format, Pace, header_of, pick};
use crate::{Error, Moment, WallClock};

/// Samples that a program already has, to be used wherever a file would be.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Decoded {
    /// Each channel's name, which may be empty, and its samples. NaN marks a missing one.
    pub channels: Vec<(String, Vec<f64>)>,
    /// Samples a second.
    pub rate: f64,
    /// Each channel's unit, if they are known.
    pub units: Vec<String>,
    /// Each channel's role, if they are known.
    pub roles: Vec<ChannelRole>,
    /// The pieces that follow a gap.
    pub pieces: Vec<Piece>,
    /// When its first sample was taken, if that is known.
    pub start: Option<Moment>,
    /// Who was recorded, if that is known.
    pub subject: Option<String>,
    /// Its annotations.
    pub annotations: Vec<Annotation>,
    /// If the samples are separate epochs, end to end, what each one is.
    pub epochs: Vec<Epoch>,
    /// Notes on what was left out or assumed in producing the samples.
    pub notes: Vec<String>,
}

impl Bytes for Decoded {
    fn open(self: Arc<Self>) -> io::Result<(Box<dyn Input>, u64)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn name(&self) -> String {
        String::new()
    }

    fn sibling(&self, _: &str) -> Option<Arc<dyn Bytes>> {
        None
    }

    fn decoded(self: Arc<Self>) -> Option<Arc<Decoded>> {
        Some(self)
    }
}

impl Format for Arc<Decoded> {
    fn header(&self) -> Header {
        let channel = |(position, (name, _)): (usize, &(String, _))| {
            let mut channel = ChannelInfo::new(name, self.rate);
            channel.unit = self.units.get(position).cloned().unwrap_or_default();
            channel.role =
                channel.role.overruled_by(self.roles.get(position).copied().unwrap_or_default());
            channel
        };
        Header {
            has_annotations: !self.annotations.is_empty(),
            epochs: self.epochs.clone(),
            states_roles: !self.roles.is_empty(),
            may_have_gaps: !self.pieces.is_empty(),
            subject: self.subject.clone(),
            ..header_of(self.channels.iter().enumerate().map(channel))
        }
    }

    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error> {
        Ok(Arc::new(Chosen {
            decoded: self.clone(),
            wanted: wanted.to_vec(),
            position: 0,
            pace: Pace::FULL,
        }))
    }

    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        Ok(Contents {
            annotations: self.annotations.clone(),
            notes: self.notes.clone(),
            pieces: self.pieces.clone(),
            subject: self.subject.clone(),
            clock: WallClock::starting(self.start),
            ..Contents::new(self.samples(wanted)?)
        })
    }
}

/// The chosen channels of a [`Decoded`], and the position of the next sample to read.
struct Chosen {
    decoded: Arc<Decoded>,
    wanted: Vec<usize>,
    position: usize,
    pace: Pace,
}

impl Chosen {
    fn remaining(&self) -> impl Iterator<Item = &[f64]> {
        let channels = self.wanted.iter().map(|&channel| &self.decoded.channels[channel].1);
        channels.map(|samples| samples.get(self.position..).unwrap_or_default())
    }
}

impl BlockSource for Chosen {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, dsp_core::Error> {
        let wanted = pick(&self.wanted, channels);
        Ok(Box::new(Self { decoded: self.decoded.clone(), wanted, position: 0, pace: Pace::FULL }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        Some(self.remaining().map(<[f64]>::len).collect())
    }
}

impl BlockReader for Chosen {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, dsp_core::Error> {
        let count = self.pace.next_block(self.wanted.len());
        let has_more = self.remaining().any(|rest| !rest.is_empty());
        for (rest, out) in self.remaining().zip(out) {
            out.extend_from_slice(&rest[..count.min(rest.len())]);
        }
        self.position += count;
        Ok(has_more)
    }

    fn skip(&mut self, seconds: f64) -> Result<f64, dsp_core::Error> {
        self.pace = Pace::AFTER_SKIP;
        let shortest = self.remaining().map(<[f64]>::len).min().unwrap_or(0);
        self.position = ((seconds * self.decoded.rate) as usize).min(shortest);
        Ok(self.position as f64 / self.decoded.rate)
    }
}
