//! Growing one tree on the loss's derivatives, always at the leaf that gains most.

use std::ops::Range;

use learn_core::matrix;
use rayon::prelude::*;

use super::bins::{Binned, MAX_BINS};
use super::histogram::{COLUMNS, Cell, Histogram, LEAST_CURVATURE, Limits, Split};
use super::{Boosting, Node};

/// A thread takes at least about this many cells at a time.
const CELLS_IN_A_JOB: usize = 1 << 15;
/// A leaf with fewer rows keeps no histograms, since reading its rows again is quicker than fetching those.
const KEEPS_HISTOGRAMS_FROM: usize = 600;

/// The loss's first and second derivatives at one row.
#[derive(Clone, Copy)]
pub(super) struct Derivatives {
    pub(super) slope: f64,
    pub(super) curvature: f64,
}

struct Leaf {
    node: usize,
    /// Where the leaf's rows stand in the grower's order.
    rows: Range<usize>,
    depth: usize,
    /// It is `None` if the leaf cannot be split.
    best: Option<Split>,
    /// One for every few columns, or none if they were not kept.
    histograms: Vec<Box<Histogram>>,
}

/// What one job found for a leaf.
type Survey = (Option<Split>, Option<Box<Histogram>>);

impl Leaf {
    fn new(node: usize, rows: Range<usize>, depth: usize) -> Self {
        Self { node, rows, depth, best: None, histograms: Vec::new() }
    }

    fn take(&mut self, (split, histogram): Survey) {
        self.histograms.extend(histogram);
        if split.is_some_and(|split| self.best.is_none_or(|best| split.gain > best.gain)) {
            self.best = split;
        }
    }
}

/// Grows one tree.
pub(super) struct Grower<'a> {
    settings: &'a Boosting,
    columns: &'a [Binned],
    /// The positions of the columns that this tree may split on.
    offered: &'a [usize],
    derivatives: &'a [Derivatives],
    /// The rows, leaf by leaf.
    order: Vec<u32>,
    /// The cell of each of those.
    cells: Vec<Cell>,
}

impl<'a> Grower<'a> {
    /// `derivatives` has those of each row, of which there must be under 2²⁴.
    pub(super) fn new(
        settings: &'a Boosting,
        columns: &'a [Binned],
        offered: &'a [usize],
        derivatives: &'a [Derivatives],
    ) -> Self {
        // The best split is the same on any scale, and this one suits single precision.
        // Magnitudes have the order of their bits, whose maximum is quicker to find.
        let steepest_bits = derivatives.iter().map(|row| row.slope.abs().to_bits()).max();
        let steepest = f64::from_bits(steepest_bits.unwrap_or(0)).max(f64::MIN_POSITIVE);
        let scale = steepest.recip();
        let cells = derivatives
            .iter()
            .map(|row| [(row.slope * scale) as f32, row.curvature as f32, 1.0, 0.0])
            .collect();
        Self {
            settings,
            columns,
            offered,
            derivatives,
            order: (0..derivatives.len() as u32).collect(),
            cells,
        }
    }

    /// Gives the tree's nodes, and adds its value for each row to that row's score.
    pub(super) fn grow(mut self, scores: &mut [f64]) -> Vec<Node> {
        let mut root = Leaf::new(0, 0..self.order.len(), 0);
        let surveys: Vec<Survey> = self
            .groups(root.rows.len())
            .map(|columns| self.survey(&root, columns, self.histogram(&root, columns)))
            .collect();
        surveys.into_iter().for_each(|survey| root.take(survey));
        let mut leaves = vec![root];
        let mut nodes = vec![Node::Leaf(0.0)];
        let mut spare = (self.order.clone(), self.cells.clone());
        while leaves.len() < self.settings.leaves {
            let position = matrix::argmax(
                leaves.iter().map(|leaf| leaf.best.map_or(0.0, |split| split.gain.into())),
            );
            let Some(split) = leaves[position].best else { break };
            let parent = leaves.swap_remove(position);
            let threshold = self.columns[split.column].edges[split.bin];
            nodes[parent.node] = Node::Split(split.column, threshold, nodes.len());
            let Range { start, end } = parent.rows;
            let middle = self.divide(start..end, split, &mut spare);
            let mut children = [(0, start..middle), (1, middle..end)]
                .map(|(side, rows)| Leaf::new(nodes.len() + side, rows, parent.depth + 1));
            nodes.extend([Node::Leaf(0.0), Node::Leaf(0.0)]);
            if leaves.len() + children.len() < self.settings.leaves {
                self.survey_children(&mut children, parent.histograms);
            }
            leaves.extend(children);
        }

        for Leaf { node, rows, .. } in leaves {
            let rows = || self.order[rows.clone()].iter().map(|&row| row as usize);
            let mut slope = 0.0;
            let mut curvature = 0.0;
            for row in rows() {
                slope += self.derivatives[row].slope;
                curvature += self.derivatives[row].curvature;
            }
            let value = -self.settings.learning_rate * slope
                / (curvature.max(LEAST_CURVATURE) + self.settings.l2);
            nodes[node] = Node::Leaf(value);
            rows().for_each(|row| scores[row] += value);
        }
        nodes
    }

