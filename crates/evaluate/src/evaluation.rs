use std::collections::BTreeMap;

use learn_core::{Code, FeatureTable, Finding, Severity, Skipped, Task, tidied};
use serde::Serialize;

use crate::folds::Answers;
use crate::predictions::calibration_error;
use crate::{
    Abstention, Brief, ClassImportance, Comparison, ComponentSummary, ConfidenceBin, Confusion,
    EpisodeScores, Error, Importance, Intervals, Night, NumberScores, PartScores, Permutations,
    Predictions, Score, Scores, Screening, Splits, Stressed, SubjectScores, Timeline,
    complete_labels, uncertainty,
};

/// The scores of a method on held-out rows, and what a reader of them should know.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The split, spelled as [`Cv`](crate::Cv) reads it.
    pub cv: String,
    /// The split, in a sentence.
    pub protocol: String,
    /// The seed of the split and of the learner.
    pub seed: u64,
    /// The scores of classes. With numbers as labels, they are [empty](Scores::are_empty).
    #[serde(flatten, skip_serializing_if = "Scores::are_empty")]
    pub scores: Scores,
    /// The scores, if the labels are numbers.
    #[serde(flatten)]
    pub numbers: Option<NumberScores>,
    /// How far the scores of classes might move, unless only one recording was tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Intervals>,
    /// How the positive class fared at its threshold, if the models have one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operating_point: Option<Screening>,
    /// The scores of the rows that are still answered, if a study was asked to abstain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abstention: Option<Abstention>,
    /// Each tested subject's scores.
    pub per_subject: Vec<SubjectScores>,
    /// The scores of one decision for each subject, if each has one class and some have several rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_person: Option<Scores>,
    /// The scores of one decision for several repetitions of a cue, if a study was asked to average those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub averaged: Option<Scores>,
    /// The scores for each value of the attributes that a study was asked about.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by: BTreeMap<String, Vec<PartScores>>,
    /// The mean gap between the confidence in a row's class and the share of such rows that are right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration_error: Option<f64>,
    /// What that is computed from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reliability: Vec<ConfidenceBin>,
    /// The scores under each degradation, if a study's table has its rows measured under any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stress: Vec<Stressed>,
    /// The simpler models that the method asked to be compared with.
    #[serde(skip)]
    pub rivals: Vec<Rival>,
    /// The scores of whole episodes, for each class that a study was asked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub episodes: Vec<EpisodeScores>,
    /// Each tested night's statistics, if a study's classes are stages of sleep.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sleep: Vec<Night>,
    /// The scores with shuffled labels, if a study was asked for those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permutations: Option<Permutations>,
    /// The share of the tested recordings' time that is in no scored window, if the rows are windows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_left_out: Option<f64>,
    /// False if a finding says that the score may be inflated.
    pub trustworthy: bool,
    /// What a reader of the scores should know, the most severe first.
    pub findings: Vec<Finding>,
    /// The settings that a [`Study`](crate::Study)'s search chose, each with its number of folds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub chosen: BTreeMap<String, usize>,
    /// What each PCA step of a study's models keeps and loses.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<ComponentSummary>,
    /// What the features contribute, most first, if a study was asked for that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    /// What tells each class from the others, if a study was asked for importance.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub class_importance: Vec<ClassImportance>,
    /// How far this score is below the best of several that were [compared](crate::compare_with_best).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind_best: Option<Comparison>,
    /// The recordings and windows that were left out of a study's table.
    pub skipped: Vec<Skipped>,
    /// What the scores were computed from.
    #[serde(skip)]
    pub predictions: Predictions,
    /// The predictions over time, for each of a study's tested recordings whose rows are windows.
    #[serde(skip)]
    pub timelines: Vec<Timeline>,
}

/// How a simpler model fares on those of the tested rows that it can answer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Rival {
    /// The simpler model's name.
    pub name: String,
    /// The simpler model's scores.
    pub brief: Brief,
    /// How far the method is above it on the same rows, if two recordings or more were tested.
    pub gain: Option<Comparison>,
    /// The simpler model's predictions.
    pub predictions: Predictions,
}

