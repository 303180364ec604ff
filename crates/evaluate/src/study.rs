//! A table, its splits and its provenance: all that a score is made from, but the learner.

use std::borrow::Cow;

use learn_core::{Categories, Code, FeatureTable, Finding, Grouping, Provenance, Task};

use ndarray::{Array2, Axis};

use crate::folds::run_folds;
use crate::gap::split_gaps;
use crate::importance::by_class::summed_effects;
use crate::splits::findings::shared_recordings;
use crate::stress::{self, Stress};
use crate::{
    Abstention, Across, ClassImportance, ComponentSummary, Cv, EpisodeScores, Error, Evaluation,
    FoldModel, Method, Night, PartScores, Permuter, Scrambled, Splits, Timeline, complete_labels,
    permutation_test, pool,
};

/// Scores and audits `method` on `table`, with subjects held out if they are known, and with altered
/// copies kept on one side. A [`Study`] does the same with any split, seed and extras.
pub fn score(table: &FeatureTable, method: &impl Method) -> Result<Evaluation, Error> {
    Study::new(table.clone(), Provenance::default(), None, 0)?.evaluate(method, &Extras::default())
}

/// Fits `method` on each fold's training rows, and scores it on the rest.
///
/// This is the bare loop, for experiments on the method of evaluation itself. It takes `splits` as
/// they are, and its findings cover only exact copies and the split. To report a score, use [`score`].
pub fn cross_validate(
    table: &FeatureTable,
    splits: &Splits,
    method: &impl Method,
) -> Result<Evaluation, Error> {
    let (answers, _) = run_folds(table, splits, method, |_, _| Ok(()))?;
    let mut evaluation = Evaluation::of(table, splits, answers)?;
    evaluation.add_findings(audit::duplicates(table));
    evaluation.add_findings(splits.findings(table));
    Ok(evaluation)
}

/// What an evaluation can measure besides its scores.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extras {
    /// What each feature contributes.
    pub importance: bool,
    /// The channels that the [columns' names](learn_core::ColumnChannels::new) may hold, whose importance is then given too.
    pub channels: Vec<String>,
    /// Whether the rows are trials, which adaptation takes in their order and session by session.
    pub are_trials: bool,
    /// How many times to repeat it with shuffled labels.
    pub permutations: usize,
    /// The attributes to break the scores down by.
    pub by: Vec<String>,
    /// The classes whose episodes are scored.
    pub episodes: Vec<String>,
    /// The probability below which a row would get no class.
    pub abstain: Option<f64>,
    /// If set, this many repetitions of each class's cue are also scored as one decision.
    pub average: Option<usize>,
}

impl Extras {
    /// Fails if something is asked for that such labels do not have.
    pub fn check_suits(&self, task: Task) -> Result<(), learn_core::Error> {
        let for_classes = [
            ("scoring episodes", !self.episodes.is_empty()),
            ("abstaining", self.abstain.is_some()),
            ("scoring averaged repetitions", self.average.is_some()),
        ];
        for_classes
            .into_iter()
            .filter(|&(_, is_asked)| is_asked)
            .try_for_each(|(what, _)| task.check_has_classes(what))
    }
}

/// What one fold's model gave besides its predictions.
struct Seen {
    chosen: String,
    doubts: Vec<Finding>,
    components: Vec<ComponentSummary>,
    importance: Option<Scrambled>,
    effects: Option<Array2<f64>>,
    stressed: Vec<Vec<stress::Choice>>,
}

/// A table, its splits and its provenance. Its [evaluation](Self::evaluate) is always audited, and
/// a check that fails to run never costs the score.
#[derive(Debug, Clone)]
pub struct Study {
    table: FeatureTable,
    provenance: Provenance,
    splits: Splits,
    /// How the table is made up, if it holds two corpora.
    across: Option<Across>,
    /// What learners see in place of the table, if it was changed as a whole, and what says so.
    transformed: Option<(FeatureTable, Finding)>,
}

impl Study {
    /// Finds the altered copies among the rows, and deals folds that keep each family of them together.
    /// With no `cv`, the split is [the default one](Splits::new).
    pub fn new(
        table: FeatureTable,
        mut provenance: Provenance,
        cv: Option<Cv>,
        seed: u64,
    ) -> Result<Self, Error> {
        let table = audit::copies::group(table, &mut provenance, 0)?;
        let splits = Splits::new(&table, cv, seed)?;
        Ok(Self { table, provenance, splits, across: None, transformed: None })
    }

