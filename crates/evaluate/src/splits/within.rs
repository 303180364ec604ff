//! Folds within each person, who is then scored by a model of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use learn_core::{Categories, Factor, FeatureTable, Fold, Grouping, deal_folds};

use super::blocks::Blocks;
use super::complete_subjects;
use crate::{Cv, Error};

/// What keeps a fold's training rows to one person, and away from its block of time.
#[derive(Debug, Clone)]
pub(super) struct Within {
    /// Each row's person.
    pub(super) subjects: Vec<usize>,
    /// Each row's fold.
    pub(super) dealt: Vec<usize>,
    /// The group that each row was dealt with.
    pub(super) groups: Vec<usize>,
    /// What those groups are, for one person or another.
    pub(super) groupings: Vec<Grouping>,
    /// The time of each row of a person who is split into blocks of time.
    pub(super) times: Vec<Option<Range<f64>>>,
    /// For each fold that is a block of time, that block with its gaps.
    barred_times: Vec<Option<Range<f64>>>,
}

/// How one person's rows are split.
enum Division {
    /// Whole groups, and each row's fold.
    Groups(Factor, Vec<usize>),
    Time(Blocks),
}

impl Division {
    fn by_session(person: &FeatureTable, labels: &[usize]) -> Option<Self> {
        let sessions = person.session_factor()?;
        let classes = BTreeSet::from_iter(labels).len();
        let has_a_class_twice =
            BTreeSet::from_iter(labels.iter().zip(&sessions.groups)).len() > classes;
        let can_be_learnt =
            if person.numbers().is_some() { sessions.count() > 1 } else { has_a_class_twice };
        can_be_learnt.then(|| Self::Groups(sessions.clone(), sessions.groups))
    }

    /// Holds out the coarsest factor that it can.
    fn coarsest(person: &FeatureTable, labels: &[usize], count: usize, seed: u64) -> Option<Self> {
        let factor = person.coarsest_factor();
        if factor.count() == 1 {
            return Blocks::new(person, labels, count).map(Self::Time);
        }
        if Blocks::suit(person, labels, &factor)
            && let Some(blocks) = Blocks::new(person, labels, count)
        {
            return Some(Self::Time(blocks));
        }
        let folds = deal_folds(labels, &factor.groups, count, seed);
        Some(Self::Groups(factor, folds))
    }
}

impl Within {
    pub(super) fn new(
        table: &FeatureTable,
        cv: &Cv,
        labels: &[usize],
        seed: u64,
    ) -> Result<Self, Error> {
        let subjects = Self::subjects(table, cv)?;
        let mut within = Self {
            subjects: subjects.codes().to_vec(),
            dealt: vec![0; labels.len()],
            groups: vec![0; labels.len()],
            groupings: Vec::new(),
            times: vec![None; labels.len()],
            barred_times: Vec::new(),
        };
        let mut rows_by_subject: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &subject) in subjects.codes().iter().enumerate() {
            rows_by_subject.entry(subject).or_default().push(row);
        }
        let mut first_group = 0;
        for (subject, rows) in rows_by_subject {
            let subject = subjects.names()[subject].clone();
            let person = table.select_rows(&rows);
            // One person's numbers have strata of their own.
            let labels = match person.numbers().and(person.labels()) {
                Some(strata) => strata.codes().to_vec(),
                None => Vec::from_iter(rows.iter().map(|&row| labels[row])),
            };
            if BTreeSet::from_iter(&labels).len() == 1 {
                return Err(Error::OneClassInSubject(subject));
            }
            let division = match *cv {
                Cv::Within(folds) => Division::coarsest(&person, &labels, folds.max(2), seed)
                    .ok_or(Error::TooLittleOfSubject { subject, folds })?,
                _ => Division::by_session(&person, &labels)
                    .ok_or(Error::NoClassInTwoSessions(subject))?,
            };
            within.add(&rows, division, first_group);
            first_group += rows.len();
        }
        Ok(within)
    }

    /// Who each row is of. A lone file needs no name for its subject, and nor do the sessions of one person.
    pub(super) fn subjects(table: &FeatureTable, cv: &Cv) -> Result<Categories, Error> {
        let by_session = *cv == Cv::Sessions;
        if by_session && table.sessions().is_none() {
            return Err(Error::NoSessions);
        }
        if table.subjects().is_none() && (by_session || table.file_factor().count() == 1) {
            return Ok(Categories::new(vec!["that was recorded"; table.ids().len()]));
        }
        complete_subjects(table, cv).cloned()
    }

    /// Adds the folds of the person who has these `rows`.
    fn add(&mut self, rows: &[usize], division: Division, first_group: usize) {
        let first_fold = self.barred_times.len();
        let (factor, folds) = match division {
            Division::Groups(factor, folds) => {
                // Some folds may have been dealt nothing.
                let folds = Factor::new(factor.grouping.clone(), folds);
                self.barred_times.resize(first_fold + folds.count(), None);
                (factor, folds.groups)
            }
            Division::Time(Blocks { folds, times, barred_times }) => {
                for (&row, time) in rows.iter().zip(times) {
                    self.times[row] = Some(time);
                }
                self.barred_times.extend(barred_times.into_iter().map(Some));
                (Factor::new(Grouping::Block, &folds), folds)
            }
        };
        for (position, &row) in rows.iter().enumerate() {
            self.dealt[row] = first_fold + folds[position];
            self.groups[row] = first_group + factor.groups[position];
        }
        if !self.groupings.contains(&factor.grouping) {
            self.groupings.push(factor.grouping);
        }
    }

    pub(super) fn restrict(&self, fold: &mut Fold, index: usize) {
        let subject = fold.test.first().map(|&row| self.subjects[row]);
        let barred = self.barred_times.get(index).and_then(Option::as_ref);
        let is_barred = |row: usize| {
            barred.zip(self.times[row].as_ref()).is_some_and(|(a, b)| super::blocks::overlap(a, b))
        };
        fold.train.retain(|&row| Some(self.subjects[row]) == subject && !is_barred(row));
    }

    pub(super) fn describe(&self) -> String {
        let units = Vec::from_iter(self.groupings.iter().map(Grouping::plural)).join(" or ");
        let has_gaps = self.barred_times.iter().any(Option::is_some);
        format!(
            "Each person was scored by models trained on that person alone, holding out {units}{}.",
            if has_gaps { ", with a gap on each side of a block" } else { "" }
        )
    }
}
