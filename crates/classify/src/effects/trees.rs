//! Exact Shapley values of a tree, against one reference row.
//!
//! A leaf is reached if some columns have the row's value and some the reference's. Only where the two go
//! different ways does the walk branch, so it meets few leaves.

use learn_core::Error;
use ndarray::Array1;

use super::Contrast;

/// What the walk finds at a node.
pub(crate) enum Visit {
    /// A column, a threshold, and the index of the left child. The right child follows that.
    Split(usize, f64, usize),
    /// What the leaf adds to the margin.
    Leaf(f64),
}

/// One way down the tree.
#[derive(Clone, Default)]
struct Walk {
    node: usize,
    /// The columns that must have the row's value to come this way.
    of_row: Vec<usize>,
    /// The columns that must have the reference's.
    of_reference: Vec<usize>,
}

impl Walk {
    /// Shares a leaf's `value` among the columns that lead to it.
    fn credit(&self, value: f64, effects: &mut Array1<f64>) {
        let needed = self.of_row.len() as f64;
        let barred = self.of_reference.len() as f64;
        // The chance that a random order changes all the first columns before any of the second.
        let chance: f64 = (1..=self.of_row.len()).map(|n| n as f64 / (barred + n as f64)).product();
        for &column in &self.of_row {
            effects[column] += value * chance / needed;
        }
        for &column in &self.of_reference {
            effects[column] -= value * chance / barred;
        }
    }
}

/// Adds each column's effect on one tree to `effects`. `visit` says what one of its `nodes` is.
pub(crate) fn add_tree_effects<Node>(
    nodes: &[Node],
    visit: impl Fn(&Node) -> Visit,
    contrast: Contrast<'_>,
    effects: &mut Array1<f64>,
) -> Result<(), Error> {
    let mut pending = vec![Walk::default()];
    // No node of a sound tree is met twice, so this bounds the work on a damaged one.
    for _ in 0..=nodes.len() {
        let Some(mut walk) = pending.pop() else { return Ok(()) };
        match nodes.get(walk.node).map(&visit) {
            Some(Visit::Leaf(value)) => walk.credit(value, effects),
            Some(Visit::Split(column, threshold, left)) if column < effects.len() => {
                let child = |value: f64| left.saturating_add(usize::from(value > threshold));
                let rows_way = child(contrast.row[column]);
                let references_way = child(contrast.reference[column]);
                if rows_way == references_way || walk.of_row.contains(&column) {
                    walk.node = rows_way;
                } else if walk.of_reference.contains(&column) {
                    walk.node = references_way;
                } else {
                    let mut other = Walk { node: references_way, ..walk.clone() };
                    other.of_reference.push(column);
                    pending.push(other);
                    walk.node = rows_way;
                    walk.of_row.push(column);
                }
                pending.push(walk);
            }
            _ => break,
        }
    }
    Err(Error::Damaged("nodes"))
}
