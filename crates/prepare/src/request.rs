//! The channels and rate that are asked for, and settling them once for a whole corpus.

use std::collections::BTreeSet;

use dsp_core::{ChannelInfo, ChannelRole, Header, PreEmphasis};
use learn_core::{Code, Finding, list};
use serde::{Deserialize, Serialize};

use crate::channel_plan::LEVEL_RATE;
use crate::electrode::{is_eog, is_eog_name};
use crate::error::require_same;
use crate::{ChannelPlan, Cleaning, Difference, Error};

/// A channel this fast, in Hz, is measured even beside faster ones.
const FAST_ENOUGH: f64 = 100.0;

/// A recording's id and header.
pub(crate) type File<'a> = (&'a str, &'a Header);

/// A rule for a file's channels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChannelRule {
    /// Mix an audio file's into one. A biosignal's stay apart.
    Average,
    /// Measure each on its own. Only a file's [main](Header::is_main) channels are taken, and not its slower ones.
    Separate,
}

/// Which channels are measured.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "channels must be \"average\", \"separate\", or a list of names")]
pub enum ChannelChoice {
    /// All of them, by a rule.
    Rule(ChannelRule),
    /// The named channels are measured, each on its own. See [`Header::find`]. A name that ends in
    /// `**` stands for every channel that starts so.
    Named(Vec<String>),
}

impl ChannelChoice {
    /// Whether the channels that it means depend on the recordings.
    pub(crate) fn is_open(&self) -> bool {
        match self {
            Self::Rule(_) => true,
            Self::Named(names) => names.iter().any(|name| name.ends_with("**")),
        }
    }
}

impl Default for ChannelChoice {
    fn default() -> Self {
        Self::Rule(ChannelRule::Average)
    }
}

/// The channels and rate that a recipe asks for, whatever the recordings are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelRequest {
    /// Which channels are measured.
    pub channels: ChannelChoice,
    /// Further channels for a list of names, each of which is measured if every recording has it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub optional: Vec<String>,
    /// The type of channel that a rule takes, such as `EMG`, from files that state that they have some.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The rate to work at. If unset it is the corpus's own, or `max_rate` if that is lower.
    pub rate: Option<f64>,
    /// The highest rate to work at.
    pub max_rate: Option<f64>,
    /// The coefficient of pre-emphasis: 0 for none, usually 0.97.
    pub pre_emphasis: f64,
}

impl ChannelRequest {
    /// Fails if a setting is wrong whatever the recordings are.
    pub fn check(&self) -> Result<(), Error> {
        for (name, rate) in [("rate", self.rate), ("max_rate", self.max_rate)] {
            let rate = rate.unwrap_or(1.0);
            dsp_core::Error::require(rate > 0.0, name, rate, "above 0 Hz")?;
        }
        let is_empty = self.channels == ChannelChoice::Named(Vec::new());
        dsp_core::Error::require(!is_empty, "channels", "empty", "at least one name")?;
        let can_add = self.optional.is_empty() || !self.channels.is_open();
        let allowed = "beside a list of channels, none of which ends in **";
        dsp_core::Error::require(can_add, "optional", list(&self.optional), allowed)?;
        if let Some(kind) = &self.kind {
            let is_known =
                ["EEG", "EOG", "ECG", "EMG"].iter().any(|known| kind.eq_ignore_ascii_case(known));
            dsp_core::Error::require(is_known, "type", kind, "EEG, EOG, ECG or EMG")?;
        }
        PreEmphasis::new(self.pre_emphasis)?;
        Ok(())
    }

    /// Fixes the channels and their rates for these recordings, each given by its id and header.
    /// The plan takes any units until it is told [otherwise](ChannelPlan::with_units).
    pub fn resolve(
        &self,
        files: &[(&str, &Header)],
        findings: &mut Vec<Finding>,
    ) -> Result<ChannelPlan, Error> {
        self.resolve_for(&[], files, findings)
    }

