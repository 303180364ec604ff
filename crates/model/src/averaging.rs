//! One decision for a stimulus's repetitions.
//!
//! It is the decisions that are averaged, and never the epochs. A common stimulus's epochs overlap more than a rare
//! one's, so their mean has other noise, and a model could learn the class from that alone.

use learn_core::{Error, Repetitions, RowKey};

use crate::{Decision, Decisions};

impl Decisions {
    /// One decision for every `count` [repetitions](Repetitions) of a cue. Rows that have no cue stay as they are.
    pub fn per_repetitions(&self, count: usize) -> Result<Self, Error> {
        Ok(self.with_rows(self.averaged(self.rows.clone(), &mut Repetitions::new(count)?, true)))
    }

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
