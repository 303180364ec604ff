//! A recipe's `[search]` table, expanded into candidates.

use std::collections::BTreeMap;

use classify::Classifier;
use learn_core::Chain;
use model::{Candidate, Learner};
use reduce::Step;
use store::settings::{self, Value};

use crate::error::RecipeProblem;

const MAX_CANDIDATES: usize = 1000;

/// For `classifier` or the kind of a step, the values to try for each of its settings.
pub type Grid = BTreeMap<String, BTreeMap<String, Vec<Value>>>;

/// One learner for each combination in `grid`.
pub(super) fn candidates(
    steps: &[Step],
    classifier: &Classifier,
    grid: &Grid,
) -> Result<Vec<Candidate<Learner>>, RecipeProblem> {
    let mut candidates =
        vec![Chain { steps: steps.to_vec(), classifier: classifier.clone() }.into()];
    for (part, searched) in grid {
        let step = steps.iter().position(|step| step.kind() == part);
        if step.is_none() && part != "classifier" {
            let parts =
                steps.iter().map(Step::kind).chain(["classifier"]).map(String::from).collect();
            return Err(about(part, RecipeProblem::NoPart { given: part.clone(), parts }));
        }
        for (key, values) in searched {
            candidates = vary(&candidates, step, key, values).map_err(|cause| about(key, cause))?;
        }
    }
    for Candidate { learner, .. } in &mut candidates {
        let scaling = default_scaling(&learner.classifier);
        learner.steps = reduce::with_scaling(std::mem::take(&mut learner.steps), scaling);
    }
    Ok(candidates)
}

fn about(key: &str, cause: RecipeProblem) -> RecipeProblem {
    RecipeProblem::Search { key: key.into(), position: None, cause: cause.into() }
}

/// Each candidate with each of `values` for `key`, in the step at that position or else in the classifier.
fn vary(
    candidates: &[Candidate<Learner>],
    step: Option<usize>,
    key: &str,
    values: &[Value],
) -> Result<Vec<Candidate<Learner>>, RecipeProblem> {
    let count = candidates.len() * values.len();
    learn_core::Error::require_count("the number of combinations", count, MAX_CANDIDATES)?;
    let mut varied = Vec::new();
    for candidate in candidates {
        for value in values {
            let Candidate { mut name, mut learner } = candidate.clone();
            match step {
                Some(at) => learner.steps[at] = settings::with(&learner.steps[at], key, value)?,
                None => learner.classifier = settings::with(&learner.classifier, key, value)?,
            }
            let part = step.map_or("classifier", |at| learner.steps[at].kind());
            let separator = if name.is_empty() { "" } else { ", " };
            name += &format!("{separator}{part}.{key} = {value}");
            varied.push(Candidate { name, learner });
        }
    }
    Ok(varied)
}

/// Trees take columns as they are, so that their rules read in the table's own units.
fn default_scaling(classifier: &Classifier) -> Option<Step> {
    match classifier {
        Classifier::Knn(_) => Some(Step::MinMax(Default::default())),
        Classifier::Tree(_) | Classifier::Forest(_) | Classifier::Boosting(_) => None,
        _ => Some(Step::Standard(Default::default())),
    }
}
