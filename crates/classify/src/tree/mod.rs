//! A decision tree, stored flat.

mod grow;
mod targets;

pub(crate) use grow::{Limits, Ranked};
use learn_core::{ClassWeights, Error, Fit, Predict, Training, matrix, seeded};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
pub(crate) use targets::Targets;

use crate::effects::{Visit, add_tree_effects};
use crate::{Contrast, Explain};

/// Rules deeper than this are indented no further.
const MAX_INDENT: usize = 64;

/// A CART decision tree, split by Gini impurity, or by squared error if the labels are numbers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// The most splits on the way to a leaf. If unset, it grows until its leaves are pure.
    pub max_depth: Option<usize>,
    /// The fewest rows in a leaf.
    pub min_leaf: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for Tree {
    fn default() -> Self {
        Self { max_depth: None, min_leaf: 1, class_weights: ClassWeights::Equal }
    }
}

impl Fit for Tree {
    type Fitted = TreeModel;

    fn check(&self) -> Result<(), Error> {
        Limits::check(self.max_depth, self.min_leaf)?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<TreeModel, Error> {
        self.check()?;
        let limits = Limits::new(self.max_depth, self.min_leaf, training.values().ncols());
        let weights = training.row_weights(&self.class_weights)?;
        let ranked = Ranked::new(training)?;
        let mut rng = seeded(training.seed(), 0);
        Ok(ranked.grow(&weights, limits, &mut rng))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Node {
    /// A column, a threshold, and the index of the left child, which takes values up to the
    /// threshold. The right child is the node after it.
    Split(usize, f64, usize),
    /// The classes present, each with its share. Of numbers, it is 0 with their mean.
    Leaf(Box<[(usize, f64)]>),
}

impl Node {
    /// Holds the place of a node that is yet to be grown.
    pub(crate) fn placeholder() -> Self {
        Self::Leaf(Box::default())
    }
}

/// A fitted tree.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TreeModel {
    pub(crate) columns: usize,
    pub(crate) classes: usize,
    /// The root is first, and children follow their parents.
    pub(crate) nodes: Vec<Node>,
}

impl TreeModel {
    /// Checks what [`shares`](Self::shares) relies on.
    pub(crate) fn validate(&self) -> Result<(), Error> {
        let valid = |(index, node): (usize, &Node)| match node {
            &Node::Split(column, _, left) => {
                column < self.columns && index < left && left < self.nodes.len() - 1
            }
            Node::Leaf(shares) => shares.iter().all(|&(class, _)| class < self.classes),
        };
        let sized = !self.nodes.is_empty() && self.classes <= Training::MAX_CLASSES;
        Error::intact(sized && self.nodes.iter().enumerate().all(valid), "nodes")
    }

    /// The class shares of the leaf that `row` falls in.
    pub(crate) fn shares(&self, row: ArrayView1<'_, f64>) -> &[(usize, f64)] {
        let mut index = 0;
        loop {
            match &self.nodes[index] {
                &Node::Split(column, threshold, left) => {
                    index = left + usize::from(row[column] > threshold)
                }
                Node::Leaf(shares) => return shares,
            }
        }
    }

    /// The tree as nested `if` and `else` lines, given the names of its columns and classes. A tree of
    /// numbers has no classes.
    pub fn rules(&self, columns: &[String], classes: &[String]) -> Result<String, Error> {
        Error::same_size("column names", self.columns, columns.len())?;
        self.rules_with(classes, |column, threshold| {
            Ok(format!("{} <= {:?}", columns[column], threshold as f32))
        })
    }

    /// Like [`rules`](Self::rules), but `condition` words each test that a column is at most a threshold.
    pub fn rules_with(
        &self,
        classes: &[String],
        mut condition: impl FnMut(usize, f64) -> Result<String, Error>,
    ) -> Result<String, Error> {
        self.validate()?;
        Error::same_size("class names", self.classes, classes.len().max(1))?;
        let mut text = String::new();
        // Each entry is a node, its depth, and the `if` or `else` line that leads to it.
        let mut pending: Vec<(usize, usize, Option<String>)> = vec![(0, 0, None)];
        // The count bounds the work even if a damaged model's nodes share children.
        for _ in 0..self.nodes.len() {
            let Some((index, depth, lead)) = pending.pop() else { break };
            if let Some(lead) = lead {
                text += &indented(depth - 1, &lead);
            }
            match &self.nodes[index] {
                &Node::Split(column, threshold, left) => {
                    pending.push((left + 1, depth + 1, Some("else:".into())));
                    let lead = format!("if {}:", condition(column, threshold)?);
                    pending.push((left, depth + 1, Some(lead)));
                }
                Node::Leaf(shares) => {
                    let largest = matrix::argmax(shares.iter().map(|&(_, share)| share));
                    if let Some(&(class, share)) = shares.get(largest) {
                        let verdict = match classes.get(class) {
                            Some(name) => format!("{name} ({:.0}%)", 100.0 * share),
                            None => format!("{:?}", share as f32),
                        };
                        text += &indented(depth, &verdict);
                    }
                }
            }
        }
        Ok(text)
    }
}

fn indented(depth: usize, line: &str) -> String {
    let indent = "  ".repeat(depth.min(MAX_INDENT));
    format!("{indent}{line}\n")
}

impl TreeModel {
    /// Adds each column's effect on the difference of the two classes' shares to `effects`.
    pub(crate) fn add_effects(
        &self,
        contrast: Contrast<'_>,
        effects: &mut Array1<f64>,
    ) -> Result<(), Error> {
        contrast.check(self.columns, self.classes)?;
        let sign = |class: usize| contrast.sign(class, self.classes);
        let visit = |node: &Node| match node {
            &Node::Split(column, threshold, left) => Visit::Split(column, threshold, left),
            Node::Leaf(shares) => {
                Visit::Leaf(shares.iter().map(|&(class, share)| sign(class) * share).sum())
            }
        };
        add_tree_effects(&self.nodes, visit, contrast, effects)
    }
}

impl Explain for TreeModel {
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        let mut effects = Array1::zeros(contrast.row.len());
        self.add_effects(contrast, &mut effects)?;
        Ok(effects)
    }

    fn is_exact(&self) -> bool {
        true
    }
}

impl Predict for TreeModel {
    fn probabilities(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.validate()?;
        matrix::check(rows, self.columns)?;
        let mut probabilities = Array2::zeros((rows.nrows(), self.classes));
        for (row, mut out) in rows.rows().into_iter().zip(probabilities.rows_mut()) {
            for &(class, share) in self.shares(row) {
                out[class] = share;
            }
        }
        Ok(probabilities)
    }
}
