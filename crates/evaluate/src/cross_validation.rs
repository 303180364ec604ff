use learn_core::{FeatureTable, Fit, Predict, Training, map_jobs, matrix};
use ndarray::{Array2, Axis};
use serde::Serialize;

use crate::{Confusion, Error, Finding, Roc, Scores, Splits, audit, complete_labels};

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
    /// What a reader of the scores should know.
    pub findings: Vec<Finding>,
    /// What the scores were computed from.
    #[serde(skip)]
    pub predictions: Predictions,
}

/// Fits `learner` on each fold's training rows and scores it on the rest.
///
/// `splits` must have been made for this table's rows.
pub fn cross_validate<L: Fit<Fitted: Predict>>(
    table: &FeatureTable,
    splits: &Splits,
    learner: &L,
) -> Result<Evaluation, Error> {
    let labels = complete_labels(table)?;
    let classes = labels.names();
    let all = Training::new(table.values().to_owned(), labels)?
        .with_groups(splits.groups())?
        .with_seed(splits.seed());
    let run = |index: usize| {
        let fold = splits.fold(index);
        let model = learner.fit(&all.subset(&fold.train)?)?;
        let probabilities = model.probabilities(all.values().select(Axis(0), &fold.test).view())?;
        learn_core::Error::same_size("predictions", fold.test.len(), probabilities.nrows())?;
        matrix::check(probabilities.view(), classes.len())?;
        Ok((fold.test, probabilities))
    };
    let folds: Vec<Result<_, Error>> = map_jobs(splits.count(), run);

    let mut probabilities = Array2::zeros((table.ids().len(), classes.len()));
    let mut rows = Vec::new();
    for fold in folds {
        let (test, scores) = fold?;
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
    Ok(Evaluation {
        cv: splits.cv().to_string(),
        protocol: splits.describe(),
        seed: splits.seed(),
        scores: predictions.scores(classes)?,
        findings: audit::of_table(table)
            .into_iter()
            .chain(audit::of_splits(table, splits))
            .collect(),
        predictions,
    })
}
