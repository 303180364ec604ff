//! A fitted classifier applied to the rows of a table.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    Calibration, Categories, Decision, Decisions, Error, Familiarity, FeatureTable, FittedChain,
    Guard, Levels, Predict, Provenance, Ranges, Sequences, Skipped, Training, Transform,
    Transitions, matrix,
};

/// A fitted classifier that knows the names of its columns and classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trained<P> {
    /// The classes, in the order of the probabilities.
    pub classes: Vec<String>,
    /// The features that it takes.
    pub columns: Vec<String>,
    /// Their ranges in training, which tell an unfamiliar row if there is no guard.
    pub ranges: Ranges,
    /// What tells an unfamiliar row, unless there were too few to fit it on.
    pub guard: Option<Guard>,
    /// The training recordings' levels, if they were biosignals.
    pub levels: Option<Levels>,
    /// If there is none, the classifier's own probabilities are given as they are.
    pub calibration: Option<Calibration>,
    /// How classes followed each other in training, if decisions are smoothed by that.
    pub transitions: Option<Transitions>,
    /// What was fitted.
    pub parameters: P,
}

impl<S: Transform, C: Predict> Trained<FittedChain<S, C>> {
    /// Takes a `chain` that was fitted on `training`, and fits its guard.
    pub fn guarded(
        chain: FittedChain<S, C>,
        calibration: Option<Calibration>,
        training: &Training,
    ) -> Result<Self, Error> {
        let guard = Guard::fit(&training.transformed(&chain.steps)?)?;
        Ok(Self { guard, calibration, ..Self::unguarded(chain, training) })
    }

    /// Classifies each row. Columns are matched by name, and any others are passed over.
    pub fn decide(&self, table: &FeatureTable) -> Result<Decisions, Error> {
        self.decide_by(&self.parameters, table)
    }
}

impl<P> Trained<P> {
    /// Takes `parameters` that were fitted on `training`.
    pub fn unguarded(parameters: P, training: &Training) -> Self {
        Self {
            classes: training.classes().to_vec(),
            columns: training.columns().to_vec(),
            ranges: Ranges::of(training.values()),
            guard: None,
            levels: None,
            calibration: None,
            transitions: None,
            parameters,
        }
    }

    /// The same, with its parameters changed.
    pub fn map<Q>(self, change: impl FnOnce(P) -> Q) -> Trained<Q> {
        let Self { classes, columns, ranges, guard, levels, calibration, transitions, parameters } =
            self;
        Trained {
            classes,
            columns,
            ranges,
            guard,
            levels,
            calibration,
            transitions,
            parameters: change(parameters),
        }
    }

    pub(crate) fn decide_by(
        &self,
        chain: &FittedChain<impl Transform, impl Predict>,
        table: &FeatureTable,
    ) -> Result<Decisions, Error> {
        let table = table.select(&self.columns)?;
        let reduced = chain.steps.transform(table.values())?;
        let mut probabilities = chain.classifier.probabilities(reduced.view())?;
        let are_sound = matrix::check(probabilities.view(), self.classes.len()).is_ok();
        Error::intact(are_sound && !self.classes.is_empty(), "classes and parameters")?;
        let mut classes = matrix::row_argmax(probabilities.view());
        if let Some(calibration) = &self.calibration {
            probabilities = calibration.apply(probabilities);
        }
        // The guard judges all rows together, so it comes after all that can change a class.
        if let Some(transitions) = &self.transitions {
            transitions.smooth(&mut probabilities, &Sequences::of(&table).runs())?;
            classes = matrix::row_argmax(probabilities.view());
        }

        let familiarity = self.judge(&table, reduced.view())?;
        if self.calibration.is_some() {
            let even = 1.0 / self.classes.len() as f64;
            for (mut row, own) in probabilities.rows_mut().into_iter().zip(&familiarity) {
                row.mapv_inplace(|p| own.trust * p + (1.0 - own.trust) * even);
            }
        }
        let mut rows = Vec::with_capacity(classes.len());
        for (row, key) in table.keys().enumerate() {
            rows.push(Decision {
                id: table.ids()[row].clone(),
                key,
                time: None,
                class: classes[row],
                probabilities: probabilities.row(row).to_vec(),
                unfamiliar: familiarity[row].is_flagged,
                lacking: Vec::new(),
            });
        }
        Ok(Decisions { classes: self.classes.clone(), rows })
    }

    fn judge(
        &self,
        table: &FeatureTable,
        reduced: ndarray::ArrayView2<'_, f64>,
    ) -> Result<Vec<Familiarity>, Error> {
        let Some(guard) = &self.guard else {
            let by_range = |row| Familiarity { is_flagged: self.ranges.excludes(row), trust: 1.0 };
            return Ok(table.values().rows().into_iter().map(by_range).collect());
        };
        let mut verdicts = guard.judge(reduced, table.subjects().map(Categories::codes))?;
        for verdict in &mut verdicts {
            // Some trust is always left, so that the class that is chosen stays the most probable.
            verdict.trust = verdict.trust.max(0.01);
        }
        Ok(verdicts)
    }

    /// The recordings that are plainly in another unit. A level alone does not show that, since the
    /// features may ignore it, so some of their rows must be unfamiliar too.
    pub fn in_other_units(&self, decisions: &Decisions, provenance: &Provenance) -> Vec<Skipped> {
        let unfamiliar = decisions.rows.iter().filter(|row| row.unfamiliar);
        let ids: BTreeSet<_> = unfamiliar.map(|row| &row.key.recording).collect();
        let refusal = |id: &String| {
            let level = provenance.recordings.get(id)?.outline.as_ref()?.level;
            Some(Skipped { id: id.clone(), cause: self.levels?.other_unit(level)? })
        };
        ids.into_iter().filter_map(refusal).collect()
    }
}
