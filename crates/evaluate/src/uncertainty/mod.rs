//! How far a score might move in another study of the same size.
//!
//! The variance comes from how much the subjects' results differ. It is raised for what folds share,
//! and the interval is never narrower than separate rows would make it. The factors for that were set by
//! simulation, and `tests/coverage.rs` holds them to their promise.

mod jackknife;
mod subsets;

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once_with;

use learn_core::{Factor, FeatureTable, Grouping, Task, map_jobs, seeded};
use quantile::Z_95 as Z;
use rand::Rng;
use serde::Serialize;

pub(crate) use jackknife::Jackknife;
pub(crate) use subsets::Designs;

use crate::{Predictions, Score};

const SWAPS: usize = 2000;

/// With fewer groups than this, or fewer of one class each, an interval errs on the wide side.
const ENOUGH_GROUPS: usize = 5;
const ENOUGH_FOR_A_CLASS: usize = 3;

/// A 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Interval {
    /// The interval that has this `reach` on each side of a `difference` of two shares.
    fn around(difference: f64, reach: f64) -> Self {
        Self { low: (difference - reach).max(-1.0), high: (difference + reach).min(1.0) }
    }
}

/// Intervals for the headline scores. They cover the draw of subjects and of rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Intervals {
    /// What is taken to vary: `subjects`, or else what the split held out, such as `sessions`,
    /// `recordings`, `blocks of time`, or the `groups` of a column.
    pub resampled: &'static str,
    /// How many of them there were.
    pub count: usize,
    /// The interval for the UAR.
    pub uar: Interval,
    /// The interval for the accuracy.
    pub accuracy: Interval,
}

/// The share of some rows that were right.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Share {
    /// The share.
    pub value: f64,
    /// The number of rows.
    pub n: usize,
    /// The interval, unless the rows are all of one subject or recording.
    #[serde(flatten)]
    pub interval: Option<Interval>,
}

/// One score against another.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// How far the first is above the second.
    #[serde(flatten, serialize_with = "Score::as_difference")]
    pub difference: Score,
    /// The interval for `difference`.
    pub interval: Interval,
    /// The two-sided chance of a difference as large, if there were truly none.
    pub p_value: f64,
}

/// Some rows, and the credit that they earned.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    rows: f64,
    credit: f64,
}

/// A score that is the mean, over strata, of the mean credit of their rows. The strata of the UAR
/// are the classes, and the accuracy has only one.
struct Tallies {
    /// For each subject, a cell for each stratum that they have.
    groups: BTreeMap<usize, BTreeMap<usize, Cell>>,
    totals: BTreeMap<usize, Cell>,
}

impl Tallies {
    /// Each of `rows` is a group, a stratum and a credit.
    fn new(rows: impl Iterator<Item = (usize, usize, f64)>) -> Self {
        let mut groups: BTreeMap<usize, BTreeMap<usize, Cell>> = BTreeMap::new();
        let mut totals: BTreeMap<usize, Cell> = BTreeMap::new();
        for (group, stratum, credit) in rows {
            for cells in [groups.entry(group).or_default(), &mut totals] {
                let cell = cells.entry(stratum).or_default();
                cell.rows += 1.0;
                cell.credit += credit;
            }
        }
        Self { groups, totals }
    }

    fn strata(&self) -> f64 {
        self.totals.len() as f64
    }

    /// What one group adds to the score.
    fn part(&self, group: &BTreeMap<usize, Cell>) -> f64 {
        let parts = group.iter().map(|(stratum, cell)| cell.credit / self.totals[stratum].rows);
        parts.sum::<f64>() / self.strata()
    }

    fn score(&self) -> f64 {
        self.part(&self.totals)
    }

    /// How far each group pulls the score, by the group's code.
    fn influences(&self) -> impl Iterator<Item = (usize, f64)> {
        self.groups.iter().map(|(&code, group)| {
            let mut influence = 0.0;
            for (stratum, cell) in group {
                let total = self.totals[stratum];
                let share = cell.rows / total.rows;
                // A group pulls the mean towards itself, and so looks nearer to it than it is.
                let others = (1.0 - share).max(f64::EPSILON);
                influence += (cell.credit - share * total.credit) / total.rows / others.sqrt();
            }
            (code, influence / self.strata())
        })
    }

    /// The variance that the differences between groups imply (a cluster-robust estimate).
    fn variance(&self) -> f64 {
        self.influences().map(|(_, influence)| influence.powi(2)).sum()
    }

    /// How many independent trials the score is worth, if each stratum has `count` of them.
    fn trials(&self, count: impl Fn(usize) -> f64) -> f64 {
        self.strata().powi(2)
            / self.totals.keys().map(|&stratum| count(stratum).recip()).sum::<f64>()
    }

