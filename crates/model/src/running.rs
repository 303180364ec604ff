//! Rows that are classified one by one, as they come.

use std::collections::VecDeque;

use learn_core::{Code, Error, FeatureTable, Finding, Repetitions, RowKey};
use ndarray::Array2;

use crate::{Decision, Decisions, Trained};

/// This many rows at a time are also judged together, as a file's are.
const BATCH_ROWS: usize = 200;
/// If this many rows are familiar, a strange level does the model no harm.
const TELLING_ROWS: usize = 20;
/// A decision that is smoothed leans on this many rows, nearly all before it.
const SMOOTHING_ROWS: usize = 32;
/// A window whose decision is smoothed waits for this many more.
const SMOOTHING_LAG: usize = 3;

/// One row of a live signal.
#[derive(Debug, Clone)]
pub struct LiveRow {
    /// Where it comes from.
    pub key: RowKey,
    /// The instant that it was cut around, if any.
    pub time: Option<f64>,
    /// The text of its cue, if it has one.
    pub cue: Option<String>,
    /// The row's features.
    pub values: Vec<f64>,
}

/// A [`Trained`] model with a short memory of the rows before.
#[derive(Debug, Clone)]
pub struct Running {
    trained: Trained,
    columns: Vec<String>,
    /// The classes to choose among. If there are none, all are.
    classes: Vec<String>,
    /// The decisions that wait for their cue's repetitions, if those are averaged.
    repetitions: Option<Repetitions<Decision>>,
    /// The probability below which it abstains, if it does.
    abstain: Option<f64>,
    /// The channels that explanations may name, if it gives any.
    explained_channels: Option<Vec<String>>,
    lag: usize,
    recent: VecDeque<LiveRow>,
    /// How many of the last of those have no decision yet.
    waiting: usize,
    /// The rows since the last were judged together.
    unjudged: usize,
    /// Whether the last that were judged together were unfamiliar.
    was_unfamiliar: bool,
    /// Whether any decision so far was.
    has_seen_unfamiliar: bool,
    /// What the signal's level suggests of its unit, until the rows have shown whether that matters.
    suspicion: Option<String>,
}

impl Trained {
    /// The number of later windows that each live decision waits for.
    pub fn lag_in_windows(&self) -> usize {
        if self.transitions.is_some() { SMOOTHING_LAG } else { 0 }
    }
}

impl Running {
    /// Each row will have these `columns`. Decisions choose among `classes`, or among all if there
    /// are none. Only rows that `are_windows` wait for later ones, since the rest come unevenly.
    pub fn new(
        trained: Trained,
        columns: Vec<String>,
        classes: &[String],
        are_windows: bool,
    ) -> Result<Self, Error> {
        trained.check_restriction(classes)?;
        Ok(Self {
            lag: if are_windows { trained.lag_in_windows() } else { 0 },
            trained,
            columns,
            classes: classes.to_vec(),
            repetitions: None,
            abstain: None,
            explained_channels: None,
            recent: VecDeque::new(),
            waiting: 0,
            unjudged: 0,
            was_unfamiliar: false,
            has_seen_unfamiliar: false,
            suspicion: None,
        })
    }

    /// Has it [average](Trained::per_repetitions) this many repetitions of each cue, if a count is given.
    pub fn averaging(self, count: Option<usize>) -> Result<Self, Error> {
        if count.is_some() {
            self.trained.check_averages()?;
        }
        let is_explained =
            count.is_some_and(|count| count > 1) && self.explained_channels.is_some();
        Error::require(
            !is_explained,
            "explaining",
            true,
            "off where a live signal's repetitions are averaged",
        )?;
        Ok(Self {
            repetitions: count.filter(|&count| count != 1).map(Repetitions::new).transpose()?,
            ..self
        })
    }

    /// Has it [abstain](Decisions::abstain_below) below this probability, if one is given.
    pub fn abstaining(self, least: Option<f64>) -> Self {
        Self { abstain: least, ..self }
    }

    /// Has it [explain](Trained::explain) each decision, if the model's `channels` are given.
    pub fn explaining(self, channels: Option<Vec<String>>) -> Self {
        Self { explained_channels: channels, ..self }
    }

