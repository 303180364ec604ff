//! Evaluating recipes, one or several.

use std::borrow::Cow;
use std::collections::BTreeMap;

use evaluate::audit::{self, Known, Measurement};
use evaluate::{
    Comparison, Cv, Evaluation, Finding, GivenSplit, Importance, Permuter, Splits,
    cross_validate_with,
};
use learn_core::FeatureTable;
use serde::Serialize;

use crate::{BadFile, Dataset, Error, Normalise, Recipe};

/// An evaluation, with what was evaluated.
#[derive(Debug, Clone, Serialize)]
pub struct Run {
    /// The recipe's name.
    pub recipe: String,
    /// The classifier's kind.
    pub classifier: &'static str,
    /// Whether each speaker's rows were scaled by their own statistics.
    pub normalise: Normalise,
    /// The working rate, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<f64>,
    /// The number of features.
    pub features: usize,
    /// The scores and findings.
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// The settings that a search chose, each with its number of folds.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub chosen: BTreeMap<String, usize>,
    /// What the features contribute, most first, if that was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    /// The best run less this one, if several were ranked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub behind_best: Option<Comparison>,
    /// The recordings that were left out.
    pub skipped: Vec<BadFile>,
}

impl Dataset {
    /// Deals the rows into folds. A dataset made by [`against`](Self::against) has its own split.
    pub fn splits(&self, cv: Option<Cv>, seed: u64) -> Result<Splits, Error> {
        Ok(Splits::new(&self.table, self.across.as_ref().map(|across| across.cv()).or(cv), seed)?)
    }

    /// Scores `recipe`'s steps and classifier on `splits`, and audits the result.
    pub fn evaluate(
        &self,
        recipe: &Recipe,
        splits: &Splits,
        with_importance: bool,
    ) -> Result<Run, Error> {
        let table = self.normalised(recipe)?;
        let (search, permuter) = (recipe.learner()?, Permuter::new(&table, splits));
        let (mut evaluation, folds) =
            cross_validate_with(&table, splits, &search, |fitted, rows| {
                Ok((
                    fitted.chosen,
                    with_importance.then(|| permuter.measure(fitted, rows)).transpose()?,
                ))
            })?;
        evaluation.findings =
            self.audit_with(recipe, &table, Some(splits), splits.seed(), Some(&evaluation))?;
        if recipe.normalise == Normalise::PerSpeaker {
            evaluation.protocol += " Features were normalised per speaker.";
        }
        let mut chosen = BTreeMap::new();
        for (index, _) in folds.iter().filter(|_| search.candidates.len() > 1) {
            *chosen.entry(search.candidates[*index].variant.clone()).or_default() += 1;
        }
        Ok(Run {
            recipe: recipe.name.clone(),
            classifier: recipe.classifier.kind(),
            normalise: recipe.normalise,
            rate: self.rate(),
            features: self.table.columns().len(),
            evaluation,
            chosen,
            importance: permuter.rank(folds.into_iter().filter_map(|(_, measured)| measured)),
            behind_best: None,
            skipped: self.skipped().to_vec(),
        })
    }

    /// Looks for the ways in which a score on this table would mislead.
    pub fn audit(&self, recipe: &Recipe, cv: Option<Cv>, seed: u64) -> Result<Vec<Finding>, Error> {
        let (is_default, table) = (cv.is_none(), self.normalised(recipe)?);
        match self.splits(cv, seed) {
            Err(error) if is_default => {
                let message = format!(
                    "The rows cannot be split, so the checks that need a split were left out: {error}."
                );
                Ok([
                    self.audit_with(recipe, &table, None, seed, None)?,
                    vec![Finding { code: "not-checked", message }],
                ]
                .concat())
            }
            splits => self.audit_with(recipe, &table, Some(&splits?), seed, None),
        }
    }

    fn audit_with(
        &self,
        recipe: &Recipe,
        normalised: &FeatureTable,
        splits: Option<&Splits>,
        seed: u64,
        known: Option<&Evaluation>,
    ) -> Result<Vec<Finding>, Error> {
        let notice = recipe
            .normalise
            .notice()
            .map(|text| Finding { code: "per-speaker", message: text.into() });

        let measurement =
            if self.origin.is_some() { Measurement::Isolated } else { Measurement::Unknown };
        let facts: Option<(Vec<f64>, Vec<f64>)> = self
            .facts(&audit::searched(&self.table, splits))
            .map(|all| all.iter().map(|f| (f.seconds, f.rate)).unzip());
        let seconds_and_rates = facts.as_ref().map(|(seconds, rates)| [&seconds[..], rates]);
        let found =
            audit::of_study(&self.table, splits, Known { measurement, seconds_and_rates }, seed)?;
        let (learner, known) =
            (recipe.learner()?.middle(), known.filter(|_| recipe.search.is_empty()));
        let gap = audit::split_gap(&audit::searched(normalised, splits), &learner, seed, known)?;
        Ok(notice.into_iter().chain(found).chain(gap).chain(self.notes()).collect())
    }

    /// The table that `recipe`'s steps start from.
    fn normalised(&self, recipe: &Recipe) -> Result<Cow<'_, FeatureTable>, Error> {
        match &self.across {
            Some(across) => {
                Ok(Cow::Owned(across.shared(&*recipe.normalise.apply(across.whole())?)))
            }
            None => recipe.normalise.apply(&self.table),
        }
    }

    /// Compares each of `runs` with the one of highest UAR, and gives their order from best to worst.
    /// All must have been scored on this dataset's rows, with the same splits.
    pub fn rank(&self, runs: &mut [Run]) -> Result<Vec<usize>, Error> {
        let ranked = evaluate::rank(
            &self.table,
            &mut Vec::from_iter(runs.iter_mut().map(|run| &mut run.evaluation)),
        )?;
        ranked.iter().for_each(|(index, behind)| runs[*index].behind_best = behind.clone());
        Ok(ranked.into_iter().map(|(index, _)| index).collect())
    }
}

/// Reads `subjects:K`, `loso`, `kfold:K`, `loo` or `split:FILE`, where the file is `subject,fold`.
pub fn parse_cv(text: &str) -> Result<Cv, Error> {
    let Some(name) = text.strip_prefix("split:") else { return Ok(text.parse()?) };
    Ok(Cv::Given(GivenSplit { name: name.into(), folds: store::read_split(name.as_ref())? }))
}
