//! The rate and channels that a recipe works at, and opening a recording by them.

use std::collections::BTreeMap;

use corpus::Entry;
use dsp_core::{PreEmphasised, Resampled, Signal, Source};
use serde::{Deserialize, Serialize};
use signal_io::{Channel, ChannelInfo, Channels, Header, Recording};

use crate::Options;

/// A channel of up to this many samples is prepared once and held, not prepared for each pass.
const HELD_SAMPLES: f64 = 2e6;

/// A rule for a file's channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelRule {
    /// Mix an audio file's into one. A biosignal's stay apart.
    Average,
    /// Measure each on its own. Slower channels and trigger channels are left out.
    Separate,
}

/// Which channels are measured.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "channels must be \"average\", \"separate\", or a list of names")]
pub enum ChannelChoice {
    /// All of them, by a rule.
    Rule(ChannelRule),
    /// These, each on its own.
    Named(Vec<String>),
}

/// How recordings become signals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignalSettings {
    /// Which channels are measured.
    pub channels: ChannelChoice,
    /// The rate to work at. If unset it is the corpus's own, or `max_rate` if that is lower.
    pub rate: Option<f64>,
    /// The highest rate to work at.
    pub max_rate: Option<f64>,
    /// The coefficient of pre-emphasis: 0 for none, usually 0.97.
    pub pre_emphasis: f64,
    /// Named channels that keep a lower rate of their own. It is filled in from the corpus.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub channel_rates: BTreeMap<String, f64>,
    /// Each channel's unit, if any states one and units matter. It is filled in from the corpus.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<String>,
}

impl Default for SignalSettings {
    fn default() -> Self {
        let channels = ChannelChoice::Rule(ChannelRule::Average);
        Self {
            channels,
            rate: None,
            max_rate: None,
            pre_emphasis: 0.0,
            channel_rates: BTreeMap::new(),
            units: Vec::new(),
        }
    }
}

/// The cause that a recording cannot be used.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(crate) fn header(entry: &Entry, options: &Options) -> Result<Header, Cause> {
    let header = Header::read(&entry.bytes, entry.rate.or(options.rate))?;
    if header.channels.is_empty() { Err(NO_SIGNALS.into()) } else { Ok(header) }
}

const NO_SIGNALS: &str = "it holds no signals; if it annotates a recording, name it NAME-hypnogram.edf, or list it under `annotations` in a manifest";

impl SignalSettings {
    /// Each channel's name in columns, and its working rate. The settings must be resolved.
    pub(crate) fn names_and_rates(&self) -> Vec<(String, f64)> {
        let rate = self.rate.unwrap_or_default();
        let ChannelChoice::Named(names) = &self.channels else {
            return vec![("mean".into(), rate)];
        };
        let first_choice = |name: &String| name.split('|').next().unwrap_or_default().to_owned();
        names
            .iter()
            .map(|name| (first_choice(name), self.channel_rates.get(name).copied().unwrap_or(rate)))
            .collect()
    }

    /// Opens a recording's chosen channels, in order. The settings must be resolved.
    pub(crate) fn open(&self, entry: &Entry, options: &Options) -> Result<Recording, Cause> {
        let wanted = if let ChannelChoice::Named(names) = &self.channels {
            Channels::Named(names)
        } else {
            Channels::Average
        };
        let mut recording =
            Recording::open(entry.bytes.clone(), wanted, entry.rate.or(options.rate))?;
        let stated = recording
            .channels
            .iter()
            .map(|channel| channel.rate())
            .reduce(f64::max)
            .ok_or(NO_SIGNALS)?;
        for (index, (channel, (name, _))) in
            recording.channels.iter().zip(self.names_and_rates()).enumerate()
        {
            let (ChannelInfo { name: own, unit, .. }, notes) =
                (channel.info(), &mut recording.notes);
            match self.units.get(index).filter(|expected| *expected != unit && !expected.is_empty())
            {
                Some(expected) if unit.is_empty() => {
                    notes.push(format!("`{own}` states no unit, and is taken to be in {expected}"))
                }
                Some(expected) => {
                    return Err(format!(
                        "`{own}` is in {unit}, and the training data was in {expected}; convert it"
                    )
                    .into());
                }
                None => {}
            }
            let is_stand_in =
                wanted != Channels::Average && !own.eq_ignore_ascii_case(&name) && own != "ch1";
            notes.extend(is_stand_in.then(|| format!("the channel `{own}` is used for `{name}`")));
            notes.extend(
                (channel.is_flat() && wanted != Channels::Average)
                    .then(|| format!("the channel `{own}` is flat")),
            );
        }
        match entry.rate {
            Some(listed) if listed != stated => Err(format!("the manifest gives {listed} Hz, but the file states {stated} Hz; correct the manifest").into()),
            _ if wanted == Channels::Average && recording.channels.len() > 1 => Err("it has several biosignal channels, where one channel or audio is needed".into()),
            _ => Ok(recording),
        }
    }

    /// A channel at its working rate, with any pre-emphasis.
    pub(crate) fn condition<'a>(
        &self,
        channel: &'a Channel,
        rate: f64,
        options: &Options,
    ) -> Result<Box<dyn Source + 'a>, Cause> {
        let own = channel.rate();
        if own < rate && !options.allow_upsample {
            let remedy = if options.predicting { "train" } else { "work" };
            return Err(format!(
                "its rate of {own} Hz is below the working rate of {rate} Hz, so its upper band is \
                 missing; {remedy} at a lower rate with --resample, or accept that with --allow-upsample"
            )
            .into());
        }
        let mut source = Resampled::wrap(Box::new(channel), rate)?;
        if self.pre_emphasis != 0.0 {
            source = Box::new(PreEmphasised::new(source, self.pre_emphasis)?);
        }
        if own != rate && channel.is_held() && channel.seconds()? * rate <= HELD_SAMPLES {
            source = Box::new(Signal::collect(&*source)?);
        }
        Ok(source)
    }
}
