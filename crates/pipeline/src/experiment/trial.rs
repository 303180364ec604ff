use std::ops::{Deref, DerefMut};

use corpus::Table;
use evaluate::{Cv, Extras, Study};
use learn_core::{Code, Finding};
use model::{Adapting, Assessment};
use reduce::Normalise;
use serde::Serialize;

use crate::error::Error;
use crate::extraction::Extraction;
use recipe::Recipe;

/// A feature [`Table`] that recipes can be scored on.
#[derive(Debug, Clone)]
pub struct Dataset(pub Table<Extraction>);

impl Deref for Dataset {
    type Target = Table<Extraction>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Dataset {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// An evaluation, with what was evaluated.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The recipe's name.
    pub recipe: String,
    /// The classifier's kind, or how the modalities were fused.
    pub classifier: &'static str,
    /// Whether each speaker's rows were scaled by their own statistics.
    pub normalise: Normalise,
    /// The working rate, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The number of features.
    pub features: usize,
    /// The scores and findings.
    #[serde(flatten)]
    pub assessment: Assessment,
}

impl Dataset {
    /// How its features were measured, unless another tool measured them.
    pub fn extraction(&self) -> Option<&Extraction> {
        self.origin.as_ref().map(|origin| &origin.extraction)
    }

    /// The working rate, if it is known.
    pub fn rate(&self) -> Option<f64> {
        self.extraction().map(|extraction| extraction.plan.channels.rate)
    }

    /// Scores `recipe`'s steps and classifier, and audits the result.
    pub fn evaluate(&self, recipe: &Recipe, cv: Option<Cv>, seed: u64) -> Result<Run, Error> {
        let study = crate::applying::applied_to(
            recipe,
            Study::new(self.table.clone(), self.provenance.clone(), cv, seed)?,
        )?;
        self.run(&study, recipe, &Extras::default(), None)
    }

    /// With its altered copies marked, so that no split parts them.
    pub(crate) fn with_families(self) -> Result<Self, Error> {
        let Table { table, mut provenance, origin } = self.0;
        Ok(Self(Table {
            table: evaluate::audit::copies::group(table, &mut provenance, 0)?,
            provenance,
            origin,
        }))
    }

    /// Scores `recipe` in a study that trains on these rows.
    pub(crate) fn run(
        &self,
        study: &Study,
        recipe: &Recipe,
        extras: &Extras,
        adapting: Option<Adapting>,
    ) -> Result<Run, Error> {
        if !extras.episodes.is_empty() && self.extraction().and_then(Extraction::events).is_some() {
            return Err(evaluate::Error::NoWindows.into());
        }
        let mut assessment = recipe.blueprint()?.assess(study, extras, adapting)?;
        if recipe.normalise == Normalise::PerSpeaker {
            assessment.evaluation.protocol += " Features were normalised per speaker.";
        }
        Ok(Run {
            recipe: recipe.name.clone(),
            classifier: recipe.decider(),
            normalise: recipe.normalise,
            rate: self.rate(),
            features: self.table.columns().len(),
            assessment,
        })
    }

    /// This table, provided that `recipe` would not have measured something else.
    pub(crate) fn under(mut self, recipe: &Recipe) -> Result<Self, Error> {
        if !recipe.modalities.is_empty() {
            recipe.blueprint()?.check_columns(self.table.columns())?;
        }
        crate::applying::check_missing(recipe, &self.table, &self.provenance)?;
        match &self.origin {
            _ if !recipe.measures() => {}
            Some(origin) if origin.extraction.could_come_from(recipe) => {}
            Some(origin) => {
                return Err(Error::OtherRecipe { table: origin.recipe.clone(), recipe: recipe.name.clone() });
            }
            None => self.note(format!(
                "The table's own columns are scored. Only the steps and classifier of {} are used. \
                 Give the recordings to use its features too. If this file is a signal, give its rate.",
                recipe.name
            )),
        }
        Ok(self)
    }

    /// Says so if `recipe` asks for degraded copies that these rows lack.
    pub(crate) fn note_missing_copies(&mut self, recipe: &Recipe) {
        let recipes = recipe.modalities.values().chain([recipe]);
        let copies = recipes.filter_map(|own| own.augment.as_ref()).map(|own| own.copies).max();
        let wanted = copies.unwrap_or(0) * self.table.ids().len();
        let missing = wanted.saturating_sub(self.table.training_copies());
        let message = match missing {
            0 => return,
            _ if self.table.degraded().is_empty() => {
                "A table holds no degraded copies, so its rows are learnt from without augmentation. \
                 Give the recordings for a model that bears other equipment better."
                    .into()
            }
            _ => format!(
                "{missing} of {wanted} degraded copies could not be measured, and are left out."
            ),
        };
        self.provenance.findings.push(Finding::new(Code::Augmentation, message));
    }

    /// This table, provided that it was not measured otherwise than the `training` rows.
    pub(crate) fn like(self, training: Option<&Extraction>) -> Result<Self, Error> {
        match (self.extraction(), training) {
            (Some(own), Some(training)) if !own.is_part_of(training) => Err(Error::OtherSettings),
            _ => Ok(self),
        }
    }
}
