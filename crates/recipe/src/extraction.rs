//! A recipe's measuring, resolved for one corpus.

use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::{Extractors, Header};

use learn_core::Finding;
use prepare::{ChannelRequest, Cleaning, Context, Cutting, Events, Plan, Segmenting, Windows};

use crate::{FeatureSet, Problem, Recipe};

/// Everything that a recording's features depend on, other than the recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Extraction {
    /// Each modality's plan. There is at least one, and the lead comes first.
    modalities: Vec<ModalityPlan>,
}

/// How one modality is measured.
#[derive(Debug, Clone, PartialEq)]
pub struct ModalityPlan {
    /// The modality's name, which is empty if it is the only one.
    pub name: String,
    /// The channels, the cleaning and the cutting.
    pub plan: Plan,
    /// The feature sets.
    pub features: Vec<FeatureSet>,
    /// A checksum of the weights of each set that has any.
    pub weights: Vec<String>,
}

impl Extraction {
    /// Combines the modalities' plans. Gives `None` if there are none.
    ///
    /// The modality called `lead` leads, or else the fastest. A row has that one's times and label,
    /// and the others are cut where it finds beats or utterances.
    pub fn new(mut modalities: Vec<ModalityPlan>, lead: Option<&str>) -> Option<Self> {
        modalities.sort_by(|a, b| {
            let leads = |modality: &ModalityPlan| Some(&*modality.name) == lead;
            let by_rate = b.plan.channels.rate.total_cmp(&a.plan.channels.rate);
            leads(b).cmp(&leads(a)).then(by_rate).then(a.name.cmp(&b.name))
        });
        (!modalities.is_empty()).then_some(Self { modalities })
    }

    /// Each modality's plan, with the lead first.
    pub fn modalities(&self) -> &[ModalityPlan] {
        &self.modalities
    }

    /// The channels that are measured, each after its modality's name, as in the names of the columns.
    pub fn channel_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for ModalityPlan { name, plan, .. } in self.modalities() {
            // A plan that cannot be followed has measured no column.
            let channels = plan.cleaned_channels().unwrap_or_default();
            names.extend(
                channels
                    .iter()
                    .map(|channel| learn_core::Modality::joined_name(name, &channel.name)),
            );
        }
        names
    }

    /// The modality that gives a row its times and its label.
    pub fn lead(&self) -> &ModalityPlan {
        &self.modalities[0]
    }

    /// The plan of the modality with this `name`.
    pub fn modality(&self, name: &str) -> Option<&ModalityPlan> {
        self.modalities.iter().find(|modality| modality.name == name)
    }

    /// The feature sets of all the modalities, to be changed in place.
    pub fn features_mut(&mut self) -> impl Iterator<Item = &mut FeatureSet> {
        self.modalities.iter_mut().flat_map(|modality| &mut modality.features)
    }

    /// Whether this extraction is `whole`, or consists of some of its modalities.
    pub fn is_part_of(&self, whole: &Self) -> bool {
        self.modalities.iter().all(|modality| {
            whole.modality(&modality.name).is_some_and(|other| modality.measures_as(other))
        })
    }

    /// Makes windows that follow a scorer as long as most of these `spans` are. A model of nights
    /// that were scored in epochs of 20 s then stages new ones in those too.
    pub fn with_commonest_epoch(mut self, spans: &[Option<Range<f64>>]) -> Self {
        let mut counts = BTreeMap::<u64, usize>::new();
        for span in spans.iter().flatten() {
            // A saved table has its times to the millisecond, so its lengths are less exact.
            *counts.entry((10.0 * (span.end - span.start)).round() as u64).or_default() += 1;
        }
        let Some((tenths, _)) = counts.into_iter().max_by_key(|&(_, count)| count) else {
            return self;
        };
        let seconds = tenths as f64 / 10.0;
        for windows in self.modalities.iter_mut().filter_map(ModalityPlan::following_windows) {
            if (windows.seconds - seconds).abs() > 0.1 {
                windows.set_epoch(seconds);
            }
        }
        self
    }

    /// The events that the rows are cut around, or `None` if they are cut in another way.
    pub fn events(&self) -> Option<&Events> {
        match self.lead().plan.cutting.segments() {
            Some(Segmenting::Events(events)) => Some(events),
            _ => None,
        }
    }

    /// Whether its rows are trials: epochs around cues, or whole ones that are measured by their covariances.
    pub fn gives_trials(&self) -> bool {
        let ModalityPlan { plan, features, .. } = self.lead();
        let has_covariances = features.iter().any(|set| matches!(set, FeatureSet::Covariance(_)));
        plan.cutting.cues().is_some() || plan.cutting == Cutting::Whole && has_covariances
    }

    /// Makes every encoder take its weights from `folder`.
    pub fn find_weights_in(&mut self, folder: &std::path::Path) {
        for set in self.features_mut() {
            let model = match set {
                FeatureSet::W2vBert(settings) => &mut settings.model,
                FeatureSet::Whisper(settings) => &mut settings.model,
                _ => continue,
            };
            *model = folder.display().to_string();
        }
    }

    /// Whether its leading modality measures whole clips of audio, so that utterances can stand for those.
    pub fn takes_audio_clips(&self) -> bool {
        let plan = &self.lead().plan;
        plan.cutting == Cutting::Whole && plan.channels.rate >= dsp_core::AUDIO_RATE
    }

    /// Whether its leading modality measures clips of speech, and not of any other sound.
    pub fn hears_speech(&self) -> bool {
        self.takes_audio_clips() && self.lead().features.iter().any(FeatureSet::is_for_speech)
    }

    /// Whether a row's values are made partly from those of its neighbours in time.
    pub fn rolls(&self) -> bool {
        let mut contexts = self.modalities.iter().flat_map(|modality| &modality.plan.context);
        contexts.any(|context| matches!(context, Context::Rolling(_)))
    }

    /// Changes `recipe` so that it measures exactly what this extraction does.
    pub fn written_into(&self, mut recipe: Recipe) -> Recipe {
        for (name, branch) in recipe.branches_mut() {
            let Some(ModalityPlan { plan, features, .. }) = self.modality(name) else { continue };
            branch.signal = plan.channels.to_request();
            branch.prepare.clone_from(&plan.cleaning);
            branch.context.clone_from(&plan.context);
            branch.features.clone_from(features);
        }
        recipe.segments = self.lead().plan.cutting.segments().cloned();
        recipe
    }

    /// Whether `recipe` would measure the same things, at some rate.
    pub fn could_come_from(&self, recipe: &Recipe) -> bool {
        let branches = recipe.branches();
        let fits = |(name, branch): &(String, Recipe)| {
            self.modality(name)
                .is_some_and(|modality| !branch.measures() || modality.could_come_from(branch))
        };
        self.modalities.len() == branches.len() && branches.iter().all(fits)
    }
}

