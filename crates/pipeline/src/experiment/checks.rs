//! What can be found wrong with an experiment before any feature is measured.

use evaluate::{Across, Splits, Trial};
use extract::{Corpora, Dataset, Featuriser, Rosters};
use recipe::Recipe;

use super::Experiment;

use crate::{Error, Model};

impl Experiment<'_> {
    /// Fails if the request for an evaluation contradicts itself.
    pub(super) fn check_request(&self, recipes: &[Recipe]) -> Result<(), Error> {
        if recipes.is_empty() {
            return Err(Error::NoRecipe);
        }
        if self.cv.is_some() && !self.tests.is_empty() {
            return Err(Error::Conflict("a split", "a test corpus"));
        }
        if self.adapt.is_some() {
            recipes.iter().try_for_each(crate::adaptation::check_adapts)?;
        }
        Ok(())
    }

    /// Fails if the request asks for what only training could do.
    pub(super) fn check_suits_saved(&self, model: &Model) -> Result<(), Error> {
        let others = [
            ("a split", self.cv.is_some()),
            ("a test corpus", !self.tests.is_empty()),
            ("choosing a threshold", self.goal.is_some()),
            ("a stress test", self.stress),
        ];
        crate::request::refuse_together(("a saved model", true), &others)?;
        if self.adapt.is_some() {
            model.check_adapts()?;
        }
        let options = &self.inputs.first().ok_or(extract::Error::NoInput)?.options;
        Ok(model.trained.check_restriction(&options.classes)?)
    }

    /// Fails if learning from the rows that `planned` will give is bound to fail.
    pub(super) fn check_learning(
        &self,
        corpora: &Corpora<'_>,
        rosters: &Rosters,
        trial: &Trial,
        (recipe, planned): (&Recipe, &Featuriser),
    ) -> Result<(), Error> {
        let training = corpora.pooled(&rosters.datasets, &trial.training)?.table;
        let blueprint = self.blueprint(recipe, &training)?;
        blueprint.check_columns(&planned.columns())?;
        if recipe.segments.is_none() && !rosters.may_lose_recordings {
            recipe.normalised(&training)?;
        }
        if !rosters.has_all_labels {
            return Ok(());
        }
        blueprint.check_labels(&training)?;
        self.extras.check_suits(training.task())?;
        if let Some(test) = trial.test {
            Across::shared_classes(
                &training,
                &rosters.datasets[test].table,
                &corpora.input(test).name,
            )?;
            return Ok(());
        }
        for name in &self.extras.by {
            training.attribute(name)?;
        }
        Ok(())
    }

    /// Fails if the split cannot suit these recordings, whichever of them give rows.
    pub(super) fn check_split(
        &self,
        corpora: &Corpora<'_>,
        rosters: &Rosters,
        trial: &Trial,
    ) -> Result<(), Error> {
        let table = corpora.pooled(&rosters.datasets, &trial.training)?.table;
        match Splits::check(&table, self.cv.clone()) {
            Err(error) if rosters.may_lose_recordings && error.is_about_some_rows() => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    /// Fails if an annotated class has no row, unless the classes were chosen, renamed, binned or matched between corpora.
    pub(super) fn check_keeps_every_class(&self, dataset: &Dataset) -> Result<(), Error> {
        let lost = dataset.provenance.lost_classes(&dataset.table);
        if self.map.is_empty()
            && dataset.table.numbers().is_none()
            && matches!(self.inputs, [only] if only.takes_every_class())
            && !lost.is_empty()
        {
            return Err(Error::LostClasses(lost));
        }
        Ok(())
    }

    /// Fails if another tool's table hands the model its answer. New rows would not have that.
    pub(super) fn check_no_label_in_features(&self, dataset: &Dataset) -> Result<(), Error> {
        if self.trusts_features || dataset.origin.is_some() {
            return Ok(());
        }
        let columns = evaluate::audit::labels_in_disguise(&dataset.table);
        if columns.is_empty() { Ok(()) } else { Err(Error::LabelInFeatures(columns)) }
    }
}
