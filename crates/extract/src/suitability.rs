//! Whether a table suits the recipe or the model that it is given to.

use learn_core::{
    Categories, Code, FeatureTable, Finding, Fit, Modality, Role, Training, fit_steps,
};
use recipe::reduce::Step;
use recipe::{Extraction, ModalityPlan, Recipe};

use crate::{Dataset, Error, Input};

impl Dataset {
    /// Fails if `recipe` would have measured something else, or cannot take these columns.
    pub(crate) fn check_matches_recipe(
        &mut self,
        recipe: &Recipe,
        input: &Input,
    ) -> Result<(), Error> {
        recipe.blueprint()?.check_modalities(self.table.columns())?;
        // Recordings were measured by this very recipe, though perhaps in channels of the user's choice.
        if !recipe.measures() || input.recordings().is_some() {
            return Ok(());
        }
        let Some(origin) = &self.origin else {
            self.note(format!(
                "The table's own columns are scored. Only the steps and classifier of {} are used. \
                 Give the recordings to use its features too. If this file is a signal, give its rate.",
                recipe.name
            ));
            return Ok(());
        };
        if !origin.extraction.could_come_from(recipe) {
            return Err(Error::OtherRecipe {
                table: origin.recipe.clone(),
                recipe: recipe.name.clone(),
            });
        }
        Ok(())
    }

    /// Fails if the dataset was measured differently from the `training` rows.
    pub(crate) fn check_same_extraction(&self, training: Option<&Extraction>) -> Result<(), Error> {
        match (self.extraction(), training) {
            (Some(extraction), Some(training)) if !extraction.is_part_of(training) => {
                Err(Error::OtherSettings)
            }
            _ => Ok(()),
        }
    }

    /// A warning for each modality whose recordings in `tested` are plainly in another unit than these.
    pub fn other_units_in(&self, tested: &Self) -> Vec<Finding> {
        let modalities = self.extraction().into_iter().flat_map(Extraction::modalities);
        let warning = |modality: &ModalityPlan| {
            recipe::model::other_units_among(
                &modality.name,
                (&self.table, &self.provenance),
                (&tested.table, &tested.provenance),
            )
        };
        modalities.filter(|modality| !modality.ignores_gain()).filter_map(warning).collect()
    }

    /// Fails if a modality lacks values, and its first step in `recipe` does not fill them in.
    pub fn check_missing_values(&self, recipe: &Recipe) -> Result<(), Error> {
        for (name, branch) in recipe.branches() {
            let is_filled_in = branch.reduce.first().is_some_and(Fit::takes_missing);
            if !is_filled_in
                && Modality::find(&name, self.table.columns())?.table(&self.table)?.has_missing()
            {
                let named = Modality::all_in(self.table.columns());
                if name.is_empty()
                    && named.iter().any(|modality| modality.lacking_in(&self.table).is_some())
                {
                    return Err(Error::Unfused(
                        named.into_iter().map(|modality| modality.name).collect(),
                    ));
                }
                let said = self
                    .provenance
                    .findings
                    .iter()
                    .find(|finding| finding.code == Code::MissingValues);
                let message = said.map_or("The table has NaN values.", |finding| &finding.message);
                return Err(Error::MissingValues(message.into()).in_modality(&name));
            }
        }
        Ok(())
    }

    /// All its rows after these `steps` of the recipe, which use no labels.
    pub fn after_steps(
        &self,
        recipe: &Recipe,
        steps: &[Step],
        seed: u64,
    ) -> Result<Training, Error> {
        self.check_missing_values(recipe)?;
        let values = recipe.normalised(&self.table)?.values().to_owned();
        let no_labels = Categories::new(self.table.or_unknown(None));
        let all = Training::with_missing(values, &no_labels)?
            .with_columns(self.table.columns())?
            .with_seed(seed);
        Ok(fit_steps(steps, &all)?.1.into_owned())
    }

    /// Warns of each of the recipe's modalities that some rows lack.
    pub fn note_lacking_modalities(&mut self, recipe: &Recipe) {
        for name in recipe.modalities.keys() {
            if let Ok(modality) = Modality::find(name, self.table.columns()) {
                self.provenance.findings.extend(modality.lacking_in(&self.table));
            }
        }
    }

    /// Says so if the table's own `recipe` asks for none of the degraded copies that it holds.
    pub(crate) fn note_unused_copies(&mut self, recipe: &Recipe) {
        if self.table.training_copies() > 0 && recipe.measures() && recipe.augmentation().is_empty()
        {
            let message =
                "This table's degraded copies are not learnt from, since the recipe asks for none.";
            self.provenance.findings.push(Finding::new(Code::Augmentation, message));
        }
    }

    /// Keeps the degraded copies that `recipe` asks for and no others, and says so if any are lacking.
    pub(crate) fn settle_copies(&mut self, recipe: &Recipe) -> Result<(), Error> {
        let wanted = recipe.augmentation();
        let held =
            self.origin.as_ref().map(|origin| origin.augmentation.clone()).unwrap_or_default();
        let Some(copies) = wanted.values().map(|augment| augment.copies).max() else {
            if !held.is_empty() {
                self.table = without_training_copies(self.table.clone())?;
                if let Some(origin) = &mut self.origin {
                    origin.augmentation.clear();
                }
            }
            return Ok(());
        };
        let message = if held.is_empty() {
            "This table holds no degraded copies, so its rows are learnt from without augmentation. For a \
             model that bears other equipment better, give the recordings, or extract it with its copies."
                .into()
        } else if held != wanted {
            return Err(Error::OtherCopies(recipe.name.clone()));
        } else {
            let total = copies * self.table.ids().len();
            match total.saturating_sub(self.table.training_copies()) {
                0 => return Ok(()),
                missing => format!(
                    "{missing} of {total} degraded copies could not be measured, and are left out."
                ),
            }
        };
        self.provenance.findings.push(Finding::new(Code::Augmentation, message));
        Ok(())
    }
}

fn without_training_copies(table: FeatureTable) -> Result<FeatureTable, learn_core::Error> {
    let stresses =
        table.degraded().iter().filter(|version| !matches!(version.role, Role::Training(_)));
    let stresses = stresses.cloned().collect();
    table.with_degraded(stresses)
}
