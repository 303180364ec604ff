//! A trained model, and its decisions on a table.

use learn_core::{
    Code, Error, Estimate, FeatureTable, Finding, Modality, Opinion, Predict, Sequences, Task,
    Threshold, choose_class, list,
};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::branch::Verdict;
use crate::{
    Branch, Decision, Decisions, Expert, Fingerprints, Join, OperatingPoint, Shift, Top,
    Transitions,
};

/// With fewer training subjects, intervals hold under 85% of new people's labels.
const ENOUGH_FOR_INTERVALS: usize = 6;

/// One or more branches, a way to join them, and a rule that turns the result into decisions.
#[derive(Debug, Clone, PartialEq)]
pub struct Trained {
    /// The classes, in the order of the probabilities. A model of numbers has none.
    pub classes: Vec<String>,
    /// The features that it takes.
    pub columns: Vec<String>,
    /// A branch for each modality.
    pub branches: Vec<Branch>,
    /// What joins the branches.
    pub join: Join,
    /// How classes followed each other in training, if decisions are smoothed by that.
    pub transitions: Option<Transitions>,
    /// The threshold by which it chooses a class, unless it takes the most probable.
    pub operating_point: Option<OperatingPoint>,
    /// What moves its numbers, if it was adapted to one person's.
    pub shift: Option<Shift>,
    /// What it was trained on.
    pub trained_on: TrainedOn,
    /// What it knows its training rows and people by, if that was noted.
    pub fingerprints: Option<Fingerprints>,
}

/// What a model was trained on. It names no recording or person.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainedOn {
    /// The number of rows.
    pub rows: usize,
    /// The number of subjects, or 0 if they were unknown.
    pub subjects: usize,
    /// The median duration of the recordings, if it was known.
    pub median_seconds: Option<f64>,
    /// The name of the labels' column, if that was given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// The seed.
    pub seed: u64,
    /// The settings that a search chose, if there was one.
    pub chosen: String,
    /// The number of one person's rows that it was then adapted on, if it was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapted_on: Option<usize>,
}

/// The model's opinion on every row, and the verdicts of the branches that it comes from.
pub(crate) struct Judgement {
    pub(crate) opinion: Opinion,
    pub(crate) verdicts: Vec<Verdict>,
}

impl Trained {
    /// Fails if its parts contradict each other, as those of a damaged file can.
    pub fn check(&self) -> Result<(), Error> {
        let classes = self.outputs();
        let suits_task = |(_, expert): &(Modality, &Expert)| {
            expert.calibration.as_ref().and_then(crate::Calibration::margin).is_some()
                == self.classes.is_empty()
        };
        let is_shift_sound = self.shift.is_none() || self.classes.is_empty();
        Error::intact(
            self.experts().iter().all(suits_task) && is_shift_sound,
            "classes and parameters",
        )?;
        let mut positions = self.branches.iter().flat_map(|branch| &branch.modality.columns);
        Error::intact(positions.all(|&column| column < self.columns.len()), "modalities")?;
        let has_every_class = |branch: &Branch| branch.priors.len() == classes;
        let is_consistent =
            self.join.priors.len() == classes && self.branches.iter().all(has_every_class);
        Error::intact(is_consistent, "classes and parameters")?;
        let is_of_a_class = |threshold: Threshold| threshold.class < self.classes.len();
        Error::intact(self.threshold().is_none_or(is_of_a_class), "threshold and classes")?;
        match &self.branches[..] {
            [] => Err(Error::Damaged("modalities")),
            [only] => Error::intact(only.modality.is_sole(), "modalities"),
            _ => Ok(()),
        }
    }

    /// What it predicts.
    pub fn task(&self) -> Task {
        Task::of_model(&self.classes)
    }

    /// The number of columns in its opinions: one for each class, or a value and its reach.
    pub(crate) fn outputs(&self) -> usize {
        if self.classes.is_empty() { 2 } else { self.classes.len() }
    }

    /// The threshold of its [operating point](Self::operating_point).
    pub fn threshold(&self) -> Option<Threshold> {
        self.operating_point.map(|point| point.threshold)
    }

    /// What training showed that a user should know.
    pub fn doubts(&self) -> Vec<Finding> {
        let mut doubts =
            Vec::from_iter(self.operating_point.iter().flat_map(OperatingPoint::findings));
        let people = self.trained_on.subjects;
        if self.task() == Task::Numbers && (1..ENOUGH_FOR_INTERVALS).contains(&people) {
            let message = format!(
                "The 90% intervals were set on too few subjects to show how people differ ({people}). On a new person they \
                 will hold less often. Record at least {ENOUGH_FOR_INTERVALS}."
            );
            doubts.push(Finding::new(Code::FewPeople, message));
        }
        doubts
    }

    /// Fails unless its decisions can be [restricted](Decisions::restrict) to these `classes`.
    pub fn check_restriction(&self, classes: &[String]) -> Result<(), Error> {
        self.no_decisions().restrict(classes)
    }

    /// A list for its decisions, with none in it yet.
    pub(crate) fn no_decisions(&self) -> Decisions {
        Decisions { classes: self.classes.clone(), threshold: self.threshold(), rows: Vec::new() }
    }

