//! A table, its splits and its provenance: all that a score is made from, but the learner.

use std::borrow::Cow;
use std::collections::BTreeMap;

use learn_core::{Categories, Code, FeatureTable, Finding, Opinion, Provenance, Role, Smoothing};

use ndarray::Axis;

use crate::adaptation::Personal;
use crate::cross_validation::{FittedFold, score_folds};
use crate::splits::findings::shared_recordings;
use crate::{
    Across, Adapting, Cv, EpisodeScores, Error, Evaluation, Measured, Method, Night, Permuter,
    Splits, Timeline, complete_labels, fusion, permutation_test, pool, stress,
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
    /// The classes whose episodes are scored.
    pub episodes: Vec<String>,
    /// What each held-out person's model is adapted on, if it is. Importance is then not measured.
    pub adapt: Option<Adapting>,
}

impl Extras {
    /// Fails if these cannot be measured together, with or without a stress test.
    pub fn check(&self, is_stressed: bool) -> Result<(), Error> {
        match self.adapt {
            Some(_) if is_stressed => Err(Error::AdaptingWith("a stress test")),
            Some(_) if self.permutations > 0 => Err(Error::AdaptingWith("permutations")),
            Some(_) if !self.episodes.is_empty() => Err(Error::AdaptingWith("episodes")),
            _ => Ok(()),
        }
    }
}

/// What one fold's model gave besides its predictions.
struct Seen {
    chosen: String,
    importance: Option<Measured>,
    stressed: Vec<Vec<stress::Answer>>,
    alone: Vec<(String, Opinion)>,
    personal: Vec<Personal>,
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
    smoothing: Option<Smoothing>,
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
            smoothing: None,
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
        let table = audit::copies::group(across.shared(across.whole()), &mut provenance, seed)?;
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
            smoothing: None,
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

