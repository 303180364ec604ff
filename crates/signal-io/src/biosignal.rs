//! What the biosignal formats have in common. They are read whole.

use dsp_core::Annotation;

use crate::{ChannelInfo, Error, Header, Piece};

/// The most samples, over the channels kept, in one recording. They take 2 GB.
pub(crate) const MAX_SAMPLES: u64 = 1 << 28;

/// Everything in a file but its header.
#[derive(Default)]
pub(crate) struct Contents {
    /// The channels asked for, in that order.
    pub(crate) samples: Vec<Vec<f64>>,
    pub(crate) annotations: Vec<Annotation>,
    /// The stretches that follow a gap. One from time 0 is implied if none starts there.
    pub(crate) pieces: Vec<Piece>,
    pub(crate) subject: Option<String>,
    pub(crate) notes: Vec<String>,
}

/// A file whose header has been read.
pub(crate) trait Format {
    fn header(&self) -> Header;

    /// Reads the channels at these positions in the header.
    fn read(self: Box<Self>, wanted: &[usize]) -> Result<Contents, Error>;
}

pub(crate) fn check_size(samples: impl Iterator<Item = u64>) -> Result<(), Error> {
    Error::limit(
        "the number of samples in the chosen channels",
        samples.fold(0, u64::saturating_add),
        MAX_SAMPLES,
    )
}

/// What to multiply by to give volts, and the unit then. Other units are left as they are.
pub(crate) fn to_volts(unit: &str) -> (f64, String) {
    let factor = match unit.trim().to_lowercase().as_str() {
        "v" => 1.0,
        "mv" => 1e-3,
        // The micro sign is often saved in Latin-1, which is not UTF-8.
        "uv" | "µv" | "μv" | "\u{fffd}v" => 1e-6,
        "nv" => 1e-9,
        _ => return (1.0, unit.trim().into()),
    };
    (factor, "V".into())
}

/// Numbers the unnamed channels, and adds `-2`, `-3` and so on to repeated names.
pub(crate) fn distinct(mut channels: Vec<ChannelInfo>) -> Vec<ChannelInfo> {
    let mut seen = std::collections::HashSet::new();
    for (channel, number) in channels.iter_mut().zip(1..) {
        let stem =
            if channel.name.is_empty() { format!("ch{number}") } else { channel.name.clone() };
        let mut names =
            [stem.clone()].into_iter().chain((2..).map(|copy| format!("{stem}-{copy}")));
        channel.name = names.find(|name| seen.insert(name.to_lowercase())).unwrap_or_default();
    }
    channels
}
