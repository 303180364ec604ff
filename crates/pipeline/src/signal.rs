//! The rate and channels that a recipe works at, settled once for a whole corpus.

use std::collections::BTreeMap;

use corpus::Entry;
use dsp_core::{PreEmphasised, Resampled, Signal, Source};
use evaluate::{Finding, list};
use serde::{Deserialize, Serialize};
use signal_io::{Channel, Channels, Header, Recording};

use crate::{Error, Options};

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

/// The channels at a file's highest rate, but for BioSemi's trigger channel.
fn main_channels(header: &Header) -> Vec<String> {
    let fastest = header.channels.iter().map(|channel| channel.rate).fold(0.0, f64::max);
    let is_trigger = |name: &str| name == "Status" && header.channels.len() > 1;
    header
        .channels
        .iter()
        .filter(|c| c.rate == fastest && !is_trigger(&c.name))
        .map(|c| c.name.clone())
        .collect()
}

impl SignalSettings {
    /// These settings with the rates, and any separate channels, fixed for these files.
    pub(crate) fn resolve(
        &self,
        files: &[(&Entry, Header)],
        options: &Options,
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let mut channels = self.channels.clone();
        let all_mix = files.iter().all(|(_, header)| header.is_audio || header.channels.len() == 1);
        if let (ChannelChoice::Rule(rule), [(_, first), ..]) = (&self.channels, files)
            && (*rule == ChannelRule::Separate || !all_mix)
        {
            let sorted = |header: &Header| {
                Some(
                    main_channels(header)
                        .iter()
                        .map(|name| name.to_lowercase())
                        .collect::<std::collections::BTreeSet<_>>()
                        .into_iter()
                        .collect::<Vec<_>>()
                        .join(", "),
                )
            };
            agree(
                files,
                "channels",
                "Name those that all share in the recipe: channels = [\"…\"].",
                sorted,
            )?;
            let names = main_channels(first);
            let left_out: Vec<_> = first
                .channels
                .iter()
                .map(|channel| &channel.name)
                .filter(|name| !names.contains(name))
                .collect();
            let message = format!(
                "These slower or trigger channels are not measured: {}. To use one, list the channels in a recipe.",
                list(&left_out)
            );
            findings
                .extend((!left_out.is_empty()).then_some(Finding { code: "channels", message }));
            channels = ChannelChoice::Named(names);
        }
        let names = if let ChannelChoice::Named(names) = &channels {
            names.clone()
        } else {
            vec!["*".into()]
        };
        let own_rate = |header: &Header, name: &str| {
            header.find(name).ok().map(|index| header.channels[index].rate)
        };
        let fastest = |header: &Header| {
            names.iter().filter_map(|name| own_rate(header, name)).reduce(f64::max)
        };
        let cap = self.max_rate.unwrap_or(f64::INFINITY);
        let lowest = files
            .iter()
            .filter_map(|(_, header)| fastest(header))
            .map(|rate| rate.min(cap))
            .reduce(f64::min);
        let rate = match (options.resample.or(self.rate), lowest) {
            (Some(rate), _) => rate,
            (None, Some(lowest)) => {
                agree(
                    files,
                    "rate",
                    &format!("Pass --resample {lowest} to work at the lowest."),
                    |header| Some(format!("{} Hz", fastest(header)?.min(cap))),
                )?;
                lowest
            }
            (None, None) => {
                let known = files
                    .first()
                    .map(|(_, header)| list(header.channels.iter().map(|channel| &channel.name)));
                return Err(Error::Mismatch(format!(
                    "no recording has the channels [{}]; the first has {}",
                    names.join(", "),
                    known.unwrap_or_default()
                )));
            }
        };
        let slower = |name: &String| {
            let rates = files.iter().filter_map(|(_, header)| {
                own_rate(header, name).filter(|&own| Some(own) < fastest(header))
            });
            Some((name.clone(), rates.reduce(f64::min).filter(|&own| own < rate)?))
        };
        let channel_rates = names.iter().filter_map(slower).collect();
        Ok(Self {
            channels,
            rate: Some(rate),
            max_rate: None,
            pre_emphasis: self.pre_emphasis,
            channel_rates,
        })
    }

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
        let recording = Recording::open(entry.bytes.clone(), wanted, entry.rate.or(options.rate))?;
        let stated = recording
            .channels
            .iter()
            .map(|channel| channel.rate())
            .reduce(f64::max)
            .ok_or(NO_SIGNALS)?;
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
        allow_upsample: bool,
    ) -> Result<Box<dyn Source + 'a>, Cause> {
        let own = channel.rate();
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

/// Fails, naming files of each kind, unless `value` is the same for all that have one.
fn agree(
    files: &[(&Entry, Header)],
    what: &str,
    advice: &str,
    value: impl Fn(&Header) -> Option<String>,
) -> Result<(), Error> {
    let mut kinds: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (id, kind) in files.iter().filter_map(|(entry, header)| Some((&entry.id, value(header)?))) {
        kinds.entry(kind).or_default().push(id);
    }
    if kinds.len() <= 1 {
        return Ok(());
    }
    let lines: String =
        kinds.iter().map(|(kind, ids)| format!("\n  {kind}: {}", list(ids))).collect();
    Err(Error::Mixed(format!("the recordings differ in {what}:{lines}\n{advice}")))
}