    /// Moves those of the `rows` that go left before the others, and gives where the others start.
    fn divide(
        &mut self,
        rows: Range<usize>,
        split: Split,
        (spare_order, spare_cells): &mut (Vec<u32>, Vec<Cell>),
    ) -> usize {
        let bins = &self.columns[split.column].bins[..];
        let (order, cells) = (&mut self.order[..], &mut self.cells[..]);
        let (spare_order, spare_cells) = (&mut spare_order[..], &mut spare_cells[..]);
        let mut left = rows.start;
        let mut right = 0;
        // Each row is written to both sides, which is quicker than a branch that cannot be predicted.
        for place in rows.clone() {
            let (row, cell) = (order[place], cells[place]);
            (order[left], cells[left]) = (row, cell);
            (spare_order[right], spare_cells[right]) = (row, cell);
            let goes_left = usize::from(bins[row as usize]) <= split.bin;
            left += usize::from(goes_left);
            right += usize::from(!goes_left);
        }
        order[left..rows.end].copy_from_slice(&spare_order[..right]);
        cells[left..rows.end].copy_from_slice(&spare_cells[..right]);
        left
    }

    /// Where their parent kept its `histograms`, only the smaller child's rows are read, and the larger has what is left.
    fn survey_children(&self, children: &mut [Leaf; 2], histograms: Vec<Box<Histogram>>) {
        children.sort_by_key(|child| child.rows.len());
        let [smaller, larger] = &*children;
        if !self.may_split(larger) {
            return;
        }
        let mut of_parent = Vec::from_iter(histograms.into_iter().map(Some));
        of_parent.resize_with(self.offered.len().div_ceil(COLUMNS), || None);
        let survey_both = |(columns, of_parent): (&[usize], Option<Box<Histogram>>)| {
            let of_smaller = self.histogram(smaller, columns);
            let of_larger = match of_parent {
                Some(mut histogram) => {
                    histogram.subtract(&of_smaller);
                    histogram
                }
                None => self.histogram(larger, columns),
            };
            [self.survey(smaller, columns, of_smaller), self.survey(larger, columns, of_larger)]
        };
        let surveys: Vec<[Survey; 2]> =
            self.groups(smaller.rows.len()).zip(of_parent).map(survey_both).collect();
        for of_both in surveys {
            children.iter_mut().zip(of_both).for_each(|(child, survey)| child.take(survey));
        }
    }

    /// The offered columns, a histogram's worth at a time, for work on so many `rows`.
    fn groups(&self, rows: usize) -> impl IndexedParallelIterator<Item = &'a [usize]> + use<'a> {
        self.offered
            .par_chunks(COLUMNS)
            .with_min_len(CELLS_IN_A_JOB.div_ceil(COLUMNS * (rows + MAX_BINS)))
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.rows.len() / 2 >= self.settings.min_leaf
            && self.settings.max_depth.is_none_or(|most| leaf.depth < most)
    }

    fn histogram(&self, leaf: &Leaf, columns: &[usize]) -> Box<Histogram> {
        let bins = std::array::from_fn(|place| &self.columns[column_at(columns, place)].bins[..]);
        Histogram::of(bins, &self.order[leaf.rows.clone()], &self.cells[leaf.rows.clone()])
    }

    fn survey(&self, leaf: &Leaf, columns: &[usize], histogram: Box<Histogram>) -> Survey {
        if !self.may_split(leaf) {
            return (None, None);
        }
        let best = histogram.best_split(Limits {
            min_leaf: self.settings.min_leaf as f32,
            l2: self.settings.l2 as f32,
        });
        let best = best.map(|split| Split { column: column_at(columns, split.column), ..split });
        (best, (leaf.rows.len() >= KEEPS_HISTOGRAMS_FROM).then_some(histogram))
    }
}

/// Past the last of a histogram's `columns`, that one is repeated.
fn column_at(columns: &[usize], place: usize) -> usize {
    columns[place.min(columns.len() - 1)]
}
