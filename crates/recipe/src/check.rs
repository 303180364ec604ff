//! What is wrong with a recipe whatever the recordings are.

use augment::Augment;
use learn_core::{Fit, Modality};
use model::{Fusing, Smoothing};
use prepare::{Cleaning, Context, Segmenting};

use crate::{Error, FeatureSet, Problem, Recipe};

impl Recipe {
    /// Fails if any value is wrong whatever the recordings are.
    pub fn check(&self) -> Result<(), Error> {
        self.first_problem().map_err(|problem| Error::new(&self.name, problem))
    }

    pub(crate) fn first_problem(&self) -> Result<(), Problem> {
        self.check_modalities()?;
        self.check_context()?;
        self.check_sets_of_events()?;
        Smoothing::check(self.smoothing)?;
        self.signal.check()?;
        self.augment.iter().try_for_each(Augment::check)?;
        self.prepare.iter().try_for_each(Cleaning::check)?;
        self.segments.iter().try_for_each(|segments| segments.check(&[]))?;
        self.features.iter().try_for_each(FeatureSet::check)?;
        let reports_voice = self.features.iter().any(|set| matches!(set, FeatureSet::Voice(_)));
        if reports_voice && self.alters_voice() {
            return Err(Problem::AlteredVoice);
        }
        Ok(self.search()?.check()?)
    }

    /// Fails if a feature set describes events, and lacks what it needs for that.
    fn check_sets_of_events(&self) -> Result<(), Problem> {
        let cuts_events = matches!(self.segments, Some(Segmenting::Events(_)));
        if let Some(set) = self.features.iter().find(|set| set.needs_events())
            && !cuts_events
        {
            return Err(Problem::NeedsEvents(set.kind()));
        }
        let allowed = "used only if [segments] has kind = \"events\", such as beats";
        dsp_core::Error::require(
            cuts_events || !self.stretches(),
            "a kind of copy",
            "stretch",
            allowed,
        )?;
        let has = |kind: &str| self.features.iter().any(|set| set.kind() == kind);
        if has("runs") && !has("template") {
            return Err(Problem::RunsWithoutTemplate);
        }
        Ok(())
    }

    /// Whether its cleaning changes a voice, so that clips from any microphone sound alike.
    pub(crate) fn alters_voice(&self) -> bool {
        self.prepare.iter().any(|step| matches!(step, Cleaning::Equalise(_) | Cleaning::Mask(_)))
    }

    fn check_context(&self) -> Result<(), Problem> {
        let count = self.context.len();
        let allowed = format_args!("at most {}", Context::MAX_COUNT);
        dsp_core::Error::require(
            count <= Context::MAX_COUNT,
            "the number of contexts",
            count,
            allowed,
        )?;
        if count > 0 && self.segments.is_none() {
            let place = "in a recipe that has [segments]";
            return Err(Problem::Misplaced { key: "context", place });
        }
        Ok(self.context.iter().try_for_each(Context::check)?)
    }

    /// Fails if a key stands where it would do nothing.
    fn check_modalities(&self) -> Result<(), Problem> {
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
        let cuts_beats = self.segments.as_ref().is_some_and(Segmenting::is_around_beats);
        refuse_any(
            "in a recipe that has [modalities], and whose segments are beats",
            [("beats_from", self.beats_from.is_some() && !(is_fused && cuts_beats))],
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
                ("ring", self.ring),
                ("wary", self.wary),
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
        if let Some(name) = &self.beats_from {
            let allowed = format_args!("one of {}", learn_core::list(self.modalities.keys()));
            learn_core::Error::require(
                self.modalities.contains_key(name),
                "beats_from",
                name,
                allowed,
            )?;
        }
        for (name, modality) in &self.modalities {
            learn_core::Error::require(
                Modality::is_name(name),
                "a modality's name",
                name,
                "letters, digits, - and _",
            )?;
            modality
                .check_as_modality(&self.segments)
                .map_err(|problem| problem.in_modality(name))?;
        }
        Ok(())
    }

    fn check_as_modality(&self, segments: &Option<Segmenting>) -> Result<(), Problem> {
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

/// Fails if any key is misplaced. It takes the keys, each with whether it is misplaced, and the
/// place where they belong.
fn refuse_any<const N: usize>(
    place: &'static str,
    keys: [(&'static str, bool); N],
) -> Result<(), Problem> {
    for (key, is_misplaced) in keys {
        if is_misplaced {
            return Err(Problem::Misplaced { key, place });
        }
    }
    Ok(())
}
