use learn_core::{ClassWeights, Error, Fit, Training};
use linfa::DatasetBase;
use linfa::traits::Fit as _;
use linfa_trees::DecisionTree;
use ndarray::Array1;
use serde::{Deserialize, Serialize};

use crate::TreeModel;
use crate::tree::{Node, leaf};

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

    fn fit(&self, training: &Training) -> Result<TreeModel, Error> {
        Error::require_count("max_depth", self.max_depth, 256)?;
        let (values, labels, classes) =
            (training.values(), training.labels(), training.classes().len());
        let weights = training.row_weights(&self.class_weights)?;
        // Its least leaf is a weight of 1, so the lightest row is given that.
        let lightest = weights.iter().copied().fold(f64::INFINITY, f64::min);
        let dataset = DatasetBase::new(values, Array1::from(labels.to_vec()))
            .with_weights(weights.iter().map(|weight| (weight / lightest) as f32).collect());
        let grown: DecisionTree<f64, usize> = DecisionTree::params()
            .max_depth(Some(self.max_depth))
            .fit(&dataset)
            .map_err(|error: linfa::Error| Error::Solver {
                name: "linfa-trees",
                cause: error.to_string(),
            })?;

        // Its leaves hold no probabilities, so the training rows are sent down to find them.
        let mut nodes = vec![leaf(&[])];
        let mut pending = vec![(0, grown.root_node(), (0..labels.len()).collect::<Vec<_>>())];
        while let Some((index, node, rows)) = pending.pop() {
            let (column, threshold, _) = node.split();
            let (low, high): (Vec<_>, Vec<_>) =
                rows.iter().partition(|&&row| values[[row, column]] <= threshold);
            match node.children()[..] {
                [Some(left), Some(right)]
                    if !node.is_leaf() && !low.is_empty() && !high.is_empty() =>
                {
                    nodes[index] = Node::Split(column, threshold, nodes.len());
                    pending
                        .extend([(nodes.len(), &**left, low), (nodes.len() + 1, &**right, high)]);
                    nodes.extend([leaf(&[]), leaf(&[])]);
                }
                _ => {
                    let mut totals = vec![0.0; classes];
                    rows.iter().for_each(|&row| totals[labels[row]] += weights[row]);
                    nodes[index] = leaf(&totals);
                }
            }
        }
        Ok(TreeModel { columns: values.ncols(), classes, nodes })
    }
}
