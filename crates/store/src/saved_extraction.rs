//! An extraction as it is saved, in a model and beside a table.

use std::collections::BTreeMap;

use prepare::{ChannelChoice, ChannelInfo, ChannelPlan, Cleaning, Context, Plan, Segmenting};
use recipe::{Extraction, FeatureSet, ModalityPlan};
use serde::{Deserialize, Serialize};

/// The saved form of an [`Extraction`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "Form", try_from = "Form")]
pub struct SavedExtraction(pub Extraction);

/// The layout of a saved extraction. A lone modality's plan stands at the top, and several plans
/// stand under their modalities' names.
#[derive(Serialize, Deserialize)]
struct Form {
    #[serde(flatten)]
    sole: Option<SavedPlan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    modalities: BTreeMap<String, SavedPlan>,
}

#[derive(Serialize, Deserialize)]
struct SavedPlan {
    signal: SavedChannels,
    prepare: Vec<Cleaning>,
    #[serde(default, deserialize_with = "crate::v1::with_earlier_settings")]
    segments: Option<Segmenting>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    context: Vec<Context>,
    #[serde(deserialize_with = "crate::v1::with_earlier_settings")]
    features: Vec<FeatureSet>,
    weights: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedChannels {
    channels: ChannelChoice,
    rate: f64,
    pre_emphasis: f64,
    /// The named channels that work below `rate`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    channel_rates: BTreeMap<String, f64>,
    /// Each channel's unit, if any has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    units: Vec<String>,
}

impl From<ChannelPlan> for SavedChannels {
    fn from(plan: ChannelPlan) -> Self {
        let mut units = Vec::from_iter(plan.channels.iter().map(|channel| channel.unit.clone()));
        if units.iter().all(String::is_empty) {
            units.clear();
        }
        let slower = plan.channels.iter().filter(|channel| channel.rate != plan.rate);
        Self {
            channels: plan.to_request().channels,
            rate: plan.rate,
            pre_emphasis: plan.pre_emphasis,
            channel_rates: slower.map(|channel| (channel.name.clone(), channel.rate)).collect(),
            units,
        }
    }
}

impl From<SavedChannels> for ChannelPlan {
    fn from(saved: SavedChannels) -> Self {
        let (is_mix, names) = match saved.channels {
            ChannelChoice::Named(names) => (false, names),
            ChannelChoice::Rule(_) => (true, vec![ChannelInfo::MIX.into()]),
        };
        let channel = |(position, name): (usize, String)| {
            let rate = saved.channel_rates.get(&name).copied().unwrap_or(saved.rate);
            let unit = saved.units.get(position).cloned().unwrap_or_default();
            ChannelInfo { unit, ..ChannelInfo::new(name, rate) }
        };
        let channels = names.into_iter().enumerate().map(channel).collect();
        Self { is_mix, channels, rate: saved.rate, pre_emphasis: saved.pre_emphasis }
    }
}

impl From<ModalityPlan> for SavedPlan {
    fn from(ModalityPlan { plan, features, weights, .. }: ModalityPlan) -> Self {
        Self {
            signal: plan.channels.into(),
            prepare: plan.cleaning,
            segments: plan.cutting.segments().cloned(),
            context: plan.context,
            features,
            weights,
        }
    }
}

impl SavedPlan {
    fn named(self, name: String) -> ModalityPlan {
        let plan = Plan {
            channels: self.signal.into(),
            cleaning: self.prepare,
            cutting: recipe::cutting_for(self.segments, &self.features),
            context: self.context,
        };
        ModalityPlan { name, plan, features: self.features, weights: self.weights }
    }
}

impl From<SavedExtraction> for Form {
    fn from(SavedExtraction(extraction): SavedExtraction) -> Self {
        let saved = |modality: &ModalityPlan| (modality.name.clone(), modality.clone().into());
        let mut modalities = BTreeMap::from_iter(extraction.modalities().iter().map(saved));
        let sole = modalities.remove("");
        let lead = sole.is_none().then(|| extraction.lead().name.clone());
        Self { sole, lead, modalities }
    }
}

impl TryFrom<Form> for SavedExtraction {
    type Error = &'static str;

    fn try_from(Form { sole, lead, mut modalities }: Form) -> Result<Self, Self::Error> {
        modalities.extend(sole.map(|plan| (String::new(), plan)));
        let plans = modalities.into_iter().map(|(name, plan)| plan.named(name)).collect();
        let extraction = Extraction::new(plans, lead.as_deref());
        extraction
            .map(Self)
            .ok_or("its extraction lacks a part, or has one that this release does not know")
    }
}
