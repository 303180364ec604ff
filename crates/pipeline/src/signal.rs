//! The rate and channels that a recipe works at, settled once for a whole corpus.

use std::collections::BTreeMap;

use corpus::Entry;
use dsp_core::{PreEmphasised, Resampled, Signal, Source};
use evaluate::list;
use serde::{Deserialize, Serialize};
use signal_io::{Channel, Channels, Header, Recording};

use crate::{Error, Options};

/// A channel of up to this many samples is prepared once and held, not prepared for each pass.
const HELD_SAMPLES: f64 = 2e6;

/// A rule for a file's channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelRule {
    /// Mix them into one.
    Average,
    /// Measure each on its own.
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
}

impl Default for SignalSettings {
    fn default() -> Self {
        let channels = ChannelChoice::Rule(ChannelRule::Average);
        Self { channels, rate: None, max_rate: None, pre_emphasis: 0.0 }
    }
}

/// The cause that a recording cannot be used.
pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

impl SignalSettings {
    /// These settings with the rate, and any separate channels, fixed for these files.
    pub(crate) fn resolve(
        &self,
        files: &[(&Entry, Header)],
        options: &Options,
    ) -> Result<Self, Error> {
        let rate = match options.resample.or(self.rate) {
            Some(rate) => rate,
            None => {
                let cap = self.max_rate.unwrap_or(f64::INFINITY);
                let lowest = files.iter().map(|(_, header)| header.rate).fold(cap, f64::min);
                let advice = format!("Pass --resample {lowest} to work at the lowest.");
                agree(files, "rate", &advice, |header| format!("{} Hz", header.rate.min(cap)))?;
                lowest
            }
        };
        let mut channels = self.channels.clone();
        if let (ChannelChoice::Rule(ChannelRule::Separate), [(_, first), ..]) = (&channels, files) {
            let advice = "Name those that all share in the recipe: channels = [\"…\"].";
            agree(files, "channels", advice, |header| header.channels.join(", "))?;
            channels = ChannelChoice::Named(first.channels.clone());
        }
        Ok(Self { channels, rate: Some(rate), max_rate: None, pre_emphasis: self.pre_emphasis })
    }

    /// Opens a recording's chosen channels, in order.
    pub(crate) fn channels(&self, entry: &Entry) -> Result<Vec<Channel>, Cause> {
        let wanted = match &self.channels {
            ChannelChoice::Rule(ChannelRule::Average) => Channels::Average,
            ChannelChoice::Rule(ChannelRule::Separate) => Channels::Separate,
            ChannelChoice::Named(names) => Channels::Named(names),
        };
        let channels = Recording::open(entry.bytes.clone(), wanted)?.channels;
        match (entry.rate, channels[0].rate()) {
            (Some(listed), stated) if listed != stated => Err(format!(
                "the manifest gives {listed} Hz, but the file states {stated} Hz; correct the manifest"
            )
            .into()),
            _ => Ok(channels),
        }
    }

    /// A channel at the working rate, with any pre-emphasis.
    pub(crate) fn condition<'a>(
        &self,
        channel: &'a Channel,
        allow_upsample: bool,
    ) -> Result<Box<dyn Source + 'a>, Cause> {
        let (own, rate) = (channel.rate(), self.rate.unwrap_or(channel.rate()));
        if own < rate && !allow_upsample {
            return Err(format!(
                "its rate of {own} Hz is below the working rate of {rate} Hz, so its upper band is \
                 missing; work at a lower rate with --resample, or accept that with --allow-upsample"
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

/// Fails, naming files of each kind, unless `value` is the same for all.
fn agree(
    files: &[(&Entry, Header)],
    what: &str,
    advice: &str,
    value: impl Fn(&Header) -> String,
) -> Result<(), Error> {
    let mut kinds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    files
        .iter()
        .for_each(|(entry, header)| kinds.entry(value(header)).or_default().push(&entry.id));
    if kinds.len() <= 1 {
        return Ok(());
    }
    let lines: String =
        kinds.iter().map(|(kind, ids)| format!("\n  {kind}: {}", list(ids))).collect();
    Err(Error::Mixed(format!("the recordings differ in {what}:{lines}\n{advice}")))
}
