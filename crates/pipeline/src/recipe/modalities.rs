//! A recipe that fuses several others.

use dsp_core::Header;
use features_classic::Balance;
use learn_core::Modality;
use model::{Blueprint, ExpertBlueprint, FindRing, Fusing, Ring};
use prepare::{Anchor, ChannelChoice, Segmenting};
use reduce::Normalise;

use super::{BUILT_IN, Recipe};
use crate::error::{Error, RecipeProblem};
use crate::feature_set::FeatureSet;

impl Recipe {
    /// A recipe that gives each of these modalities of a table the default learner.
    pub(crate) fn fusing(names: &[String]) -> Self {
        let modalities = names.iter().map(|name| (name.clone(), Self::default())).collect();
        Self { modalities, ..Self::default() }
    }

    /// Each modality's name and recipe, which cuts the segments that this one asks for.
    pub(crate) fn branches(&self) -> impl Iterator<Item = (&String, Self)> {
        self.modalities.iter().map(|(name, own)| {
            (name, Self { name: self.name.clone(), segments: self.segments.clone(), ..own.clone() })
        })
    }

    /// The part of the recipe that learns.
    pub fn blueprint(&self) -> Result<Blueprint, Error> {
        let in_recipe = |problem| Error::in_recipe(&self.name, problem);
        let mut recipes =
            Vec::from_iter(self.branches().map(|(name, branch)| (name.clone(), branch)));
        if recipes.is_empty() {
            recipes.push((String::new(), self.clone()));
        }
        let mut branches = Vec::new();
        for (name, branch) in recipes {
            let find_ring = branch.ring.then_some(find_ring as FindRing);
            branches.push((
                name,
                ExpertBlueprint { search: branch.search().map_err(in_recipe)?, find_ring },
            ));
        }
        Ok(Blueprint {
            branches,
            fusing: self.fusion.unwrap_or_default(),
            top: self.search().map_err(in_recipe)?,
            smoothing: self.smoothing,
            is_adaptable: self.normalise == Normalise::None,
        })
    }

    /// What makes its decisions: the kind of its classifier, or how it fuses its modalities.
    pub fn decider(&self) -> &'static str {
        if self.modalities.is_empty() {
            self.classifier.kind()
        } else {
            self.fusion.unwrap_or_default().name()
        }
    }

    /// Whether a modality with this recipe, and no file of its own, can be measured on a file.
    pub(crate) fn suits(&self, header: &Header) -> bool {
        match &self.signal.channels {
            ChannelChoice::Named(names) => names.iter().any(|name| {
                header
                    .find(name.strip_suffix('*').filter(|own| own.ends_with('*')).unwrap_or(name))
                    .is_some()
            }),
            ChannelChoice::Rule(_) => {
                header.is_audio && self.features.iter().any(FeatureSet::is_for_speech)
            }
        }
    }

    /// With each modality that is `like` a built-in recipe written out.
    pub(super) fn with_likes_resolved(mut self) -> Result<Self, RecipeProblem> {
        for (name, own) in &mut self.modalities {
            let Some(like) = own.like.take() else { continue };
            let file = own.file.take();
            if *own != Self::default() {
                return Err(RecipeProblem::MoreThanLike.in_modality(name));
            }
            let Some((_, text)) = BUILT_IN.iter().find(|(known, _)| *known == like) else {
                let built_in = BUILT_IN.map(|(known, _)| known.into()).to_vec();
                return Err(RecipeProblem::Unknown { given: like, built_in }.in_modality(name));
            };
            *own = Self { file, ring: false, smoothing: 0.0, ..store::settings::parse(text)? };
            own.segments.take_if(|_| self.segments.is_some());
        }
        Ok(self)
    }

    /// With `change` made to each modality's recipe.
    pub(super) fn with_each_modality(
        mut self,
        change: impl Fn(Self) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        for own in self.modalities.values_mut() {
            let changed = change(Self { file: None, ..own.clone() })?;
            *own = Self { name: own.name.clone(), file: own.file.take(), ..changed };
        }
        Ok(self)
    }

    /// Whether its own steps and classifier see the features.
    pub(super) fn learns_from_features(&self) -> bool {
        self.modalities.is_empty() || self.fusion == Some(Fusing::Concatenation)
    }

    /// Fails if a key stands where it would do nothing.
    pub(super) fn check_modalities(&self) -> Result<(), RecipeProblem> {
        let plain = Self::default();
        let is_fused = !self.modalities.is_empty();
        let is_product = is_fused && self.fusion.unwrap_or_default() == Fusing::Product;
        refuse_any(
            "within a modality, as in [modalities.face]",
            [("like", self.like.is_some()), ("file", self.file.is_some())],
        )?;
        refuse_any(
            "in a recipe that has [modalities]",
            [("fusion", !is_fused && self.fusion.is_some())],
        )?;
        if !is_fused {
            return Ok(());
        }
        let count = self.modalities.len();
        let allowed = format_args!("from 2 to {}", Modality::MAX_COUNT);
        learn_core::Error::require(
            (2..=Modality::MAX_COUNT).contains(&count),
            "the number of modalities",
            count,
            allowed,
        )?;
        refuse_any(
            "within each modality",
            [
                ("signal", self.signal != plain.signal),
                ("augment", self.augment.is_some()),
                ("prepare", !self.prepare.is_empty()),
                ("features", !self.features.is_empty()),
                ("context", !self.context.is_empty()),
            ],
        )?;
        refuse_any(
            "within each modality, unless `fusion` is \"stacking\" or \"concatenation\"",
            [
                ("reduce", is_product && !self.reduce.is_empty()),
                ("classifier", is_product && self.classifier != plain.classifier),
                ("search", is_product && !self.search.is_empty()),
            ],
        )?;
        let is_around_beats =
            matches!(&self.segments, Some(Segmenting::Events(own)) if own.around == Anchor::Beats);
        refuse_any(
            "in a recipe with no modalities",
            [("ring", self.ring), ("around = \"beats\"", is_around_beats)],
        )?;
        for (name, own) in &self.modalities {
            learn_core::Error::require(
                Modality::is_name(name),
                "a modality's name",
                name,
                "letters, digits, - and _",
            )?;
            own.check_as_modality(&self.segments).map_err(|problem| problem.in_modality(name))?;
        }
        Ok(())
    }

    fn check_as_modality(&self, segments: &Option<Segmenting>) -> Result<(), RecipeProblem> {
        refuse_any(
            "at the top of the recipe, for all modalities",
            [
                ("modalities", !self.modalities.is_empty()),
                ("segments", self.segments.is_some()),
                ("smoothing", self.smoothing > 0.0),
                ("normalise", self.normalise != Self::default().normalise),
            ],
        )?;
        Self { file: None, segments: segments.clone(), ..self.clone() }.first_problem()
    }
}

/// Takes keys, each with whether it is misplaced, and where they belong.
fn refuse_any<const N: usize>(
    place: &'static str,
    keys: [(&'static str, bool); N],
) -> Result<(), RecipeProblem> {
    let first = keys.into_iter().find(|&(_, is_misplaced)| is_misplaced);
    first.map_or(Ok(()), |(key, _)| Err(RecipeProblem::Misplaced { key, place }))
}

fn find_ring(columns: &[String]) -> Option<Ring> {
    let (level, channels) = Balance::levels_among(columns)?;
    Some(Ring { level, channels })
}