    /// Takes the next rows, and gives the decisions that are now due. If a row completes a batch that
    /// is unlike the training rows, that is added to `findings`.
    pub fn push(
        &mut self,
        rows: impl IntoIterator<Item = LiveRow>,
        findings: &mut Vec<Finding>,
    ) -> Result<Decisions, Error> {
        let mut due = Vec::new();
        for row in rows {
            Error::same_size("values", self.columns.len(), row.values.len())?;
            if self.recent.len() == BATCH_ROWS {
                self.recent.pop_front();
            }
            self.recent.push_back(row);
            self.unjudged += 1;
            if self.unjudged == BATCH_ROWS {
                self.judge_together(findings)?;
            }
            if self.waiting < self.lag {
                self.waiting += 1;
                continue;
            }
            let count = if self.trained.transitions.is_some() { SMOOTHING_ROWS } else { 1 };
            let (mut latest, table) = self.decide_latest(count)?;
            latest.truncate(latest.len() - self.lag);
            due.extend(self.settle(latest.split_off(latest.len() - 1), &table)?);
        }
        Ok(self.give(due, false))
    }

    /// Gives the decisions that were waiting for more rows.
    pub fn finish(mut self, findings: &mut Vec<Finding>) -> Result<Decisions, Error> {
        self.judge_together(findings)?;
        let (mut latest, table) = self.decide_latest(SMOOTHING_ROWS)?;
        let due = self.settle(latest.split_off(latest.len() - self.waiting), &table)?;
        Ok(self.give(due, true))
    }

    /// What to tell of the signal, if it is plainly in another unit. Its `level`, in decibels, need be given only once.
    pub fn other_unit(&mut self, level: Option<f64>) -> Result<Option<String>, Error> {
        if let Some(level) = level {
            self.suspicion =
                self.trained.branches.first().and_then(|branch| branch.levels?.other_unit(level));
        }
        if self.suspicion.is_none() {
            return Ok(None);
        }
        // As in a file, rows that are each near enough may be unfamiliar together.
        let is_unfamiliar = self.has_seen_unfamiliar
            || self.decide_latest(BATCH_ROWS)?.0.iter().any(|row| row.unfamiliar);
        if is_unfamiliar {
            return Ok(self.suspicion.take());
        }
        if self.recent.len() >= TELLING_ROWS {
            self.suspicion = None;
        }
        Ok(None)
    }

    fn give(&mut self, rows: Vec<Decision>, are_last: bool) -> Decisions {
        self.has_seen_unfamiliar |= rows.iter().any(|row| row.unfamiliar);
        let mut decisions = self.trained.no_decisions();
        decisions.rows = match &mut self.repetitions {
            Some(open) => decisions.averaged(rows, open, are_last),
            None => rows,
        };
        if let Some(least) = self.abstain {
            decisions.abstain_below(least);
        }
        decisions
    }

    /// Restricts and explains these decisions on some of the rows of `table`.
    fn settle(&self, rows: Vec<Decision>, table: &FeatureTable) -> Result<Vec<Decision>, Error> {
        let mut decisions = Decisions { rows, ..self.trained.no_decisions() };
        decisions.restrict(&self.classes)?;
        if let Some(channels) = &self.explained_channels {
            self.trained.explain(&mut decisions, table, channels)?;
        }
        Ok(decisions.rows)
    }

    /// Judges the latest rows together, which can show a change of equipment that no one row does.
    /// It warns when they become unfamiliar, and not again while they stay so.
    fn judge_together(&mut self, findings: &mut Vec<Finding>) -> Result<(), Error> {
        if std::mem::take(&mut self.unjudged) == 0 {
            return Ok(());
        }
        let (rows, _) = self.decide_latest(BATCH_ROWS)?;
        let is_unfamiliar = 2 * rows.iter().filter(|row| row.unfamiliar).count() > rows.len();
        if is_unfamiliar && !self.was_unfamiliar {
            let message = "Taken together, the latest decisions are unlike the training data. Do not \
                           trust their labels. Check the level, units and equipment.";
            findings.push(Finding::new(Code::Unfamiliar, message));
        }
        self.was_unfamiliar = is_unfamiliar;
        Ok(())
    }

    /// The decisions on the latest rows, and those rows.
    fn decide_latest(&self, count: usize) -> Result<(Vec<Decision>, FeatureTable), Error> {
        let rows = Vec::from_iter(self.recent.range(self.recent.len().saturating_sub(count)..));
        let keys = Vec::from_iter(rows.iter().map(|row| row.key.clone()));
        let shape = (rows.len(), self.columns.len());
        let values = Array2::from_shape_fn(shape, |(row, column)| rows[row].values[column]);
        let table = FeatureTable::keyed(&keys, self.columns.clone(), values)?;
        let mut decisions = self.trained.decide(&table)?;
        // The flag on each decision is all that a stream gives of a doubt.
        decisions.heed_doubts(&table);
        for (decision, row) in decisions.rows.iter_mut().zip(rows) {
            decision.time = row.time;
            decision.cue.clone_from(&row.cue);
        }
        Ok((decisions.rows, table))
    }
}
