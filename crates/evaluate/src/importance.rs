//! Permutation importance: how far the held-out score falls when a feature is scrambled.

pub(crate) mod by_class;
mod electrodes;

use std::collections::BTreeMap;
use std::ops::Range;

use electrodes::Covariances;
use learn_core::{Categories, Error, FeatureTable, Predict, seeded};
use ndarray::{Array2, Axis};
use rand::Rng;
use serde::Serialize;

use crate::{Brief, Confusion, Score, Splits};

/// A wider table is measured in families of columns.
const MAX_GROUPS: usize = 48;
/// A larger covariance matrix is measured in runs of electrodes.
const MAX_ELECTRODES: usize = 64;
/// About this many test rows are used in all.
const MAX_ROWS: usize = 3000;

/// What a feature, or a family of them, contributes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Importance {
    /// The column, or what its family's names share.
    pub name: String,
    /// How far the held-out score falls when its values are taken from random other rows.
    #[serde(flatten, serialize_with = "Score::as_drop")]
    pub drop: Score,
}

/// One fold's part of the measurement: the true and predicted labels of some test rows. A class is its position.
#[derive(Debug)]
pub struct Scrambled {
    truth: Vec<f64>,
    predicted: Vec<f64>,
    /// For each group of columns, the predictions with that group scrambled.
    scrambled: Vec<Vec<f64>>,
}

/// What is scrambled together.
#[derive(Debug)]
struct Group {
    name: String,
    members: Members,
}

#[derive(Debug)]
enum Members {
    Columns(Vec<usize>),
    /// Some electrodes of the covariance matrix at this position among the table's.
    Electrodes {
        matrix: usize,
        electrodes: Range<usize>,
    },
}

/// Measures permutation importance, fold by fold.
#[derive(Debug)]
pub struct Permuter<'a> {
    table: &'a FeatureTable,
    matrices: Vec<Covariances>,
    groups: Vec<Group>,
    rows_per_fold: usize,
    seed: u64,
}

impl<'a> Permuter<'a> {
    /// Groups the table's columns: singly if they are few, else by the starts of their names. A
    /// covariance matrix is measured electrode by electrode.
    pub fn new(table: &'a FeatureTable, splits: &Splits) -> Self {
        let matrices = Covariances::all_in(table.columns(), table.values());
        let mut others = Vec::from_iter(table.columns().iter().enumerate());
        others.retain(|(column, _)| !matrices.iter().any(|matrix| matrix.columns.contains(column)));
        let mut groups = group_columns(&others);
        groups.extend(group_electrodes(&matrices));
        Self {
            table,
            matrices,
            groups,
            rows_per_fold: MAX_ROWS.div_ceil(splits.count().max(1)),
            seed: splits.seed(),
        }
    }

    /// Measures one fold's model on that fold's test rows.
    pub fn measure(&self, model: &impl Predict, test: &[usize]) -> Result<Scrambled, Error> {
        let all_values = self.table.values();
        let labels = self.table.labels().map(Categories::codes).unwrap_or_default();
        let labelled: Vec<usize> = test.iter().copied().filter(|&row| row < labels.len()).collect();
        // The first test row gives each fold a random stream of its own.
        let stream = labelled.first().copied().unwrap_or(0);
        let mut rng = seeded(self.seed, stream as u64);
        let sample_size = labelled.len().min(self.rows_per_fold);
        let picks = rand::seq::index::sample(&mut rng, labelled.len(), sample_size);
        let rows: Vec<usize> = picks.into_iter().map(|pick| labelled[pick]).collect();

        let values = all_values.select(Axis(0), &rows);
        let numbers = self.table.numbers();
        let truth = rows
            .iter()
            .map(|&row| numbers.map_or(labels[row] as f64, |numbers| numbers[row]))
            .collect();
        let predict = |rows: &Array2<f64>| match numbers {
            Some(_) => model.values(rows.view()),
            None => Ok(model.predict(rows.view())?.into_iter().map(|class| class as f64).collect()),
        };
        let predicted = predict(&values)?;
        let mut scrambled = Vec::new();
        for group in &self.groups {
            let donors = Vec::from_iter(rows.iter().map(|_| rng.gen_range(0..all_values.nrows())));
            let mut altered = values.clone();
            self.scramble(&group.members, &mut altered, &all_values.select(Axis(0), &donors));
            scrambled.push(predict(&altered)?);
        }
        Ok(Scrambled { truth, predicted, scrambled })
    }

