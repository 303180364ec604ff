//! How far a score might move in another study of the same size.
//!
//! The variance comes from how much the subjects' results differ, and is never less than that many
//! rows would give. It is then raised for what folds share. The factors for that were set by
//! simulation, and `tests/coverage.rs` holds them to their promise.

use std::collections::BTreeMap;

use learn_core::{FeatureTable, map_jobs, seeded};
use rand::Rng;
use serde::Serialize;

use crate::Predictions;

const SWAPS: usize = 2000;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// A 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// Intervals for the headline scores. They cover the draw of subjects and of rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Intervals {
    /// What is taken to vary: `subjects`; `recordings`, if only one subject was tested; or
    /// `blocks of time`, if there is only one recording.
    pub resampled: &'static str,
    /// How many of them there were.
    pub count: usize,
    /// The interval for the UAR.
    pub uar: Interval,
    /// The interval for the accuracy.
    pub accuracy: Interval,
}

/// One result against another on the same rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// How far the first UAR is above the second.
    pub uar_difference: f64,
    /// The interval for `uar_difference`.
    pub interval: Interval,
    /// The two-sided chance of a difference as large, if each subject's two results could as well
    /// have been swapped.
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
    groups: Vec<BTreeMap<usize, Cell>>,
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
        Self { groups: groups.into_values().collect(), totals }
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

    /// The variance that the differences between groups imply (a cluster-robust estimate).
    fn variance(&self) -> f64 {
        let mut variance = 0.0;
        for group in &self.groups {
            let mut influence = 0.0;
            for (stratum, cell) in group {
                let total = self.totals[stratum];
                let share = cell.rows / total.rows;
                // A group pulls the mean towards itself, and so looks nearer to it than it is.
                let others = (1.0 - share).max(f64::EPSILON);
                influence += (cell.credit - share * total.credit) / total.rows / others.sqrt();
            }
            variance += (influence / self.strata()).powi(2);
        }
        variance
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
            self.groups.iter().filter(|cells| cells.contains_key(&stratum)).count() as f64
        })
    }
}

/// The groups of the tested rows.
struct Design {
    what: &'static str,
    /// The group of each tested row.
    codes: Vec<usize>,
    count: usize,
    /// Whether most groups have a single class, so that each is right or wrong much as a whole.
    is_nested: bool,
    /// Student's t for a two-sided 95% interval.
    t: f64,
}

impl Design {
    /// There is none if only one of several recordings was tested.
    fn new(table: &FeatureTable, tested: &Predictions) -> Option<Self> {
        let by = |what, codes: &[usize]| {
            let codes: Vec<usize> =
                tested.rows.iter().map(|&row| codes.get(row).copied()).collect::<Option<_>>()?;
            let by_class =
                Tallies::new(codes.iter().zip(&tested.truth).map(|(&g, &c)| (g, c, 0.0)));
            let count = by_class.groups.len();
            let is_nested =
                2 * by_class.groups.iter().map(BTreeMap::len).sum::<usize>() < 3 * count;
            let estimated_means = if is_nested { by_class.totals.len() } else { 1 };
            let t = student(count.saturating_sub(estimated_means));
            (count > 1).then_some(Self { what, codes, count, is_nested, t })
        };
        let by_subject = table.subjects().and_then(|subjects| by("subjects", subjects.codes()));
        let by_recording = || by("recordings", &table.distinct_recordings());
        by_subject.or_else(by_recording).or_else(|| by("blocks of time", &table.groups()))
    }

    /// What the variance is multiplied by. Folds train on each other's test rows, so their results
    /// move together. Near chance, where each pair of subjects counts twice, that doubles the
    /// variance. With a handful of subjects, who was trained on matters as much as who was tested.
    fn inflation(&self, deviations_from_chance: f64) -> f64 {
        let nearness_to_chance = 1.0 / (1.0 + (deviations_from_chance / 8.0).powi(2));
        (1.4 + 0.8 * nearness_to_chance) * (1.0 + 12.0 / (self.count as f64).powi(2))
    }

    /// Wilson's interval, for the number of trials that would give the score its variance.
    fn interval(&self, tallies: &Tallies, chance: f64) -> Interval {
        let score = tallies.score();
        let most_trials =
            if self.is_nested { tallies.trials_in_groups() } else { tallies.trials_in_rows() };
        // Drawn in from 0 and 1, since a perfect score does not show that none can be wrong.
        let tempered = (score * most_trials + 1.0) / (most_trials + 2.0);
        let variance_of_one = tempered * (1.0 - tempered);
        let variance = tallies.variance().max(variance_of_one / tallies.trials_in_rows());
        let variance = variance * self.inflation((score - chance) / variance.sqrt());
        let trials = (variance_of_one / variance).min(most_trials);

        let k = self.t * self.t / trials;
        let centre = (score + k / 2.0) / (1.0 + k);
        let reach = (k * score * (1.0 - score) + k * k / 4.0).sqrt() / (1.0 + k);
        Interval {
            low: (centre - reach).clamp(0.0, score),
            high: (centre + reach).clamp(score, 1.0),
        }
    }

    fn tallies(&self, stratum: impl Fn(usize) -> usize, credit: impl Fn(usize) -> f64) -> Tallies {
        let rows = self.codes.iter().enumerate();
        Tallies::new(rows.map(|(index, &group)| (group, stratum(index), credit(index))))
    }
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
    let lead = |index: usize| hit(a, index) - hit(b, index);
    let tallies = design.tallies(|index| a.truth[index], lead);
    let uar_difference = tallies.score();

    let parts: Vec<f64> = tallies.groups.iter().map(|group| tallies.part(group)).collect();
    let as_large = map_jobs(SWAPS, |draw| {
        let mut rng = seeded(seed, (SWAPS + draw) as u64);
        let swapped: f64 = parts.iter().map(|&part| if rng.r#gen() { part } else { -part }).sum();
        usize::from(swapped.abs() >= uar_difference.abs() - 1e-12)
    });
    let p_value = (1 + as_large.iter().sum::<usize>()) as f64 / (1 + SWAPS) as f64;

    let disagreement = design.tallies(|index| a.truth[index], |index| lead(index).abs()).score();
    let among_rows = (disagreement - uar_difference.powi(2)) / tallies.trials_in_rows();
    let variance = tallies.variance().max(among_rows) * design.inflation(f64::INFINITY);
    let reach = design.t * variance.sqrt();
    let interval = Interval {
        low: (uar_difference - reach).max(-1.0),
        high: (uar_difference + reach).min(1.0),
    };
    Some(Comparison { uar_difference, interval, p_value })
}
