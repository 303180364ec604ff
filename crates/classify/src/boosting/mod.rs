//! Gradient-boosted trees, grown on histograms.

mod bins;
mod grow;
mod histogram;

use bins::{Binned, MAX_BINS};
use grow::{Derivatives, Grower};
use learn_core::{ClassWeights, Error, Fit, Predict, Training, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, aview1, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::effects::{Visit, add_tree_effects};
use crate::tree::Limits;
use crate::{Contrast, Explain};

/// Histograms count rows in single precision, which is exact up to this.
const MAX_ROWS: usize = 1 << 24;
/// With more rows than this, a tenth of the groups is set aside to tell when to stop.
const STOPS_EARLY_OVER: usize = 10_000;
/// Boosting stops after this many rounds that did not lower the held-out rows' loss.
const PATIENCE: usize = 10;
/// Rows that go through all the trees together, while they are in the processor's cache.
const BLOCK: usize = 256;
/// The share that a class with no rows starts from.
const LEAST_SHARE: f64 = 1e-12;

/// Small trees, each of which corrects the scores of those before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Boosting {
    /// The most rounds. Each grows a tree for every class, or one tree for two classes or for numbers.
    pub rounds: usize,
    /// The share of each tree's correction that is taken.
    pub learning_rate: f64,
    /// The most leaves of a tree.
    pub leaves: usize,
    /// The most splits on the way to a leaf.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf. If the rows are few, it is lowered to a quarter of a class.
    pub min_leaf: usize,
    /// The penalty on the square of a leaf's value.
    pub l2: f64,
    /// The share of the columns, drawn at random, that each tree may use.
    pub column_share: f64,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Boosting {
    fn default() -> Self {
        Self {
            rounds: 100,
            learning_rate: 0.1,
            leaves: 31,
            max_depth: None,
            min_leaf: 20,
            l2: 0.0,
            column_share: 1.0,
            class_weights: ClassWeights::Equal,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Node {
    /// A column, a threshold, and the index of the left child, which takes values up to the
    /// threshold. The right child is the node after it.
    Split(usize, f64, usize),
    /// What is added to the score.
    Leaf(f64),
}

/// Adds each tree's value for each of the `rows` to that row's score.
fn add_trees(trees: &[Vec<Node>], rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
    scores.par_chunks_mut(BLOCK).enumerate().for_each(|(block, scores)| {
        let rows = rows.slice(s![block * BLOCK..block * BLOCK + scores.len(), ..]);
        for nodes in trees {
            for (score, row) in scores.iter_mut().zip(rows.rows()) {
                *score += value_for(nodes, row);
            }
        }
    });
}

fn value_for(nodes: &[Node], row: ArrayView1<'_, f64>) -> f64 {
    let mut index = 0;
    loop {
        match nodes[index] {
            Node::Split(column, threshold, left) => {
                index = left + usize::from(row[column] > threshold)
            }
            Node::Leaf(value) => return value,
        }
    }
}

/// A fitted [`Boosting`]. A class's score is its start plus the value of each of its trees.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BoostingModel {
    columns: usize,
    /// Whether its only score is a number, and no class's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    gives_number: bool,
    classes: Vec<ClassScore>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ClassScore {
    start: f64,
    trees: Vec<Vec<Node>>,
}

/// Some rows, and their scores so far.
struct Scored<'a> {
    rows: &'a Training,
    weights: Vec<f64>,
    /// For each class, a score for each row.
    scores: Vec<Vec<f64>>,
}

impl<'a> Scored<'a> {
    fn new(rows: &'a Training, class_weights: &[f64], classes: &[ClassScore]) -> Self {
        let labels = rows.labels();
        Self {
            rows,
            weights: match rows.numbers() {
                Some(_) => vec![1.0; labels.len()],
                None => labels.iter().map(|&class| class_weights[class]).collect(),
            },
            scores: classes.iter().map(|class| vec![class.start; labels.len()]).collect(),
        }
    }

    fn outputs(&self) -> Array2<f64> {
        outputs_from(&self.scores, self.weights.len(), self.rows.numbers().is_some())
    }

    /// The squared error of numbers, or the weighted cross-entropy of classes.
    fn loss(&self) -> f64 {
        let outputs = self.outputs();
        if let Some(numbers) = self.rows.numbers() {
            return outputs
                .iter()
                .zip(numbers)
                .map(|(value, number)| (value - number).powi(2))
                .sum();
        }
        let rows = outputs.rows().into_iter().zip(self.rows.labels()).zip(&self.weights);
        rows.map(|((of_row, &class), weight)| -weight * of_row[class].max(LEAST_SHARE).ln()).sum()
    }

    fn add_latest_trees(&mut self, classes: &[ClassScore]) {
        for (scores, class) in self.scores.iter_mut().zip(classes) {
            let latest = &class.trees[class.trees.len().saturating_sub(1)..];
            add_trees(latest, self.rows.values(), scores);
        }
    }
}

/// The values or the probabilities of so many `rows`, given each class's `scores`.
fn outputs_from(scores: &[Vec<f64>], rows: usize, are_numbers: bool) -> Array2<f64> {
    let mut outputs = Array2::zeros((rows, scores.len()));
    let blocks = Vec::from_iter(outputs.axis_chunks_iter_mut(Axis(0), BLOCK).enumerate());
    blocks.into_par_iter().for_each(|(index, mut block)| {
        let span = index * BLOCK..index * BLOCK + block.nrows();
        for (mut column, scores) in block.columns_mut().into_iter().zip(scores) {
            column.assign(&aview1(&scores[span.clone()]));
        }
        if !are_numbers {
            for row in block.rows_mut() {
                matrix::softmax(row);
            }
        }
    });
    outputs
}

impl Fit for Boosting {
    type Fitted = BoostingModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("rounds", self.rounds, 10_000)?;
        let is_share = self.learning_rate > 0.0 && self.learning_rate <= 1.0;
        Error::require(is_share, "learning_rate", self.learning_rate, "above 0 and at most 1")?;
        let is_share = self.column_share > 0.0 && self.column_share <= 1.0;
        Error::require(is_share, "column_share", self.column_share, "above 0 and at most 1")?;
        Error::require((2..=256).contains(&self.leaves), "leaves", self.leaves, "from 2 to 256")?;
        Limits::check(self.max_depth, self.min_leaf)?;
        Error::require(self.l2 >= 0.0 && self.l2.is_finite(), "l2", self.l2, "0 or more")?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<BoostingModel, Error> {
        self.check()?;
        let class_weights = training.class_weights(&self.class_weights)?;
        let count = training.labels().len();
        Error::require_count("the number of rows for boosting", count, MAX_ROWS)?;
        // Otherwise a small table could not be split at all.
        let quarter_of_class = (count / training.outputs().max(2) / 4).max(1);
        let settings = Self { min_leaf: self.min_leaf.min(quarter_of_class), ..self.clone() };
        let Some((fitted, judged)) = divided_for_stopping(training)? else {
            return settings.boost(training, None, &class_weights);
        };
        settings.boost(&fitted, Some(&judged), &class_weights)
    }
}

/// Divides the rows into some to fit and some that tell when to stop. Gives `None` if the rows are
/// few, or if either part would lack a class.
fn divided_for_stopping(training: &Training) -> Result<Option<(Training, Training)>, Error> {
    let count = training.labels().len();
    if count <= STOPS_EARLY_OVER {
        return Ok(None);
    }
    let Some(fold) = training.folds(10).into_iter().find(|fold| fold.test.len() <= count / 5)
    else {
        return Ok(None);
    };
    let fitted = training.subset(&fold.train)?;
    let judged = training.subset(&fold.test)?;
    let lacks_class = fitted.class_counts().contains(&0) || judged.class_counts().contains(&0);
    if lacks_class {
        return Ok(None);
    }
    Ok(Some((fitted, judged)))
}

impl Boosting {
    fn boost(
        &self,
        rows: &Training,
        judged: Option<&Training>,
        weights: &[f64],
    ) -> Result<BoostingModel, Error> {
        let start = |(count, weight): (usize, &f64)| ClassScore {
            start: (count as f64 * weight / rows.labels().len() as f64).max(LEAST_SHARE).ln(),
            trees: Vec::new(),
        };
        let mut classes = match rows.numbers() {
            Some(numbers) => vec![ClassScore {
                start: numbers.iter().sum::<f64>() / numbers.len() as f64,
                trees: Vec::new(),
            }],
            None => Vec::from_iter(rows.class_counts().into_iter().zip(weights).map(start)),
        };
        let columns = Binned::columns(rows.values(), MAX_BINS - 1);
        let mut fitted = Scored::new(rows, weights, &classes);
        let mut judged = judged.map(|held_out| Scored::new(held_out, weights, &classes));
        let mut losses = Vec::new();
        for round in 0..self.rounds {
            learn_core::halt::check()?;
            // From within the pool, each of a tree's many small jobs costs no sleep and no waking.
            rayon::scope(|_| self.add_round(round, &columns, &mut fitted, &mut classes));
            let Some(judged) = &mut judged else { continue };
            judged.add_latest_trees(&classes);
            losses.push(judged.loss());
            let best_round = matrix::argmax(losses.iter().map(|loss| -loss));
            if round >= best_round + PATIENCE {
                break;
            }
        }
        Ok(BoostingModel {
            columns: columns.len(),
            gives_number: rows.numbers().is_some(),
            classes,
        })
    }

    fn add_round(
        &self,
        round: usize,
        columns: &[Binned],
        fitted: &mut Scored<'_>,
        classes: &mut [ClassScore],
    ) {
        let outputs = fitted.outputs();
        let Scored { rows, weights, scores } = fitted;
        // Of two scores only the difference counts, so the first stays as it is.
        let unchanged = usize::from(classes.len() == 2);
        let trees_before = round * classes.len();
        let jobs = classes.par_iter_mut().zip(scores).enumerate().skip(unchanged);
        jobs.for_each(|(class, (class_score, scores))| {
            let outputs = outputs.column(class);
            let numbers = rows.numbers();
            let labels = rows.labels();
            let of_row = |row: usize| {
                let output = outputs[row];
                match numbers {
                    Some(numbers) => Derivatives { slope: output - numbers[row], curvature: 1.0 },
                    None => Derivatives {
                        slope: weights[row] * (output - f64::from(labels[row] == class)),
                        curvature: weights[row] * output * (1.0 - output),
                    },
                }
            };
            let derivatives = Vec::from_iter((0..labels.len()).map(of_row));
            let count = (self.column_share * columns.len() as f64).ceil() as usize;
            let mut rng = learn_core::seeded(rows.seed(), (trees_before + class) as u64);
            let mut offered = rand::seq::index::sample(&mut rng, columns.len(), count).into_vec();
            offered.sort_unstable();
            class_score.trees.push(Grower::new(self, columns, &offered, &derivatives).grow(scores));
        });
    }
}

impl Explain for BoostingModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        contrast.check(self.columns, self.classes.len())?;
        let mut effects = Array1::zeros(self.columns);
        let signed = self.classes.iter().zip(contrast.signs(self.classes.len()));
        for (class, sign) in signed.filter(|&(_, sign)| sign != 0.0) {
            let visit = |node: &Node| match *node {
                Node::Split(column, threshold, left) => Visit::Split(column, threshold, left),
                Node::Leaf(value) => Visit::Leaf(sign * value),
            };
            for tree in &class.trees {
                add_tree_effects(tree, visit, contrast, &mut effects)?;
            }
        }
        Ok(effects)
    }

    fn is_exact(&self) -> bool {
        true
    }
}

impl Predict for BoostingModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let is_valid = |nodes: &Vec<Node>| {
            let leads_on = |(index, node): (usize, &Node)| match *node {
                Node::Split(column, _, left) => {
                    column < self.columns && index < left && left < nodes.len() - 1
                }
                Node::Leaf(_) => true,
            };
            !nodes.is_empty() && nodes.iter().enumerate().all(leads_on)
        };
        Error::intact(self.classes.iter().flat_map(|class| &class.trees).all(is_valid), "trees")?;
        matrix::check(rows, self.columns)?;
        let scores_of = |class: &ClassScore| {
            let mut scores = vec![class.start; rows.nrows()];
            add_trees(&class.trees, rows, &mut scores);
            scores
        };
        let scores: Vec<Vec<f64>> = self.classes.par_iter().map(scores_of).collect();
        Ok(outputs_from(&scores, rows.nrows(), self.gives_number))
    }
}