    /// Gives each of `rows` what the same row of `donors` has for these `members`.
    fn scramble(&self, members: &Members, rows: &mut Array2<f64>, donors: &Array2<f64>) {
        match members {
            Members::Columns(columns) => {
                for (mut row, donor) in rows.rows_mut().into_iter().zip(donors.rows()) {
                    for &column in columns {
                        // A row keeps the modalities that it has, and gains none.
                        if !row[column].is_nan() && !donor[column].is_nan() {
                            row[column] = donor[column];
                        }
                    }
                }
            }
            Members::Electrodes { matrix, electrodes } => {
                for electrode in electrodes.clone() {
                    self.matrices[*matrix].scramble(electrode, rows, donors);
                }
            }
        }
    }

    /// Pools the folds, and puts the largest drop first. With no folds there is nothing to rank.
    pub fn rank(&self, folds: impl IntoIterator<Item = Scrambled>) -> Vec<Importance> {
        let folds: Vec<Scrambled> = folds.into_iter().collect();
        if folds.is_empty() {
            return Vec::new();
        }
        let intact = self.pooled_score(&folds, |fold| &fold.predicted);
        let mut ranked = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let scrambled = self
                .pooled_score(&folds, |fold| fold.scrambled.get(index).map_or(&[], Vec::as_slice));
            let drop = Score { task: self.table.task(), value: intact - scrambled };
            ranked.push(Importance { name: group.name.clone(), drop });
        }
        ranked.sort_by(|a, b| b.drop.value.total_cmp(&a.drop.value));
        ranked
    }

    /// The score over all folds of the predictions that `predictions` picks from each.
    fn pooled_score(&self, folds: &[Scrambled], predictions: impl Fn(&Scrambled) -> &[f64]) -> f64 {
        let classes = self.table.labels().map_or(0, |labels| labels.names().len());
        let mut pairs = Vec::new();
        for fold in folds {
            let truth = fold.truth.iter().copied();
            pairs.extend(truth.zip(predictions(fold).iter().copied()));
        }
        if self.table.numbers().is_some() {
            return Brief::of_numbers(pairs).score.value;
        }
        let pairs =
            pairs.into_iter().map(|(truth, predicted)| (truth as usize, predicted as usize));
        Confusion::tally(classes, pairs).map_or(0.0, |confusion| confusion.uar())
    }
}

/// A column's position in the table, and its name.
type Column<'a> = (usize, &'a String);

/// The finest grouping that has at most [`MAX_GROUPS`] groups, and does not put all columns in one.
fn group_columns(columns: &[Column<'_>]) -> Vec<Group> {
    const WHOLE_NAME: usize = usize::MAX;
    let allowed = columns.len().min(2)..=MAX_GROUPS;
    for parts in [WHOLE_NAME, 3, 2, 1] {
        let groups = group_by_prefix(columns, parts);
        if allowed.contains(&groups.len()) {
            return groups;
        }
    }
    group_by_position(columns)
}

/// Groups the names whose first `parts` parts agree. A part ends at a dot or an underscore.
fn group_by_prefix(columns: &[Column<'_>], parts: usize) -> Vec<Group> {
    let mut families: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for &(column, name) in columns {
        let family = match name.match_indices(['.', '_']).nth(parts - 1) {
            Some((separator, _)) => format!("{}*", &name[..=separator]),
            None => name.clone(),
        };
        families.entry(family).or_default().push(column);
    }
    let group = |(name, columns)| Group { name, members: Members::Columns(columns) };
    families.into_iter().map(group).collect()
}

/// Groups runs of neighbouring columns.
fn group_by_position(columns: &[Column<'_>]) -> Vec<Group> {
    let mut groups = Vec::new();
    for run in columns.chunks(columns.len().div_ceil(MAX_GROUPS)) {
        let name = format!("{} to {}", run[0].1, run[run.len() - 1].1);
        let members = Members::Columns(run.iter().map(|&(column, _)| column).collect());
        groups.push(Group { name, members });
    }
    groups
}

/// A group for each electrode of each matrix, or for runs of them if they are too many.
fn group_electrodes(matrices: &[Covariances]) -> Vec<Group> {
    let mut groups = Vec::new();
    for (matrix, Covariances { electrodes: names, .. }) in matrices.iter().enumerate() {
        let run_length = names.len().div_ceil(MAX_ELECTRODES);
        for start in (0..names.len()).step_by(run_length) {
            let end = names.len().min(start + run_length);
            let mut name = format!("{}*", names[start]);
            if end > start + 1 {
                name += &format!(" to {}*", names[end - 1]);
            }
            let members = Members::Electrodes { matrix, electrodes: start..end };
            groups.push(Group { name, members });
        }
    }
    groups
}
