use std::collections::BTreeMap;

use learn_core::{Categories, FeatureTable, Fit, Predict, Skipped, Training, map_jobs, matrix};
use ndarray::{Array2, Axis};
use serde::Serialize;

use crate::{
    Comparison, Confusion, Error, Finding, Importance, Intervals, Roc, Scores, Splits, audit,
    complete_labels, uncertainty,
};

/// What the held-out models said about each tested row.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    /// The tested rows' numbers in the table, ascending.
    pub rows: Vec<usize>,
    /// Each one's true class.
    pub truth: Vec<usize>,
    /// Each one's most probable class.
    pub predicted: Vec<usize>,
    /// Each one's probability for each class.
    pub probabilities: Array2<f64>,
}

impl Predictions {
    fn scores(&self, classes: &[String]) -> Result<Scores, Error> {
        let pairs = self.truth.iter().copied().zip(self.predicted.iter().copied());
        let roc = |class: usize| {
            let scores = self.probabilities.column(class);
            Roc::new(scores.iter().zip(&self.truth).map(|(&score, &truth)| (score, truth == class)))
        };
        let rocs = (0..classes.len()).map(roc).collect();
        Ok(Scores::new(classes, Confusion::tally(classes.len(), pairs)?, rocs))
    }

    fn per_subject(&self, subjects: &Categories) -> Result<Vec<SubjectScores>, Error> {
        let mut pairs = vec![Vec::new(); subjects.names().len()];
        for ((&row, &truth), &predicted) in self.rows.iter().zip(&self.truth).zip(&self.predicted) {
            pairs[subjects.codes()[row]].push((truth, predicted));
        }
        let scores = |(subject, pairs): (&String, Vec<_>)| {
            let n = pairs.len();
            let confusion = Confusion::tally(self.probabilities.ncols(), pairs)?;
            Ok(SubjectScores {
                subject: subject.clone(),
                n,
                accuracy: confusion.accuracy(),
                uar: confusion.uar(),
            })
        };
        subjects
            .names()
            .iter()
            .zip(pairs)
            .filter(|(_, pairs)| !pairs.is_empty())
            .map(scores)
            .collect()
    }
}

/// How one subject fared.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SubjectScores {
    /// The subject.
    pub subject: String,
    /// Their number of test rows.
    pub n: usize,
    /// The share of those that were right.
    pub accuracy: f64,
    /// The mean recall of the classes that they have.
    pub uar: f64,
}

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
    /// What a reader of the scores should know.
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
    let (mut evaluation, _) = score_folds(table, splits, learner, |_, _| Ok(()))?;
    evaluation.findings.extend(audit::duplicates(table));
    evaluation.findings.extend(audit::of_splits(table, splits));
    Ok(evaluation)
}

/// All of a table's rows, for a learner. Each must have a label, and one of `groups`.
pub fn training_of(table: &FeatureTable, groups: &[usize], seed: u64) -> Result<Training, Error> {
    let training = Training::new(table.values().to_owned(), complete_labels(table)?)?;
    Ok(training.with_columns(table.columns())?.with_groups(groups)?.with_seed(seed))
}

/// The scores, with no findings. Also shows `inspect` each fold's fitted model and test rows.
pub(crate) fn score_folds<L: Fit<Fitted: Predict>, T: Send>(
    table: &FeatureTable,
    splits: &Splits,
    learner: &L,
    inspect: impl Fn(&L::Fitted, &[usize]) -> Result<T, learn_core::Error> + Sync,
) -> Result<(Evaluation, Vec<T>), Error> {
    learner.check()?;
    let all = training_of(table, splits.groups(), splits.seed())?;
    let classes = all.classes();
    let folds = map_jobs(splits.count(), |index| -> Result<_, Error> {
        let fold = splits.fold(index);
        let model = learner.fit(&all.subset(&fold.train)?)?;
        let probabilities = model.probabilities(all.values().select(Axis(0), &fold.test).view())?;
        learn_core::Error::same_size("predictions", fold.test.len(), probabilities.nrows())?;
        matrix::check(probabilities.view(), classes.len())?;
        Ok((inspect(&model, &fold.test)?, fold.test, probabilities))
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
        truth: rows.iter().map(|&row| all.labels()[row]).collect(),
        predicted: matrix::row_argmax(probabilities.view()),
        probabilities,
        rows,
    };
    let per_subject = table.subjects().map(|names| predictions.per_subject(names)).transpose()?;
    let evaluation = Evaluation {
        cv: splits.cv().to_string(),
        protocol: splits.describe(),
        seed: splits.seed(),
        scores: predictions.scores(classes)?,
        intervals: uncertainty::intervals(table, &predictions, splits.seed()),
        per_subject: per_subject.unwrap_or_default(),
        findings: Vec::new(),
        chosen: BTreeMap::new(),
        importance: Vec::new(),
        behind_best: None,
        skipped: Vec::new(),
        predictions,
    };
    Ok((evaluation, inspected))
}
