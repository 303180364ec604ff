use learn_core::{ClassWeights, Error, Fit, Predict, Training, halt, map_jobs, matrix, seeded};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis};
use rand::Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::tree::{Limits, Ranked};
use crate::{Contrast, Explain, TreeModel};

/// Rows that pass through one tree while it is in cache.
const BLOCK: usize = 512;

/// A random forest: trees grown on bootstrap samples, each split from a random few columns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// The number of trees.
    pub trees: usize,
    /// The columns tried at each split. If unset, the square root of their number, or all of
    /// them if the labels are numbers.
    pub columns: Option<usize>,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// Whether they are extremely randomised trees, each of which sees all rows and tries a column at
    /// one random threshold. Their borders are smoother.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub extra: bool,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Forest {
    fn default() -> Self {
        Self {
            trees: 100,
            columns: None,
            max_depth: None,
            min_leaf: 1,
            extra: false,
            class_weights: ClassWeights::Equal,
        }
    }
}

/// A fitted [`Forest`]. Its probabilities are the mean of its trees'.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ForestModel {
    trees: Vec<TreeModel>,
}

impl Fit for Forest {
    type Fitted = ForestModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("trees", self.trees, 10_000)?;
        Limits::check(self.max_depth, self.min_leaf)?;
        Error::require(self.columns != Some(0), "columns", 0, "at least 1")?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<ForestModel, Error> {
        self.check()?;
        let (rows, columns) = training.values().dim();
        let usual = if training.numbers().is_some() { columns } else { columns.isqrt() };
        let columns_per_split = self.columns.unwrap_or(usual);
        let mut limits = Limits::new(self.max_depth, self.min_leaf, columns_per_split);
        limits.has_random_thresholds = self.extra;
        let ranked = Ranked::new(training)?;
        let weights = training.row_weights(&self.class_weights)?;
        let grow = |tree: usize| {
            halt::check()?;
            let mut rng = seeded(training.seed(), tree as u64);
            if self.extra {
                return Ok(ranked.grow(&weights, limits, &mut rng));
            }
            // A row that the bootstrap draws twice has twice its weight.
            let mut sample_weights = vec![0.0; rows];
            for _ in 0..rows {
                let row = rng.gen_range(0..rows);
                sample_weights[row] += weights[row];
            }
            Ok(ranked.grow(&sample_weights, limits, &mut rng))
        };
        Ok(ForestModel {
            trees: map_jobs(self.trees, grow).into_iter().collect::<Result<_, Error>>()?,
        })
    }
}

impl Explain for ForestModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        Error::intact(!self.trees.is_empty(), "trees")?;
        let mut effects = Array1::zeros(contrast.row.len());
        for tree in &self.trees {
            tree.add_effects(contrast, &mut effects)?;
        }
        Ok(effects / self.trees.len() as f64)
    }

    fn is_exact(&self) -> bool {
        true
    }
}

impl Predict for ForestModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let first = self.trees.first().ok_or(Error::Damaged("trees"))?;
        for tree in &self.trees {
            let same_shape = tree.columns == first.columns && tree.classes == first.classes;
            Error::intact(same_shape, "trees")?;
            tree.validate()?;
        }
        matrix::check(rows, first.columns)?;
        let mut sums = Array2::zeros((rows.nrows(), first.classes));
        let row_blocks = rows.axis_chunks_iter(Axis(0), BLOCK);
        let sum_blocks = sums.axis_chunks_iter_mut(Axis(0), BLOCK);
        let blocks: Vec<_> = row_blocks.zip(sum_blocks).collect();
        blocks.into_par_iter().for_each(|(rows, sums)| self.add_shares(rows, sums));
        Ok(sums / self.trees.len() as f64)
    }
}

impl ForestModel {
    /// Adds every tree's class shares for each of `rows` to that row of `sums`.
    fn add_shares(&self, rows: ArrayView2<'_, f64>, mut sums: ArrayViewMut2<'_, f64>) {
        for tree in &self.trees {
            for (row, mut sums) in rows.rows().into_iter().zip(sums.rows_mut()) {
                for &(class, share) in tree.shares(row) {
                    sums[class] += share;
                }
            }
        }
    }
}
