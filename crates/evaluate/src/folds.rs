//! Fitting a method on each fold, and gathering what it says of the held-out rows.

use std::collections::BTreeSet;

use learn_core::{FeatureTable, Fold, Sequences, map_jobs};

use crate::pool::corpora_of;
use crate::{Answer, Error, Method, Splits, TrainingRows};

/// The answers of all the folds as one. `inspect` is shown each fold's model and test rows, and what
/// it gives is returned too.
pub(crate) fn run_folds<M: Method, T: Send>(
    table: &FeatureTable,
    splits: &Splits,
    method: &M,
    inspect: impl Fn(&M::Model, &[usize]) -> Result<T, learn_core::Error> + Sync,
) -> Result<(Answer, Vec<T>), Error> {
    method.check_table(table)?;
    let TrainingRows { training, subjects, .. } = TrainingRows::of(table, splits.seed())?;
    let all = training.with_groups(splits.groups())?.with_validation(splits.tuning_rows())?;
    let sequences = Sequences::of(table);
    let corpora = corpora_of(table);
    let training_rows = |Fold { train: rows, test }: &Fold| -> Result<TrainingRows, Error> {
        let mut training = all.subset(rows)?;
        // Inner folds ask what the outer one does, which is then about new people and not a new corpus.
        let tested_corpora = BTreeSet::from_iter(test.iter().map(|&row| corpora[row]));
        if rows.iter().any(|&row| tested_corpora.contains(&corpora[row])) {
            training = training.with_corpora(&vec![0; rows.len()])?;
        }
        // A lone group has nothing to hold out, so it is divided as training on it alone would.
        if training.groups().array_windows().all(|[a, b]| a == b) {
            training = training.with_groups(&table.select_rows(rows).groups())?;
        }
        let subjects = subjects.as_ref().map(|codes| rows.iter().map(|&row| codes[row]).collect());
        Ok(TrainingRows { training, runs: sequences.among(rows), subjects })
    };
    let folds = map_jobs(splits.count(), |index| -> Result<_, Error> {
        let fold = splits.fold(index);
        let model = method.fit_fold(&training_rows(&fold)?)?;
        Ok((method.answer(&model, table, &fold.test)?, inspect(&model, &fold.test)?))
    });

    let mut answers = Answer::default();
    let mut inspected = Vec::new();
    for fold in folds {
        let (answer, seen) = fold?;
        answers.append(answer)?;
        inspected.push(seen);
    }
    Ok((answers, inspected))
}

/// Gives only the UAR of the held-out predictions.
pub(crate) fn held_out_uar(
    table: &FeatureTable,
    splits: &Splits,
    method: &impl Method,
) -> Result<f64, Error> {
    let (answer, _) = run_folds(table, splits, method, |_, _| Ok(()))?;
    Ok(crate::Predictions::new(table, splits, &answer.opinion)?.confusion()?.uar())
}
