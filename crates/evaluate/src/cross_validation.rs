use learn_core::{Categories, FeatureTable, Fit, Predict, Training, map_jobs, matrix};
use ndarray::{Array2, Axis};
use serde::Serialize;

use crate::{
    Confusion, Error, Finding, Intervals, Roc, Scores, Splits, audit, complete_labels, uncertainty,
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
            let (n, confusion) =
                (pairs.len(), Confusion::tally(self.probabilities.ncols(), pairs)?);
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
pub struct Evaluation {
    /// The split, as it is spelled on the command line.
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
    Ok(cross_validate_with(table, splits, learner, |_, _| Ok(()))?.0)
}

/// Like [`cross_validate`], and also shows `inspect` each fold's fitted model and test rows.
pub fn cross_validate_with<L: Fit<Fitted: Predict>, T: Send>(
    table: &FeatureTable,
    splits: &Splits,
    learner: &L,
    inspect: impl Fn(&L::Fitted, &[usize]) -> Result<T, learn_core::Error> + Sync,
) -> Result<(Evaluation, Vec<T>), Error> {
    let labels = complete_labels(table)?;
    let classes = labels.names();
    let all = Training::new(table.values().to_owned(), labels)?
        .with_columns(table.columns())?
        .with_groups(splits.groups())?
        .with_seed(splits.seed());
    let run = |index: usize| {
        let fold = splits.fold(index);
        let model = learner.fit(&all.subset(&fold.train)?)?;
        let probabilities = model.probabilities(all.values().select(Axis(0), &fold.test).view())?;
        learn_core::Error::same_size("predictions", fold.test.len(), probabilities.nrows())?;
        matrix::check(probabilities.view(), classes.len())?;
        Ok((inspect(&model, &fold.test)?, fold.test, probabilities))
    };
    let folds: Vec<Result<_, Error>> = map_jobs(splits.count(), run);

    let mut probabilities = Array2::zeros((table.ids().len(), classes.len()));
    let (mut rows, mut inspected) = (Vec::new(), Vec::new());
    for fold in folds {
        let (seen, test, scores) = fold?;
        inspected.push(seen);
        test.iter().zip(scores.rows()).for_each(|(&row, p)| probabilities.row_mut(row).assign(&p));
        rows.extend(test);
    }
    rows.sort_unstable();
    let probabilities = probabilities.select(Axis(0), &rows);
    let predictions = Predictions {
        truth: rows.iter().map(|&row| labels.codes()[row]).collect(),
        predicted: matrix::row_argmax(probabilities.view()),
        probabilities,
        rows,
    };
    let evaluation = Evaluation {
        cv: splits.cv().to_string(),
        protocol: splits.describe(),
        seed: splits.seed(),
        scores: predictions.scores(classes)?,
        intervals: uncertainty::intervals(table, &predictions, splits.seed()),
        per_subject: table
            .subjects()
            .map_or(Ok(Vec::new()), |names| predictions.per_subject(names))?,
        findings: audit::duplicates(table)
            .into_iter()
            .chain(audit::of_splits(table, splits))
            .collect(),
        predictions,
    };
    Ok((evaluation, inspected))
}
