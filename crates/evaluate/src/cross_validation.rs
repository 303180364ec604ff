use std::collections::BTreeMap;

use learn_core::{
    FeatureTable, Fit, Fold, Predict, Sequences, Severity, Skipped, Smoothing, Training,
    Transitions, map_jobs, matrix, tidied,
};
use ndarray::{Array2, ArrayView2, Axis};
use serde::Serialize;

use crate::predictions::calibration_error;
use crate::{
    Adaptation, Alone, Comparison, ConfidenceBin, EpisodeScores, Error, Finding, Importance,
    Intervals, Night, PartScores, Permutations, Predictions, Scores, Splits, Stressed,
    SubjectScores, Timeline, complete_labels, uncertainty,
};

/// The result of [`cross_validate`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The split, spelled as [`Cv`](crate::Cv) reads it.
    pub cv: String,
    /// The split, in a sentence.
    pub protocol: String,
    /// The seed of the split and of the learner.
    pub seed: u64,
    /// The scores.
    #[serde(flatten)]
    pub scores: Scores,
    /// How far the scores might move, unless only one recording was tested.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intervals: Option<Intervals>,
    /// Each tested subject's scores.
    pub per_subject: Vec<SubjectScores>,
    /// The scores of one decision for each subject, if each has one class and some have several rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per_person: Option<Scores>,
    /// The scores for each value of the attributes that a study was asked about.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub by: BTreeMap<String, Vec<PartScores>>,
    /// The mean gap between the confidence in a row's class and the share of such rows that are right.
    pub calibration_error: f64,
    /// What that is computed from.
    pub reliability: Vec<ConfidenceBin>,
    /// The scores under each degradation, if a study's table has its rows measured under any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stress: Vec<Stressed>,
    /// Each modality's own scores, if several were fused.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub modalities: Vec<Alone>,
    /// What adapting to each person did, if a study was asked for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptation: Option<Adaptation>,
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
    /// What the features contribute, most first, if a study was asked for that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    /// How far this UAR is below the best of several that were [compared](crate::compare_with_best).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind_best: Option<Comparison>,
    /// The recordings and windows that were left out of a study's table.
    pub skipped: Vec<Skipped>,
    /// What the scores were computed from.
    #[serde(skip)]
    pub predictions: Predictions,
    /// The same over time, for each of a study's tested recordings whose rows are windows.
    #[serde(skip)]
    pub timelines: Vec<Timeline>,
}

impl Evaluation {
    /// The scores of `predictions`, with no findings.
    pub(crate) fn of(
        table: &FeatureTable,
        splits: &Splits,
        classes: &[String],
        predictions: Predictions,
    ) -> Result<Self, Error> {
        let reliability = predictions.reliability();
        Ok(Self {
            cv: splits.cv().to_string(),
            protocol: splits.describe(),
            seed: splits.seed(),
            scores: predictions.scores(classes)?,
            intervals: uncertainty::intervals(table, &predictions),
            per_subject: predictions.per_subject(table)?,
            per_person: predictions.per_person(table, classes)?,
            by: BTreeMap::new(),
            calibration_error: calibration_error(&reliability),
            reliability,
            stress: Vec::new(),
            modalities: Vec::new(),
            adaptation: None,
            episodes: Vec::new(),
            sleep: Vec::new(),
            permutations: None,
            time_left_out: None,
            trustworthy: true,
            findings: Vec::new(),
            chosen: BTreeMap::new(),
            importance: Vec::new(),
            behind_best: None,
            skipped: Vec::new(),
            predictions,
            timelines: Vec::new(),
        })
    }

    pub(crate) fn add_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings = tidied(self.findings.drain(..).chain(findings).collect());
        self.trustworthy = self.findings.iter().all(|own| own.severity != Severity::Critical);
    }
}

