//! One decision for a stimulus's repetitions.
//!
//! It is the decisions that are averaged, and never the epochs. A common stimulus's epochs overlap more than a rare
//! one's, so their mean has other noise, and a model could learn the class from that alone.

use learn_core::{Error, Repetitions, RowKey, Task};

use crate::{Decision, Decisions, Trained};

/// Calibration bends each chosen class's probabilities in its own way, so their mean would favour the commonest.
pub(crate) fn check_is_uncalibrated(is_calibrated: bool) -> Result<(), Error> {
    Error::require(
        !is_calibrated,
        "calibrate",
        true,
        "false in a recipe whose repetitions are averaged",
    )
}

impl Trained {
    pub(crate) fn check_averages(&self) -> Result<(), Error> {
        if self.task() == Task::Numbers {
            return Ok(());
        }
        check_is_uncalibrated(self.experts().iter().any(|(_, expert)| expert.calibration.is_some()))
    }

    /// One decision for every `count` [repetitions](Repetitions) of a cue among its `decisions`. Rows that have no cue
    /// stay as they are.
    pub fn per_repetitions(&self, decisions: &Decisions, count: usize) -> Result<Decisions, Error> {
        self.check_averages()?;
        Ok(decisions.with_rows(decisions.averaged(
            decisions.rows.clone(),
            &mut Repetitions::new(count)?,
            true,
        )))
    }
}

impl Decisions {
    /// The decisions that these further `rows` complete, and those that are still open if they `are_last`.
    pub(crate) fn averaged(
        &self,
        rows: Vec<Decision>,
        open: &mut Repetitions<Decision>,
        are_last: bool,
    ) -> Vec<Decision> {
        let mut sets = Vec::new();
        for row in rows {
            match row.cue.clone() {
                Some(cue) => sets.extend(open.push(row.key.clone(), &cue, row)),
                None => sets.push(vec![row]),
            }
        }
        if are_last {
            sets.extend(open.finish());
        }
        let pool = |members: &Vec<Decision>| {
            let (first, last) = (&members[0], &members[members.len() - 1]);
            let span = first
                .key
                .span
                .as_ref()
                .zip(last.key.span.as_ref())
                .map(|(first, last)| first.start..last.end);
            let key = RowKey { span, ..first.key.clone() };
            Decision {
                time: first.time,
                cue: first.cue.clone(),
                ..self.pooled(key.id(), key, &Vec::from_iter(members))
            }
        };
        sets.iter().map(pool).collect()
    }
}