    fn trials_in_rows(&self) -> f64 {
        self.trials(|stratum| self.totals[&stratum].rows)
    }

    fn trials_in_groups(&self) -> f64 {
        self.trials(|stratum| {
            self.groups.values().filter(|cells| cells.contains_key(&stratum)).count() as f64
        })
    }
}

/// The groups of the tested rows.
struct Design {
    what: &'static str,
    /// The group of each tested row.
    codes: Vec<usize>,
    count: usize,
    /// Whether most groups have a single class, so that each may be right or wrong as a whole.
    is_nested: bool,
    /// Whether the groups are too few for their differences to be trusted.
    are_few: bool,
    /// Whether a group's rows are trained on while others are tested.
    share_training: bool,
    /// The number of groups that a row stands in, with its copies, on average.
    repeats: f64,
    /// Student's t for a two-sided 95% interval.
    t: f64,
}

impl Design {
    /// Goes by the coarsest factor of which several groups were tested, if there is one.
    fn new(table: &FeatureTable, tested: &Predictions) -> Option<Self> {
        let copies = table.copies();
        Self::factors(table, tested).find_map(|factor| Self::by(&factor, &copies, tested))
    }

    /// The factors that an interval may go by, the coarsest first.
    fn factors(table: &FeatureTable, tested: &Predictions) -> impl Iterator<Item = Factor> {
        let holds_out_a_column = matches!(tested.held_out.grouping, Grouping::Column(_));
        let subjects = table.subject_factor().filter(|_| !holds_out_a_column);
        subjects
            .into_iter()
            .chain([tested.held_out.clone()])
            .chain(once_with(|| table.recording_factor()))
            .chain(once_with(|| Factor::new(Grouping::Block, table.groups())))
    }

    /// `all_copies` has the family of each row of the table.
    fn by(factor: &Factor, all_copies: &[usize], tested: &Predictions) -> Option<Self> {
        let codes = tested.rows.iter().map(|&row| factor.groups.get(row).copied());
        let codes: Vec<usize> = codes.collect::<Option<_>>()?;
        let by_class = Tallies::new(codes.iter().zip(&tested.truth).map(|(&g, &c)| (g, c, 0.0)));
        let count = by_class.groups.len();
        if count < 2 {
            return None;
        }
        let classes = by_class.totals.len();
        let is_nested =
            Factor::new(factor.grouping.clone(), &codes).has_one_class_each(&tested.truth);
        let estimated_means = if is_nested { classes } else { 1 };

        let copies = Vec::from_iter(tested.rows.iter().filter_map(|&row| all_copies.get(row)));
        let mut groups_by_family = vec![0.0; all_copies.len()];
        for (&&family, _) in BTreeSet::from_iter(copies.iter().zip(&codes)) {
            groups_by_family[family] += 1.0;
        }
        let repeats: f64 = copies.iter().map(|&&family| groups_by_family[family]).sum();
        Some(Self {
            what: factor.grouping.plural(),
            count,
            is_nested,
            are_few: count < ENOUGH_GROUPS || is_nested && count < ENOUGH_FOR_A_CLASS * classes,
            share_training: !(tested.is_saved_model
                || tested.are_personal && factor.grouping == Grouping::Subject),
            // The blocks of a recording that has a copy are all of one family, and no copies of each other.
            repeats: if factor.grouping == Grouping::Block {
                1.0
            } else {
                repeats / codes.len() as f64
            },
            t: student(count.saturating_sub(estimated_means)),
            codes,
        })
    }

    /// What the variance is multiplied by, for what the folds share.
    /// With a handful of groups, who was trained on matters as much as who was tested.
    fn inflation(&self, deviations_from_chance: f64) -> f64 {
        if !self.share_training {
            return 1.0;
        }
        let shared = inflation(self.count, deviations_from_chance);
        if self.are_few { shared * (1.0 + 12.0 / (self.count as f64).powi(2)) } else { shared }
    }

    /// How many independent trials would give an interval of the right width, by the normal quantile.
    fn trials(&self, tallies: &Tallies, chance: f64) -> f64 {
        let score = tallies.score();
        let rows = tallies.trials_in_rows();
        // Drawn in from 0 and 1, since a perfect score does not show that none can be wrong.
        let tempered = (score * rows + 1.0) / (rows + 2.0);
        let variance_of_one = tempered * (1.0 - tempered);
        // The variance between groups, over what as many separate rows would give.
        let mut excess = tallies.variance() * rows / variance_of_one;
        if self.are_few {
            excess = excess.max(1.0);
        }
        let deviation = (variance_of_one * excess.max(1.0) / rows).sqrt();
        let widening = (self.t / Z).powi(2);
        let trials =
            rows / f64::max(excess * widening * self.inflation((score - chance) / deviation), 1.0);
        if !self.is_nested {
            return trials / self.repeats;
        }

        let groups = tallies.trials_in_groups();
        if self.are_few {
            return trials.min(groups / widening) / self.repeats;
        }
        // The more alike a group's rows are, the more a model owes to the few groups that it met.
        let likeness = ((excess - 1.0) * groups / rows).clamp(0.0, 1.0);
        let trials = trials / (1.0 + 150.0 * likeness / (self.count as f64).powi(2));
        // Groups that are all right show nothing of how far groups differ, so each is then one trial.
        let saturation = (1.0 - variance_of_one / 0.12).max(0.0);

        trials.min(groups / saturation) / self.repeats
    }

