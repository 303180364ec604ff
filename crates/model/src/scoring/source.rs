//! Where each fold's model comes from.

use evaluate::{Answer, Method, StandIn, TrainingRows};
use learn_core::{Error, FeatureTable};

use crate::blueprint::Extent;
use crate::{Blueprint, Learner, Trained};

/// What is scored.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Each fold fits this much of a blueprint.
    Blueprint(&'a Blueprint, Extent),
}

impl Method for Source<'_> {
    type Model = Trained;
    type Simple = Learner;

    fn check_table(&self, table: &FeatureTable) -> Result<(), Error> {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.check_table(table),
        }
    }

    fn fit_fold(&self, rows: &TrainingRows) -> Result<Trained, Error> {
        match self {
            Self::Blueprint(blueprint, extent) => blueprint.fit(rows, *extent),
        }
    }

    fn answer(
        &self,
        model: &Trained,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error> {
        model.answer(table, rows)
    }

    fn stand_ins(&self) -> Vec<StandIn<'_, Learner>> {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.stand_ins(),
        }
    }

    fn smooths(&self) -> bool {
        match self {
            Self::Blueprint(blueprint, _) => blueprint.smooths(),
        }
    }
}
