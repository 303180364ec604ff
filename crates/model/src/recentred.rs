//! A branch's second expert, for a new person or a new day whose covariances can be recentred.

use std::collections::{BTreeMap, BTreeSet};

use learn_core::{Error, Training};
use ndarray::{ArrayView2, Axis};
use reduce::Recentring;

use crate::expert::Needs;
use crate::{Expert, ExpertBlueprint, Guard, Population, Unadapted};

/// The mean of fewer trials than this is too noisy to recentre on.
const LEAST_ROWS: usize = 6;

/// What was learnt from the training rows once each session's covariances had been moved to their common mean.
#[derive(Debug, Clone, PartialEq)]
pub struct Recentred {
    /// The common mean that each session's covariances are moved to.
    pub recentring: Recentring,
    /// The expert on moved rows.
    pub expert: Expert,
    /// What tells an unfamiliar one.
    pub guard: Option<Guard>,
}

impl Recentred {
    /// `sessions` has a code for each row. Gives `None` unless the `ordinary` expert's first step takes
    /// covariances, and most rows are in sessions with a mix of classes. Recentring a lone class would erase it.
    pub(crate) fn fit(
        blueprint: &ExpertBlueprint,
        ordinary: &Expert,
        training: &Training,
        sessions: &[usize],
        needs: Needs,
    ) -> Result<Option<Self>, Error> {
        let mut members: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &session) in sessions.iter().enumerate() {
            members.entry(session).or_default().push(row);
        }
        let has_mix = |rows: &Vec<usize>| {
            BTreeSet::from_iter(rows.iter().map(|&row| training.labels()[row])).len() > 1
        };
        members.retain(|_, rows| rows.len() >= LEAST_ROWS && has_mix(rows));
        let are_most_moved = 2 * members.values().map(Vec::len).sum::<usize>() > sessions.len();
        // A ring of electrodes must first be turned, which recentring cannot do.
        let is_ring = ordinary.population.as_ref().is_some_and(Population::is_ring);
        let Some(first) = ordinary.chain.steps.first().filter(|_| are_most_moved && !is_ring)
        else {
            return Ok(None);
        };
        let Some(recentring) = Recentring::fit(first, training.values())? else { return Ok(None) };

        let mut values = training.values().to_owned();
        for rows in members.values() {
            let moved = recentring.moved(training.values().select(Axis(0), rows).view())?;
            for (&row, moved) in rows.iter().zip(moved.rows()) {
                values.row_mut(row).assign(&moved);
            }
        }
        let moved = training.clone().with_values(values, training.columns())?;
        let expert =
            blueprint.fit(&moved, Needs { every_row_held_out: false, ..needs }, None)?.expert;
        let guard = Guard::fit(&moved.transformed(&expert.chain.steps)?, false)?;
        Ok(Some(Self { recentring, expert, guard }))
    }

    /// The expert for the session that has these `rows` and `labels`, or the reason that there is none.
    pub(crate) fn expert_for(
        &self,
        rows: ArrayView2<'_, f64>,
        labels: &[Option<usize>],
    ) -> Result<Result<Expert, Unadapted>, Error> {
        if rows.nrows() < LEAST_ROWS {
            return Ok(Err(Unadapted::FewRows(LEAST_ROWS)));
        }
        let known = Vec::from_iter(labels.iter().flatten());
        if 2 * known.len() > labels.len() && BTreeSet::from_iter(known).len() == 1 {
            return Ok(Err(Unadapted::FewClasses));
        }
        if self.recentring.has_dead_channel(rows)? {
            return Ok(Err(Unadapted::DeadChannel));
        }
        let mut expert = self.expert.clone();
        self.recentring
            .adapt(expert.chain.steps.first_mut().ok_or(Error::Damaged("steps"))?, rows)?;
        Ok(Ok(expert))
    }
}
