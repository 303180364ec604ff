//! Splits that flatter a score or cannot support it.

use std::collections::BTreeSet;

use learn_core::{Code, FeatureTable, name_key};

use crate::{Cv, Finding, Splits, list};

impl Splits {
    /// What is wrong with splitting `table` in this way.
    pub fn findings(&self, table: &FeatureTable) -> Vec<Finding> {
        let checks = [subjects, small_classes, untrained_classes, given_split];
        checks.into_iter().filter_map(|check| check(table, self)).collect()
    }
}

/// For each of `count` codes, the distinct values that its rows have.
fn gather<T: Ord + Clone>(
    count: usize,
    codes: &[usize],
    values: impl Iterator<Item = T>,
) -> Vec<BTreeSet<T>> {
    let mut sets = vec![BTreeSet::new(); count];
    for (&code, value) in codes.iter().zip(values) {
        sets[code].insert(value);
    }
    sets
}

fn subjects(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let is_one_person_at_a_time = table.subjects().is_some() || table.file_factor().count() == 1;
    if splits.cv().is_personal() && is_one_person_at_a_time {
        let message = "Each model was trained and tested on one person, so the score holds only for \
                       people who have a model of their own. For new people, split by subjects.";
        return Some(Finding::new(Code::WithinSubject, message));
    }
    let Some(subjects) = table.subjects() else {
        let message = "No subjects are known, so one person's recordings may be in both training \
                       and test, and the score may not hold for new people. If people were recorded \
                       more than once, name them with a pattern or a `subject` column.";
        return Some(Finding::new(Code::NoSubjects, message));
    };
    let count = subjects.names().len();
    if count == 1 {
        let message = "Every row is from one subject, so the score says nothing about anyone \
                       else. Record more people to measure that.";
        return Some(Finding::new(Code::OneSubject, message));
    }
    let folds = gather(count, subjects.codes(), splits.test_folds());
    let shared = folds.iter().filter(|folds| folds.len() > 1).count();
    let message = format!(
        "{shared} of {count} subjects are in both training and test under {}. A model can then \
         profit from knowing the person, so the score overstates how it does on new people. Split \
         by subjects:{} or loso.",
        splits.cv(),
        count.min(5)
    );
    (shared > 0).then_some(Finding::new(Code::SubjectOverlap, message))
}

fn small_classes(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let (&Cv::Subjects(folds) | &Cv::KFold(folds)) = splits.cv() else { return None };
    let labels = table.labels().filter(|_| table.numbers().is_none())?;
    let members = gather(labels.names().len(), labels.codes(), splits.groups().iter());
    let small = labels.names().iter().zip(members).filter(|(_, members)| members.len() < folds);
    let small: Vec<_> =
        small.map(|(name, members)| format!("{name} ({})", members.len())).collect();
    let message = format!(
        "These classes have fewer {} than the {folds} folds: {}. Their scores rest on very little. \
         Add data, use fewer folds, or leave them out.",
        if splits.cv().holds_out_subjects() { "subjects" } else { "recordings" },
        list(&small)
    );
    (!small.is_empty()).then_some(Finding::new(Code::SmallClass, message))
}

fn untrained_classes(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let labels = table.labels().filter(|_| table.numbers().is_none())?;
    let folds = gather(labels.names().len(), labels.codes(), splits.test_folds());
    let alone = labels.names().iter().zip(folds).filter(|(_, folds)| folds.len() == 1);
    let alone: Vec<_> = alone.map(|(name, _)| name).collect();
    let message = format!(
        "These classes fall wholly within one fold: {}. None can be both trained on and tested, so \
         their scores mean nothing. Record them from more subjects, or leave them out.",
        list(&alone)
    );
    (!alone.is_empty()).then_some(Finding::new(Code::UnsplitClass, message))
}

fn given_split(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let mut notes = Vec::new();
    if let (Cv::Given(split), Some(subjects)) = (splits.cv(), table.subjects()) {
        let present: BTreeSet<String> =
            subjects.names().iter().map(|name| name_key(name)).collect();
        let listed = split.folds.iter().map(|(subject, _)| subject);
        let absent: Vec<_> =
            listed.filter(|subject| !present.contains(&name_key(subject))).collect();
        if !absent.is_empty() {
            notes.push(format!(
                "{} lists subjects that have no rows: {}. Check that none is missing.",
                split.name,
                list(absent)
            ));
        }
    }
    if splits.count() > 1 && splits.test_folds().any(|fold| fold.is_none()) {
        notes.push(
            "Each fold other than `train` is tested in turn, by a model trained on all the rest, and \
             the scores are pooled. To test one alone, call the others `train`."
                .into(),
        );
    }
    (!notes.is_empty()).then(|| Finding::new(Code::GivenSplit, notes.join(" ")))
}

/// Reports the recordings that some fold both learns from and tests. It is meant for a table with
/// rolling columns.
pub(crate) fn shared_recordings(table: &FeatureTable, splits: &Splits) -> Option<Finding> {
    let recordings = table.recordings();
    let among =
        |rows: &[usize]| BTreeSet::from_iter(rows.iter().map(|&row| recordings.codes()[row]));
    let mut shared = BTreeSet::new();
    for fold in (0..splits.count()).map(|index| splits.fold(index)) {
        shared.extend(among(&fold.train).intersection(&among(&fold.test)).copied());
    }
    let message = format!(
        "Rolling columns make neighbouring rows nearly the same, and these recordings have rows on \
         both sides of the split: {}. Hold out whole recordings, or take out the rolling context.",
        list(shared.iter().map(|&code| &recordings.names()[code]))
    );
    (!shared.is_empty()).then(|| Finding::new(Code::ContextOverlap, message))
}
