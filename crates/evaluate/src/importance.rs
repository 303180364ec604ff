//! Permutation importance: how far the held-out score falls when a feature is scrambled.

use std::collections::BTreeMap;

use learn_core::{Categories, Error, FeatureTable, Predict, seeded};
use ndarray::Axis;
use rand::Rng;
use serde::Serialize;

use crate::{Confusion, Splits};

/// A wider table is measured in families of columns.
const MAX_GROUPS: usize = 48;
/// About this many test rows are used in all.
const MAX_ROWS: usize = 3000;

/// What a feature, or a family of them, contributes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Importance {
    /// The column, or what its family's names share.
    pub name: String,
    /// How far the held-out UAR falls when its values are taken from random other rows.
    pub uar_drop: f64,
}

/// One fold's part of the measurement: the true and predicted classes of some test rows.
#[derive(Debug)]
pub struct Scrambled {
    truth: Vec<usize>,
    predicted: Vec<usize>,
    /// For each group of columns, the predictions with that group scrambled.
    scrambled: Vec<Vec<usize>>,
}

/// Columns that are scrambled together.
#[derive(Debug)]
struct Group {
    name: String,
    columns: Vec<usize>,
}

/// Measures permutation importance, fold by fold.
#[derive(Debug)]
pub struct Permuter<'a> {
    table: &'a FeatureTable,
    groups: Vec<Group>,
    rows_per_fold: usize,
    seed: u64,
}

impl<'a> Permuter<'a> {
    /// Groups the table's columns: singly if they are few, else by the starts of their names.
    pub fn new(table: &'a FeatureTable, splits: &Splits) -> Self {
        Self {
            table,
            groups: group_columns(table.columns()),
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
        let truth = rows.iter().map(|&row| labels[row]).collect();
        let predicted = model.predict(values.view())?;
        let mut scrambled = Vec::new();
        for group in &self.groups {
            let mut altered = values.clone();
            for mut row in altered.rows_mut() {
                let donor = all_values.row(rng.gen_range(0..all_values.nrows()));
                for &column in &group.columns {
                    // A row keeps the modalities that it has, and gains none.
                    if !row[column].is_nan() && !donor[column].is_nan() {
                        row[column] = donor[column];
                    }
                }
            }
            scrambled.push(model.predict(altered.view())?);
        }
        Ok(Scrambled { truth, predicted, scrambled })
    }

    /// Pools the folds, and puts the largest drop first. With no folds there is nothing to rank.
    pub fn rank(&self, folds: impl IntoIterator<Item = Scrambled>) -> Vec<Importance> {
        let folds: Vec<Scrambled> = folds.into_iter().collect();
        if folds.is_empty() {
            return Vec::new();
        }
        let intact_uar = self.pooled_uar(&folds, |fold| &fold.predicted);
        let mut ranked = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let scrambled_uar = self
                .pooled_uar(&folds, |fold| fold.scrambled.get(index).map_or(&[], Vec::as_slice));
            let uar_drop = intact_uar - scrambled_uar;
            ranked.push(Importance { name: group.name.clone(), uar_drop });
        }
        ranked.sort_by(|a, b| b.uar_drop.total_cmp(&a.uar_drop));
        ranked
    }

    /// The UAR over all folds of the predictions that `predictions` picks from each.
    fn pooled_uar(&self, folds: &[Scrambled], predictions: impl Fn(&Scrambled) -> &[usize]) -> f64 {
        let classes = self.table.labels().map_or(0, |labels| labels.names().len());
        let mut pairs = Vec::new();
        for fold in folds {
            let truth = fold.truth.iter().copied();
            pairs.extend(truth.zip(predictions(fold).iter().copied()));
        }
        Confusion::tally(classes, pairs).map_or(0.0, |confusion| confusion.uar())
    }
}

/// The finest grouping that has at most [`MAX_GROUPS`] groups, and does not put all columns in one.
fn group_columns(names: &[String]) -> Vec<Group> {
    const WHOLE_NAME: usize = usize::MAX;
    let allowed = names.len().min(2)..=MAX_GROUPS;
    for parts in [WHOLE_NAME, 3, 2, 1] {
        let groups = group_by_prefix(names, parts);
        if allowed.contains(&groups.len()) {
            return groups;
        }
    }
    group_by_position(names)
}

/// Groups the names whose first `parts` parts agree. A part ends at a dot or an underscore.
fn group_by_prefix(names: &[String], parts: usize) -> Vec<Group> {
    let mut families: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (column, name) in names.iter().enumerate() {
        let family = match name.match_indices(['.', '_']).nth(parts - 1) {
            Some((separator, _)) => format!("{}*", &name[..=separator]),
            None => name.clone(),
        };
        families.entry(family).or_default().push(column);
    }
    families.into_iter().map(|(name, columns)| Group { name, columns }).collect()
}

/// Groups runs of neighbouring columns.
fn group_by_position(names: &[String]) -> Vec<Group> {
    let run_length = names.len().div_ceil(MAX_GROUPS);
    let mut groups = Vec::new();
    for start in (0..names.len()).step_by(run_length) {
        let end = names.len().min(start + run_length);
        let name = format!("{} to {}", names[start], names[end - 1]);
        groups.push(Group { name, columns: (start..end).collect() });
    }
    groups
}
