//! Where each fold's model comes from.

use evaluate::{Answer, Method, StandIn, TrainingRows};
use learn_core::{Error, FeatureTable};

use crate::blueprint::Extent;
use crate::decision::keep_only;
use crate::{Blueprint, Learner, Trained};

/// What is scored.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Each fold fits this much of a blueprint.
    Blueprint(&'a Blueprint, Extent),
    /// A model that was trained before, and whether it may choose each of its classes.
    Saved(&'a Trained, &'a [bool]),
}

impl Method for Source<'_> {
    type Model = Trained;
    type Simple = Learner;

    fn check_table(&self, table: &FeatureTable) -> Result<(), Error> {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.check_table(table),
            Self::Saved(model, _) => model.check(),
        }
    }

    fn fit_fold(&self, rows: &TrainingRows) -> Result<Trained, Error> {
        match self {
            Self::Blueprint(blueprint, extent) => blueprint.fit(rows, *extent),
            Self::Saved(model, _) => Ok((*model).clone()),
        }
    }

    fn answer(
        &self,
        model: &Trained,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error> {
        let mut answer = model.answer(table, rows)?;
        if let Self::Saved(_, is_kept) = self
            && is_kept.contains(&false)
        {
            let rivals = answer.rivals.iter_mut().map(|(_, opinion)| opinion);
            for opinion in rivals.chain([&mut answer.opinion]) {
                opinion
                    .probabilities
                    .rows_mut()
                    .into_iter()
                    .for_each(|row| keep_only(row, is_kept));
            }
        }
        Ok(answer)
    }

    fn saved(&self) -> Option<&Trained> {
        match self {
            Self::Blueprint(..) => None,
            Self::Saved(model, _) => Some(model),
        }
    }

    fn stand_ins(&self) -> Vec<StandIn<'_, Learner>> {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.stand_ins(),
            Self::Saved(..) => Vec::new(),
        }
    }

    fn smooths(&self) -> bool {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.smooths(),
            Self::Saved(model, _) => model.transitions.is_some(),
        }
    }
}