    /// Takes the folds of `other`, which must have the same rows, so that scores on the two can be compared.
    pub fn with_folds_of(self, other: &Self) -> Result<Self, Error> {
        if self.table.ids() != other.table.ids() {
            return Err(Error::Unpaired);
        }
        Ok(Self { splits: other.splits.clone(), ..self })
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
        Ok(Self { table, provenance, splits, across: Some(across), transformed: None })
    }

    /// A study that tests every row with a [saved](Method::saved) model, which has these `classes`. Rows of any
    /// other class are left out. A model of numbers has none.
    pub fn of_saved_model(
        table: FeatureTable,
        mut provenance: Provenance,
        classes: &[String],
        seed: u64,
    ) -> Result<Self, Error> {
        if classes.is_empty() {
            return Self::new(table.with_task(Task::Numbers)?, provenance, Some(Cv::Saved), seed);
        }
        let theirs = table.labels().ok_or(Error::NoLabels)?.names().to_vec();
        let rows_given = table.ids().len();
        let (table, labels) = table.with_labels_among(classes, &mut provenance.findings);
        // One class that is left of several would make a high score of a test that was hardly run.
        let needed = if labels.len() < rows_given { 2 } else { 1 };
        if std::collections::BTreeSet::from_iter(labels.iter().flatten()).len() < needed {
            return Err(Error::NoClassOfModel { model: classes.to_vec(), given: theirs });
        }
        let unlabelled = table.ids().iter().zip(&labels).filter(|(_, label)| label.is_none());
        let rows = Vec::from_iter(unlabelled.map(|(id, _)| id.clone()));
        if !rows.is_empty() {
            return Err(Error::Incomplete { what: "label", rows });
        }
        let labels = Categories::among_names(classes, labels.into_iter().flatten().collect());
        Self::new(table.with_labels(labels)?, provenance, Some(Cv::Saved), seed)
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

    /// What is known of the rows, including any copies that were found.
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// The folds.
    pub fn splits(&self) -> &Splits {
        &self.splits
    }

    fn learners_table(&self) -> &FeatureTable {
        self.transformed.as_ref().map_or(&self.table, |(table, _)| table)
    }

    /// The scores of `method`, and all else that is measured fold by fold.
    fn score(&self, method: &impl Method, extras: &Extras) -> Result<Evaluation, Error> {
        let table = self.learners_table();
        let permuter = Permuter::new(table, &self.splits);
        let stresses = Stress::all_of(table)?;
        let (answers, folds) = run_folds(table, &self.splits, method, |model, test| {
            let stressed = stresses.iter().map(|stress| stress.choices(method, model, test));
            Ok(Seen {
                chosen: model.chosen(),
                doubts: model.doubts(),
                components: model.components(Some(table.values().select(Axis(0), test).view()))?,
                importance: extras.importance.then(|| permuter.measure(model, test)).transpose()?,
                effects: if extras.importance {
                    summed_effects(table, &self.splits, model, test)?
                } else {
                    None
                },
                stressed: stressed.collect::<Result<_, _>>()?,
            })
        })?;

        let mut evaluation = Evaluation::of(table, &self.splits, answers)?;
        let mut importances = Vec::new();
        let mut stressed = Vec::new();
        let mut components = Vec::new();
        let mut effects = Vec::new();
        for fold in folds {
            if !fold.chosen.is_empty() {
                *evaluation.chosen.entry(fold.chosen).or_default() += 1;
            }
            // The folds' doubts are alike, so the first of each kind speaks for all.
            let is_new =
                |doubt: &Finding| evaluation.findings.iter().all(|told| told.code != doubt.code);
            let doubts = Vec::from_iter(fold.doubts.into_iter().filter(is_new));
            evaluation.add_findings(doubts);
            importances.extend(fold.importance);
            stressed.push(fold.stressed);
            components.push(fold.components);
            effects.extend(fold.effects);
        }
        evaluation.stress = stress::scores(table, &stresses, &evaluation.predictions, &stressed)?;
        evaluation.components = ComponentSummary::pooled(&components);
        evaluation.importance = permuter.rank(importances);
        evaluation.class_importance = ClassImportance::of_each(
            effects,
            &evaluation.scores.classes,
            table.columns(),
            &extras.channels,
        );
        Ok(evaluation)
    }

    /// Scores `method` on the splits and under any stress that the table has, and audits the result.
    pub fn evaluate(&self, method: &impl Method, extras: &Extras) -> Result<Evaluation, Error> {
        let table = self.learners_table();
        let attributes = extras.by.iter().map(|name| Ok((name, table.attribute(name)?)));
        let attributes = attributes.collect::<Result<Vec<_>, Error>>()?;
        extras.check_suits(table.task())?;
        let episode_classes = self.episode_classes(&extras.episodes)?;
        extras.abstain.map(learn_core::check_abstaining).transpose()?;
        let can_average = extras.average.is_none() || extras.are_trials;
        learn_core::Error::require(
            can_average,
            "averaging",
            "on",
            "off, unless the rows are epochs around cues",
        )?;
        extras.average.map(learn_core::Repetitions::<()>::new).transpose()?;
        let mut evaluation = self.score(method, extras)?;
        let abstain = |least| {
            Abstention::of(table, &evaluation.predictions, &evaluation.scores.classes, least)
        };
        evaluation.abstention = extras.abstain.map(abstain);
        let average = |count| {
            evaluation.predictions.per_repetitions(table, &evaluation.scores.classes, count)
        };
        evaluation.averaged = extras.average.map(average).transpose()?;
        for (name, values) in attributes {
            evaluation
                .by
                .insert(name.clone(), PartScores::of_each(table, &evaluation.predictions, values)?);
        }
        if let count @ 1.. = extras.permutations {
            let score = evaluation.score().value;
            evaluation.permutations =
                Some(permutation_test(table, &self.splits, method, score, count)?);
        }
        evaluation.time_left_out =
            self.provenance.time_left_out(table, &evaluation.predictions.rows);
        if table.task() == Task::Classes {
            self.follow_in_time(&mut evaluation, &episode_classes);
        }
        let findings = self.audit_with(method, Some(&evaluation));
        evaluation.add_findings(findings);
        if evaluation.findings.iter().any(|finding| finding.code == Code::AssumedSubjects) {
            evaluation.protocol = self.splits.describe_with_assumed_subjects();
        }
        if table.training_copies() > 0 {
            evaluation.protocol +=
                " Degraded copies of the training rows were learnt from too, and none was scored.";
        }
        if method.smooths()
            && learn_core::Sequences::of(table).runs().iter().any(|run| run.len() > 1)
        {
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
            timelines.iter().filter_map(|timeline| Night::of(timeline, &scores.classes)).collect();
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
        if *self.splits.cv() == Cv::Saved {
            return self.audit_of_test_rows();
        }
        let mut findings = self.splits.findings(&self.table);
        let parts_subjects = findings.iter().any(|finding| finding.code == Code::SubjectOverlap);
        findings.extend(audit::of_study(
            &self.searched_for_leaks(),
            &self.provenance,
            parts_subjects,
            seed,
        ));
        let protocol = audit::Protocol {
            lead: known.and_then(|known| known.lead(self.table.ids().len())),
            ..self.splits.protocol()
        };
        findings.extend(audit::confounds(&self.table, &self.provenance, &protocol));
        findings.extend(self.transformed.as_ref().map(|(_, notice)| notice.clone()));
        if self.provenance.has_rolling_columns {
            findings.extend(shared_recordings(&self.table, &self.splits));
        }
        if method.smooths() {
            findings.extend(audit::runs_of_one_class(&self.table));
        }
        // The gap is between two other splits, which say nothing of a score that was made in these ways.
        let cv = self.splits.cv();
        let parts_recordings = self.splits.held_out().grouping == Grouping::Recording;
        let people = self.table.subjects().map_or(0, |subjects| subjects.names().len());
        if parts_recordings && (people == 1 || people > 1 && cv.is_personal()) {
            findings.extend(audit::of_personal_folds(&self.table, &self.provenance, seed));
        }
        if !cv.is_personal() && !matches!(cv, Cv::Across { .. } | Cv::Column(_)) {
            findings.extend(split_gaps(self.learners_table(), method, seed, known));
        }
        findings.extend(self.provenance.notes(&self.table));
        learn_core::tidied(findings)
    }

    /// Nothing is learnt from these rows, so nothing leaks from them. But a model may still score by what goes
    /// with their classes.
    fn audit_of_test_rows(&self) -> Vec<Finding> {
        // This leaves only the classes that have rows.
        let table = self.table.filter(|_| true);
        let protocol = audit::Protocol::leaving_each_out(table.groups(), self.splits.seed());
        let mut findings = audit::confounds(&table, &self.provenance, &protocol);
        findings.extend(audit::duplicates(&table));
        findings.extend(self.transformed.as_ref().map(|(_, notice)| notice.clone()));
        findings.extend(self.provenance.notes(&table));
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
    let protocol = audit::Protocol::leaving_each_out(table.groups(), seed);
    findings.extend(audit::confounds(table, provenance, &protocol));
    findings.extend(provenance.notes(table));
    let message = format!(
        "The rows cannot be split, so the checks that need a split were left out: {cause}."
    );
    findings.push(Finding::new(Code::NotChecked, message));
    learn_core::tidied(findings)
}
