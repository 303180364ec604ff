//! Folds within each person, who is then scored by a model of their own.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use learn_core::{Categories, FeatureTable, Fold, deal_folds};

use super::complete_subjects;
use crate::{Cv, Error};

/// The gap on each side of a block is this share of its length, or one window if that is longer.
const GAP_SHARE: f64 = 0.1;

/// What keeps a fold's training rows to one person, and away from its block of time.
#[derive(Debug, Clone)]
pub(super) struct Within {
    subjects: Vec<usize>,
    spans: Vec<Option<Range<f64>>>,
    /// For each fold that is a block of time, that block with its gaps.
    barred_times: Vec<Option<Range<f64>>>,
    /// Each row's fold.
    pub(super) dealt: Vec<usize>,
    /// Each row's recording; or, for a person who has only one, its block.
    pub(super) groups: Vec<usize>,
}

impl Within {
    pub(super) fn new(
        table: &FeatureTable,
        labels: &[usize],
        count: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let recordings = table.distinct_recordings();
        let subjects = Self::subjects(table, count)?;
        let mut within = Self {
            subjects: subjects.codes().to_vec(),
            spans: table.spans().to_vec(),
            barred_times: Vec::new(),
            dealt: vec![0; recordings.len()],
            groups: recordings.clone(),
        };
        let mut rows_by_subject: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for (row, &subject) in subjects.codes().iter().enumerate() {
            rows_by_subject.entry(subject).or_default().push(row);
        }
        for (subject, rows) in rows_by_subject {
            let pick = |all: &[usize]| Vec::from_iter(rows.iter().map(|&row| all[row]));
            let subject = subjects.names()[subject].clone();
            if BTreeSet::from_iter(pick(labels)).len() == 1 {
                return Err(Error::OneClassInSubject(subject));
            }
            if BTreeSet::from_iter(pick(&recordings)).len() > 1 {
                within
                    .add_folds(&rows, &deal_folds(&pick(labels), &pick(&recordings), count, seed));
            } else if within.add_blocks(rows, count).is_none() {
                return Err(Error::TooLittleOfSubject { subject, folds: count });
            }
        }
        Ok(within)
    }

    /// A lone recording needs no name for its subject.
    pub(super) fn subjects(table: &FeatureTable, count: usize) -> Result<Categories, Error> {
        if table.recordings().names().len() == 1 {
            return Ok(table.recordings().clone());
        }
        complete_subjects(table, &Cv::Within(count)).cloned()
    }

    fn add_folds(&mut self, rows: &[usize], folds: &[usize]) {
        let used = Vec::from_iter(BTreeSet::from_iter(folds));
        for (&row, fold) in rows.iter().zip(folds) {
            self.dealt[row] =
                self.barred_times.len() + used.partition_point(|&used_fold| used_fold < fold);
        }
        self.barred_times.extend(used.iter().map(|_| None));
    }

    /// There are none unless the rows are windows, and each block leaves some of them to train on.
    fn add_blocks(&mut self, rows: Vec<usize>, count: usize) -> Option<()> {
        let timed = rows.into_iter().map(|row| Some((row, self.spans[row].clone()?)));
        let mut timed: Vec<(usize, Range<f64>)> = timed.collect::<Option<_>>()?;
        timed.sort_by(|a, b| a.1.start.total_cmp(&b.1.start));
        for block in 0..count {
            let members = &timed[block * timed.len() / count..(block + 1) * timed.len() / count];
            let (_, first) = members.first()?;
            let (_, last) = members.last()?;
            let gap = f64::max(GAP_SHARE * (last.end - first.start), first.end - first.start);
            let barred = first.start - gap..last.end + gap;
            timed.iter().find(|(_, span)| !overlap(span, &barred))?;
            for &(row, _) in members {
                self.dealt[row] = self.barred_times.len();
                self.groups[row] = self.dealt.len() + self.barred_times.len();
            }
            self.barred_times.push(Some(barred));
        }
        Some(())
    }

    pub(super) fn restrict(&self, fold: &mut Fold, index: usize) {
        let subject = fold.test.first().map(|&row| self.subjects[row]);
        let barred = self.barred_times.get(index).and_then(Option::as_ref);
        let is_barred =
            |row: usize| barred.zip(self.spans[row].as_ref()).is_some_and(|(a, b)| overlap(a, b));
        fold.train.retain(|&row| Some(self.subjects[row]) == subject && !is_barred(row));
    }

    pub(super) fn describe(&self) -> String {
        let blocks = self.barred_times.iter().flatten().count();
        let unit = match blocks {
            0 => "recordings",
            all if all == self.barred_times.len() => "blocks of time, with a gap on each side",
            _ => "recordings, or blocks of time with a gap on each side",
        };
        format!(
            "Each person was scored by models trained on that person alone, holding out {unit}."
        )
    }
}

/// Spans that only touch, to within the rounding of saved times, do not overlap.
fn overlap(a: &Range<f64>, b: &Range<f64>) -> bool {
    a.end.min(b.end) - a.start.max(b.start) > 0.002
}
