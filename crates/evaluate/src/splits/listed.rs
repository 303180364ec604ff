//! Folds that a file or a column lists.

use std::collections::HashMap;

use learn_core::{Categories, name_key};

use super::NEVER_TESTED;
use crate::{GivenSplit, SplitProblem};

const TRAIN: [&str; 4] = ["train", "training", "trainval", "traindev"];
const DEV: [&str; 7] = ["dev", "devel", "development", "val", "valid", "validation", "tune"];

/// One spelling of a fold's name. A slip in `train` would have that fold tested, so it is refused.
fn fold_name(given: &str) -> Result<String, SplitProblem> {
    match name_key(given) {
        name if TRAIN.contains(&&*name) => Ok("train".into()),
        name if strsim::damerau_levenshtein(&name, "train") == 1 => {
            Err(SplitProblem::NearlyTrain(name))
        }
        name => Ok(name),
    }
}

/// A number for each row's fold, where `train` is never tested.
fn numbered(folds: &Categories) -> Result<Vec<usize>, SplitProblem> {
    if folds.names().len() < 2 {
        return Err(SplitProblem::OneFold);
    }
    let train = folds.find("train").unwrap_or(NEVER_TESTED);
    let renumber =
        |&fold: &usize| if fold == train { NEVER_TESTED } else { fold - usize::from(fold > train) };
    Ok(folds.codes().iter().map(renumber).collect())
}

pub(super) fn by_subject(
    split: &GivenSplit,
    subjects: &Categories,
) -> Result<Vec<usize>, SplitProblem> {
    let mut listed = HashMap::new();
    for (subject, fold) in &split.folds {
        let fold = fold_name(fold)?;
        if listed.insert(name_key(subject), fold.clone()).is_some_and(|earlier| earlier != fold) {
            return Err(SplitProblem::TwoFolds(subject.clone()));
        }
    }
    let fold_of = |subject: &String| listed.get(&name_key(subject));
    let mut unlisted = subjects.names().to_vec();
    unlisted.retain(|subject| fold_of(subject).is_none());
    if !unlisted.is_empty() {
        return Err(SplitProblem::Unlisted(unlisted));
    }
    let folds = numbered(&Categories::new(subjects.names().iter().filter_map(fold_of)))?;
    Ok(subjects.codes().iter().map(|&subject| folds[subject]).collect())
}

/// Each row's fold, and whether it is for tuning. Beside `train` and something to test, `dev` rows
/// are for tuning and are never scored. With nothing else to test, they are the test.
pub(super) fn by_column(column: &Categories) -> Result<(Vec<usize>, Vec<bool>), SplitProblem> {
    let names: Vec<String> = column.rows().map(fold_name).collect::<Result<_, _>>()?;
    let is_dev = |name: &String| DEV.contains(&&**name);
    let has_test = names.iter().any(|name| name != "train" && !is_dev(name));
    let is_tuning: Vec<bool> = names.iter().map(|name| has_test && is_dev(name)).collect();
    let sides =
        names.iter().zip(&is_tuning).map(|(name, &tunes)| if tunes { "train" } else { name });
    Ok((numbered(&Categories::new(sides))?, is_tuning))
}