    /// Wilson's interval.
    fn interval(&self, tallies: &Tallies, chance: f64) -> Interval {
        let [low, high] = quantile::wilson_interval(tallies.score(), self.trials(tallies, chance));
        Interval { low, high }
    }

    fn tallies(&self, stratum: impl Fn(usize) -> usize, credit: impl Fn(usize) -> f64) -> Tallies {
        let rows = self.codes.iter().enumerate();
        Tallies::new(rows.map(|(index, &group)| (group, stratum(index), credit(index))))
    }
}

/// Folds train on each other's test rows, so the results of so many `groups` move together. Near chance, where each
/// pair of groups counts twice, that doubles the variance.
fn inflation(groups: usize, deviations_from_chance: f64) -> f64 {
    let far_from_chance = 1.15 + 0.45 * f64::min(12.0 / groups as f64, 1.0);
    let nearness = 1.0 / (1.0 + (deviations_from_chance / 8.0).powi(2));
    far_from_chance + (2.0 - far_from_chance) * nearness
}

/// The 97.5th percentile of Student's t: tabulated, or else from its expansion about the normal.
fn student(freedom: usize) -> f64 {
    const FEW: [f64; 6] = [12.706, 12.706, 4.303, 3.182, 2.776, 2.571];
    FEW.get(freedom).copied().unwrap_or_else(|| {
        let freedom = freedom as f64;
        Z + (Z.powi(3) + Z) / (4.0 * freedom)
            + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom * freedom)
    })
}

fn hit(predictions: &Predictions, index: usize) -> f64 {
    f64::from(predictions.truth[index] == predictions.predicted[index])
}

pub(crate) fn intervals(table: &FeatureTable, tested: &Predictions) -> Option<Intervals> {
    let design = Design::new(table, tested)?;
    let by_class = design.tallies(|index| tested.truth[index], |index| hit(tested, index));
    let together = design.tallies(|_| 0, |index| hit(tested, index));
    let rows = tested.truth.len() as f64;
    let guessing: f64 = by_class.totals.values().map(|class| (class.rows / rows).powi(2)).sum();
    Some(Intervals {
        resampled: design.what,
        count: design.count,
        uar: design.interval(&by_class, by_class.strata().recip()),
        accuracy: design.interval(&together, guessing),
    })
}

/// Compares two sets of predictions of the same rows, unless only one of several recordings was tested.
pub(crate) fn paired(
    table: &FeatureTable,
    a: &Predictions,
    b: &Predictions,
    seed: u64,
) -> Option<Comparison> {
    let design = Design::new(table, a)?;
    if let (Some(ours), Some(theirs)) = (&a.numbers, &b.numbers) {
        let jackknife =
            design.jackknife(|index| [Some(ours[index].pair()), Some(theirs[index].pair())])?;
        return Some(jackknife.comparison(design.count - 1));
    }
    let lead = |index: usize| hit(a, index) - hit(b, index);
    let tallies = design.tallies(|index| a.truth[index], lead);
    let uar_difference = tallies.score();

    let parts: Vec<f64> = tallies.groups.values().map(|group| tallies.part(group)).collect();
    let as_large = map_jobs(SWAPS, |draw| {
        let mut rng = seeded(seed, (SWAPS + draw) as u64);
        let swapped: f64 = parts.iter().map(|&part| if rng.r#gen() { part } else { -part }).sum();
        usize::from(swapped.abs() >= uar_difference.abs() - 1e-12)
    });
    let p_value = (1 + as_large.iter().sum::<usize>()) as f64 / (1 + SWAPS) as f64;

    let disagreement = design.tallies(|index| a.truth[index], |index| lead(index).abs()).score();
    let among_rows = (disagreement - uar_difference.powi(2)) / tallies.trials_in_rows();
    let variance = tallies.variance().max(among_rows) * design.inflation(f64::INFINITY);
    let interval = Interval::around(uar_difference, design.t * variance.sqrt());
    Some(Comparison {
        difference: Score { task: Task::Classes, value: uar_difference },
        interval,
        p_value,
    })
}
