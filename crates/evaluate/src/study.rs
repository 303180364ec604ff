//! A table, its splits and its provenance: all that a score is made from, but the learner.

use std::borrow::Cow;

use learn_core::{Code, FeatureTable, Finding, Fit, Predict, Provenance};

use crate::audit::{self, Checks};
use crate::cross_validation::score_folds;
use crate::{
    Across, Cv, Error, Evaluation, Permuter, Search, Splits, copies, permutation_test, pool, stress,
};

/// What an evaluation can measure besides its scores.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extras {
    /// What each feature contributes.
    pub importance: bool,
    /// How many times to repeat it with shuffled labels.
    pub permutations: usize,
    /// The attributes to break the scores down by.
    pub by: Vec<String>,
}

/// A table, its splits and its provenance. Its [evaluation](Self::evaluate) is always audited, and
/// a check that fails to run never costs the score.
#[derive(Debug, Clone)]
pub struct Study<'a> {
    table: Cow<'a, FeatureTable>,
    provenance: Cow<'a, Provenance>,
    splits: Splits,
    /// How the table is made up, if it holds two corpora.
    across: Option<Across>,
    /// What learners see in place of the table, if it was changed as a whole, and what says so.
    transformed: Option<(FeatureTable, Finding)>,
}

impl<'a> Study<'a> {
    /// `splits` must have been made for this table's rows.
    pub fn new(table: &'a FeatureTable, provenance: &'a Provenance, splits: Splits) -> Self {
        let table = Cow::Borrowed(table);
        Self {
            table,
            provenance: Cow::Borrowed(provenance),
            splits,
            across: None,
            transformed: None,
        }
    }

    /// A study that trains on one corpus and tests on another, which is called `name`.
    pub fn across(
        (training, training_provenance): (&FeatureTable, &Provenance),
        (test, test_provenance): (&FeatureTable, &Provenance),
        name: &str,
        seed: u64,
    ) -> Result<Self, Error> {
        let across = Across::new(training, test, name)?;
        let mut provenance = training_provenance.clone();
        provenance.merge(test_provenance.clone().with_id_prefix(&pool::prefix(name)));
        provenance.findings.extend_from_slice(across.findings());
        let table = copies::group(across.shared(across.whole()), &mut provenance, seed)?;
        let splits = Splits::new(&table, Some(across.cv()), seed)?;
        if splits.fold(0).train.is_empty() {
            return Err(Error::CopyOfTraining { name: name.into() });
        }
        Ok(Self {
            table: Cow::Owned(table),
            provenance: Cow::Owned(provenance),
            splits,
            across: Some(across),
            transformed: None,
        })
    }

    /// Changes all rows together, test rows included, before learners see any. Every result then
    /// carries `notice`. Of two corpora, `transform` also sees the classes that they do not share.
    pub fn transformed(
        mut self,
        notice: Finding,
        transform: impl Fn(&FeatureTable) -> Result<FeatureTable, learn_core::Error>,
    ) -> Result<Self, Error> {
        let table = match &self.across {
            Some(across) => across.shared(&transform(across.whole())?),
            None => transform(&self.table)?,
        };
        self.transformed = Some((table, notice));
        Ok(self)
    }

    /// The rows, as they were measured.
    pub fn table(&self) -> &FeatureTable {
        &self.table
    }

    /// The rows, as they were measured.
    pub fn into_table(self) -> FeatureTable {
        self.table.into_owned()
    }

    fn learners_table(&self) -> &FeatureTable {
        self.transformed.as_ref().map_or(&self.table, |(table, _)| table)
    }

    /// Scores `search` on the splits and under any stress that the table has, and audits the result.
    pub fn evaluate<L: Fit<Fitted: Predict>>(
        &self,
        search: &Search<L>,
        extras: &Extras,
    ) -> Result<Evaluation, Error> {
        let table = self.learners_table();
        let attributes = extras.by.iter().map(|name| Ok((name, table.attribute(name)?)));
        let attributes = attributes.collect::<Result<Vec<_>, Error>>()?;
        let permuter = Permuter::new(table, &self.splits);
        let (mut evaluation, folds) = score_folds(table, &self.splits, search, |fitted, test| {
            let importance =
                extras.importance.then(|| permuter.measure(fitted, test)).transpose()?;
            Ok((fitted.chosen, importance, stress::answers(table, fitted, test)?))
        })?;
        let (winners, importances, answers): (Vec<usize>, Vec<_>, Vec<_>) =
            folds.into_iter().collect();
        evaluation.stress = stress::scores(table, &evaluation.predictions, &answers)?;
        let is_searched = search.candidates.len() > 1;
        if is_searched {
            for winner in winners {
                *evaluation.chosen.entry(search.candidates[winner].name.clone()).or_default() += 1;
            }
        }
        evaluation.importance = permuter.rank(importances.into_iter().flatten());
        for (name, values) in attributes {
            evaluation.by.insert(name.clone(), evaluation.predictions.by(values)?);
        }
        if let count @ 1.. = extras.permutations {
            let uar = evaluation.scores.uar;
            evaluation.permutations =
                Some(permutation_test(table, &self.splits, search, uar, count)?);
        }
        evaluation.time_left_out =
            self.provenance.time_left_out(table, &evaluation.predictions.rows);
        let copies = table.training_copies();
        // The audit fits one candidate on the rows alone, and this may be the same.
        let findings =
            self.audit_with(search, (!is_searched && copies == 0).then_some(&evaluation));
        evaluation.add_findings(findings);
        if evaluation.findings.iter().any(|finding| finding.code == Code::AssumedSubjects) {
            evaluation.protocol = self.splits.describe_with_assumed_subjects();
        }
        if copies > 0 {
            evaluation.protocol +=
                " Degraded copies of the training rows were learnt from too, and none was scored.";
        }
        evaluation.skipped.clone_from(&self.provenance.skipped);
        Ok(evaluation)
    }

    /// Looks for the ways in which a score of `search` would mislead.
    pub fn audit<L: Fit<Fitted: Predict>>(&self, search: &Search<L>) -> Vec<Finding> {
        self.audit_with(search, None)
    }

    fn audit_with<L: Fit<Fitted: Predict>>(
        &self,
        search: &Search<L>,
        known: Option<&Evaluation>,
    ) -> Vec<Finding> {
        let seed = self.splits.seed();
        let mut checks = Checks::default();
        checks.add(self.transformed.as_ref().map(|(_, notice)| notice.clone()));
        checks.of_study(&self.table, &self.provenance, Some(&self.splits), seed);
        // These two splits say nothing of a score that was made in another way.
        let is_other_way =
            matches!(self.splits.cv(), Cv::Across { .. } | Cv::Within(_) | Cv::Column(_));
        if let Some(learner) = search.middle().filter(|_| !is_other_way) {
            let gap = audit::split_gap(self.learners_table(), learner, seed, known);
            checks.attempt("a gap between splits", gap);
        }
        checks.add(self.provenance.notes(&self.table));
        checks.into_findings()
    }
}
