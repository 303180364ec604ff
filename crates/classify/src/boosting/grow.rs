//! Growing one tree on the loss's derivatives, always at the leaf that gains most.

use std::ops::{AddAssign, Range, Sub};

use learn_core::matrix;
use rayon::prelude::*;

use super::bins::{Binned, MAX_BINS};
use super::{Boosting, Node};

/// A leaf with less curvature than this would take a step without bound.
const LEAST_CURVATURE: f64 = 1e-3;
/// A thread takes at least about this many cells at a time.
const CELLS_IN_A_JOB: usize = 1 << 15;

/// The loss's first and second derivatives, summed over some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) slope: f64,
    pub(super) curvature: f64,
    pub(super) rows: usize,
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.slope += other.slope;
        self.curvature += other.curvature;
        self.rows += other.rows;
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            slope: self.slope - other.slope,
            curvature: self.curvature - other.curvature,
            rows: self.rows - other.rows,
        }
    }
}

/// One column's sums, bin by bin.
type Histogram = [Sums; MAX_BINS];

#[derive(Clone, Copy)]
struct Split {
    /// Twice the fall in the loss.
    gain: f64,
    column: usize,
    /// The last bin that goes left.
    bin: usize,
    left: Sums,
}

struct Leaf {
    node: usize,
    /// Where the leaf's rows stand in the grower's order.
    rows: Range<usize>,
    depth: usize,
    sums: Sums,
    /// The best split, and the histograms that gave it. It is `None` if the leaf cannot be split.
    best: Option<(Split, Vec<Histogram>)>,
}

/// Grows one tree.
pub(super) struct Grower<'a> {
    pub(super) settings: &'a Boosting,
    pub(super) columns: &'a [Binned],
    /// The positions of the columns that this tree may split on.
    pub(super) offered: &'a [usize],
    /// The loss's derivatives, for each row.
    pub(super) derivatives: &'a [Sums],
}

impl Grower<'_> {
    /// Gives the tree's nodes, and adds its value for each row to that row's score.
    pub(super) fn grow(&self, scores: &mut [f64]) -> Vec<Node> {
        let mut order = Vec::from_iter(0..self.derivatives.len());
        let mut sums = Sums::default();
        for &of_row in self.derivatives {
            sums += of_row;
        }
        let root = Leaf { node: 0, rows: 0..order.len(), depth: 0, sums, best: None };
        let mut leaves = vec![self.with_best_split(root, self.histograms(&order))];
        let mut nodes = vec![Node::Leaf(0.0)];
        while leaves.len() < self.settings.leaves {
            let gains =
                leaves.iter().map(|leaf| leaf.best.as_ref().map_or(0.0, |(split, _)| split.gain));
            let position = matrix::argmax(gains);
            let Some((split, histograms)) = leaves[position].best.take() else { break };
            let parent = leaves.swap_remove(position);
            let threshold = self.columns[split.column].edges[split.bin];
            nodes[parent.node] = Node::Split(split.column, threshold, nodes.len());
            let children = self.divide(&parent, split, nodes.len(), &mut order);
            nodes.extend([Node::Leaf(0.0), Node::Leaf(0.0)]);
            leaves.extend(self.with_best_splits(children, histograms, &order));
        }
        for Leaf { node, rows, sums, .. } in leaves {
            let curvature = sums.curvature.max(LEAST_CURVATURE) + self.settings.l2;
            let value = -self.settings.learning_rate * sums.slope / curvature;
            nodes[node] = Node::Leaf(value);
            for &row in &order[rows] {
                scores[row] += value;
            }
        }
        nodes
    }

    /// Moves the rows that go left before the others, and gives the two children.
    fn divide(&self, parent: &Leaf, split: Split, node: usize, order: &mut [usize]) -> [Leaf; 2] {
        let bins = &self.columns[split.column].bins;
        let Range { start, end } = parent.rows;
        let (left, right): (Vec<usize>, Vec<usize>) =
            order[start..end].iter().partition(|&&row| usize::from(bins[row]) <= split.bin);
        let middle = start + left.len();
        order[start..middle].copy_from_slice(&left);
        order[middle..end].copy_from_slice(&right);
        let child =
            |node, rows, sums| Leaf { node, rows, depth: parent.depth + 1, sums, best: None };
        [
            child(node, start..middle, split.left),
            child(node + 1, middle..end, parent.sums - split.left),
        ]
    }

    /// Only the smaller child's rows are read. The larger has what is left of their parent's `histograms`.
    fn with_best_splits(
        &self,
        mut children: [Leaf; 2],
        mut histograms: Vec<Histogram>,
        order: &[usize],
    ) -> [Leaf; 2] {
        children.sort_by_key(|child| child.sums.rows);
        let [smaller, larger] = children;
        if !self.may_split(&larger) {
            return [smaller, larger];
        }
        let of_smaller = self.histograms(&order[smaller.rows.clone()]);
        for (whole, part) in histograms.as_flattened_mut().iter_mut().zip(of_smaller.as_flattened())
        {
            *whole = *whole - *part;
        }
        [self.with_best_split(smaller, of_smaller), self.with_best_split(larger, histograms)]
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.sums.rows / 2 >= self.settings.min_leaf
            && self.settings.max_depth.is_none_or(|most| leaf.depth < most)
    }

    fn histograms(&self, rows: &[usize]) -> Vec<Histogram> {
        let derivatives = Vec::from_iter(rows.iter().map(|&row| self.derivatives[row]));
        let mut histograms = vec![[Sums::default(); MAX_BINS]; self.offered.len()];
        let jobs = histograms.par_iter_mut().zip(self.offered);
        jobs.with_min_len(CELLS_IN_A_JOB.div_ceil(rows.len().max(1))).for_each(
            |(sums, &position)| {
                let column = &self.columns[position];
                for (&row, &of_row) in rows.iter().zip(&derivatives) {
                    sums[usize::from(column.bins[row])] += of_row;
                }
            },
        );
        histograms
    }

    fn with_best_split(&self, leaf: Leaf, histograms: Vec<Histogram>) -> Leaf {
        if !self.may_split(&leaf) {
            return leaf;
        }
        let jobs = self.offered.par_iter().zip(&histograms).with_min_len(CELLS_IN_A_JOB / MAX_BINS);
        let splits: Vec<Split> = jobs
            .filter_map(|(&column, histogram)| self.best_in(column, histogram, leaf.sums))
            .collect();
        let best = splits.get(matrix::argmax(splits.iter().map(|split| split.gain)));
        Leaf { best: best.map(|&split| (split, histograms)), ..leaf }
    }

    fn best_in(&self, column: usize, histogram: &Histogram, whole: Sums) -> Option<Split> {
        let Boosting { min_leaf, l2, .. } = *self.settings;
        let worth = |sums: Sums| sums.slope * sums.slope / (sums.curvature + l2);
        let undivided = worth(whole);
        let mut best: Option<Split> = None;
        let mut left = Sums::default();
        for (bin, &in_bin) in histogram.iter().enumerate().filter(|(_, in_bin)| in_bin.rows > 0) {
            left += in_bin;
            let right = whole - left;
            if right.rows < min_leaf || right.curvature < LEAST_CURVATURE {
                break;
            }
            if left.rows < min_leaf || left.curvature < LEAST_CURVATURE {
                continue;
            }
            let gain = worth(left) + worth(right) - undivided;
            if gain > best.map_or(0.0, |earlier| earlier.gain) {
                best = Some(Split { gain, column, bin, left });
            }
        }
        best
    }
}
