//! Intervals for the scores of numbers, from how far they move as each group is left out.

use std::collections::BTreeMap;

use learn_core::Task;

use super::{Comparison, Design, Interval, inflation, student};
use crate::Score;
use crate::moments::Moments;

/// A correlation of exactly 1 has no place on Fisher's scale.
const MOST_CORRELATION: f64 = 1.0 - 1e-12;

/// A row's true and predicted number on each of two sides that may be compared, as far as it is on them.
pub(crate) type Sides = [Option<(f64, f64)>; 2];

/// The sums of two sides, over all groups and without each.
pub(crate) struct Jackknife {
    /// What the groups are.
    pub(crate) what: &'static str,
    whole: [Moments; 2],
    without_each: Vec<[Moments; 2]>,
    /// See [`Design`].
    share_training: bool,
    repeats: f64,
}

impl Design {
    /// `sides` takes a position among the design's rows.
    pub(super) fn jackknife(&self, sides: impl Fn(usize) -> Sides) -> Option<Jackknife> {
        let rows = self.codes.iter().enumerate().map(|(index, &group)| (group, sides(index)));
        Some(Jackknife {
            what: self.what,
            share_training: self.share_training,
            repeats: self.repeats,
            ..Jackknife::over_people(rows)?
        })
    }
}

impl Jackknife {
    /// Each of `rows` has its person's code. Gives `None` unless there are several.
    pub(crate) fn over_people(rows: impl Iterator<Item = (usize, Sides)>) -> Option<Self> {
        let mut origin = None;
        let mut whole = [Moments::default(); 2];
        let mut groups: BTreeMap<usize, [Moments; 2]> = BTreeMap::new();
        for (group, sides) in rows {
            for (side, pair) in sides.into_iter().enumerate() {
                let Some((truth, value)) = pair else { continue };
                let one = Moments::one(*origin.get_or_insert(truth), truth, value);
                whole[side].add(1.0, &one);
                groups.entry(group).or_default()[side].add(1.0, &one);
            }
        }
        let without = |group: &[Moments; 2]| {
            let mut rest = whole;
            rest[0].add(-1.0, &group[0]);
            rest[1].add(-1.0, &group[1]);
            rest
        };
        let without_each = Vec::from_iter(groups.values().map(without));
        (without_each.len() > 1).then_some(Self {
            what: "subjects",
            whole,
            without_each,
            share_training: true,
            repeats: 1.0,
        })
    }

    pub(crate) fn count(&self) -> usize {
        self.without_each.len()
    }

    /// The `statistic` and its standard error. `chance` is what it would be with nothing learnt.
    fn estimate(&self, chance: f64, statistic: impl Fn(&[Moments; 2]) -> f64) -> (f64, f64) {
        let value = statistic(&self.whole);
        let others = ndarray::Array1::from_iter(self.without_each.iter().map(statistic));
        let variance = others.var(0.0) * (self.count() - 1) as f64 * self.repeats;
        let deviations_from_chance = (value - chance) / variance.sqrt().max(f64::MIN_POSITIVE);
        let factor =
            if self.share_training { inflation(self.count(), deviations_from_chance) } else { 1.0 };
        (value, (variance * factor).sqrt())
    }

    /// The interval of a `statistic` that is about normal, after it is taken `back` to its own scale.
    fn interval(
        &self,
        chance: f64,
        statistic: impl Fn(&[Moments; 2]) -> f64,
        back: fn(f64) -> f64,
    ) -> Interval {
        let (value, error) = self.estimate(chance, statistic);
        let reach = student(self.count() - 1) * error;
        Interval { low: back(value - reach), high: back(value + reach).min(f64::MAX) }
    }

    /// The interval of a correlation, by way of Fisher's scale.
    pub(crate) fn of_correlation(&self, statistic: impl Fn(&[Moments; 2]) -> f64) -> Interval {
        self.interval(
            0.0,
            |sums| statistic(sums).clamp(-MOST_CORRELATION, MOST_CORRELATION).atanh(),
            f64::tanh,
        )
    }

    /// The interval of something that cannot be below 0, by way of its logarithm.
    pub(crate) fn of_size(&self, statistic: impl Fn(&[Moments; 2]) -> f64) -> Interval {
        self.interval(f64::INFINITY, |sums| statistic(sums).max(f64::MIN_POSITIVE).ln(), f64::exp)
    }

    /// How far the first side's concordance is above the second's. The test has this many degrees of `freedom`.
    pub(crate) fn comparison(&self, freedom: usize) -> Comparison {
        let (value, error) =
            self.estimate(f64::INFINITY, |[first, second]| first.ccc() - second.ccc());
        Comparison {
            difference: Score { task: Task::Numbers, value },
            interval: Interval::around(value, student(freedom) * error),
            p_value: quantile::student_two_sided(value / error.max(f64::MIN_POSITIVE), freedom),
        }
    }
}