    /// Classifies each row. Columns are matched by name, and any others are passed over.
    ///
    /// A decision depends on the model and on the rows of its own recording alone.
    pub fn decide(&self, table: &FeatureTable) -> Result<Decisions, Error> {
        let Judgement { opinion, verdicts } = self.judge(table)?;
        let mut rows = Vec::with_capacity(table.ids().len());
        for ((key, id), probabilities) in
            table.keys().zip(table.ids()).zip(opinion.probabilities.rows())
        {
            let is_number = self.task() == Task::Numbers;
            rows.push(Decision {
                id: id.clone(),
                key,
                time: None,
                cue: None,
                speaker: None,
                utterance: None,
                class: if is_number { 0 } else { choose_class(probabilities, self.threshold()) },
                probabilities: if is_number { Vec::new() } else { probabilities.to_vec() },
                estimate: is_number.then(|| Estimate::around(probabilities[0], probabilities[1])),
                unfamiliar: false,
                abstained: false,
                explanation: None,
                sources: vec![rows.len()],
                lacking: Vec::new(),
                doubted_by: Vec::new(),
            });
        }
        for (position, (branch, verdict)) in self.branches.iter().zip(verdicts).enumerate() {
            let mut judged = verdict.opinion.rows.into_iter().zip(verdict.familiarity).peekable();
            for (row, decision) in rows.iter_mut().enumerate() {
                match judged.next_if(|(judged_row, _)| *judged_row == row) {
                    None => decision.lacking.push(branch.modality.name.clone()),
                    Some((_, familiarity)) if familiarity.is_flagged => {
                        decision.unfamiliar = true;
                        decision.doubted_by.push(position);
                    }
                    Some(_) => {}
                }
            }
        }
        Ok(Decisions { rows, ..self.no_decisions() })
    }

    /// What [`decide`](Self::decide) and every fold of an evaluation rest on.
    pub(crate) fn judge(&self, table: &FeatureTable) -> Result<Judgement, Error> {
        let values = table.values_in(&self.columns)?;
        let mut runs = Vec::new();
        if self.transitions.is_some() {
            runs = Sequences::of(table).runs();
        }
        self.judge_values(values.view(), &table.recordings_by_person(), &runs)
    }

    /// `recordings` has a code for each row, and `runs` lists the rows that follow each other in time.
    pub(crate) fn judge_values(
        &self,
        values: ArrayView2<'_, f64>,
        recordings: &[usize],
        runs: &[Vec<usize>],
    ) -> Result<Judgement, Error> {
        self.check()?;
        let mut verdicts = Vec::new();
        for branch in &self.branches {
            let verdict = branch.judge(values, recordings, self.outputs());
            verdicts.push(verdict.map_err(|cause| cause.in_modality(&branch.modality.name))?);
        }
        let joined = self.join.apply(&self.branches, &verdicts, values, self.task())?;
        Ok(Judgement { opinion: self.conclude(joined, runs)?, verdicts })
    }

    /// Smooths a verdict along `runs` of its rows, and then lowers its confidence where it has doubt.
    pub(crate) fn conclude(
        &self,
        mut verdict: Verdict,
        runs: &[Vec<usize>],
    ) -> Result<Opinion, Error> {
        if let Some(transitions) = &self.transitions {
            transitions.smooth(&mut verdict.opinion.probabilities, runs)?;
        }
        if let Some(shift) = &self.shift {
            shift.apply(&mut verdict.opinion.probabilities);
        }
        Ok(verdict.into_opinion(self.task()))
    }

    /// Each expert that learns from features, with the columns that it takes. A concatenation's is last.
    /// It has no name, and all the columns.
    pub(crate) fn experts(&self) -> Vec<(Modality, &Expert)> {
        let mut experts = Vec::from_iter(
            self.branches.iter().map(|branch| (branch.modality.clone(), &branch.expert)),
        );
        if let Top::Concatenation(expert) = &self.join.top {
            let columns = (0..self.columns.len()).collect();
            experts.push((Modality { name: String::new(), columns }, expert));
        }
        experts
    }

    /// The rows of `values` that the [expert](Self::experts) of this `modality` can judge.
    pub(crate) fn rows_for(&self, modality: &Modality, values: ArrayView2<'_, f64>) -> Vec<usize> {
        if modality.is_sole() {
            Branch::rows_with_all(&self.branches, values)
        } else {
            modality.rows_in(values)
        }
    }

    /// `table` in the model's columns. Those of a modality that it lacks altogether are left empty.
    pub fn in_its_columns(&self, mut table: FeatureTable) -> Result<FeatureTable, Error> {
        let modalities = self.branches.iter().map(|branch| &branch.modality);
        let is_absent =
            |modality: &&Modality| Modality::find(&modality.name, table.columns()).is_err();
        let absent = Vec::from_iter(modalities.filter(is_absent));
        if absent.len() == self.branches.len() {
            return Err(Error::NoModality(list(absent.iter().map(|modality| &modality.name))));
        }
        for modality in absent {
            let names = modality.columns.iter().filter_map(|&column| self.columns.get(column));
            table = table.with_empty_columns(&Vec::from_iter(names.cloned()))?;
        }
        table.select(&self.columns)
    }
}

/// Takes each row as a recording of its own.
impl Predict for Trained {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let recordings = Vec::from_iter(0..rows.nrows());
        Ok(self.judge_values(rows, &recordings, &[])?.opinion.probabilities)
    }

    fn predict(&self, rows: ArrayView2<'_, f64>) -> Result<Vec<usize>, Error> {
        self.task().check_has_classes("choosing a class")?;
        let probabilities = self.probabilities(rows)?;
        Ok(probabilities
            .rows()
            .into_iter()
            .map(|row| choose_class(row, self.threshold()))
            .collect())
    }
}
