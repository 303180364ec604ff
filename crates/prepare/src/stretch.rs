use dsp_core::{ChannelInfo, Error, Multichannel, Signal, Source};

/// Channels in memory, recorded together with no gap. Each has its own rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Stretch {
    /// When it starts, in seconds from the start of its recording.
    pub start: f64,
    /// The channels' names.
    pub names: Vec<String>,
    /// The channels' samples.
    pub signals: Vec<Signal>,
}

impl Stretch {
    /// Reads all of `samples` into memory.
    pub fn collect(start: f64, samples: &Multichannel) -> Result<Self, Error> {
        let names = samples.channels().iter().map(|channel| channel.name.clone()).collect();
        Ok(Self { start, names, signals: samples.signals()?.to_vec() })
    }

    /// A copy of the channels. Fails unless there is a name for each.
    pub fn to_multichannel(&self) -> Result<Multichannel, Error> {
        let named = self.names.iter().zip(&self.signals);
        let channels: Vec<_> =
            named.map(|(name, signal)| ChannelInfo::new(name, signal.rate())).collect();
        Multichannel::held(
            channels,
            self.signals.iter().map(|signal| signal.samples().to_vec()).collect(),
        )
    }
}
