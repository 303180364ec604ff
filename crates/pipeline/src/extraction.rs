use std::collections::BTreeMap;

use dsp_core::{Extractors, Header};
use features_classic::{Balance, EarlyRun, Likeness, Rhythm};
use learn_core::Finding;
use prepare::{ChannelRequest, Cleaning, Context, Events, Plan, Segmenting};
use serde::{Deserialize, Serialize};
use store::v1;

use crate::error::Error;
use recipe::FeatureSet;
use recipe::Problem as RecipeProblem;
use recipe::Recipe;

/// Everything that a recording's features depend on, other than the recording.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "v1::Extraction<FeatureSet>", try_from = "v1::Extraction<FeatureSet>")]
pub struct Extraction {
    /// The channels, the cleaning and the segments.
    pub plan: Plan,
    /// The feature sets.
    pub features: Vec<FeatureSet>,
    /// A checksum of the weights of each set that has any.
    pub weights: Vec<String>,
    /// How each modality is measured, if there are several. The plan is then the fastest one's.
    pub modalities: BTreeMap<String, Extraction>,
}

impl From<Extraction> for v1::Extraction<FeatureSet> {
    fn from(Extraction { plan, features, weights, modalities }: Extraction) -> Self {
        let mut saved = Self::new(plan, features, weights);
        saved.modalities = modalities.into_iter().map(|(name, own)| (name, own.into())).collect();
        saved
    }
}

impl TryFrom<v1::Extraction<FeatureSet>> for Extraction {
    type Error = store::Problem;

    fn try_from(saved: v1::Extraction<FeatureSet>) -> Result<Self, store::Problem> {
        let plan = saved.plan()?;
        let mut modalities = BTreeMap::new();
        for (name, own) in saved.modalities {
            modalities.insert(name, own.try_into()?);
        }
        Ok(Self { plan, features: saved.features, weights: saved.weights, modalities })
    }
}

impl Extraction {
    /// What `recipe` measures on the recordings that have these ids and headers.
    pub(crate) fn resolve(
        recipe: &Recipe,
        request: &ChannelRequest,
        files: &[(&str, &Header)],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, Error> {
        let mut channels = request.resolve(files, findings)?;
        if !recipe.prepare.contains(&Cleaning::Normalise {}) {
            channels = channels.with_units(files)?;
        }
        let plan = Plan {
            channels,
            cleaning: recipe.prepare.clone(),
            cutting: recipe.segments.clone().into(),
            context: recipe.context.clone(),
        };
        Ok(Self {
            features: resolved_features(recipe, &plan),
            plan,
            weights: Vec::new(),
            modalities: BTreeMap::new(),
        })
    }

    /// That of these modalities together, unless there are none.
    pub(crate) fn of_modalities(modalities: BTreeMap<String, Self>) -> Option<Self> {
        let plans = modalities.values().map(|own| &own.plan);
        let plan = plans.rev().max_by(|a, b| a.channels.rate.total_cmp(&b.channels.rate))?.clone();
        Some(Self { plan, features: Vec::new(), weights: Vec::new(), modalities })
    }

    /// Whether it is `whole`, or some of the modalities of that.
    pub(crate) fn is_part_of(&self, whole: &Self) -> bool {
        if self.modalities.is_empty() {
            return self == whole;
        }
        self.modalities.iter().all(|(name, own)| whole.modalities.get(name) == Some(own))
    }

    /// Plans every feature set for the plan's segments.
    pub(crate) fn extractors(&self) -> Result<Extractors, RecipeProblem> {
        let mut extractors = Extractors::default();
        let names = Vec::from_iter(self.plan.cleaned_channels()?.into_iter().map(|own| own.name));
        match self.plan.cutting.segments() {
            Some(Segmenting::Windows(windows)) if windows.balance => {
                extractors.add(Balance::new(&names))
            }
            Some(Segmenting::Events(events)) => {
                if events.rhythm {
                    extractors.add(Rhythm);
                }
                if events.template {
                    extractors.add(Likeness::new(&names));
                }
                if events.runs {
                    extractors.add(EarlyRun);
                }
            }
            _ => {}
        }
        let channels = self.plan.segment_channels()?;
        for set in &self.features {
            set.add_across(&channels, &mut extractors)?;
        }
        for (position, channel) in channels.iter().enumerate() {
            let is_the_mix = self.plan.channels.is_mix && position == 0;
            let prefix = if is_the_mix { String::new() } else { format!("{}.", channel.name) };
            let sets = self.features.iter().filter(|set| !set.compares_channels());
            let sets = sets.map(|set| set.plan(channel.rate));
            extractors.add_for_channel(position, &prefix, sets.collect::<Result<_, _>>()?);
        }
        Ok(extractors)
    }

    /// The events that its rows are cut around, if they are.
    pub(crate) fn events(&self) -> Option<&Events> {
        match self.plan.cutting.segments() {
            Some(Segmenting::Events(events)) => Some(events),
            _ => None,
        }
    }

    /// Whether a row's values are made partly from those of its neighbours in time.
    pub(crate) fn rolls(&self) -> bool {
        self.plan.context.iter().any(|own| matches!(own, Context::Rolling(_)))
            || self.modalities.values().any(Self::rolls)
    }

    pub(crate) fn ignores_gain(&self) -> bool {
        self.plan.cleaning.contains(&Cleaning::Normalise {})
    }

    /// `recipe`, made to measure exactly this.
    pub fn written_into(&self, mut recipe: Recipe) -> Recipe {
        if !self.modalities.is_empty() {
            for (name, own) in &mut recipe.modalities {
                let Some(extraction) = self.modalities.get(name) else { continue };
                *own = Recipe { segments: None, ..extraction.written_into(own.clone()) };
                recipe.segments = self.plan.cutting.segments().cloned();
            }
            return recipe;
        }
        let Plan { channels, cleaning, cutting, context } = self.plan.clone();
        let features = self.features.clone();
        Recipe {
            signal: channels.to_request(),
            prepare: cleaning,
            segments: cutting.segments().cloned(),
            context,
            features,
            ..recipe
        }
    }

    /// Whether `recipe` would measure the same things, at some rate.
    pub(crate) fn could_come_from(&self, recipe: &Recipe) -> bool {
        if !self.modalities.is_empty() || !recipe.modalities.is_empty() {
            let fits = |(name, own): (String, Recipe)| {
                self.modalities
                    .get(&name)
                    .is_some_and(|part| !own.measures() || part.could_come_from(&own))
            };
            return self.modalities.len() == recipe.modalities.len()
                && recipe.branches().into_iter().all(fits);
        }
        self.plan.channels.could_answer(&recipe.signal)
            && self.plan.cleaning == recipe.prepare
            && self.plan.context == recipe.context
            && self.plan.cutting.segments().cloned().map(Segmenting::wherever_placed)
                == recipe.segments.clone().map(Segmenting::wherever_placed)
            && self.features == resolved_features(recipe, &self.plan)
    }
}

fn resolved_features(recipe: &Recipe, plan: &Plan) -> Vec<FeatureSet> {
    let seconds = plan.cutting.segments().map_or(f64::INFINITY, Segmenting::seconds);
    recipe.features.iter().map(|set| set.resolved(plan.channels.rate, seconds)).collect()
}
