use learn_core::{ClassWeights, Error, Fit, Predict, Training, map_jobs, matrix, seeded};
use ndarray::{Array2, ArrayView2, Axis};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::TreeModel;
use crate::tree::{Limits, Ranked};

/// Rows that pass through one tree while it is in cache.
const BLOCK: usize = 1024;

/// A random forest: trees grown on bootstrap samples, each split from a random few columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// The number of trees.
    pub trees: usize,
    /// The columns tried at each split. If unset, the square root of their number.
    pub columns: Option<usize>,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Forest {
    fn default() -> Self {
        let class_weights = ClassWeights::Equal;
        Self { trees: 100, columns: None, max_depth: None, min_leaf: 1, class_weights }
    }
}

/// A fitted [`Forest`]. Its probabilities are the mean of its trees'.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ForestModel {
    trees: Vec<TreeModel>,
}

impl Fit for Forest {
    type Fitted = ForestModel;

    fn fit(&self, training: &Training) -> Result<ForestModel, Error> {
        Error::require_count("trees", self.trees, 10_000)?;
        let (rows, columns) = training.values().dim();
        let limits =
            Limits::new(self.max_depth, self.min_leaf, self.columns.unwrap_or(columns.isqrt()))?;
        let (ranked, weights) =
            (Ranked::new(training)?, training.row_weights(&self.class_weights)?);
        let grow = |tree: usize| {
            let mut rng = seeded(training.seed(), tree as u64);
            let mut drawn = vec![0.0; rows];
            (0..rows).map(|_| rng.gen_range(0..rows)).for_each(|row| drawn[row] += weights[row]);
            ranked.grow(&drawn, limits, &mut rng)
        };
        Ok(ForestModel { trees: map_jobs(self.trees, grow) })
    }
}

impl Predict for ForestModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let first = self.trees.first().ok_or(Error::Damaged("trees"))?;
        for tree in &self.trees {
            Error::intact((tree.columns, tree.classes) == (first.columns, first.classes), "trees")?;
            tree.validate()?;
        }
        matrix::check(rows, first.columns)?;
        let mut sums = Array2::zeros((rows.nrows(), first.classes));
        let blocks =
            rows.axis_chunks_iter(Axis(0), BLOCK).zip(sums.axis_chunks_iter_mut(Axis(0), BLOCK));
        blocks.collect::<Vec<_>>().into_par_iter().for_each(|(rows, mut sums)| {
            for tree in &self.trees {
                for (row, mut sums) in rows.rows().into_iter().zip(sums.rows_mut()) {
                    tree.shares(row).iter().for_each(|&(class, share)| sums[class] += share);
                }
            }
        });
        Ok(sums / self.trees.len() as f64)
    }
}
