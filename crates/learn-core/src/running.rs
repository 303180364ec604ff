//! Rows that are classified one by one, as they come.

use std::collections::VecDeque;

use ndarray::Array2;

use crate::{
    Code, Decision, Error, FeatureTable, Finding, Parameters, Predict, RowKey, Trained, Transform,
};

/// This many rows at a time are also judged together, as a file's are.
const BATCH_ROWS: usize = 200;
/// A decision that is smoothed leans on this many before it.
const SMOOTHING_ROWS: usize = 32;

/// A [`Trained`] classifier with a short memory of the rows before.
#[derive(Debug, Clone)]
pub struct Running<S, C> {
    trained: Trained<Parameters<S, C>>,
    columns: Vec<String>,
    recent: VecDeque<(RowKey, Vec<f64>)>,
    /// The rows since the last were judged together.
    unjudged: usize,
    /// Whether the last that were judged together were unfamiliar.
    was_unfamiliar: bool,
}

impl<S: Transform, C: Predict> Running<S, C> {
    /// Each row will have these `columns`.
    pub fn new(trained: Trained<Parameters<S, C>>, columns: Vec<String>) -> Self {
        Self { trained, columns, recent: VecDeque::new(), unjudged: 0, was_unfamiliar: false }
    }

    /// What classifies the rows.
    pub fn trained(&self) -> &Trained<Parameters<S, C>> {
        &self.trained
    }

    /// Classifies the next row. Any smoothing sees only those before it. If it completes a batch that is
    /// unlike the training rows, that is added to `findings`.
    pub fn decide(
        &mut self,
        key: RowKey,
        values: Vec<f64>,
        findings: &mut Vec<Finding>,
    ) -> Result<Decision, Error> {
        Error::same_size("values", self.columns.len(), values.len())?;
        if self.recent.len() == BATCH_ROWS {
            self.recent.pop_front();
        }
        self.recent.push_back((key, values));
        self.unjudged += 1;
        if self.unjudged == BATCH_ROWS {
            self.judge_together(findings)?;
        }
        let count = if self.trained.transitions.is_some() { SMOOTHING_ROWS } else { 1 };
        self.decide_latest(count)?.pop().ok_or(Error::Damaged("classes and parameters"))
    }

    /// Judges the latest rows together, which can show a change of equipment that no one row does.
    /// It warns when they become unfamiliar, and not again while they stay so.
    pub fn judge_together(&mut self, findings: &mut Vec<Finding>) -> Result<(), Error> {
        if std::mem::take(&mut self.unjudged) == 0 {
            return Ok(());
        }
        let rows = self.decide_latest(BATCH_ROWS)?;
        let is_unfamiliar = 2 * rows.iter().filter(|row| row.unfamiliar).count() > rows.len();
        if is_unfamiliar && !self.was_unfamiliar {
            let message = format!(
                "Taken together, the last {} decisions are unlike the training data. Do not trust their \
                 labels. Check the level, units and equipment.",
                rows.len()
            );
            findings.push(Finding::new(Code::Unfamiliar, message));
        }
        self.was_unfamiliar = is_unfamiliar;
        Ok(())
    }

    fn decide_latest(&self, count: usize) -> Result<Vec<Decision>, Error> {
        let rows = Vec::from_iter(self.recent.range(self.recent.len().saturating_sub(count)..));
        let keys = Vec::from_iter(rows.iter().map(|(key, _)| key.clone()));
        let values = Array2::from_shape_fn((rows.len(), self.columns.len()), |(row, column)| {
            rows[row].1[column]
        });
        Ok(self.trained.decide(&FeatureTable::keyed(&keys, self.columns.clone(), values)?)?.rows)
    }
}
