//! Measuring each electrode against another reference.

use std::sync::Arc;

use dsp_core::{BlockReader, BlockSource, ChannelInfo, Error, Header, Multichannel};
use serde::{Deserialize, Serialize};

/// Takes one reference from every channel.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReferenceSettings {
    /// The channels whose mean is the reference, which are then dropped. If there are none, it is the
    /// mean of all.
    pub to: Vec<String>,
}

/// Replaces the channels by the differences of some pairs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BipolarSettings {
    /// Each pair gives its first less its second, under a name such as `Fp1-F7`.
    pub pairs: Vec<[String; 2]>,
}

/// New channels, each of which is an old one less a reference.
pub(crate) struct Montage {
    pub(crate) channels: Vec<ChannelInfo>,
    /// Each reference is the mean of these old channels.
    references: Vec<Vec<usize>>,
    /// For each new channel, its old one and its reference.
    sources: Vec<(usize, usize)>,
}

fn position_of(name: &str, channels: &[ChannelInfo]) -> Result<usize, Error> {
    let header = Header { channels: channels.to_vec(), ..Header::default() };
    header.find(name).ok_or_else(|| Error::Setting {
        name: "a channel of the montage",
        value: format!("`{name}`"),
        allowed: format!("one of those measured: {}", header.names().join(", ")),
    })
}

impl ReferenceSettings {
    pub(crate) fn montage(&self, channels: &[ChannelInfo]) -> Result<Montage, Error> {
        let named = self.to.iter().map(|name| position_of(name, channels));
        let named = named.collect::<Result<Vec<_>, _>>()?;
        let kept = Vec::from_iter((0..channels.len()).filter(|position| !named.contains(position)));
        let is_enough = channels.len() > 1 && !kept.is_empty();
        Error::require(
            is_enough,
            "the number of channels",
            channels.len(),
            "more, for a reference to leave any",
        )?;
        let montage = Montage {
            channels: kept.iter().map(|&position| channels[position].clone()).collect(),
            sources: kept.iter().map(|&position| (position, 0)).collect(),
            references: vec![if named.is_empty() { kept } else { named }],
        };
        montage.checked(channels)
    }
}

impl BipolarSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::require(
            !self.pairs.is_empty(),
            "pairs",
            "empty",
            "a list such as [[\"Fp1\", \"F7\"]]",
        )
    }

    pub(crate) fn montage(&self, channels: &[ChannelInfo]) -> Result<Montage, Error> {
        let mut montage =
            Montage { channels: Vec::new(), references: Vec::new(), sources: Vec::new() };
        for [first, second] in &self.pairs {
            let source = position_of(first, channels)?;
            montage.channels.push(ChannelInfo {
                name: format!("{first}-{second}"),
                ..channels[source].clone()
            });
            montage.sources.push((source, montage.references.len()));
            montage.references.push(vec![position_of(second, channels)?]);
        }
        montage.checked(channels)
    }
}

impl Montage {
    /// Fails unless the channels that it reads have one rate and one unit.
    fn checked(self, old: &[ChannelInfo]) -> Result<Self, Error> {
        let used = self.used();
        for [channel, other] in used.array_windows().map(|pair| pair.map(|position| &old[position]))
        {
            let allowed = format_args!(
                "at the rate and in the unit of `{}`; list only electrodes of one kind",
                channel.name
            );
            let is_alike = (channel.rate, &channel.unit) == (other.rate, &other.unit);
            Error::require(is_alike, "a channel of the montage", &other.name, allowed)?;
        }
        Ok(self)
    }

    pub(crate) fn apply(self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let channels = self.channels.clone();
        let source = Referenced { input: samples.clone(), montage: self };
        Multichannel::streamed(channels, Arc::new(source)).held_if_short()
    }

    /// The old channels that it reads, in order.
    fn used(&self) -> Vec<usize> {
        let mut used = self.references.concat();
        used.extend(self.sources.iter().map(|&(source, _)| source));
        used.sort_unstable();
        used.dedup();
        used
    }
}

struct Referenced {
    input: Multichannel,
    montage: Montage,
}

impl BlockSource for Referenced {
    fn open(self: Arc<Self>, channels: &[usize]) -> Result<Box<dyn BlockReader>, Error> {
        let used = self.montage.used();
        Ok(Box::new(Reader {
            input: self.input.open(&used)?,
            pending: vec![Vec::new(); used.len()],
            used,
            channels: channels.to_vec(),
            referenced: self,
        }))
    }

    fn known_lengths(&self) -> Option<Vec<usize>> {
        let lengths = self.input.known_lengths()?;
        let shortest = self.montage.used().into_iter().map(|position| lengths[position]).min()?;
        Some(vec![shortest; self.montage.channels.len()])
    }
}

struct Reader {
    referenced: Arc<Referenced>,
    input: Box<dyn BlockReader>,
    used: Vec<usize>,
    /// For each channel in `used`, the samples that wait for the others to catch up.
    pending: Vec<Vec<f64>>,
    channels: Vec<usize>,
}

impl BlockReader for Reader {
    fn read(&mut self, out: &mut [Vec<f64>]) -> Result<bool, Error> {
        if !self.input.read(&mut self.pending)? {
            return Ok(false);
        }
        let count = self.pending.iter().map(Vec::len).min().unwrap_or(0);
        let samples_of = |old: usize| {
            &self.pending[self.used.partition_point(|&position| position < old)][..count]
        };
        let Montage { references, sources, .. } = &self.referenced.montage;
        let mut means = vec![vec![0.0; count]; references.len()];
        for (mean, members) in means.iter_mut().zip(references) {
            for &member in members {
                for (sum, sample) in mean.iter_mut().zip(samples_of(member)) {
                    *sum += sample / members.len() as f64;
                }
            }
        }
        for (&channel, out) in self.channels.iter().zip(out) {
            let (source, reference) = sources[channel];
            out.extend(
                samples_of(source)
                    .iter()
                    .zip(&means[reference])
                    .map(|(sample, mean)| sample - mean),
            );
        }
        for samples in &mut self.pending {
            samples.drain(..count);
        }
        Ok(true)
    }
}