    /// Smooths each fold's decisions in time, by the transitions among its training rows.
    pub fn with_smoothing(self, smoothing: Option<Smoothing>) -> Self {
        Self { smoothing, ..self }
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

    /// The scores of `method`, and all else that is measured fold by fold.
    fn score(&self, method: &impl Method, extras: &Extras) -> Result<Evaluation, Error> {
        let table = self.learners_table();
        let division = extras.adapt.map(|own| own.divide(table, &self.splits)).transpose()?;
        let permuter = Permuter::new(table, &self.splits);
        let (mut evaluation, folds) =
            score_folds(table, &self.splits, method, self.smoothing.as_ref(), |fold| {
                let FittedFold { model: fitted, test, .. } = fold;
                let mut alone =
                    method.each_alone(fitted, table.values().select(Axis(0), test).view())?;
                for row in alone.iter_mut().flat_map(|(_, opinion)| &mut opinion.rows) {
                    *row = test[*row];
                }
                let is_ranked = extras.importance && division.is_none();
                let personal = division.as_ref().map(|own| own.answers(method, fitted, test));
                Ok(Seen {
                    chosen: method.chosen(fitted),
                    importance: is_ranked.then(|| permuter.measure(fitted, test)).transpose()?,
                    stressed: stress::answers(table, fold)?,
                    alone,
                    personal: personal.transpose()?.unwrap_or_default(),
                })
            })?;

        let mut chosen = BTreeMap::new();
        let mut importances = Vec::new();
        let mut stressed = Vec::new();
        let mut alone = Vec::new();
        let mut personal = Vec::new();
        for fold in folds {
            if !fold.chosen.is_empty() {
                *chosen.entry(fold.chosen).or_default() += 1;
            }
            importances.extend(fold.importance);
            stressed.push(fold.stressed);
            alone.push(fold.alone);
            personal.extend(fold.personal);
        }
        evaluation.stress = stress::scores(table, &evaluation.predictions, &stressed)?;
        evaluation.modalities = fusion::scores_alone(table, &evaluation, &alone)?;
        evaluation.importance = permuter.rank(importances);
        if let Some(division) = division {
            evaluation = division.evaluation(&self.splits, &evaluation, &personal)?;
        }
        Ok(Evaluation { chosen, ..evaluation })
    }

    /// Scores `method` on the splits and under any stress that the table has, and audits the result.
    pub fn evaluate(&self, method: &impl Method, extras: &Extras) -> Result<Evaluation, Error> {
        let table = self.learners_table();
        let attributes = extras.by.iter().map(|name| Ok((name, table.attribute(name)?)));
        let attributes = attributes.collect::<Result<Vec<_>, Error>>()?;
        extras.check(table.degraded().iter().any(|own| matches!(own.role, Role::Stress { .. })))?;
        if extras.adapt.is_some() && self.smoothing.is_some() {
            return Err(Error::AdaptingWith("smoothing"));
        }
        let episode_classes = self.episode_classes(&extras.episodes)?;
        let mut evaluation = self.score(method, extras)?;
        for (name, values) in attributes {
            evaluation.by.insert(name.clone(), evaluation.predictions.by(values)?);
        }
        if let count @ 1.. = extras.permutations {
            let uar = evaluation.scores.uar;
            evaluation.permutations = Some(permutation_test(
                table,
                &self.splits,
                method,
                self.smoothing.as_ref(),
                uar,
                count,
            )?);
        }
        if extras.adapt.is_none() {
            let rows = &evaluation.predictions.rows;
            evaluation.time_left_out = self.provenance.time_left_out(table, rows);
            self.follow_in_time(&mut evaluation, &episode_classes);
        }
        let copies = table.training_copies();
        let is_plain = extras.adapt.is_none() && self.smoothing.is_none();
        let findings = self.audit_with(method, is_plain.then_some(&evaluation));
        evaluation.add_findings(findings);
        if evaluation.findings.iter().any(|finding| finding.code == Code::AssumedSubjects) {
            evaluation.protocol = self.splits.describe_with_assumed_subjects();
        }
        if copies > 0 {
            evaluation.protocol +=
                " Degraded copies of the training rows were learnt from too, and none was scored.";
        }
        if self.smoothing.is_some() {
            evaluation.protocol +=
                " Decisions were smoothed in time, by the transitions among the training rows.";
        }
        evaluation.skipped.clone_from(&self.provenance.skipped);
        Ok(evaluation)
    }

    /// The table's names for these classes, provided that its rows are windows.
    fn episode_classes(&self, asked: &[String]) -> Result<Vec<&String>, Error> {
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        if self.table.spans().iter().all(Option::is_none) {
            return Err(Error::NoWindows);
        }
        let classes = Categories::new(complete_labels(&self.table)?.names());
        let wanted = complete_labels(&self.table)?.names().iter().zip(classes.among(asked)?);
        Ok(wanted.filter(|&(_, is_wanted)| is_wanted).map(|(class, _)| class).collect())
    }

    /// Adds the timelines, and what is read from them.
    fn follow_in_time(&self, evaluation: &mut Evaluation, episode_classes: &[&String]) {
        let Evaluation { predictions, scores, .. } = &*evaluation;
        let timelines =
            Timeline::of_each(&self.table, &self.provenance, predictions, &scores.classes);
        evaluation.sleep =
            timelines.iter().filter_map(|own| Night::of(own, &scores.classes)).collect();
        if !timelines.is_empty() {
            let scores = episode_classes.iter().map(|class| EpisodeScores::of(class, &timelines));
            evaluation.episodes = scores.collect();
        }
        evaluation.timelines = timelines;
    }

    /// Looks for the ways in which a score of `method` would mislead.
    pub fn audit(&self, method: &impl Method) -> Vec<Finding> {
        self.audit_with(method, None)
    }

    fn audit_with(&self, method: &impl Method, known: Option<&Evaluation>) -> Vec<Finding> {
        let seed = self.splits.seed();
        let mut findings = self.splits.findings(&self.table);
        let parts_subjects = findings.iter().any(|finding| finding.code == Code::SubjectOverlap);
        findings.extend(audit::of_study(
            &self.searched_for_leaks(),
            &self.provenance,
            parts_subjects,
            seed,
        ));
        findings.extend(self.transformed.as_ref().map(|(_, notice)| notice.clone()));
        if self.provenance.has_rolling_columns {
            findings.extend(shared_recordings(&self.table, &self.splits));
        }
        if self.smoothing.is_some() {
            findings.extend(audit::runs_of_one_class(&self.table));
        }
        if !matches!(self.splits.cv(), Cv::Across { .. } | Cv::Within(_) | Cv::Column(_)) {
            match method.split_gaps(self.learners_table(), seed, known) {
                Ok(gaps) => findings.extend(gaps),
                Err(cause) => findings.extend(audit::attempt("a gap between splits", Err(cause))),
            }
        }
        findings.extend(self.provenance.notes(&self.table));
        learn_core::tidied(findings)
    }

    /// Two corpora differ in many ways that are no fault, so of those only the training one is searched.
    fn searched_for_leaks(&self) -> Cow<'_, FeatureTable> {
        match *self.splits.cv() {
            Cv::Across { training_rows, .. } => {
                Cow::Owned(self.table.filter(|row| row < training_rows))
            }
            _ => Cow::Borrowed(&self.table),
        }
    }
}

/// The audit of a table whose rows cannot be split, for the given `cause`.
pub fn audit_without_splits(
    table: &FeatureTable,
    provenance: &Provenance,
    cause: &Error,
    seed: u64,
) -> Vec<Finding> {
    let mut findings = audit::of_study(table, provenance, false, seed);
    findings.extend(provenance.notes(table));
    let message = format!(
        "The rows cannot be split, so the checks that need a split were left out: {cause}."
    );
    findings.push(Finding::new(Code::NotChecked, message));
    learn_core::tidied(findings)
}
