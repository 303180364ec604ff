//! Scoring a model that was trained before.

use extract::{Dataset, Purpose};
use learn_core::{FeatureTable, Renaming};
use outcome::{Outcome, Outcomes, Ranked, Run};

use super::Experiment;
use crate::{Error, Model, PredictRequest};

impl Experiment<'_> {
    /// Scores a saved `model` on all the inputs together, and looks among them for what it was trained on.
    pub fn validate(&self, model: &Model) -> Result<Outcomes, Error> {
        self.check_suits_saved(model)?;
        let Model { recipe, extraction, trained } = model;
        let mut extras = self.extras_for(extraction.as_ref())?;
        // A label is of a whole clip, so long speech is not cut up.
        let clipping = PredictRequest { utterances: Some(false), ..PredictRequest::default() }
            .cutting_for(model)?;
        let inputs = Vec::from_iter(self.inputs);
        let in_columns = |table: FeatureTable| {
            trained.in_its_columns(table.with_columns_as_attributes(&self.extras.by)?)
        };
        let training = (recipe, extraction.as_ref());
        let mut dataset = extract::rows_of_all(
            &inputs,
            training,
            clipping.as_ref(),
            Purpose::Learn,
            in_columns,
            self.progress,
        )?;
        dataset.note_lacking_modalities(recipe);
        let Dataset { table, mut provenance, .. } = dataset;
        Renaming::check(&self.map, &[&table])?;
        let table = table.with_classes_renamed(&self.map, &mut provenance.findings)?;
        provenance.rename_classes(&self.map);
        let mut decisions = trained.decide(&*recipe.normalised(&table)?)?;
        provenance.findings.extend(decisions.heed_doubts(&table));
        model.leave_out_other_units(&mut decisions, &mut provenance, inputs[0].options.skip_bad)?;
        let table = decisions.rows_in(&table);
        provenance.findings.extend(decisions.unfamiliar());

        let study =
            recipe.normalised_study(trained.study(table, provenance, &mut extras, self.seed)?)?;
        let assessment =
            trained.assess(&study, &extras, self.adapt.clone(), &inputs[0].options.classes)?;
        let run = Run::new(recipe, extraction.as_ref(), trained.columns.len(), assessment);
        let dataset = study.table().clone().into();
        Ok(Outcomes(vec![Outcome::new(None, vec![Ranked { position: 0, run, dataset }])?]))
    }
}
