//! Rows that share samples, as epochs around close events do.

use std::ops::Range;

use learn_core::{FeatureTable, Fold};

use super::blocks::overlap;

/// Runs of rows, each from one file and in time order, in which every row overlaps an earlier one.
#[derive(Debug, Clone, Default)]
pub(super) struct Overlaps {
    runs: Vec<Vec<(usize, Range<f64>)>>,
}

impl Overlaps {
    pub(super) fn new(table: &FeatureTable) -> Self {
        let Some(times) = table.times_in_files() else { return Self::default() };
        let files = table.file_factor().groups;
        let mut timed = Vec::from_iter(times.into_iter().enumerate());
        timed.sort_by(|a, b| files[a.0].cmp(&files[b.0]).then(a.1.start.total_cmp(&b.1.start)));
        let mut runs: Vec<Vec<(usize, Range<f64>)>> = Vec::new();
        let mut covered = 0.0..0.0;
        for (row, time) in timed {
            match runs.last_mut() {
                Some(run) if files[run[0].0] == files[row] && overlap(&covered, &time) => {
                    covered.end = covered.end.max(time.end);
                    run.push((row, time));
                }
                _ => {
                    covered = time.clone();
                    runs.push(vec![(row, time)]);
                }
            }
        }
        runs.retain(|run| run.len() > 1);
        Self { runs }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Takes out of a fold's training rows those that overlap a tested one. The table has this many `rows`.
    pub(super) fn purge(&self, fold: &mut Fold, rows: usize) {
        let mut is_tested = vec![false; rows];
        for &row in &fold.test {
            is_tested[row] = true;
        }
        let mut is_barred = vec![false; rows];
        for run in &self.runs {
            let mut latest_end = f64::MIN;
            for (row, time) in run {
                is_barred[*row] |= overlap(time, &(f64::MIN..latest_end));
                if is_tested[*row] {
                    latest_end = latest_end.max(time.end);
                }
            }
            let mut next_start = f64::MAX;
            for (row, time) in run.iter().rev() {
                is_barred[*row] |= overlap(time, &(next_start..f64::MAX));
                if is_tested[*row] {
                    next_start = time.start;
                }
            }
        }
        fold.train.retain(|&row| !is_barred[row]);
    }
}
