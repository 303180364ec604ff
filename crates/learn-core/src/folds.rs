use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rand::seq::SliceRandom;

use crate::seeded;

/// A model of a smaller share of the rows than this says little of a model of them all.
const LEAST_TRAINED_SHARE: f64 = 0.15;
/// Corpora are held out only if that tests this share of the rows.
const LEAST_TESTED_SHARE: f64 = 0.1;

/// The row numbers on the two sides of a split.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// Rows to fit on.
    pub train: Vec<usize>,
    /// Rows to score.
    pub test: Vec<usize>,
}

impl Fold {
    /// Tests the rows of fold number `fold`, and trains on the rest. `row_folds` gives each row's
    /// fold, as [`deal_folds`] does.
    pub fn of(row_folds: &[usize], fold: usize) -> Self {
        let (test, train) = (0..row_folds.len()).partition(|&row| row_folds[row] == fold);
        Self { train, test }
    }
}

/// Gives each row one of `count` folds, keeping groups whole and classes as even as that allows.
///
/// Groups are shuffled and then dealt, largest first, each to the fold that has least of its
/// classes. The result depends on the groups' codes and not on the order of the rows.
pub fn deal_folds(labels: &[usize], groups: &[usize], count: usize, seed: u64) -> Vec<usize> {
    let mut group_counts: BTreeMap<usize, ClassCounts> = BTreeMap::new();
    let mut class_sizes = ClassCounts::new();
    for (&class, &group) in labels.iter().zip(groups) {
        let counts = group_counts.entry(group).or_default();
        *counts.entry(class).or_default() += 1;
        *class_sizes.entry(class).or_default() += 1;
    }
    let mut order: Vec<_> = group_counts.iter().collect();
    order.shuffle(&mut seeded(seed, 0));
    order.sort_by_cached_key(|(_, counts)| Reverse(counts.values().sum::<usize>()));

    let count = count.clamp(1, order.len().max(1));
    let mut dealer = Dealer::new(class_sizes, count);
    let mut fold_of_group = BTreeMap::new();
    for (group, counts) in order {
        let fold = dealer.emptiest_fold(counts);
        dealer.add(fold, counts);
        fold_of_group.insert(group, fold);
    }
    groups.iter().take(labels.len()).map(|group| fold_of_group[group]).collect()
}

/// Up to `count` folds of whole corpora. There are none unless those can stand for a model of all the rows.
///
/// A fold tests only the classes that its training side has, and trains on no group that it tests.
pub(crate) fn corpus_folds(
    labels: &[usize],
    groups: &[usize],
    corpora: &[usize],
    count: usize,
    seed: u64,
) -> Vec<Fold> {
    let among = |codes: &[usize], rows: &[usize]| -> BTreeSet<usize> {
        rows.iter().map(|&row| codes[row]).collect()
    };
    let share_of = |rows: usize| rows as f64 / labels.len() as f64;
    let row_folds = deal_folds(labels, corpora, count, seed);
    let mut folds = Vec::new();
    for &index in BTreeSet::from_iter(&row_folds) {
        let Fold { mut train, mut test } = Fold::of(&row_folds, index);
        let tested_groups = among(groups, &test);
        train.retain(|&row| !tested_groups.contains(&groups[row]));
        let trained_classes = among(labels, &train);
        test.retain(|&row| trained_classes.contains(&labels[row]));
        if among(labels, &test).len() > 1 && share_of(train.len()) >= LEAST_TRAINED_SHARE {
            folds.push(Fold { train, test });
        }
    }
    let tested_rows = folds.iter().map(|fold| fold.test.len()).sum();
    if share_of(tested_rows) < LEAST_TESTED_SHARE { Vec::new() } else { folds }
}

/// The number of rows of each class that occurs.
type ClassCounts = BTreeMap<usize, usize>;

/// What each fold holds so far.
struct Dealer {
    /// Over all rows, dealt or not.
    class_sizes: ClassCounts,
    /// For each class, its number of rows in each fold.
    dealt: BTreeMap<usize, Vec<f64>>,
    fold_sizes: Vec<usize>,
}

impl Dealer {
    fn new(class_sizes: ClassCounts, folds: usize) -> Self {
        let dealt = class_sizes.keys().map(|&class| (class, vec![0.0; folds])).collect();
        Self { class_sizes, dealt, fold_sizes: vec![0; folds] }
    }

    /// The fold that has least of `group`'s classes, the smallest in a tie.
    fn emptiest_fold(&self, group: &ClassCounts) -> usize {
        // Summed over classes: the group's share of the class times the fold's share of it.
        let mut overlaps = vec![0.0; self.fold_sizes.len()];
        for (class, &rows) in group {
            let weight = rows as f64 / (self.class_sizes[class] as f64).powi(2);
            for (overlap, dealt) in overlaps.iter_mut().zip(&self.dealt[class]) {
                *overlap += weight * dealt;
            }
        }
        let by_overlap_then_size = |&a: &usize, &b: &usize| {
            let by_size = self.fold_sizes[a].cmp(&self.fold_sizes[b]);
            f64::total_cmp(&overlaps[a], &overlaps[b]).then(by_size)
        };
        (0..overlaps.len()).min_by(by_overlap_then_size).unwrap_or(0)
    }

    fn add(&mut self, fold: usize, group: &ClassCounts) {
        for (class, &rows) in group {
            if let Some(dealt) = self.dealt.get_mut(class) {
                dealt[fold] += rows as f64;
            }
            self.fold_sizes[fold] += rows;
        }
    }
}
