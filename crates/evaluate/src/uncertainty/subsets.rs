//! Intervals and tests for some of the tested rows.

use std::collections::{BTreeMap, BTreeSet};

use learn_core::{Factor, FeatureTable, Task};

use super::jackknife::Sides;
use super::{Comparison, Design, Interval, Jackknife, Share, Tallies, hit, student};
use crate::{Predictions, Score};

/// Gives the [`Design`] of any of the tested rows, which are known by their positions among those.
///
/// Each goes by the same factor as all the rows do, so that one person's windows never pass for several people.
pub(crate) struct Designs<'a> {
    tested: &'a Predictions,
    factor: Option<Factor>,
    copies: Vec<usize>,
}

impl<'a> Designs<'a> {
    pub(crate) fn new(table: &FeatureTable, tested: &'a Predictions) -> Self {
        let copies = table.copies();
        let has_several = |factor: &Factor| Design::by(factor, &copies, tested).is_some();
        Self { tested, factor: Design::factors(table, tested).find(has_several), copies }
    }

    fn at(&self, positions: &[usize]) -> Option<Design> {
        Design::by(self.factor.as_ref()?, &self.copies, &self.tested.at(positions))
    }

    /// The credit of the rows at these `positions`, class by class.
    fn hits(&self, design: &Design, positions: &[usize]) -> Tallies {
        design.tallies(|at| self.tested.truth[positions[at]], |at| hit(self.tested, positions[at]))
    }

    /// The share of the rows that `counts` for which `holds` is true, if any counts.
    pub(crate) fn share(
        &self,
        counts: impl Fn(usize) -> bool,
        holds: impl Fn(usize) -> bool,
    ) -> Option<Share> {
        let positions = Vec::from_iter((0..self.tested.rows.len()).filter(|&index| counts(index)));
        let n = positions.len();
        let credit = |at: usize| f64::from(holds(positions[at]));
        // No guess has a known share, so none is near it.
        let interval =
            |design: Design| design.interval(&design.tallies(|_| 0, credit), f64::INFINITY);
        (n > 0).then(|| Share {
            value: (0..n).map(credit).sum::<f64>() / n as f64,
            n,
            interval: self.at(&positions).map(interval),
        })
    }

    /// The jackknife of the rows at these `positions`, each of which has its `sides`.
    pub(crate) fn jackknife(
        &self,
        positions: &[usize],
        sides: impl Fn(usize) -> Sides,
    ) -> Option<Jackknife> {
        self.at(positions)?.jackknife(|at| sides(positions[at]))
    }

    /// The interval of their [`Score`].
    pub(crate) fn score_interval(&self, positions: &[usize]) -> Option<Interval> {
        if let Some(numbers) = &self.tested.numbers {
            let jackknife =
                self.jackknife(positions, |index| [Some(numbers[index].pair()), None])?;
            return Some(jackknife.of_correlation(|[sums, _]| sums.ccc()));
        }
        let design = self.at(positions)?;
        let chance = 1.0 / self.tested.probabilities.ncols() as f64;
        Some(design.interval(&self.hits(&design, positions), chance))
    }

    /// How far the score of the `first` rows, which ascend, is above that of the `second`, by a cluster-robust t-test. A person
    /// may have rows on both sides, and is then compared with themselves.
    pub(crate) fn difference(&self, first: &[usize], second: &[usize]) -> Option<Comparison> {
        if let Some(numbers) = &self.tested.numbers {
            let freedom = self.at(first)?.count.min(self.at(second)?.count) - 1;
            let sides = |index: usize| {
                let pair = Some(numbers[index].pair());
                if first.binary_search(&index).is_ok() { [pair, None] } else { [None, pair] }
            };
            return Some(self.jackknife(&[first, second].concat(), sides)?.comparison(freedom));
        }
        let truth = &self.tested.truth;
        let classes_of =
            |positions: &[usize]| BTreeSet::from_iter(positions.iter().map(|&index| truth[index]));
        // A group would otherwise look better for having only the easy classes.
        let shared = &classes_of(first) & &classes_of(second);
        let tally = |positions: &[usize]| {
            let mut positions = positions.to_vec();
            positions.retain(|&index| shared.contains(&truth[index]));
            Some(self.hits(&self.at(&positions)?, &positions))
        };
        let first = tally(first)?;
        let second = tally(second)?;

        let mut influences = BTreeMap::from_iter(first.influences());
        for (group, influence) in second.influences() {
            *influences.entry(group).or_default() -= influence;
        }
        let between_groups: f64 = influences.values().map(|influence| influence.powi(2)).sum();
        let deviation =
            between_groups.max(variance_of_rows(&first) + variance_of_rows(&second)).sqrt();
        let freedom = first.groups.len().min(second.groups.len()) - 1;
        let uar_difference = first.score() - second.score();
        Some(Comparison {
            difference: Score { task: Task::Classes, value: uar_difference },
            interval: Interval::around(uar_difference, student(freedom) * deviation),
            p_value: quantile::student_two_sided(uar_difference / deviation, freedom),
        })
    }
}

/// The variance that a UAR would have if its rows were all independent.
fn variance_of_rows(tallies: &Tallies) -> f64 {
    let of_class = tallies.totals.values().map(|class| {
        // Drawn in from 0 and 1, since a perfect score does not show that none can be wrong.
        let recall = (class.credit + 1.0) / (class.rows + 2.0);
        recall * (1.0 - recall) / class.rows
    });
    of_class.sum::<f64>() / tallies.strata().powi(2)
}
