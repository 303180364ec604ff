//! What the biosignal formats have in common.

use std::collections::HashSet;
use std::sync::Arc;

use dsp_core::{Annotation, BlockSource, ChannelInfo, Header, Piece};

use crate::{Error, WallClock};

/// About this many samples, over all channels, are read at a time.
pub(crate) const BLOCK_SAMPLES: usize = 1 << 17;

/// How many samples a reader takes at a time, over all channels.
#[derive(Clone, Copy)]
pub(crate) struct Pace(usize);

impl Pace {
    pub(crate) const FULL: Self = Self(BLOCK_SAMPLES);
    /// What follows a skip is often one short epoch of many.
    pub(crate) const AFTER_SKIP: Self = Self(1 << 11);

    /// The samples of each of so many `channels` in the next block. Blocks double up to the full size.
    pub(crate) fn next_block(&mut self, channels: usize) -> usize {
        let count = self.0.div_ceil(channels.max(1));
        self.0 = BLOCK_SAMPLES.min(2 * self.0);
        count
    }
}

/// A file whose header has been read.
pub(crate) trait Format {
    fn header(&self) -> Header;

    /// The channels at these positions in the header. No sample is read yet.
    fn samples(&self, wanted: &[usize]) -> Result<Arc<dyn BlockSource>, Error>;

    /// The channels at these positions, together with everything else that the file holds.
    fn contents(&self, wanted: &[usize]) -> Result<Contents, Error> {
        Ok(Contents::new(self.samples(wanted)?))
    }
}

/// Everything in a file but its header.
pub(crate) struct Contents {
    pub(crate) samples: Arc<dyn BlockSource>,
    pub(crate) annotations: Vec<Annotation>,
    /// The events of its trigger channels.
    pub(crate) triggers: Vec<Annotation>,
    /// The pieces that follow a gap.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) subject: Option<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) clock: WallClock,
    /// Whether it is already certain that every sample can be read, and is finite.
    pub(crate) is_verified: bool,
}

impl Contents {
    pub(crate) fn new(samples: Arc<dyn BlockSource>) -> Self {
        Self {
            samples,
            annotations: Vec::new(),
            pieces: Vec::new(),
            subject: None,
            notes: Vec::new(),
            clock: WallClock::default(),
            triggers: Vec::new(),
            is_verified: false,
        }
    }
}

/// The items at `positions`.
pub(crate) fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position].clone()).collect()
}

/// Gives the factor that converts a voltage to volts, and `V`. Any other unit is kept, with a factor of 1.
pub(crate) fn to_volts(unit: &str) -> (f64, String) {
    let name = unit.trim().to_lowercase();
    let symbol = name.replace("volts", "v").replace("volt", "v").replace([' ', '-'], "");
    let factor = match &*symbol {
        "v" | "в" => 1.0,
        "mv" | "milliv" | "мв" => 1e-3,
        "uv" | "µv" | "μv" | "microv" | "mcv" | "мкв" => 1e-6,
        "nv" | "nanov" => 1e-9,
        // The micro sign is the only prefix outside ASCII, so it is what a wrong code page has spoilt.
        _ if symbol.strip_suffix('v').is_some_and(is_outside_ascii) => 1e-6,
        _ => return (1.0, unit.trim().into()),
    };
    (factor, "V".into())
}

fn is_outside_ascii(text: &str) -> bool {
    !text.chars().any(|letter| letter.is_ascii())
}

/// A header of `channels`. Unnamed ones are numbered, and repeated names get `-2`, `-3` and so on.
pub(crate) fn header_of(channels: impl IntoIterator<Item = ChannelInfo>) -> Header {
    let mut channels = Vec::from_iter(channels);
    let mut seen = HashSet::new();
    for (channel, number) in channels.iter_mut().zip(1..) {
        if channel.name.is_empty() {
            channel.name = format!("ch{number}");
        }
        let stem = channel.name.clone();
        let mut copy = 1;
        while !seen.insert(channel.name.to_lowercase()) {
            copy += 1;
            channel.name = format!("{stem}-{copy}");
        }
    }
    Header { channels, ..Header::default() }
}
