//! What an evaluation needs of the thing that it scores.

use std::collections::BTreeSet;

use learn_core::{
    Categories, Error, FeatureTable, Fit, Opinion, Predict, Sequences, Training, matrix,
};
use ndarray::Axis;

use crate::pool::corpora_of;
use crate::{FoldModel, Plain, complete_labels};

/// A way to fit a model on some rows and ask it about others. Every learner is one.
pub trait Method: Sync {
    /// What is fitted.
    type Model: FoldModel;
    /// The type of its [stand-ins](Self::stand_ins).
    type Simple: Fit<Fitted: Predict>;

    /// Fails if no fold of `table` could be fitted.
    fn check_table(&self, table: &FeatureTable) -> Result<(), Error>;

    /// Learns from one fold's training rows.
    fn fit_fold(&self, rows: &TrainingRows) -> Result<Self::Model, Error>;

    /// The model, if it was trained before. No fold then fits one.
    fn saved(&self) -> Option<&Self::Model> {
        None
    }

    /// What `model` says of these `rows` of `table`. Only the rows that it answers are scored.
    fn answer(
        &self,
        model: &Self::Model,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error>;

    /// Quick learners that behave much as it does, for the audit's own experiments.
    fn stand_ins(&self) -> Vec<StandIn<'_, Self::Simple>>;

    /// Whether each answer leans on its neighbours in time.
    fn smooths(&self) -> bool {
        false
    }
}

/// A learner that stands in for a [`Method`] on some of a table's columns.
#[derive(Debug)]
pub struct StandIn<'a, L> {
    /// The name of the [modality](learn_core::Modality) that has those columns.
    pub modality: &'a str,
    /// The learner.
    pub learner: &'a L,
    /// Whether it chooses the same classes as the method, so that a score of one is a score of both.
    pub is_exact: bool,
}

/// All that a [`Method`] may learn from.
#[derive(Debug, Clone)]
pub struct TrainingRows {
    /// The rows.
    pub training: Training,
    /// The runs of rows that follow each other in time, each run in order.
    pub runs: Vec<Vec<usize>>,
    /// A code for each row, which it shares with the same person's rows of the same recording.
    pub recordings: Vec<usize>,
    /// A code for each row, which it shares with the rows of the same [session](sessions_of).
    pub sessions: Vec<usize>,
    /// Each row's subject, unless none is known.
    pub(crate) subjects: Option<Vec<usize>>,
}

/// Each row's session, named with its subject. A subject who has no named sessions has one. If neither is
/// known, each file is a session.
pub fn sessions_of(table: &FeatureTable) -> Categories {
    if table.subjects().is_none() && table.sessions().is_none() {
        return Categories::new(
            table.file_factor().groups.iter().map(|file| format!("file {}", file + 1)),
        );
    }
    let pairs =
        table.or_unknown(table.subjects()).into_iter().zip(table.or_unknown(table.sessions()));
    Categories::new(pairs.map(|pair| match pair {
        (subject, "") => subject.to_owned(),
        ("", session) => format!("session {session}"),
        (subject, session) => format!("{subject} in session {session}"),
    }))
}

impl TrainingRows {
    /// All of a table's rows. Each must have a label.
    pub fn of(table: &FeatureTable, seed: u64) -> Result<Self, crate::Error> {
        let mut training =
            Training::with_missing(table.values().to_owned(), complete_labels(table)?)?
                .with_copies(table.degraded())?
                .with_columns(table.columns())?
                .with_groups(&table.groups())?
                .with_corpora(&corpora_of(table))?
                .with_seed(seed);
        if let Some(numbers) = table.numbers() {
            training = training.with_numbers(numbers)?;
        }
        let subjects = table.subjects().map(|subjects| subjects.codes().to_vec());
        Ok(Self {
            training,
            runs: Sequences::of(table).runs(),
            recordings: table.recordings_by_person(),
            sessions: sessions_of(table).codes().to_vec(),
            subjects,
        })
    }

    /// These `rows` alone. A run is broken where a row is left out.
    pub fn subset(&self, rows: &[usize]) -> Result<Self, Error> {
        let training = self.training.subset(rows)?;
        let mut positions = vec![None; self.recordings.len()];
        for (position, &row) in rows.iter().enumerate() {
            positions[row] = Some(position);
        }
        let mut runs = Vec::new();
        for run in &self.runs {
            let pieces =
                run.split(|&row| positions[row].is_none()).filter(|piece| !piece.is_empty());
            runs.extend(
                pieces.map(|piece| piece.iter().filter_map(|&row| positions[row]).collect()),
            );
        }
        let pick = |codes: &Vec<usize>| rows.iter().map(|&row| codes[row]).collect();
        Ok(Self {
            training,
            runs,
            recordings: pick(&self.recordings),
            sessions: pick(&self.sessions),
            subjects: self.subjects.as_ref().map(pick),
        })
    }

    /// The number of subjects, or 0 if they are unknown.
    pub fn people(&self) -> usize {
        BTreeSet::from_iter(self.subjects.iter().flatten()).len()
    }
}

/// What a model says of some rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    /// The model's own probabilities.
    pub opinion: Opinion,
    /// Those of its rows that are unlike the training rows.
    pub unfamiliar: Vec<usize>,
    /// If it was told some of a person's numbers, each of their rows with what could be guessed from those alone.
    pub guesses: Vec<(usize, f64)>,
    /// The probabilities of any simpler models that the model is to be compared with, each with a
    /// name. Every answer of one method lists the same rivals, and they speak only of rows that the
    /// model does.
    pub rivals: Vec<(String, Opinion)>,
}

impl Answer {
    /// Adds the same method's answer on other rows.
    pub fn append(&mut self, other: Self) -> Result<(), Error> {
        if other.opinion.rows.is_empty() {
            return Ok(());
        }
        if self.opinion.rows.is_empty() {
            *self = other;
            return Ok(());
        }
        Error::same_size("rivals", self.rivals.len(), other.rivals.len())?;
        self.opinion.append(other.opinion)?;
        self.unfamiliar.extend(other.unfamiliar);
        self.guesses.extend(other.guesses);
        for ((_, rival), (_, more)) in self.rivals.iter_mut().zip(other.rivals) {
            rival.append(more)?;
        }
        Ok(())
    }
}

impl<L: Fit<Fitted: Predict>> Method for L {
    type Model = Plain<L::Fitted>;
    type Simple = L;

    fn check_table(&self, table: &FeatureTable) -> Result<(), Error> {
        self.check()?;
        if !self.takes_missing() {
            matrix::check(table.values(), table.columns().len())?;
        }
        Ok(())
    }

    fn fit_fold(&self, rows: &TrainingRows) -> Result<Self::Model, Error> {
        self.fit(&rows.training).map(Plain)
    }

    fn answer(
        &self,
        model: &Self::Model,
        table: &FeatureTable,
        rows: &[usize],
    ) -> Result<Answer, Error> {
        let probabilities = model.probabilities(table.values().select(Axis(0), rows).view())?;
        Ok(Answer { opinion: Opinion { rows: rows.to_vec(), probabilities }, ..Answer::default() })
    }

    fn stand_ins(&self) -> Vec<StandIn<'_, L>> {
        vec![StandIn { modality: "", learner: self, is_exact: true }]
    }
}