impl ModalityPlan {
    /// What the recipe of one `branch` measures on the recordings that have these ids and headers.
    pub fn resolve(
        name: &str,
        branch: &Recipe,
        request: &ChannelRequest,
        files: &[(&str, &Header)],
        findings: &mut Vec<Finding>,
    ) -> Result<Self, prepare::Error> {
        let mut channels = request.resolve_for(&branch.prepare, files, findings)?;
        if !branch.prepare.contains(&Cleaning::Normalise {}) {
            channels = channels.with_units(files)?;
        }
        let plan = Plan {
            channels,
            cleaning: branch.prepare.clone(),
            cutting: cutting_for(branch.segments.clone(), &branch.features),
            context: branch.context.clone(),
        };
        Ok(Self {
            name: name.into(),
            features: resolved_features(branch, &plan),
            plan,
            weights: Vec::new(),
        })
    }

    /// Plans every feature set for the plan's segments.
    pub fn extractors(&self) -> Result<Extractors, Problem> {
        let mut extractors = Extractors::default();
        let cleaned = self.plan.cleaned_channels()?;
        for set in &self.features {
            set.add_whole(&cleaned, &mut extractors);
        }
        let channels = self.plan.segment_channels()?;
        for set in &self.features {
            set.add_across(&channels, &mut extractors)?;
        }
        for (position, channel) in channels.iter().enumerate() {
            let is_the_mix = self.plan.channels.is_mix && position == 0;
            let prefix = if is_the_mix { String::new() } else { format!("{}.", channel.name) };
            let sets = self.features.iter().filter(|set| set.is_for_each_channel());
            let sets = sets.map(|set| set.plan(channel.rate));
            extractors.add_for_channel(position, &prefix, sets.collect::<Result<_, _>>()?);
        }
        Ok(extractors)
    }

    /// Whether its features are the same at any gain and in any unit.
    pub fn ignores_gain(&self) -> bool {
        self.plan.cleaning.contains(&Cleaning::Normalise {})
    }

    /// Its windows, if they follow a scorer's epochs.
    fn following_windows(&mut self) -> Option<&mut Windows> {
        match &mut self.plan.cutting {
            Cutting::Segments(Segmenting::Windows(windows)) if windows.follow_scorer => {
                Some(windows)
            }
            _ => None,
        }
    }

    /// Whether the two are the same, but for any epochs that either leaves to a night's scorer.
    fn measures_as(&self, other: &Self) -> bool {
        let mut both = [self.clone(), other.clone()];
        let [first, second] = &mut both;
        if let (Some(first), Some(second)) = (first.following_windows(), second.following_windows())
        {
            second.set_epoch(first.seconds);
            first.set_epoch(second.seconds);
        }
        for windows in both.iter_mut().filter_map(Self::following_windows) {
            windows.follow_scorer = false;
        }
        both[0] == both[1]
    }

    fn could_come_from(&self, branch: &Recipe) -> bool {
        let mut features = resolved_features(branch, &self.plan);
        for (asked, measured) in features.iter_mut().zip(&self.features) {
            if let (Some(open), FeatureSet::Ssvep(settings)) = (asked.open_frequencies(), measured)
            {
                open.clone_from(&settings.frequencies);
            }
        }
        let wherever_placed =
            |cutting: &Cutting| cutting.segments().cloned().map(Segmenting::wherever_placed);
        self.plan.channels.could_answer(&branch.signal)
            && self.plan.cleaning == branch.prepare
            && self.plan.context == branch.context
            && wherever_placed(&self.plan.cutting)
                == wherever_placed(&cutting_for(branch.segments.clone(), &branch.features))
            && self.features == features
    }
}

/// The cutting that gives these `segments`, each with all that the `features` need of it.
pub fn cutting_for(mut segments: Option<Segmenting>, features: &[FeatureSet]) -> Cutting {
    if let Some(Segmenting::Events(events)) = &mut segments {
        events.template = features
            .iter()
            .any(|set| matches!(set, FeatureSet::Template(_) | FeatureSet::UsualBeat(_)));
        events.runs = features.iter().any(|set| matches!(set, FeatureSet::Runs(_)));
    }
    if let Some(Segmenting::Windows(windows)) = &mut segments {
        // A column for each sample needs windows of one length.
        windows.follow_scorer &= !features.iter().any(|set| matches!(set, FeatureSet::Samples(_)));
    }
    segments.into()
}

fn resolved_features(branch: &Recipe, plan: &Plan) -> Vec<FeatureSet> {
    let seconds = plan.cutting.segments().map_or(f64::INFINITY, Segmenting::seconds);
    branch.features.iter().map(|set| set.resolved(plan.channels.rate, seconds)).collect()
}
