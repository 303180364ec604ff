//! Labels that can be told without looking at the signal.

use std::collections::BTreeMap;

use learn_core::{Code, FeatureTable, map_jobs, matrix, seeded};
use rand::seq::SliceRandom;

use super::percent;
use crate::Finding;

const MAX_ROWS: usize = 5000;
const PERMUTATIONS: usize = 199;
/// A shortcut is reported when it covers this share of the way from chance to a perfect score.
const LEAST_GAIN: f64 = 0.3;

/// Something that should not give a row's class away.
#[derive(Debug, Clone, Copy)]
pub(super) enum Probe<'a> {
    /// Who was recorded.
    Subject,
    /// Each row's recording's length in seconds.
    Duration(&'a [f64]),
    /// Each row's recording's own sample rate.
    Rate(&'a [f64]),
}

/// Scores a guess from `probe` alone, leaving out each row in turn.
pub(super) fn shortcut(table: &FeatureTable, probe: Probe<'_>, seed: u64) -> Option<Finding> {
    let labels = table.labels().filter(|labels| labels.names().len() > 1)?;
    let classes = labels.names().len();
    let (code, what, advice, bins) = match probe {
        Probe::Subject => (
            Code::LabelFromSubject,
            "subject",
            "A model can score by recognising people. Trust only scores with subjects held out, and \
             remember that the number of subjects, not of rows, is your sample size.",
            table.subjects()?.codes().to_vec(),
        ),
        Probe::Duration(seconds) => (
            Code::LabelFromDuration,
            "recording's duration",
            "Many features change with length, so a model can score without learning the signal. \
             Cut the recordings to one length, unless length is what you mean to study.",
            binned(seconds, (seconds.len() / 5).clamp(2, 4 * classes)),
        ),
        Probe::Rate(rates) => (
            Code::LabelFromRate,
            "file's sample rate",
            "The classes were probably recorded on different equipment, whose mark survives \
             resampling. Record every class on each device.",
            binned(rates, rates.len()),
        ),
    };
    let mut rows: Vec<(usize, usize)> =
        bins.into_iter().zip(labels.codes().iter().copied()).collect();
    rows.shuffle(&mut seeded(seed, 0));
    rows.truncate(MAX_ROWS);
    let (bins, truth): (Vec<usize>, Vec<usize>) = rows.into_iter().unzip();

    let uar = leave_one_out(&bins, &truth, classes);
    let chance = 1.0 / classes as f64;
    let matched_by_luck = |draw: usize| {
        let mut shuffled = truth.clone();
        shuffled.shuffle(&mut seeded(seed, 1 + draw as u64));
        leave_one_out(&bins, &shuffled, classes) >= uar
    };
    let clear = uar - chance >= LEAST_GAIN * (1.0 - chance)
        && map_jobs(PERMUTATIONS, matched_by_luck).into_iter().filter(|&matched| matched).count()
            <= 1;
    let message = format!(
        "The {what} alone predicts the label: UAR {}, where chance is {}. {advice}",
        percent(uar),
        percent(chance)
    );
    clear.then_some(Finding::new(code, message))
}

/// Each value's bin among `count` of about equal size. Equal values share a bin.
fn binned(values: &[f64], count: usize) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    values.iter().map(|&x| sorted.partition_point(|&y| y < x) * count / values.len()).collect()
}

/// The UAR of naming, for each row, the class that has the largest share of its other rows in that bin.
fn leave_one_out(bins: &[usize], truth: &[usize], classes: usize) -> f64 {
    let mut totals = vec![0.0; classes];
    let mut hits = vec![0.0; classes];
    let mut counts: BTreeMap<usize, BTreeMap<usize, f64>> = BTreeMap::new();
    for (&bin, &class) in bins.iter().zip(truth) {
        *counts.entry(bin).or_default().entry(class).or_default() += 1.0;
        totals[class] += 1.0;
    }
    for bin in counts.values() {
        for (place, (&class, &rows)) in bin.iter().enumerate().filter(|(_, (_, rows))| **rows > 1.0)
        {
            let shares =
                bin.iter().map(|(&other, rows)| (rows - f64::from(other == class)) / totals[other]);
            hits[class] += if matrix::argmax(shares) == place { rows } else { 0.0 };
        }
    }
    hits.iter().zip(totals).map(|(hits, total)| hits / f64::max(total, 1.0)).sum::<f64>()
        / classes as f64
}
