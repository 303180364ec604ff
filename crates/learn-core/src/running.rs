//! Rows that are classified one by one, as they come.

use std::collections::VecDeque;

use ndarray::Array2;

use crate::{
    Code, Decision, Error, FeatureTable, Finding, Parameters, Predict, RowKey, Trained, Transform,
};

/// This many rows at a time are also judged together, as a file's are.
const BATCH_ROWS: usize = 200;
/// A decision that is smoothed leans on this many rows, nearly all before it.
const SMOOTHING_ROWS: usize = 32;

/// A [`Trained`] classifier with a short memory of the rows before.
#[derive(Debug, Clone)]
pub struct Running<S, C> {
    trained: Trained<Parameters<S, C>>,
    columns: Vec<String>,
    lag: usize,
    recent: VecDeque<(RowKey, Vec<f64>)>,
    /// How many of the last of those have no decision yet.
    waiting: usize,
    /// The rows since the last were judged together.
    unjudged: usize,
    /// Whether the last that were judged together were unfamiliar.
    was_unfamiliar: bool,
}

impl<S: Transform, C: Predict> Running<S, C> {
    /// Each row will have these `columns`. Its decision waits for `lag` more rows, which smoothing leans on.
    pub fn new(trained: Trained<Parameters<S, C>>, columns: Vec<String>, lag: usize) -> Self {
        let lag = lag.min(SMOOTHING_ROWS / 2);
        Self {
            trained,
            columns,
            lag,
            recent: VecDeque::new(),
            waiting: 0,
            unjudged: 0,
            was_unfamiliar: false,
        }
    }

    /// What classifies the rows.
    pub fn trained(&self) -> &Trained<Parameters<S, C>> {
        &self.trained
    }

    /// Takes the next row, and gives the decision that is now due. If the row completes a batch that is
    /// unlike the training rows, that is added to `findings`.
    pub fn push(
        &mut self,
        key: RowKey,
        values: Vec<f64>,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Decision>, Error> {
        Error::same_size("values", self.columns.len(), values.len())?;
        if self.recent.len() == BATCH_ROWS {
            self.recent.pop_front();
        }
        self.recent.push_back((key, values));
        self.unjudged += 1;
        if self.unjudged == BATCH_ROWS {
            self.judge_together(findings)?;
        }
        if self.waiting < self.lag {
            self.waiting += 1;
            return Ok(None);
        }
        let count = if self.trained.transitions.is_some() { SMOOTHING_ROWS } else { self.lag + 1 };
        Ok(self.decide_latest(count)?.into_iter().nth_back(self.lag))
    }

    /// Gives the decisions that were waiting for more rows.
    pub fn finish(mut self, findings: &mut Vec<Finding>) -> Result<Vec<Decision>, Error> {
        self.judge_together(findings)?;
        if self.waiting == 0 {
            return Ok(Vec::new());
        }
        let mut rows = self.decide_latest(SMOOTHING_ROWS)?;
        Ok(rows.split_off(rows.len() - self.waiting))
    }

    /// Judges the latest rows together, which can show a change of equipment that no one row does.
    /// It warns when they become unfamiliar, and not again while they stay so.
    fn judge_together(&mut self, findings: &mut Vec<Finding>) -> Result<(), Error> {
        if std::mem::take(&mut self.unjudged) == 0 {
            return Ok(());
        }
        let rows = self.decide_latest(BATCH_ROWS)?;
        let is_unfamiliar = 2 * rows.iter().filter(|row| row.unfamiliar).count() > rows.len();
        if is_unfamiliar && !self.was_unfamiliar {
            let message = "Taken together, the latest decisions are unlike the training data. Do not \
                           trust their labels. Check the level, units and equipment.";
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