/// Fits `learner` on each fold's training rows and scores it on the rest.
///
/// `splits` must have been made for this table's rows. The findings cover copies and the split;
/// [`audit`] has the costlier checks.
pub fn cross_validate<L: Fit<Fitted: Predict>>(
    table: &FeatureTable,
    splits: &Splits,
    learner: &L,
) -> Result<Evaluation, Error> {
    let (mut evaluation, _) = score_folds(table, splits, learner, None, |_| Ok(()))?;
    evaluation.add_findings(audit::duplicates(table));
    evaluation.add_findings(splits.findings(table));
    Ok(evaluation)
}

/// All of a table's rows, for a learner. Each must have a label, and one of `groups`.
pub fn training_of(table: &FeatureTable, groups: &[usize], seed: u64) -> Result<Training, Error> {
    let training = Training::with_missing(table.values().to_owned(), complete_labels(table)?)?;
    let training = training.with_copies(table.degraded())?;
    Ok(training.with_columns(table.columns())?.with_groups(groups)?.with_seed(seed))
}

/// All that was fitted on one fold's training rows.
pub(crate) struct FittedFold<'a, M> {
    pub(crate) model: M,
    pub(crate) test: Vec<usize>,
    transitions: Option<(Transitions, &'a Sequences)>,
}

impl<M: Predict> FittedFold<'_, M> {
    /// What is said of these `rows` of `values`, which are the table's own or a degraded version.
    pub(crate) fn probabilities(
        &self,
        values: ArrayView2<'_, f64>,
        rows: &[usize],
    ) -> Result<Array2<f64>, learn_core::Error> {
        let mut probabilities = self.model.probabilities(values.select(Axis(0), rows).view())?;
        learn_core::Error::same_size("predictions", rows.len(), probabilities.nrows())?;
        if let Some((transitions, sequences)) = &self.transitions {
            transitions.smooth(&mut probabilities, &sequences.among(rows))?;
        }
        Ok(probabilities)
    }
}

/// The scores, with no findings. Also shows `inspect` each fold.
pub(crate) fn score_folds<L: Fit<Fitted: Predict>, T: Send>(
    table: &FeatureTable,
    splits: &Splits,
    learner: &L,
    smoothing: Option<&Smoothing>,
    inspect: impl Fn(&FittedFold<'_, L::Fitted>) -> Result<T, learn_core::Error> + Sync,
) -> Result<(Evaluation, Vec<T>), Error> {
    learner.check()?;
    if !learner.takes_missing() {
        matrix::check(table.values(), table.columns().len())?;
    }
    let all = training_of(table, splits.groups(), splits.seed())?
        .with_validation(splits.tuning_rows())?;
    let classes = all.classes();
    let smoothing = smoothing.map(|own| (own, Sequences::of(table)));
    let folds = map_jobs(splits.count(), |index| -> Result<_, Error> {
        let Fold { train, test } = splits.fold(index);
        let training = all.subset(&train)?;
        let transitions = match &smoothing {
            Some((own, sequences)) => {
                Some((own.fit(&training, &sequences.among(&train))?, sequences))
            }
            None => None,
        };
        let fold = FittedFold { model: learner.fit(&training)?, test, transitions };
        drop(training);
        let probabilities = fold.probabilities(all.values(), &fold.test)?;
        matrix::check(probabilities.view(), classes.len())?;
        Ok((inspect(&fold)?, fold.test, probabilities))
    });

    let mut probabilities = Array2::zeros((table.ids().len(), classes.len()));
    let mut rows = Vec::new();
    let mut inspected = Vec::new();
    for fold in folds {
        let (seen, test, of_fold) = fold?;
        inspected.push(seen);
        for (&row, of_row) in test.iter().zip(of_fold.rows()) {
            probabilities.row_mut(row).assign(&of_row);
        }
        rows.extend(test);
    }
    rows.sort_unstable();
    let probabilities = probabilities.select(Axis(0), &rows);
    let predictions = Predictions {
        folds: splits.test_folds().flatten().collect(),
        truth: rows.iter().map(|&row| all.labels()[row]).collect(),
        predicted: matrix::row_argmax(probabilities.view()),
        probabilities,
        rows,
    };
    Ok((Evaluation::of(table, splits, classes, predictions)?, inspected))
}
