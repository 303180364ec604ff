use std::cmp::Reverse;
use std::collections::BTreeMap;

use rand::seq::SliceRandom;

use crate::seeded;

/// The row numbers on the two sides of a split.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// Rows to fit on.
    pub train: Vec<usize>,
    /// Rows to score.
    pub test: Vec<usize>,
}

impl Fold {
    /// Tests the rows that were dealt to `fold`, and trains on the rest.
    pub fn of(dealt: &[usize], fold: usize) -> Self {
        let (test, train) = (0..dealt.len()).partition(|&row| dealt[row] == fold);
        Self { train, test }
    }
}

/// Gives each row one of `count` folds, keeping groups whole and classes as even as that allows.
///
/// Groups are shuffled and then dealt, largest first, each to the fold that has least of its
/// classes. The result depends on the groups' codes and not on the order of the rows.
pub fn deal_folds(labels: &[usize], groups: &[usize], count: usize, seed: u64) -> Vec<usize> {
    let mut members: BTreeMap<usize, BTreeMap<usize, usize>> = BTreeMap::new();
    let mut totals: BTreeMap<usize, f64> = BTreeMap::new();
    for (&class, &group) in labels.iter().zip(groups) {
        *members.entry(group).or_default().entry(class).or_default() += 1;
        *totals.entry(class).or_default() += 1.0;
    }
    let mut order: Vec<_> = members.iter().collect();
    order.shuffle(&mut seeded(seed, 0));
    order.sort_by_cached_key(|(_, classes)| Reverse(classes.values().sum::<usize>()));

    let count = count.clamp(1, order.len().max(1));
    let mut held: BTreeMap<usize, Vec<f64>> =
        totals.keys().map(|&c| (c, vec![0.0; count])).collect();
    let mut sizes = vec![0; count];
    let mut fold_of = BTreeMap::new();
    for (group, classes) in order {
        let mut crowding = vec![0.0; count];
        for (class, &rows) in classes {
            let share = rows as f64 / totals[class].powi(2);
            crowding.iter_mut().zip(&held[class]).for_each(|(sum, held)| *sum += share * held);
        }
        let emptier = |&a: &usize, &b: &usize| {
            f64::total_cmp(&crowding[a], &crowding[b]).then(sizes[a].cmp(&sizes[b]))
        };
        let fold = (0..count).min_by(emptier).unwrap_or(0);
        for (class, &rows) in classes {
            held.entry(*class).and_modify(|held| held[fold] += rows as f64);
            sizes[fold] += rows;
        }
        fold_of.insert(group, fold);
    }
    labels.iter().zip(groups).map(|(_, group)| fold_of[group]).collect()
}
