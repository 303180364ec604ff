//! How much a score owes to meeting the same people in training.

use audit::sample;
use learn_core::{Code, FeatureTable, Finding, Modality};

use crate::folds::held_out_score;
use crate::{Cv, Error, Evaluation, Method, Splits, StandIn};

const MAX_ROWS: usize = 2000;
const FOLDS: usize = 5;
/// A smaller difference in the score is within the noise of the folds.
const LEAST_GAP: f64 = 0.05;

/// Looks for a gap in each of the method's stand-ins. `known` is the method's own evaluation.
pub(crate) fn split_gaps(
    table: &FeatureTable,
    method: &impl Method,
    seed: u64,
    known: Option<&Evaluation>,
) -> Vec<Finding> {
    let has_copies = table.training_copies() > 0;
    let mut findings = Vec::new();
    for StandIn { modality, learner, is_exact } in method.stand_ins() {
        let look = || {
            let table = Modality::find(modality, table.columns())?.table(table)?;
            let table = table.into_owned().with_degraded(Vec::new())?;
            let known = if is_exact && !has_copies { known } else { None };
            split_gap(&table, learner, seed, known)
        };
        let found = audit::attempt("a gap between splits", look());
        findings.extend(found.into_iter().map(|finding| finding.of_modality(modality)));
    }
    findings
}

/// Scores `learner` with recordings shuffled and with subjects held out, and reports a gap.
///
/// `known` is an evaluation of the same learner on this table, which may save scoring one of them.
fn split_gap(
    table: &FeatureTable,
    learner: &impl Method,
    seed: u64,
    known: Option<&Evaluation>,
) -> Result<Option<Finding>, Error> {
    let sampled = (table.ids().len() > MAX_ROWS).then(|| sample(table, MAX_ROWS, seed));
    let known = if sampled.is_none() { known } else { None };
    let table = sampled.as_ref().unwrap_or(table);
    let subjects = table.subjects().map_or(0, |subjects| subjects.names().len());
    // With one recording each, shuffling recordings already holds out subjects.
    if subjects == table.recordings().names().len() {
        return Ok(None);
    }
    let splits = [Cv::KFold(FOLDS), Cv::Subjects(subjects.min(FOLDS))]
        .map(|cv| Splits::new(table, Some(cv), seed));
    let [Ok(shuffled), Ok(held_out)] = splits else { return Ok(None) };
    let score = |splits: &Splits| match known.filter(|known| known.cv == splits.cv().to_string()) {
        Some(known) => Ok(known.score().value),
        None => held_out_score(table, splits, learner),
    };
    let shuffled = score(&shuffled)?;
    let held_out = score(&held_out)?;
    let gap = match table.numbers() {
        Some(_) => format!("concordance is {:.2}", shuffled - held_out),
        None => format!("UAR is {:.0} points", 100.0 * (shuffled - held_out)),
    };
    let message = format!(
        "With recordings shuffled the {gap} higher than with subjects held out{}. That \
         is what the model gains from knowing the person. Report a score with subjects held out, and \
         compare it only with work that holds them out too.",
        if sampled.is_some() { format!(", on a sample of {MAX_ROWS} rows") } else { String::new() },
    );
    Ok((shuffled - held_out >= LEAST_GAP).then_some(Finding::new(Code::SplitGap, message)))
}