    /// As [`resolve`](Self::resolve), but a rule also takes the channels that these `steps` name, and
    /// any EOG if they look for blinks.
    pub fn resolve_for(
        &self,
        steps: &[Cleaning],
        files: &[(&str, &Header)],
        findings: &mut Vec<Finding>,
    ) -> Result<ChannelPlan, Error> {
        self.check()?;
        let can_mix = files.iter().all(|(_, header)| header.is_audio || header.channels.len() == 1);
        let is_mix = can_mix && self.channels == ChannelChoice::Rule(ChannelRule::Average);
        let mut names = match &self.channels {
            ChannelChoice::Named(names) => expanded(names, files, findings)?,
            ChannelChoice::Rule(_) if is_mix => vec![ChannelInfo::MIX.into()],
            ChannelChoice::Rule(_) => {
                let role = self.kind.as_deref().map(ChannelRole::of_type);
                shared_main_channels(
                    files,
                    &Wanted { role, steps, bad: bad_in_any(files) },
                    findings,
                )?
            }
        };
        for name in &self.optional {
            if is_in_every_file(name, &names, files, findings) {
                names.push(name.clone());
            }
        }
        let mut plan = ChannelPlan {
            is_mix,
            channels: names.into_iter().map(|name| ChannelInfo::new(name, 0.0)).collect(),
            rate: 0.0,
            pre_emphasis: self.pre_emphasis,
        };
        let own_rates: Vec<FileRates<'_>> =
            files.iter().filter_map(|&(id, header)| FileRates::new(id, header, &plan)).collect();
        plan.rate = match self.rate {
            Some(rate) => rate,
            None => self.shared_rate(&own_rates)?.ok_or_else(|| Error::NoSuchChannels {
                wanted: plan.channels.iter().map(|channel| channel.name.clone()).collect(),
                known: files.first().map_or(Vec::new(), |(_, header)| header.names()),
            })?,
        };
        for (position, channel) in plan.channels.iter_mut().enumerate() {
            let slower = own_rates.iter().filter_map(|file| file.if_slower(position));
            channel.rate = slower.fold(plan.rate, f64::min);
        }
        Ok(plan)
    }

    /// The rate of each file's fastest channel, after the cap, provided that they agree.
    fn shared_rate(&self, files: &[FileRates<'_>]) -> Result<Option<f64>, Error> {
        let capped =
            |file: &FileRates<'_>| file.fastest.min(self.max_rate.unwrap_or(f64::INFINITY));
        let Some(lowest) = files.iter().map(capped).reduce(f64::min) else { return Ok(None) };
        let rates = files.iter().map(|file| (file.id, format!("{} Hz", capped(file))));
        require_same(Difference::Rate { lowest }, rates)?;
        Ok(Some(lowest))
    }
}

/// The rates that one file has for a plan's channels.
struct FileRates<'a> {
    id: &'a str,
    rates: Vec<Option<f64>>,
    fastest: f64,
}

impl<'a> FileRates<'a> {
    /// Gives nothing for a file that has none of the channels.
    fn new(id: &'a str, header: &Header, plan: &ChannelPlan) -> Option<Self> {
        let rates: Vec<_> = plan.find_in(header).map(|found| Some(found?.rate)).collect();
        Some(Self { id, fastest: rates.iter().flatten().copied().reduce(f64::max)?, rates })
    }

    /// A channel that is slower than its file's fastest keeps its own rate.
    fn if_slower(&self, position: usize) -> Option<f64> {
        self.rates[position].filter(|&rate| rate < self.fastest)
    }
}

