//! Settling a recipe's channels and rates from the recordings' headers.

use dsp_core::Header;
use recipe::{Extraction, FeatureSet, ModalityPlan, Problem, Recipe};

use super::Input;
use crate::measurer::recordings_of;
use crate::selection::Selection;
use crate::{Error, Featuriser, Purpose};

impl Input {
    /// Checks `recipe`, and plans it with one rate and one set of channels for the recordings of all
    /// `inputs`. Tables need no plan.
    pub(crate) fn plan_together(
        inputs: &[&Self],
        recipe: &Recipe,
        purpose: Purpose,
    ) -> Result<Option<Featuriser>, Error> {
        recipe.check()?;
        inputs.iter().try_for_each(|input| input.check_suits_modalities(recipe))?;
        let Some(first) = inputs.iter().find(|input| input.recordings().is_some()) else {
            return Ok(None);
        };
        let mut plans = Vec::new();
        let mut findings = Vec::new();
        for (name, branch) in recipe.branches() {
            let in_modality = |cause: Error| cause.in_modality(&name);
            let mut files = Vec::new();
            for input in inputs {
                files.extend(
                    input.headers(&name, &branch, purpose, inputs.len()).map_err(in_modality)?,
                );
            }
            if files.is_empty() {
                return Err(Error::NoFilesOf(vec![branch.file.unwrap_or(name)]));
            }
            let files = Vec::from_iter(files.iter().map(|(id, header)| (&**id, header)));
            let request = first.options.applied_to(&branch.signal);
            let plan = ModalityPlan::resolve(&name, &branch, &request, &files, &mut findings);
            let mut plan = plan.map_err(|cause| in_modality(cause.into()))?;
            for open in plan.features.iter_mut().filter_map(FeatureSet::open_frequencies) {
                *open = Self::frequencies_in(inputs, &name, &branch, &mut findings);
            }
            plans.push(plan);
        }
        Featuriser::new(recipe, plans, findings).map(Some)
    }

    /// Plans to measure these recordings exactly as some `training` rows were. A table needs no plan.
    pub(crate) fn plan_like(
        &self,
        recipe: &Recipe,
        training: Option<&Extraction>,
    ) -> Result<Option<Featuriser>, Error> {
        self.check_suits_modalities(recipe)?;
        if self.recordings().is_none() {
            return Ok(None);
        }
        Ok(Some(Featuriser::like(recipe, training.ok_or(Error::NeedsTable)?)?.for_trained_model()))
    }

    /// The ids and headers of its files of one modality, when it is one of `count` inputs.
    fn headers(
        &self,
        name: &str,
        branch: &Recipe,
        purpose: Purpose,
        count: usize,
    ) -> Result<Vec<(String, Header)>, Error> {
        let Some(all) = self.recordings() else { return Ok(Vec::new()) };
        let recordings = recordings_of(name, branch, all);
        if recordings.corpus.entries.is_empty() {
            return Ok(Vec::new());
        }
        if !branch.measures() {
            return Err(recipe::Error::new(&branch.name, Problem::NoFeatures).into());
        }
        let selection =
            Selection::new(&recordings, &self.options, purpose, branch.segments.as_ref())?;
        if selection.entries.is_empty() {
            // If none can be read, that comes before their lack of labels.
            Selection::new(&recordings, &self.options, Purpose::Describe, None)?.headers()?;
            return Err(self.among(count, evaluate::Error::NoLabels.into()));
        }
        let headers = selection.headers().map_err(|cause| self.among(count, cause))?;
        let prefix = self.id_prefix(count);
        Ok(headers
            .into_iter()
            .map(|(entry, header)| (format!("{prefix}{}", entry.blamed()), header))
            .collect())
    }

    /// Fails if its files are named for modalities that `recipe` lacks, or if its options say what only
    /// each modality can.
    pub(crate) fn check_suits_modalities(&self, recipe: &Recipe) -> Result<(), Error> {
        if self.recordings().is_none() {
            let known = Vec::from_iter(recipe.modalities.keys().cloned());
            return if known.is_empty() { Ok(()) } else { self.check_modalities_among(&known) };
        }
        if recipe.modalities.is_empty() {
            return if self.modalities.is_empty() {
                Ok(())
            } else {
                Err(Error::NoModalities(recipe.name.clone()))
            };
        }
        if !self.options.channels.is_empty() {
            return Err(Error::NotForFusion("choosing channels"));
        }
        if self.options.resample.is_some() {
            return Err(Error::NotForFusion("resampling"));
        }
        let known = Vec::from_iter(
            recipe.branches().into_iter().map(|(name, branch)| branch.file.unwrap_or(name)),
        );
        self.check_modalities_among(&known)
    }

    fn check_modalities_among(&self, known: &[String]) -> Result<(), Error> {
        for name in &self.modalities {
            let is_known = known.iter().any(|column| column.eq_ignore_ascii_case(name));
            learn_core::Error::require(
                is_known,
                "a modality",
                name,
                format_args!("one of {}", known.join(", ")),
            )?;
        }
        Ok(())
    }
}
