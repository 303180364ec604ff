//! Whether a score could have come from labels that mean nothing.

use std::collections::BTreeMap;

use learn_core::{Factor, FeatureTable, Grouping, map_jobs, seeded};
use rand::Rng;
use rand::seq::SliceRandom;
use serde::Serialize;

use crate::folds::held_out_score;
use crate::{Error, Method, Score, Splits, complete_labels};

/// The same evaluation, repeated with shuffled labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Permutations {
    /// The number of shuffles.
    pub count: usize,
    /// The mean score of the shuffles.
    #[serde(flatten, serialize_with = "Score::as_mean")]
    pub mean: Score,
    /// The chance of a score as high as the true one, if the labels meant nothing.
    pub p_value: f64,
}

/// Splits, fits and scores `count` more times, with the labels shuffled so that groups stay what
/// they are. If each subject has one class, whole subjects swap classes, and the same goes for the
/// sessions or files of one subject. Otherwise classes move only within a subject. Subjects always swap
/// their numbers, unless each has a model of their own.
pub fn permutation_test(
    table: &FeatureTable,
    splits: &Splits,
    method: &impl Method,
    true_score: f64,
    count: usize,
) -> Result<Permutations, Error> {
    learn_core::Error::require_count("the number of permutations", count, 100_000)?;
    let labels = complete_labels(table)?;
    let people = table.subject_factor().filter(|people| {
        table.numbers().is_some() && people.count() > 1 && !splits.cv().is_personal()
    });
    let (blocks, classes) = match people {
        // All of one person's numbers go to another, as if they were one class.
        Some(people) => (vec![members_of(&people)], people.groups),
        None => (blocks(table, splits, labels.codes()), labels.codes().to_vec()),
    };
    let score = |draw: usize| -> Result<f64, Error> {
        let donors = donors(&classes, &blocks, &mut seeded(splits.seed(), 1 + draw as u64));
        let table = table.clone().with_labels_of_rows(&donors)?;
        // Folds are dealt by class, so they are dealt afresh.
        let splits = Splits::new(&table, Some(splits.cv().clone()), splits.seed())?;
        held_out_score(&table, &splits, method)
    };
    let scores = map_jobs(count, score).into_iter().collect::<Result<Vec<f64>, _>>()?;
    let as_high = scores.iter().filter(|&&score| score >= true_score - 1e-12).count();
    Ok(Permutations {
        count,
        mean: Score { task: table.task(), value: scores.iter().sum::<f64>() / count as f64 },
        p_value: (1 + as_high) as f64 / (1 + count) as f64,
    })
}

/// Rows whose labels move together, and the other such units that they may swap with.
type Block = Vec<Vec<usize>>;

fn members_of(factor: &Factor) -> Block {
    let mut members = vec![Vec::new(); factor.count()];
    for (row, &group) in factor.groups.iter().enumerate() {
        members[group].push(row);
    }
    members
}

/// Labels swap between the groups of the coarsest factor whose groups mostly have one class. They
/// stay within a subject, unless those groups hold whole subjects.
fn blocks(table: &FeatureTable, splits: &Splits, labels: &[usize]) -> Vec<Block> {
    let subjects = Factor::new(Grouping::Subject, table.or_unknown(table.subjects()));
    let recordings = table.recording_factor();
    let mut factors = table.nested_factors();
    factors.retain(|factor| !matches!(factor.grouping, Grouping::Block | Grouping::Recording));
    if let Grouping::Column(_) = splits.held_out().grouping {
        factors.insert(0, splits.held_out().clone());
    }
    let mut factors = factors.into_iter().filter(|factor| {
        factor.count() < recordings.count() || factor.grouping == Grouping::Subject
    });
    let uniform = factors.find(|factor| factor.has_one_class_each(labels));
    let swaps_subjects = uniform.as_ref().is_some_and(|factor| factor.contains(&subjects));
    let mut blocks: BTreeMap<usize, BTreeMap<(usize, usize), Vec<usize>>> = BTreeMap::new();
    for (row, &subject) in subjects.groups.iter().enumerate() {
        let block = if swaps_subjects { 0 } else { subject };
        let unit = match &uniform {
            Some(factor) => (factor.groups[row], labels[row]),
            None => (recordings.groups[row], 0),
        };
        blocks.entry(block).or_default().entry(unit).or_default().push(row);
    }
    blocks.into_values().map(|units| units.into_values().collect()).collect()
}

/// For each row, the row whose label it takes.
fn donors(labels: &[usize], blocks: &[Block], rng: &mut impl Rng) -> Vec<usize> {
    let mut donors = Vec::from_iter(0..labels.len());
    for block in blocks {
        let has_one_class =
            |rows: &&Vec<usize>| rows.iter().all(|&row| labels[row] == labels[rows[0]]);
        let (uniform, varied): (Vec<_>, Vec<_>) = block.iter().partition(has_one_class);
        let mut others = uniform.clone();
        others.shuffle(rng);
        for (rows, other) in uniform.into_iter().zip(others) {
            for (position, &row) in rows.iter().enumerate() {
                donors[row] = other[position * other.len() / rows.len()];
            }
        }

        // Neighbouring windows are alike, so their labels are rotated, which keeps them in runs.
        for rows in varied {
            let shift = rng.gen_range(0..rows.len() as u32) as usize;
            for (position, &row) in rows.iter().enumerate() {
                donors[row] = rows[(position + shift) % rows.len()];
            }
        }
    }
    donors
}
