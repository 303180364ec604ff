//! Making one row of a stimulus's repetitions, as a speller does.

use std::collections::BTreeMap;

use crate::Row;

/// Takes rows in time order, and gives the mean of every so many that have the same cue.
#[derive(Debug)]
pub(crate) struct Averager {
    count: usize,
    /// For each cue, the sum of its rows since its last mean, and their number.
    open: BTreeMap<Option<String>, (Row, usize)>,
}

impl Averager {
    pub(crate) fn new(count: usize) -> Self {
        Self { count, open: BTreeMap::new() }
    }

    /// The means that these `rows` complete. Each lasts from the start of its first row to the end of its last.
    pub(crate) fn push(&mut self, rows: Vec<Row>) -> Vec<Row> {
        if self.count == 1 {
            return rows;
        }
        let mut means = Vec::new();
        for mut row in rows {
            let mut taken = 1;
            if let Some((sum, earlier)) = self.open.remove(&row.cue) {
                row.values.iter_mut().zip(sum.values).for_each(|(value, sum)| *value += sum);
                row.span = sum.span.zip(row.span).map(|(first, last)| first.start..last.end);
                row.time = sum.time;
                taken += earlier;
            }
            if taken < self.count {
                self.open.insert(row.cue.clone(), (row, taken));
            } else {
                row.values.iter_mut().for_each(|value| *value /= taken as f64);
                means.push(row);
            }
        }
        means
    }

    /// A note on the rows that are in no mean, if there are any.
    pub(crate) fn left_over(&self) -> Option<String> {
        let note = format!(
            "the last repetitions of a cue give no row where they are fewer than {}",
            self.count
        );
        (!self.open.is_empty()).then_some(note)
    }
}