impl Evaluation {
    /// The scores of the folds' `answers`, with no findings.
    pub(crate) fn of(
        table: &FeatureTable,
        splits: &Splits,
        Answers { pooled: answers, thresholds }: Answers,
    ) -> Result<Self, Error> {
        let classes = complete_labels(table)?.names();
        let mut predictions = Predictions::new(table, splits, &answers.opinion, &thresholds)?;
        for row in &answers.unfamiliar {
            let position = predictions.rows.binary_search(row).map_err(|_| Error::Unpaired)?;
            predictions.unfamiliar[position] = true;
        }
        for &(row, guess) in &answers.guesses {
            let position = predictions.rows.binary_search(&row).map_err(|_| Error::Unpaired)?;
            predictions.numbers.as_mut().ok_or(Error::Unpaired)?[position].guess = guess;
            predictions.are_guesses_personal = true;
        }
        let mut rivals = Vec::new();
        for (name, opinion) in answers.rivals {
            if opinion.rows.is_empty() {
                continue;
            }
            let theirs = Predictions::new(table, splits, &opinion, &thresholds)?;
            let ours = predictions.on_rows(&theirs.rows)?;
            let gain = uncertainty::paired(table, &ours, &theirs, splits.seed());
            rivals.push(Rival { name, brief: theirs.brief()?, gain, predictions: theirs });
        }
        let mut evaluation = Self {
            cv: splits.cv().to_string(),
            protocol: splits.describe(),
            seed: splits.seed(),
            scores: Scores::new(&[], Confusion::new(Vec::new())?, Vec::new()),
            numbers: None,
            intervals: None,
            operating_point: None,
            abstention: None,
            averaged: None,
            per_subject: predictions.per_subject(table)?,
            per_person: None,
            by: BTreeMap::new(),
            calibration_error: None,
            reliability: Vec::new(),
            stress: Vec::new(),
            rivals,
            episodes: Vec::new(),
            sleep: Vec::new(),
            permutations: None,
            time_left_out: None,
            trustworthy: true,
            findings: Vec::new(),
            chosen: BTreeMap::new(),
            components: Vec::new(),
            importance: Vec::new(),
            class_importance: Vec::new(),
            behind_best: None,
            skipped: Vec::new(),
            predictions,
            timelines: Vec::new(),
        };
        let predictions = &evaluation.predictions;
        if let Some(numbers) = &predictions.numbers {
            evaluation.numbers = Some(NumberScores::of(table, predictions, numbers));
            return Ok(evaluation);
        }
        evaluation.scores = predictions.scores(classes)?;
        evaluation.intervals = uncertainty::intervals(table, predictions);
        evaluation.operating_point = Screening::of(table, predictions, classes);
        evaluation.per_person = predictions.per_person(table, classes)?;
        evaluation.reliability = predictions.reliability();
        evaluation.calibration_error = Some(calibration_error(&evaluation.reliability));
        Ok(evaluation)
    }

    /// The UAR, or the concordance of numbers.
    pub fn score(&self) -> Score {
        match &self.numbers {
            Some(numbers) => Score { task: Task::Numbers, value: numbers.measures.ccc },
            None => Score { task: Task::Classes, value: self.scores.uar },
        }
    }

    /// The interval of that [`score`](Self::score), unless only one recording was tested.
    pub fn score_interval(&self) -> Option<crate::Interval> {
        match &self.numbers {
            Some(numbers) => Some(numbers.intervals.as_ref()?.measures.ccc),
            None => Some(self.intervals.as_ref()?.uar),
        }
    }

    /// The UAR of the classes or the strata, if it is above chance. `rows` is the size of the table.
    pub(crate) fn lead(&self, rows: usize) -> Option<audit::Lead> {
        let Scores { mut uar, mut chance_uar, .. } = self.scores;
        let is_clear = self.score_interval().is_some_and(|interval| {
            interval.low > if self.numbers.is_some() { 0.0 } else { chance_uar }
        });
        if self.numbers.is_some() {
            let Predictions { truth, predicted, .. } = &self.predictions;
            let strata = Confusion::tally(
                truth.iter().max()? + 1,
                truth.iter().copied().zip(predicted.iter().copied()),
            )
            .ok()?;
            Scores { uar, chance_uar, .. } = Scores::new(&[], strata, Vec::new());
        }
        let mut predicted = vec![None; rows];
        for (&row, &class) in self.predictions.rows.iter().zip(&self.predictions.predicted) {
            predicted[row] = Some(class);
        }
        (uar > chance_uar).then_some(audit::Lead { uar, is_clear, predicted })
    }

    /// Adds findings, and judges again whether the score can be trusted.
    pub fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings = tidied(self.findings.drain(..).chain(findings).collect());
        self.trustworthy =
            self.findings.iter().all(|finding| finding.severity != Severity::Critical);
    }
}

/// Compares two evaluations of `table`'s rows, pairing them subject by subject.
pub fn compare(
    table: &FeatureTable,
    first: &Evaluation,
    second: &Evaluation,
) -> Result<Comparison, Error> {
    let [a, b] = [&first.predictions, &second.predictions];
    let same_rows = a.rows == b.rows && a.truth == b.truth;
    if !same_rows || first.cv != second.cv || first.seed != second.seed {
        return Err(Error::Unpaired);
    }
    uncertainty::paired(table, a, b, first.seed).ok_or(Error::Unpaired)
}

/// Tells each of `others` how far it is behind `best`, which gains a finding that it was picked
/// from several. All must be of `table`, with one split.
pub fn compare_with_best<'a>(
    table: &FeatureTable,
    best: &mut Evaluation,
    others: impl IntoIterator<Item = &'a mut Evaluation>,
) -> Result<(), Error> {
    let mut count = 1;
    for other in others {
        other.behind_best = Some(compare(table, best, other)?);
        count += 1;
    }
    if count > 1 {
        let message = format!(
            "This is the best of {count} on the same folds, so some of its lead is luck and its \
             score is a little high. Report all of them, or let [search] choose within each fold."
        );
        best.add_findings([Finding::new(Code::BestOfSeveral, message)]);
    }
    Ok(())
}