/// `names`, with each that ends in `**` replaced by all that it matches in the first file.
fn expanded(
    names: &[String],
    files: &[File<'_>],
    findings: &mut Vec<Finding>,
) -> Result<Vec<String>, Error> {
    let known = files.first().map_or(Vec::new(), |(_, header)| header.names());
    let usable = Vec::from_iter(known.iter().filter(|name| is_signal_in_all(name, files)));
    let mut all = Vec::new();
    for name in names {
        let start = name.trim_end_matches('*').to_lowercase();
        let matching =
            usable.iter().copied().filter(|channel| channel.to_lowercase().starts_with(&start));
        let count = matching.clone().count();
        if !name.ends_with("**") {
            all.push(name.clone());
        } else if count > 0 {
            all.extend(matching.cloned());
        } else {
            return Err(Error::NoSuchChannels { wanted: vec![name.clone()], known });
        }
        if name.len() == start.len() + 1 && count > 1 {
            let message =
                format!("`{name}` takes the first of {count} channels. For all, write `{name}*`.");
            findings.push(Finding::new(Code::Channels, message));
        }
    }
    Ok(all)
}

/// Whether every file has the channel `name`, apart from those that are `taken`. If only some do, it says so.
fn is_in_every_file(
    name: &str,
    taken: &[String],
    files: &[File<'_>],
    findings: &mut Vec<Finding>,
) -> bool {
    let lacks = |(_, header): &&File<'_>| {
        let found = header.find(name).filter(|&at| header.channels[at].role.is_signal());
        found.is_none() || taken.iter().any(|taken_name| header.find(taken_name) == found)
    };
    let lacking = Vec::from_iter(files.iter().filter(lacks).map(|(id, _)| id));
    let short_name = name.split('|').next().unwrap_or_default();
    if lacking.len() == files.len() {
        let message =
            format!("No channel was recognised as `{short_name}`, so none is used for it.");
        findings.push(Finding::new(Code::Channels, message));
    } else if !lacking.is_empty() {
        let message =
            format!("`{short_name}` is not used, since these lack it: {}.", list(&lacking));
        findings.push(Finding::new(Code::Channels, message));
    }
    let rates =
        || files.iter().filter_map(|(_, header)| Some(header.channels[header.find(name)?].rate));
    let is_mixed = rates().any(|rate| rate < LEVEL_RATE) && rates().any(|rate| rate >= LEVEL_RATE);
    if is_mixed {
        let message = format!(
            "`{short_name}` is not used, since some recordings have its waves and some only its level."
        );
        findings.push(Finding::new(Code::Channels, message));
    }
    lacking.is_empty() && !is_mixed
}

/// False if any file marks the channel `name` as bad, or as anything else that is no signal.
fn is_signal_in_all(name: &str, files: &[File<'_>]) -> bool {
    files
        .iter()
        .all(|(_, header)| header.find(name).is_none_or(|at| header.channels[at].role.is_signal()))
}

/// The [plain names](ChannelInfo::plain_name) of the channels that some file marks as bad.
fn bad_in_any(files: &[File<'_>]) -> BTreeSet<String> {
    let channels = files.iter().flat_map(|(_, header)| &header.channels);
    let bad = channels.filter(|channel| channel.role == ChannelRole::Bad);
    bad.map(|channel| ChannelInfo::plain_name(&channel.name)).collect()
}

/// What a rule takes from each file.
struct Wanted<'a> {
    /// The role that is taken in place of a file's main one, if it states that it has any such channel.
    role: Option<ChannelRole>,
    /// The channels that these name are always taken.
    steps: &'a [Cleaning],
    /// The [plain names](ChannelInfo::plain_name) of the channels that are bad in any file.
    bad: BTreeSet<String>,
}

impl Wanted<'_> {
    fn has_role(&self, channel: &ChannelInfo, header: &Header) -> bool {
        let is_stated = |role: &ChannelRole| {
            header.states_roles && header.channels.iter().any(|other| other.role == *role)
        };
        self.role
            .filter(is_stated)
            .map_or_else(|| header.is_main(channel), |role| channel.role == role)
    }
}

/// A file's channels that have the wanted role, but for slow and bad ones, and any that the steps name.
fn main_channels(header: &Header, wanted: &Wanted<'_>) -> Vec<String> {
    let fastest = header.channels.iter().map(|channel| channel.rate).fold(0.0, f64::max);
    let named = wanted.steps.iter().flat_map(Cleaning::named_channels);
    let named = Vec::from_iter(named.filter_map(|name| header.find(name)));
    let takes_eog = wanted.steps.iter().any(Cleaning::finds_blinks);
    let mut names = Vec::new();
    for (position, channel) in header.channels.iter().enumerate() {
        let is_main = (wanted.has_role(channel, header) || takes_eog && is_eog(channel))
            && channel.rate >= fastest.min(FAST_ENOUGH)
            && !wanted.bad.contains(&ChannelInfo::plain_name(&channel.name));
        if is_main || named.contains(&position) {
            names.push(channel.name.clone());
        }
    }
    names
}

/// The first file's main channels, provided that every file has the same. One model serves all the
/// files, so a channel that is bad in any is left out of all.
fn shared_main_channels(
    files: &[File<'_>],
    wanted: &Wanted<'_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<String>, Error> {
    let in_any_order = |header: &Header| {
        let names = main_channels(header, wanted);
        let names = BTreeSet::from_iter(names.iter().map(|name| ChannelInfo::plain_name(name)));
        Vec::from_iter(names).join(", ")
    };
    require_same(
        Difference::Channels,
        files.iter().map(|&(id, header)| (id, in_any_order(header))),
    )?;
    let Some((_, first)) = files.first() else { return Ok(Vec::new()) };
    let names = main_channels(first, wanted);
    let with_reason = |channel: &ChannelInfo| {
        let reason = if wanted.bad.contains(&ChannelInfo::plain_name(&channel.name)) {
            "bad"
        } else if wanted.has_role(channel, first) {
            "slower"
        } else {
            channel.role.name()
        };
        format!("{} ({reason})", channel.name)
    };
    let left_out = first.channels.iter().filter(|channel| !names.contains(&channel.name));
    let left_out = Vec::from_iter(left_out.map(with_reason));
    if names.is_empty() {
        return Err(Error::NoSignalChannels(left_out));
    }
    if !left_out.is_empty() {
        let message = format!(
            "These channels are not measured: {}. To use one, list the channels.",
            left_out.join(", ")
        );
        findings.push(Finding::new(Code::Channels, message));
    }
    if wanted.steps.iter().any(Cleaning::finds_blinks) {
        return Ok(names.into_iter().map(|name| with_type_if_eog(name, first)).collect());
    }
    Ok(names)
}

/// A model saves its channels' names and not their types. So an EOG that is known by its type alone
/// gets a name that says so, with its own as the second choice.
fn with_type_if_eog(name: String, header: &Header) -> String {
    let is_typed = header.find(&name).is_some_and(|at| is_eog(&header.channels[at]));
    if is_typed && !is_eog_name(&name) { format!("EOG {name}|{name}") } else { name }
}

impl ChannelPlan {
    /// The request that leaves nothing to be settled.
    pub fn to_request(&self) -> ChannelRequest {
        ChannelRequest {
            channels: self.wanted_names().map(ChannelChoice::Named).unwrap_or_default(),
            optional: Vec::new(),
            kind: None,
            rate: Some(self.rate),
            max_rate: None,
            pre_emphasis: self.pre_emphasis,
        }
    }

    /// Whether `request` could have been resolved to this plan, at some rate.
    pub fn could_answer(&self, request: &ChannelRequest) -> bool {
        let is_by_rule = !self.is_mix && request.channels.is_open();
        let channels_agree = is_by_rule
            || match (self.to_request().channels, &request.channels) {
                (ChannelChoice::Named(planned), ChannelChoice::Named(asked)) => {
                    let further = planned.get(asked.len()..);
                    further.is_some_and(|names| {
                        names.iter().all(|name| request.optional.contains(name))
                    }) && planned
                        .iter()
                        .zip(asked)
                        .all(|(planned, asked)| adds_only_last_resorts(planned, asked))
                }
                (planned, asked) => planned == *asked,
            };
        channels_agree && self.pre_emphasis == request.pre_emphasis
    }
}

/// Whether `longer` is the same list of alternatives as `name`, or has more after them. It then takes
/// the same channel of any file that `name` suits. A last `*` takes only what nothing else could.
fn adds_only_last_resorts(name: &str, longer: &str) -> bool {
    let named = if longer.ends_with("|*") { name.strip_suffix("|*").unwrap_or(name) } else { name };
    longer.strip_prefix(named).is_some_and(|rest| rest.is_empty() || rest.starts_with('|'))
}
