//! The channels and rates that were settled on, and bringing a recording to them.

use dsp_core::{ChannelInfo, Header, Multichannel, PreEmphasis};

use crate::error::require_same;
use crate::{Difference, Error};

/// Under this rate, in Hz, EMG is stored as its level, which no resampling of its waves would give.
pub(crate) const LEVEL_RATE: f64 = 20.0;

/// A [`ChannelRequest`](crate::ChannelRequest), resolved: exactly which channels are measured, and at which rates.
#[derive(Debug, Clone, PartialEq)]
pub struct ChannelPlan {
    /// Whether the only channel is the mix of a file's, whatever they are called.
    pub is_mix: bool,
    /// Each channel's name as [`Header::find`] takes it, its working rate, and the unit that it
    /// must have. If that is empty, any will do.
    pub channels: Vec<ChannelInfo>,
    /// The working rate, which only a channel that was recorded more slowly is below.
    pub rate: f64,
    /// The coefficient of pre-emphasis: 0 for none.
    pub pre_emphasis: f64,
}

impl ChannelPlan {
    /// Fixes each channel's unit as the one that it has in all these recordings.
    pub fn with_units(mut self, files: &[(&str, &Header)]) -> Result<Self, Error> {
        let mut units_by_file: Vec<(&str, Vec<&str>)> = Vec::new();
        for &(id, header) in files {
            let units: Option<_> = self.find_in(header).map(|found| Some(&*found?.unit)).collect();
            units_by_file.extend(units.map(|units| (id, units)));
        }
        let described = |units: &[&str]| {
            let shown = units.iter().map(|&unit| if unit.is_empty() { "none" } else { unit });
            Vec::from_iter(shown).join(", ")
        };
        let descriptions = units_by_file.iter().map(|(id, units)| (*id, described(units)));
        require_same(Difference::Units, descriptions)?;
        if let Some((_, units)) = units_by_file.first() {
            for (channel, &unit) in self.channels.iter_mut().zip(units) {
                channel.unit = unit.into();
            }
        }
        Ok(self)
    }

    /// For each channel, the one of `header` that stands for it, if any does.
    pub(crate) fn find_in<'a>(
        &self,
        header: &'a Header,
    ) -> impl Iterator<Item = Option<&'a ChannelInfo>> {
        self.channels.iter().map(|channel| {
            header.channels.get(if self.is_mix { 0 } else { header.lead(&channel.name)?.channel })
        })
    }

    /// The names to open a file with, unless its channels are to be mixed.
    pub fn wanted_names(&self) -> Option<Vec<String>> {
        (!self.is_mix).then(|| self.channels.iter().map(|channel| channel.name.clone()).collect())
    }

    /// The channels as columns name them: of `A|B`, that is `A`.
    pub fn named_channels(&self) -> Vec<ChannelInfo> {
        let named = |channel: &ChannelInfo| ChannelInfo {
            name: channel.name.split('|').next().unwrap_or_default().into(),
            ..channel.clone()
        };
        self.channels.iter().map(named).collect()
    }

    /// Fails unless a recording's channels can stand for the plan's. Adds what is assumed to `notes`.
    pub fn admit(
        &self,
        found: &[ChannelInfo],
        allow_upsample: bool,
        notes: &mut Vec<String>,
    ) -> Result<(), Error> {
        if found.len() != self.channels.len() {
            return Err(Error::ChannelCount { found: found.len(), planned: self.channels.len() });
        }
        let mut stand_ins = Vec::new();
        for (channel, planned) in found.iter().zip(self.named_channels()) {
            let name = &channel.name;
            if !planned.unit.is_empty() && channel.unit != planned.unit {
                if !channel.unit.is_empty() {
                    let unit = channel.unit.clone();
                    return Err(Error::OtherUnit {
                        channel: name.clone(),
                        unit,
                        planned: planned.unit,
                    });
                }
                notes.push(format!(
                    "`{name}` states no unit, and is taken to be in {}",
                    planned.unit
                ));
            }
            if !self.is_mix && !name.eq_ignore_ascii_case(&planned.name) && name != "ch1" {
                stand_ins.push(format!("`{name}` is used for `{}`", planned.name));
            }
            let is_level =
                planned.name.starts_with("EMG") && planned.rate < LEVEL_RATE.min(self.rate);
            if is_level && channel.rate >= LEVEL_RATE {
                return Err(Error::WavesForLevel(name.clone()));
            }
            if channel.rate < planned.rate && !allow_upsample {
                return Err(Error::BelowRate { own: channel.rate, working: planned.rate });
            }
        }
        if !stand_ins.is_empty() {
            notes.push(format!("the channel {}", learn_core::list(stand_ins)));
        }
        Ok(())
    }

    pub(crate) fn at_working_rates(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let rates: Vec<f64> = self.channels.iter().map(|channel| channel.rate).collect();
        Ok(samples.resampled(&rates)?)
    }

    /// A recording's channels under the plan's names and at its rates, with any pre-emphasis.
    pub fn condition(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let names = self.named_channels().into_iter().map(|channel| channel.name);
        let samples = self.at_working_rates(samples)?.renamed(names);
        if self.pre_emphasis == 0.0 {
            return Ok(samples);
        }
        let emphasis = PreEmphasis::new(self.pre_emphasis)?;
        Ok(samples.through(move |_| Ok(Box::new(emphasis.clone())))?)
    }
}
