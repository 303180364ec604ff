//! What each feature contributes, by taking its information away from held-out rows.

use learn_core::{Error, FeatureTable, Predict, seeded};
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

/// One fold's part of the measurement: for each row its truth, its prediction, and then its
/// prediction with each group scrambled.
pub struct Measured(Vec<Vec<usize>>);

/// Measures permutation importance, fold by fold.
pub struct Permuter<'a> {
    table: &'a FeatureTable,
    groups: Vec<(String, Vec<usize>)>,
    rows_per_fold: usize,
    seed: u64,
}

impl<'a> Permuter<'a> {
    /// Groups the table's columns: singly if they are few, else by the starts of their names.
    pub fn new(table: &'a FeatureTable, splits: &Splits) -> Self {
        let columns = table.columns();
        let by_prefix = |parts: usize| {
            let mut groups = std::collections::BTreeMap::<String, Vec<usize>>::new();
            for (index, name) in columns.iter().enumerate() {
                let shared = name
                    .match_indices(['.', '_'])
                    .nth(parts - 1)
                    .map(|(at, _)| format!("{}*", &name[..=at]));
                groups.entry(shared.unwrap_or(name.clone())).or_default().push(index);
            }
            Some(Vec::from_iter(groups))
                .filter(|groups| (columns.len().min(2)..=MAX_GROUPS).contains(&groups.len()))
        };
        let in_runs = || {
            let all: Vec<usize> = (0..columns.len()).collect();
            let run = |run: &[usize]| {
                (format!("{} to {}", columns[run[0]], columns[run[run.len() - 1]]), run.to_vec())
            };
            all.chunks(columns.len().div_ceil(MAX_GROUPS)).map(run).collect()
        };
        let groups = [usize::MAX, 3, 2, 1].into_iter().find_map(by_prefix).unwrap_or_else(in_runs);
        Self {
            table,
            groups,
            rows_per_fold: MAX_ROWS.div_ceil(splits.count().max(1)),
            seed: splits.seed(),
        }
    }

    /// Measures one fold's model on that fold's test rows.
    pub fn measure(&self, model: &impl Predict, test: &[usize]) -> Result<Measured, Error> {
        let (all, labels) =
            (self.table.values(), self.table.labels().map_or(&[][..], |l| l.codes()));
        let rows: Vec<usize> = test.iter().copied().filter(|&row| row < labels.len()).collect();
        let mut rng = seeded(self.seed, rows.first().copied().unwrap_or(0) as u64);
        let picks =
            rand::seq::index::sample(&mut rng, rows.len(), rows.len().min(self.rows_per_fold));
        let rows: Vec<usize> = picks.into_iter().map(|pick| rows[pick]).collect();
        let values = all.select(Axis(0), &rows);
        let mut outcomes =
            vec![rows.iter().map(|&row| labels[row]).collect(), model.predict(values.view())?];
        for (_, columns) in &self.groups {
            let mut scrambled = values.clone();
            for mut row in scrambled.rows_mut() {
                let donor = all.row(rng.gen_range(0..all.nrows()));
                columns.iter().for_each(|&column| row[column] = donor[column]);
            }
            outcomes.push(model.predict(scrambled.view())?);
        }
        Ok(Measured(outcomes))
    }

    /// Pools the folds, and puts the largest drop first. With no folds there is nothing to rank.
    pub fn rank(&self, folds: impl IntoIterator<Item = Measured>) -> Vec<Importance> {
        let folds: Vec<Measured> = folds.into_iter().collect();
        let classes = self.table.labels().map_or(0, |labels| labels.names().len());
        let uar = |index: usize| {
            let pairs = folds.iter().flat_map(|Measured(o)| {
                o[0].iter().copied().zip(o.get(index).into_iter().flatten().copied())
            });
            Confusion::tally(classes, pairs).map_or(0.0, |confusion| confusion.uar())
        };
        let groups = self.groups.iter().zip(2..).filter(|_| !folds.is_empty());
        let mut ranked: Vec<_> = groups
            .map(|((name, _), i)| Importance { name: name.clone(), uar_drop: uar(1) - uar(i) })
            .collect();
        ranked.sort_by(|a, b| b.uar_drop.total_cmp(&a.uar_drop));
        ranked
    }
}
