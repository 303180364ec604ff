use learn_core::{ClassWeights, Error, Fit, Training};
use linfa::DatasetBase;
use linfa::traits::Fit as _;
use linfa_trees::{DecisionTree, TreeNode};
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::TreeModel;
use crate::tree::{Node, Targets};

/// A decision tree grown by `linfa-trees`, for comparison with results from that crate.
///
/// **It does not repeat exactly:** that crate breaks ties in hash order. It also never splits
/// values under 10⁻⁵ apart. Use [`Tree`](crate::Tree) unless you need this one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LinfaTree {
    /// The most splits on the way to a leaf, up to 256.
    pub max_depth: usize,
    /// How much each class's rows count.
    pub class_weights: ClassWeights,
}

impl Default for LinfaTree {
    fn default() -> Self {
        Self { max_depth: 32, class_weights: ClassWeights::Equal }
    }
}

impl Fit for LinfaTree {
    type Fitted = TreeModel;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("max_depth", self.max_depth, 256)?;
        self.class_weights.check()
    }

    fn fit(&self, training: &Training) -> Result<TreeModel, Error> {
        self.check()?;
        crate::check_has_classes(training, "linfa-tree")?;
        let weights = training.row_weights(&self.class_weights)?;
        // linfa's leaves must weigh at least 1, so the lightest row is given that weight.
        let lightest = weights.iter().copied().fold(f64::INFINITY, f64::min);
        let linfa_weights = weights.iter().map(|weight| (weight / lightest) as f32).collect();
        let targets = Array1::from(training.labels().to_vec());
        let dataset = DatasetBase::new(training.values(), targets).with_weights(linfa_weights);
        let settings = DecisionTree::params().max_depth(Some(self.max_depth));
        let grown = settings.fit(&dataset).map_err(|error: linfa::Error| Error::Solver {
            name: "linfa-trees",
            cause: error.to_string(),
        })?;
        Ok(convert(grown.root_node(), training, &weights))
    }
}

/// Copies linfa's tree. Its leaves hold no probabilities, so the training rows are sent down the
/// tree to find them.
fn convert(root: &TreeNode<f64, usize>, training: &Training, weights: &[f64]) -> TreeModel {
    let values = training.values();
    let all_rows: Vec<usize> = (0..values.nrows()).collect();
    let targets = Targets::of(training);
    let mut nodes = vec![Node::placeholder()];
    let mut pending = vec![(0, root, all_rows)];
    while let Some((index, node, rows)) = pending.pop() {
        let (column, threshold, _) = node.split();
        let (left_rows, right_rows): (Vec<_>, Vec<_>) =
            rows.iter().partition(|&&row| values[[row, column]] <= threshold);
        let divides_rows = !node.is_leaf() && !left_rows.is_empty() && !right_rows.is_empty();
        if divides_rows && let [Some(left), Some(right)] = node.children()[..] {
            let left_index = nodes.len();
            nodes[index] = Node::Split(column, threshold, left_index);
            nodes.extend([Node::placeholder(), Node::placeholder()]);
            pending.push((left_index, left, left_rows));
            pending.push((left_index + 1, right, right_rows));
        } else {
            nodes[index] = targets.leaf(&rows, weights);
        }
    }
    TreeModel { columns: values.ncols(), classes: training.classes().len(), nodes }
}
