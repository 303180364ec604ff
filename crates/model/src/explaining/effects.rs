//! Each column's effect on a whole model's margin of one class over another.

use classify::{Contrast, Explain, sampled_effects};
use evaluate::Rivalry;
use learn_core::{Error, Modality, Task};
use ndarray::{Array1, ArrayView1, Axis};
use reduce::Passage;

use super::Usual;
use crate::{Expert, Trained};

/// No probability counts as less than this in the odds that put branches on one scale.
const LEAST_PROBABILITY: f64 = 1e-6;

impl Expert {
    pub(super) fn usual(&self) -> Result<&Usual, Error> {
        self.usual.as_ref().ok_or(Error::NoUsualValues)
    }

    fn usual_passage(&self, class: usize) -> Result<Passage, Error> {
        self.usual()?.passage(class, &self.chain.steps)
    }

    fn effects(
        &self,
        row: &Passage,
        reference: &Passage,
        Rivalry { class, rival }: Rivalry,
        classes: usize,
    ) -> Result<Array1<f64>, Error> {
        let contrast = Contrast { row: row.last(), reference: reference.last(), class, rival };
        let effects = match self.baseline {
            Some(_) => sampled_effects(|rows| self.classify(rows, classes), contrast)?,
            None => self.chain.classifier.effects(contrast)?,
        };
        row.effects_of_inputs(reference, &self.chain.steps, effects)
    }

    /// What a unit of its margin is worth in calibrated log odds, between the two classes' usual rows. A tree's
    /// margin and a linear model's are then on the scale on which a product adds them.
    fn worth_in_log_odds(&self, rivalry: Rivalry, classes: usize) -> Result<f64, Error> {
        let ours = self.usual_passage(rivalry.class)?;
        let theirs = self.usual_passage(rivalry.rival)?;
        let log_odds = |row: &Passage| -> Result<f64, Error> {
            let probabilities = self.classify(row.last().insert_axis(Axis(0)), classes)?;
            let floored = |class: usize| probabilities[[0, class]].max(LEAST_PROBABILITY);
            Ok((floored(rivalry.class) / floored(rivalry.rival)).ln())
        };
        let margin = self.effects(&ours, &theirs, rivalry, classes)?.sum();
        let worth = (log_odds(&ours)? - log_odds(&theirs)?) / margin;
        Ok(if worth.is_finite() { worth.max(0.0) } else { 0.0 })
    }
}

impl Trained {
    /// The experts that decide on `rows`: a concatenation's if they have every modality, and otherwise the
    /// branches that they all have.
    pub(super) fn deciders(&self, rows: &[ArrayView1<'_, f64>]) -> Vec<(Modality, &Expert)> {
        let mut experts = self.experts();
        experts.retain(|(modality, _)| {
            rows.iter().all(|row| !self.rows_for(modality, row.insert_axis(Axis(0))).is_empty())
        });
        match experts.iter().position(|(modality, _)| modality.is_sole()) {
            Some(whole) => vec![experts.swap_remove(whole)],
            None => experts,
        }
    }

    /// Each column's effect, in the change to `row` from the `reference`, or else from the rival's usual row.
    pub(crate) fn effects(
        &self,
        row: ArrayView1<'_, f64>,
        reference: Option<ArrayView1<'_, f64>>,
        rivalry: Rivalry,
    ) -> Result<Array1<f64>, Error> {
        learn_core::halt::check()?;
        let classes = self.outputs();
        let mut effects = Array1::zeros(self.columns.len());
        for (modality, expert) in self
            .deciders(&[row.view(), reference.as_ref().map_or(row.view(), |other| other.view())])
        {
            let passage = |row: ArrayView1<'_, f64>| {
                Passage::of(
                    &expert.chain.steps,
                    row.select(Axis(0), &modality.columns).view(),
                    None,
                )
            };
            let reference = match &reference {
                Some(reference) => passage(reference.view())?,
                None => expert.usual_passage(rivalry.rival)?,
            };
            let worth = if modality.is_sole() || self.task() == Task::Numbers {
                1.0
            } else {
                expert.worth_in_log_odds(rivalry, classes)?
            };
            let of_expert = expert.effects(&passage(row.view())?, &reference, rivalry, classes)?;
            for (&column, effect) in modality.columns.iter().zip(of_expert) {
                effects[column] = worth * effect;
            }
        }
        Ok(effects)
    }
}
