//! The part of a recipe that learns, with its `[search]` table expanded into candidates.

use std::borrow::Cow;
use std::collections::BTreeMap;

use classify::{Classifier, Knn, Ridge};
use features_classic::Balance;
use learn_core::{Chain, FeatureTable, Task};
use model::evaluate::Study;
use model::{Blueprint, Candidate, ExpertBlueprint, FindRing, Fusing, Learner, Ring, Search};
use reduce::{Normalise, Step};

use crate::settings::{self, Value};
use crate::{Error, Problem, Recipe};

const MAX_CANDIDATES: usize = 1000;
/// One neighbour's number has all of its noise, so for numbers the count is chosen, up to this.
const MOST_NEIGHBOURS: usize = 30;

/// For `classifier` or the kind of a step, the values to try for each of its settings.
pub type Grid = BTreeMap<String, BTreeMap<String, Vec<Value>>>;

impl Recipe {
    /// The part of the recipe that learns.
    pub fn blueprint(&self) -> Result<Blueprint, Error> {
        let in_recipe = |problem| Error::new(&self.name, problem);
        let mut branches = Vec::new();
        for (name, branch) in self.branches() {
            let search = branch.search().map_err(in_recipe)?;
            let find_ring = branch.ring.then_some(find_ring as FindRing);
            branches.push((name, ExpertBlueprint { search, find_ring, is_wary: branch.wary }));
        }
        Ok(Blueprint {
            branches,
            fusing: self.fusion.unwrap_or_default(),
            top: self.search().map_err(in_recipe)?,
            smoothing: self.smoothing,
            is_adaptable: self.normalise == Normalise::None,
            goal: None,
        })
    }

    /// The recipe as it learns labels of this kind. For numbers, ridge regression takes the place of each classifier
    /// that knows only classes, a lone neighbour gives way to the best number of them, and nothing is smoothed.
    pub fn for_task(&self, task: Task) -> Self {
        let mut recipe = self.clone();
        recipe.modalities.values_mut().for_each(|modality| *modality = modality.for_task(task));
        let named = recipe.named_settings.take();
        if task == Task::Classes {
            return recipe;
        }
        let learns =
            recipe.modalities.is_empty() || recipe.fusion.unwrap_or_default() != Fusing::Product;
        if learns && named.is_none() && !recipe.classifier.learns(task) {
            recipe.classifier = Classifier::Ridge(Ridge::default());
            recipe.search.remove("classifier");
        }
        let is_searched =
            recipe.search.get("classifier").is_some_and(|settings| settings.contains_key("k"));
        if let Classifier::Knn(knn @ Knn { k: 1, choose_k_up_to: None, .. }) =
            &mut recipe.classifier
            && !is_searched
            && !named.unwrap_or_default().contains(&"k".into())
        {
            knn.choose_k_up_to = Some(MOST_NEIGHBOURS);
        }
        recipe.smoothing = 0.0;
        recipe
    }

    /// `study`, with any normalisation per speaker.
    pub fn normalised_study(&self, study: Study) -> Result<Study, model::evaluate::Error> {
        match self.normalise.notice() {
            Some(notice) => {
                study.transformed(notice, |table| Ok(self.normalised(table)?.into_owned()))
            }
            None => Ok(study),
        }
    }

    /// `table`, with any normalisation per speaker. Covariance matrices are recentred if a step needs them whole.
    pub fn normalised<'a>(
        &self,
        table: &'a FeatureTable,
    ) -> Result<Cow<'a, FeatureTable>, learn_core::Error> {
        if self.normalise == Normalise::None {
            return Ok(Cow::Borrowed(table));
        }
        let needs_matrices = self
            .branches()
            .iter()
            .any(|(_, branch)| branch.reduce.iter().any(Step::takes_covariances));
        let normalise = if needs_matrices {
            reduce::recentre_per_subject
        } else {
            reduce::normalise_per_subject
        };
        normalise(table).map(Cow::Owned)
    }

    /// The recipe's steps that use no labels, ending in a scaling. They serve for looking at all
    /// rows together.
    pub fn unsupervised_steps(&self) -> Vec<Step> {
        let steps = if self.modalities.is_empty() {
            self.reduce.iter().filter(|step| !step.uses_labels()).cloned().collect()
        } else {
            // Some rows may lack a modality, and any steps here may be for stacked probabilities.
            vec![Step::Impute(Default::default())]
        };
        reduce::with_scaling(steps, Some(Step::Standard(Default::default())))
    }

    pub(crate) fn search(&self) -> Result<Search<Learner>, Problem> {
        let candidates = candidates(&self.reduce, &self.classifier, &self.search)?;
        Ok(Search { candidates, folds: self.search_folds, calibrate: self.calibrate })
    }
}

fn find_ring(columns: &[String]) -> Option<Ring> {
    let (level, channels) = Balance::levels_among(columns)?;
    Some(Ring { level, channels })
}

/// One learner for each combination in `grid`.
fn candidates(
    steps: &[Step],
    classifier: &Classifier,
    grid: &Grid,
) -> Result<Vec<Candidate<Learner>>, Problem> {
    let mut candidates =
        vec![Chain { steps: steps.to_vec(), classifier: classifier.clone() }.into()];
    for (part, searched) in grid {
        let step = steps.iter().position(|step| step.kind() == part);
        if step.is_none() && part != "classifier" {
            let parts =
                steps.iter().map(Step::kind).chain(["classifier"]).map(String::from).collect();
            return Err(about(part, Problem::NoPart { given: part.clone(), parts }));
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

fn about(key: &str, cause: Problem) -> Problem {
    Problem::Search { key: key.into(), position: None, cause: cause.into() }
}

/// Each candidate with each of `values` for `key`, in the step at that position or else in the classifier.
fn vary(
    candidates: &[Candidate<Learner>],
    step: Option<usize>,
    key: &str,
    values: &[Value],
) -> Result<Vec<Candidate<Learner>>, Problem> {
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

/// The scaling that `classifier` gets by default. Trees need none.
fn default_scaling(classifier: &Classifier) -> Option<Step> {
    match classifier {
        Classifier::Knn(_) => Some(Step::MinMax(Default::default())),
        Classifier::Tree(_) | Classifier::Forest(_) | Classifier::Boosting(_) => None,
        _ => Some(Step::Standard(Default::default())),
    }
}
