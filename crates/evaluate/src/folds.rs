//! Fitting a method on each fold, and gathering what it says of the held-out rows.

use std::collections::BTreeSet;

use learn_core::{FeatureTable, Fold, Threshold, map_jobs};

use crate::pool::corpora_of;
use crate::{Answer, Error, FoldModel, Method, Splits, TrainingRows};

/// What the folds' models said.
pub(crate) struct Answers {
    /// The answers of all the folds as one.
    pub(crate) pooled: Answer,
    /// Each fold's threshold.
    pub(crate) thresholds: Vec<Option<Threshold>>,
}

/// Fits and asks a model for each fold. `inspect` is shown each fold's model and test rows, and what
/// it gives is returned too.
pub(crate) fn run_folds<M: Method, T: Send>(
    table: &FeatureTable,
    splits: &Splits,
    method: &M,
    inspect: impl Fn(&M::Model, &[usize]) -> Result<T, learn_core::Error> + Sync,
) -> Result<(Answers, Vec<T>), Error> {
    method.check_table(table)?;
    let mut all = TrainingRows::of(table, splits.seed())?;
    all.training =
        all.training.with_groups(splits.groups())?.with_validation(splits.tuning_rows())?;
    let corpora = corpora_of(table);
    let training_rows = |Fold { train: rows, test }: &Fold| -> Result<TrainingRows, Error> {
        let mut kept = all.subset(rows)?;
        // Inner folds ask what the outer one does, which is then about new people and not a new corpus.
        let tested_corpora = BTreeSet::from_iter(test.iter().map(|&row| corpora[row]));
        if rows.iter().any(|&row| tested_corpora.contains(&corpora[row])) {
            kept.training = kept.training.with_corpora(&vec![0; rows.len()])?;
        }
        // A lone group has nothing to hold out, so it is divided as training on it alone would.
        if kept.training.groups().array_windows().all(|[a, b]| a == b) {
            kept.training = kept.training.with_groups(&table.select_rows(rows).groups())?;
        }
        Ok(kept)
    };
    let folds = map_jobs(splits.count(), |index| -> Result<_, Error> {
        let fold = splits.fold(index);
        let model = match method.saved() {
            Some(model) => model,
            None => &method.fit_fold(&training_rows(&fold)?)?,
        };
        let answer = method.answer(model, table, &fold.test)?;
        Ok((answer, model.threshold(), inspect(model, &fold.test)?))
    });
    let mut answers = Answers { pooled: Answer::default(), thresholds: Vec::new() };
    let mut inspected = Vec::new();
    for fold in folds {
        let (answer, threshold, seen) = fold?;
        answers.pooled.append(answer)?;
        answers.thresholds.push(threshold);
        inspected.push(seen);
    }
    Ok((answers, inspected))
}

/// Gives only the [score](crate::Score) of the held-out predictions.
pub(crate) fn held_out_score(
    table: &FeatureTable,
    splits: &Splits,
    method: &impl Method,
) -> Result<f64, Error> {
    let (Answers { pooled, thresholds }, _) = run_folds(table, splits, method, |_, _| Ok(()))?;
    Ok(crate::Predictions::new(table, splits, &pooled.opinion, &thresholds)?.brief()?.score.value)
}
