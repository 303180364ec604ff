//! Growing one tree on the loss's derivatives, always at the leaf that gains most.

use std::ops::{AddAssign, Range, Sub};

use learn_core::matrix;
use rayon::prelude::*;

use super::bins::{Binned, MAX_BINS};
use super::{Boosting, Node};

/// A leaf with less curvature than this would take a step without bound.
const LEAST_CURVATURE: f64 = 1e-3;
/// The columns whose histograms are filled in one pass over the rows.
const TOGETHER: usize = 4;
/// A thread takes at least about this many cells at a time.
const CELLS_IN_A_JOB: usize = 1 << 15;

/// The loss's first and second derivatives, summed over some rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) slope: f64,
    pub(super) curvature: f64,
    pub(super) rows: f64,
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

/// A few columns' sums, bin by bin.
type Histogram = Box<[[Sums; MAX_BINS]; TOGETHER]>;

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
        let (histograms, [best, _]) = self.survey(&root, &order, None);
        let mut leaves = vec![Leaf { best: best.map(|split| (split, histograms)), ..root }];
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
        children.sort_by_key(|child| child.rows.len());
        let [mut smaller, mut larger] = children;
        if self.may_split(&larger) {
            let (of_smaller, [best_of_smaller, best_of_larger]) =
                self.survey(&smaller, order, Some((&larger, &mut histograms)));
            smaller.best = best_of_smaller.map(|split| (split, of_smaller));
            larger.best = best_of_larger.map(|split| (split, histograms));
        }
        [smaller, larger]
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.rows.len() / 2 >= self.settings.min_leaf
            && self.settings.max_depth.is_none_or(|most| leaf.depth < most)
    }

    /// The histograms of `leaf`, and the best split of it and of any `sibling`. The sibling comes with their parent's
    /// histograms, which become its own. All of that is done for a few columns at a time, while those are in cache.
    fn survey(
        &self,
        leaf: &Leaf,
        order: &[usize],
        sibling: Option<(&Leaf, &mut [Histogram])>,
    ) -> (Vec<Histogram>, [Option<Split>; 2]) {
        let rows = &order[leaf.rows.clone()];
        let derivatives = Vec::from_iter(rows.iter().map(|&row| self.derivatives[row]));
        let (sibling, of_parent) =
            sibling.map_or((None, &mut [][..]), |(leaf, histograms)| (Some(leaf), histograms));
        let mut of_parent = of_parent.iter_mut();
        let jobs = Vec::from_iter(
            self.offered.chunks(TOGETHER).map(|columns| (columns, of_parent.next())),
        );
        let survey_some = |(columns, of_parent): (&[usize], Option<&mut Histogram>)| {
            let histogram = self.histogram(columns, rows, &derivatives);
            let of_sibling = sibling.zip(of_parent).and_then(|(sibling, whole)| {
                for (whole, part) in
                    whole.as_flattened_mut().iter_mut().zip(histogram.as_flattened())
                {
                    *whole = *whole - *part;
                }
                self.best_among(columns, whole, sibling)
            });
            let of_leaf = self.best_among(columns, &histogram, leaf);
            (histogram, [of_leaf, of_sibling])
        };
        let least_jobs = CELLS_IN_A_JOB.div_ceil(TOGETHER * (rows.len() + MAX_BINS));
        let (histograms, splits): (Vec<_>, Vec<_>) =
            jobs.into_par_iter().with_min_len(least_jobs).map(survey_some).unzip();
        (
            histograms,
            [0, 1].map(|side| splits.iter().filter_map(|of_some| of_some[side]).reduce(better)),
        )
    }

    fn histogram(&self, columns: &[usize], rows: &[usize], derivatives: &[Sums]) -> Histogram {
        let mut histogram: Histogram = Box::new([[Sums::default(); MAX_BINS]; TOGETHER]);
        // Past the last column, that column is repeated.
        let bins: [&[u8]; TOGETHER] = std::array::from_fn(|place| {
            &self.columns[columns[place.min(columns.len() - 1)]].bins[..self.derivatives.len()]
        });
        for (&row, &of_row) in rows.iter().zip(derivatives) {
            for (sums, bins) in histogram.iter_mut().zip(bins) {
                sums[usize::from(bins[row])] += of_row;
            }
        }
        histogram
    }

    fn best_among(&self, columns: &[usize], histogram: &Histogram, leaf: &Leaf) -> Option<Split> {
        if !self.may_split(leaf) {
            return None;
        }
        let mut best = None;
        for (&column, bins) in columns.iter().zip(histogram.iter()) {
            self.improve(&mut best, column, &bins[..self.columns[column].edges.len()], leaf.sums);
        }
        best
    }

    /// Replaces `best` by the best split of one column, if that is better.
    fn improve(&self, best: &mut Option<Split>, column: usize, bins: &[Sums], whole: Sums) {
        let l2 = self.settings.l2;
        let min_leaf = self.settings.min_leaf as f64;
        let undivided = whole.slope * whole.slope / (whole.curvature + l2);
        let mut to_beat = undivided + best.map_or(0.0, |split| split.gain);
        let mut left = Sums::default();
        for (bin, &in_bin) in bins.iter().enumerate() {
            left += in_bin;
            let right = whole - left;
            // Each side is worth slope² / curvature. As one fraction, the sum can be compared without a division.
            let [of_left, of_right] = [left.curvature + l2, right.curvature + l2];
            let numerator =
                left.slope * left.slope * of_right + right.slope * right.slope * of_left;
            let denominator = of_left * of_right;
            if numerator > to_beat * denominator {
                std::hint::cold_path();
                let is_allowed = in_bin.rows > 0.0
                    && left.rows.min(right.rows) >= min_leaf
                    && left.curvature.min(right.curvature) >= LEAST_CURVATURE;
                if is_allowed {
                    to_beat = numerator / denominator;
                    *best = Some(Split { gain: to_beat - undivided, column, bin, left });
                }
            }
        }
    }
}

/// The earlier of equals wins.
fn better(earlier: Split, later: Split) -> Split {
    if later.gain > earlier.gain { later } else { earlier }
}
