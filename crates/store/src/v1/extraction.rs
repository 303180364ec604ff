use std::collections::BTreeMap;

use prepare::{
    ChannelChoice, ChannelInfo, ChannelPlan, ChannelRequest, Cleaning, Context, Plan, Segmenting,
};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Problem;

/// A recipe's `[signal]`, and the same as it was resolved for a corpus.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signal {
    channels: ChannelChoice,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    optional: Vec<String>,
    rate: Option<f64>,
    max_rate: Option<f64>,
    pre_emphasis: f64,
    /// The named channels that work below `rate`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    channel_rates: BTreeMap<String, f64>,
    /// Each channel's unit, if any has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    units: Vec<String>,
}

impl From<ChannelRequest> for Signal {
    fn from(
        ChannelRequest { channels, optional, rate, max_rate, pre_emphasis }: ChannelRequest,
    ) -> Self {
        Self { channels, optional, rate, max_rate, pre_emphasis, ..Self::default() }
    }
}

impl From<ChannelPlan> for Signal {
    fn from(plan: ChannelPlan) -> Self {
        let mut signal = Self::from(plan.to_request());
        if plan.channels.iter().any(|channel| !channel.unit.is_empty()) {
            signal.units = plan.channels.iter().map(|channel| channel.unit.clone()).collect();
        }
        let slower = plan.channels.into_iter().filter(|channel| channel.rate != plan.rate);
        signal.channel_rates = slower.map(|channel| (channel.name, channel.rate)).collect();
        signal
    }
}

impl TryFrom<Signal> for ChannelPlan {
    type Error = Problem;

    fn try_from(signal: Signal) -> Result<Self, Problem> {
        let rate = signal.rate.ok_or(Problem::NoRate)?;
        let (is_mix, names) = match signal.channels {
            ChannelChoice::Named(names) => (false, names),
            ChannelChoice::Rule(_) => (true, vec![ChannelInfo::MIX.into()]),
        };
        let channel = |(position, name): (usize, String)| ChannelInfo {
            rate: signal.channel_rates.get(&name).copied().unwrap_or(rate),
            unit: signal.units.get(position).cloned().unwrap_or_default(),
            name,
        };
        let channels = names.into_iter().enumerate().map(channel).collect();
        Ok(Self { is_mix, channels, rate, pre_emphasis: signal.pre_emphasis })
    }
}

/// How features were measured, with feature sets of the type `Set`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Extraction<Set> {
    signal: Signal,
    prepare: Vec<Cleaning>,
    #[serde(default, deserialize_with = "saved_segments")]
    segments: Option<Segmenting>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    context: Vec<Context>,
    /// The feature sets.
    pub features: Vec<Set>,
    /// A checksum of the weights of each set that has any.
    pub weights: Vec<String>,
    /// How each modality was measured, if there are several. The rest is then the fastest one's plan.
    #[serde(default = "BTreeMap::new", skip_serializing_if = "BTreeMap::is_empty")]
    pub modalities: BTreeMap<String, Extraction<Set>>,
}

/// Windows that were saved with no `mixed` setting were cut within one class each.
fn saved_segments<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Segmenting>, D::Error> {
    let mut saved = serde_json::Value::deserialize(from)?;
    if saved["kind"] == "windows" && saved["mixed"].is_null() {
        saved["mixed"] = "leave-out".into();
    }
    serde_json::from_value(saved).map_err(serde::de::Error::custom)
}

impl<Set> Extraction<Set> {
    /// The saved form of these.
    pub fn new(plan: Plan, features: Vec<Set>, weights: Vec<String>) -> Self {
        let Plan { channels, cleaning, cutting, context } = plan;
        Self {
            signal: channels.into(),
            prepare: cleaning,
            segments: cutting.segments().cloned(),
            context,
            features,
            weights,
            modalities: BTreeMap::new(),
        }
    }

    /// What is done to a recording before the feature sets see it.
    pub fn plan(&self) -> Result<Plan, Problem> {
        Ok(Plan {
            channels: self.signal.clone().try_into()?,
            cleaning: self.prepare.clone(),
            cutting: self.segments.clone().into(),
            context: self.context.clone(),
        })
    }
}
