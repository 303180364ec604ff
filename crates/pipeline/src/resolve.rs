//! Settling the rate, channels and units once for a whole corpus.

use std::collections::BTreeMap;

use corpus::Entry;
use learn_core::{Finding, list};
use signal_io::{ChannelInfo, Header};

use crate::{ChannelChoice, ChannelRule, Error, Options, SignalSettings};

/// A channel this fast is measured even beside faster ones.
const FAST_ENOUGH: f64 = 100.0;

/// A file's channels, but for slow ones and BioSemi's trigger channel.
fn main_channels(header: &Header) -> Vec<String> {
    let fastest = header.channels.iter().map(|channel| channel.rate).fold(0.0, f64::max);
    let is_trigger = |name: &str| name == "Status" && header.channels.len() > 1;
    header
        .channels
        .iter()
        .filter(|c| c.rate >= fastest.min(FAST_ENOUGH) && !is_trigger(&c.name))
        .map(|c| c.name.clone())
        .collect()
}

/// Stands for the mix of a file's channels, which all have the rate and unit of the first.
const MIX: &str = "";

fn names_of(channels: &ChannelChoice) -> Vec<String> {
    match channels {
        ChannelChoice::Named(names) => names.clone(),
        ChannelChoice::Rule(_) => vec![MIX.into()],
    }
}

fn info<'a>(header: &'a Header, name: &str) -> Option<&'a ChannelInfo> {
    header.channels.get(if name == MIX { 0 } else { header.find(name).ok()? })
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
        let names = names_of(&channels);
        let own_rate = |header: &Header, name: &str| info(header, name).map(|channel| channel.rate);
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
                    "no recording has the channels [{}]; the first has {}. Name the ones to use under `channels` in a recipe",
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
            units: Vec::new(),
        })
    }

    /// These resolved settings, with the unit that each channel has in all of these files.
    pub(crate) fn with_units(self, files: &[(&Entry, Header)]) -> Result<Self, Error> {
        let names = names_of(&self.channels);
        let units = |header: &Header| -> Option<Vec<String>> {
            names.iter().map(|name| Some(info(header, name)?.unit.clone())).collect()
        };
        let described = |header: &Header| {
            Some(
                Vec::from_iter(
                    units(header)?.iter().map(|unit| if unit.is_empty() { "none" } else { unit }),
                )
                .join(", "),
            )
        };
        agree(
            files,
            "units",
            "State the unit in each file, or add a `normalise` step to the recipe.",
            described,
        )?;
        let known = files
            .iter()
            .find_map(|(_, header)| units(header))
            .filter(|units| !units.concat().is_empty());
        Ok(Self { units: known.unwrap_or_default(), ..self })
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
