//! How far a score might move with other subjects, by resampling whole ones.

use std::collections::BTreeMap;

use learn_core::{Code, FeatureTable, map_jobs, matrix, seeded};
use rand::Rng;
use serde::Serialize;

use crate::{Error, Evaluation, Finding, Predictions};

const RESAMPLES: usize = 2000;
/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// A 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Interval {
    /// Its lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// Bootstrap intervals for the headline scores.
///
/// They cover the draw of test subjects. They do not cover the draw of training data.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Intervals {
    /// What was resampled: `subjects`, or `recordings` if fewer than two subjects were tested.
    pub resampled: &'static str,
    /// How many of them there were.
    pub count: usize,
    /// For the UAR.
    pub uar: Interval,
    /// For the accuracy.
    pub accuracy: Interval,
}

/// One result against another on the same rows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    /// How far the first UAR is above the second.
    pub uar_difference: f64,
    /// That difference's interval.
    pub interval: Interval,
    /// The two-sided chance of a difference as large, if each subject's two results could as well
    /// have been swapped.
    pub p_value: f64,
}

/// Tells each of `others` how far it is behind `best`, which gains a finding that it was picked
/// from several. All must be of `table`, with one split.
pub fn compare_with_best<'a>(
    table: &FeatureTable,
    best: &mut Evaluation,
    others: impl IntoIterator<Item = &'a mut Evaluation>,
) -> Result<(), Error> {
    let mut count = 1;
    for other in others {
        other.behind_best = Some(compare(table, best, other)?);
        count += 1;
    }
    if count > 1 {
        let message = format!(
            "This is the best of {count} on the same folds, so some of its lead is luck and its \
             score is a little high. Report all of them, or let [search] choose within each fold."
        );
        best.findings.push(Finding::new(Code::BestOfSeveral, message));
    }
    Ok(())
}

/// For each subject, each of its classes with the number of rows and a sum of credit.
struct Tallies {
    what: &'static str,
    classes: usize,
    groups: Vec<Vec<(usize, [f64; 2])>>,
}

impl Tallies {
    /// `credit` is given the position of a row among the predictions.
    fn new(
        table: &FeatureTable,
        tested: &Predictions,
        credit: impl Fn(usize) -> f64,
    ) -> Option<Self> {
        let gather = |what, codes: &[usize]| {
            let mut groups: BTreeMap<usize, BTreeMap<usize, [f64; 2]>> = BTreeMap::new();
            for (index, (&row, &class)) in tested.rows.iter().zip(&tested.truth).enumerate() {
                let [rows, sum] =
                    groups.entry(*codes.get(row)?).or_default().entry(class).or_default();
                *rows += 1.0;
                *sum += credit(index);
            }
            let groups: Vec<_> = groups.into_values().map(Vec::from_iter).collect();
            (groups.len() > 1).then_some(Self {
                what,
                classes: tested.probabilities.ncols(),
                groups,
            })
        };
        let by_subject = table.subjects().and_then(|subjects| gather("subjects", subjects.codes()));
        by_subject.or_else(|| gather("recordings", &table.distinct_recordings()))
    }

    /// The mean credit by class and by row, for groups that are each given a sign.
    fn means(&self, picks: impl Iterator<Item = (usize, f64)>) -> [f64; 2] {
        let mut totals = vec![[0.0; 2]; self.classes];
        for (group, sign) in picks {
            for &(class, [rows, sum]) in &self.groups[group] {
                totals[class] = [totals[class][0] + rows, totals[class][1] + sign * sum];
            }
        }
        totals.retain(|&[rows, _]| rows > 0.0);
        let sum = |term: fn(&[f64; 2]) -> f64| totals.iter().map(term).sum::<f64>();
        [sum(|[rows, sum]| sum / rows) / totals.len() as f64, sum(|t| t[1]) / sum(|t| t[0])]
    }

    fn intervals(&self, seed: u64) -> [Interval; 2] {
        let count = self.groups.len();
        let draws = map_jobs(RESAMPLES, |draw| {
            let mut rng = seeded(seed, draw as u64);
            self.means((0..count).map(|_| (rng.gen_range(0..count as u32) as usize, 1.0)))
        });
        [0, 1].map(|score| {
            let mut values: Vec<f64> = draws.iter().map(|means| means[score]).collect();
            values.sort_by(f64::total_cmp);
            let tail = tail(count as f64);
            Interval {
                low: matrix::quantile(&values, tail),
                high: matrix::quantile(&values, 1.0 - tail),
            }
        })
    }
}

/// The share cut from each end. Plain percentiles are too narrow for a few subjects, so they are
/// widened to the reach of Student's t (Hesterberg's expanded percentile interval).
fn tail(count: f64) -> f64 {
    let freedom = count - 1.0;
    let t = Z
        + (Z.powi(3) + Z) / (4.0 * freedom)
        + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom * freedom);
    0.5 * libm::erfc(t * (count / freedom / 2.0).sqrt())
}

fn hit(predictions: &Predictions, index: usize) -> f64 {
    f64::from(predictions.truth[index] == predictions.predicted[index])
}

pub(crate) fn intervals(
    table: &FeatureTable,
    tested: &Predictions,
    seed: u64,
) -> Option<Intervals> {
    let tallies = Tallies::new(table, tested, |index| hit(tested, index))?;
    let [uar, accuracy] = tallies.intervals(seed);
    Some(Intervals { resampled: tallies.what, count: tallies.groups.len(), uar, accuracy })
}

/// Compares two evaluations of `table`'s rows, pairing them subject by subject.
pub fn compare(
    table: &FeatureTable,
    first: &Evaluation,
    second: &Evaluation,
) -> Result<Comparison, Error> {
    let [a, b] = [&first.predictions, &second.predictions];
    let same_rows = a.rows == b.rows && a.truth == b.truth;
    if !same_rows || first.cv != second.cv || first.seed != second.seed {
        return Err(Error::Unpaired);
    }
    let tallies = Tallies::new(table, a, |index| hit(a, index) - hit(b, index));
    let tallies = tallies.ok_or(Error::Unpaired)?;
    let groups = 0..tallies.groups.len();
    let [uar_difference, _] = tallies.means(groups.clone().map(|group| (group, 1.0)));
    let as_large = map_jobs(RESAMPLES, |draw| {
        let mut rng = seeded(first.seed, (RESAMPLES + draw) as u64);
        let [swapped, _] = tallies
            .means(groups.clone().map(|group| (group, if rng.r#gen() { 1.0 } else { -1.0 })));
        usize::from(swapped.abs() >= uar_difference.abs() - 1e-12)
    });
    let p_value = (1 + as_large.iter().sum::<usize>()) as f64 / (1 + RESAMPLES) as f64;
    Ok(Comparison { uar_difference, interval: tallies.intervals(first.seed)[0], p_value })
}
