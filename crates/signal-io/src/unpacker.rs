//! Interleaved frames, as a device gives them, to the channels that are wanted.

use dsp_core::{ChannelInfo, Header};

use crate::sound::{Balance, CANCELLING_NOTE, Mix};
use crate::{Channels, Error};

/// Unrelated channels can seem to cancel over fewer frames than this.
const LEAST_FRAMES: usize = 2048;

/// Chooses or mixes channels as [`Recording::open`](crate::Recording::open) does, a block at a time.
#[derive(Debug)]
pub struct Unpacker {
    width: usize,
    channels: Vec<ChannelInfo>,
    mixes: Vec<Mix>,
    /// The energies of the channels being mixed. It is `None` if there is no mix left to choose.
    balance: Option<Balance>,
}

impl Unpacker {
    /// Each frame has a sample for every channel of `header`.
    pub fn new(header: &Header, wanted: Channels<'_>) -> Result<Self, Error> {
        let width = header.channels.len();
        let rate = header.channels.first().ok_or(Error::Empty)?.rate;
        if header.is_audio && wanted == Channels::Average {
            let channels = vec![ChannelInfo::new(ChannelInfo::MIX, rate)];
            let balance = (width > 1).then(|| Balance::new(width));
            return Ok(Self { width, channels, mixes: vec![Mix::Mean], balance });
        }
        let leads = wanted.leads(header)?;
        let channels = leads.iter().map(|&lead| header.describe(lead)).collect();
        Ok(Self {
            width,
            channels,
            mixes: leads.into_iter().map(Mix::Only).collect(),
            balance: None,
        })
    }

    /// The channels that it gives.
    pub fn channels(&self) -> &[ChannelInfo] {
        &self.channels
    }

    /// Each channel's samples in these whole frames. What is assumed is added to `notes`.
    pub fn unpack(
        &mut self,
        mut frames: &[f64],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let allowed = format_args!("whole frames of {} channels", self.width);
        dsp_core::Error::require(
            frames.len().is_multiple_of(self.width),
            "the number of samples",
            frames.len(),
            allowed,
        )?;
        let mut block = vec![Vec::new(); self.mixes.len()];
        // Frame by frame, so that the choice does not depend on where a block ends.
        while let Some(balance) = &mut self.balance
            && let Some(frame) = frames.split_off(..self.width)
        {
            balance.add(frame);
            if balance.sounding >= LEAST_FRAMES {
                self.mixes[0] = balance.safe_mix();
            }
            self.mixes[0].append(frame, self.width, &mut block[0]);
            if self.mixes[0] != Mix::Mean {
                notes.push(CANCELLING_NOTE.into());
            }
            if self.mixes[0] != Mix::Mean || balance.is_settled() {
                self.balance = None;
            }
        }
        for (mix, samples) in self.mixes.iter().zip(&mut block) {
            mix.append(frames, self.width, samples);
        }
        Ok(block)
    }
}
