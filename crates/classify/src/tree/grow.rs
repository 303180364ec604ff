//! Grows a tree by exact, greedy splits.

use learn_core::{Error, Training, map_jobs};
use rand::Rng;

use super::{Node, TreeModel};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    max_depth: usize,
    min_leaf: usize,
    /// How many columns that vary are tried at each split.
    columns: usize,
}

impl Limits {
    pub(crate) fn new(
        max_depth: Option<usize>,
        min_leaf: usize,
        columns: usize,
    ) -> Result<Self, Error> {
        let max_depth = max_depth.unwrap_or(usize::MAX);
        for (name, value) in
            [("max_depth", max_depth), ("min_leaf", min_leaf), ("columns", columns)]
        {
            Error::require(value > 0, name, value, "at least 1")?;
        }
        Ok(Self { max_depth, min_leaf, columns })
    }
}

/// Training rows with each value replaced by its rank, so that a split sorts plain integers.
pub(crate) struct Ranked<'a> {
    training: &'a Training,
    ranks: Vec<Vec<u32>>,
}

/// The best split so far: between two rows that are neighbours in one column.
#[derive(Clone, Copy)]
struct Split {
    purity: f64,
    column: usize,
    below: usize,
    above: usize,
}

/// A leaf for the given weight of each class.
pub(crate) fn leaf(totals: &[f64]) -> Node {
    let total: f64 = totals.iter().sum();
    let present = totals.iter().enumerate().filter(|&(_, &weight)| weight > 0.0);
    Node::Leaf(present.map(|(class, weight)| (class, weight / total)).collect())
}

impl<'a> Ranked<'a> {
    pub(crate) fn new(training: &'a Training) -> Result<Self, Error> {
        let values = training.values();
        Error::require_count("the number of rows", values.nrows(), u32::MAX as usize)?;
        let ranks = map_jobs(values.ncols(), |column| {
            let mut order: Vec<(f64, usize)> =
                values.column(column).iter().copied().zip(0..).collect();
            order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut ranks = vec![0; order.len()];
            for (tied, rank) in order.chunk_by(|a, b| a.0 == b.0).zip(0..) {
                tied.iter().for_each(|&(_, row)| ranks[row] = rank);
            }
            ranks
        });
        Ok(Self { training, ranks })
    }

    /// Rows of weight zero are left out.
    pub(crate) fn grow(&self, weights: &[f64], limits: Limits, rng: &mut impl Rng) -> TreeModel {
        let (labels, classes) = (self.training.labels(), self.training.classes().len());
        let mut rows: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        let mut columns: Vec<usize> = (0..self.ranks.len()).collect();
        let mut nodes = vec![leaf(&[])];
        let mut pending = vec![(0, 0..rows.len(), 0)];
        while let Some((index, range, depth)) = pending.pop() {
            let here = &mut rows[range.clone()];
            let mut totals = vec![0.0; classes];
            here.iter().for_each(|&row| totals[labels[row]] += weights[row]);
            let mixed = totals.iter().filter(|&&weight| weight > 0.0).count() > 1;
            let best = (mixed && depth < limits.max_depth)
                .then(|| self.best_split(here, weights, &totals, limits, &mut columns, rng));
            let Some(Split { column, below, above, .. }) = best.flatten() else {
                nodes[index] = leaf(&totals);
                continue;
            };
            let ranks = &self.ranks[column];
            here.sort_by_key(|&row| ranks[row] > ranks[below]);
            let middle = range.start + here.partition_point(|&row| ranks[row] <= ranks[below]);
            let [low, high] = [below, above].map(|row| self.training.values()[[row, column]]);
            let threshold =
                Some(low.midpoint(high)).filter(|&between| between < high).unwrap_or(low);

            let left = nodes.len();
            nodes[index] = Node::Split(column, threshold, left);
            nodes.extend([leaf(&[]), leaf(&[])]);
            pending.extend([
                (left + 1, middle..range.end, depth + 1),
                (left, range.start..middle, depth + 1),
            ]);
        }
        TreeModel { columns: self.ranks.len(), classes, nodes }
    }

    /// Tries columns in random order, so that the seed settles ties.
    fn best_split(
        &self,
        rows: &[usize],
        weights: &[f64],
        totals: &[f64],
        limits: Limits,
        columns: &mut [usize],
        rng: &mut impl Rng,
    ) -> Option<Split> {
        let labels = self.training.labels();
        let (total, squares) = totals.iter().fold((0.0, 0.0), |(t, s), w| (t + w, s + w * w));
        let (mut keys, mut left) = (Vec::with_capacity(rows.len()), totals.to_vec());
        let (mut best, mut tried) = (None::<Split>, 0);
        for next in 0..columns.len() {
            if tried >= limits.columns {
                break;
            }
            columns.swap(next, rng.gen_range(next..columns.len()));
            let (column, ranks) = (columns[next], &self.ranks[columns[next]]);
            keys.clear();
            keys.extend(rows.iter().map(|&row| u64::from(ranks[row]) << 32 | row as u64));
            keys.sort_unstable();
            tried += usize::from(keys[0] >> 32 != keys[keys.len() - 1] >> 32);

            // Least Gini impurity is most Σ (class weight)² / weight, summed over both sides.
            left.fill(0.0);
            let (mut left_total, mut left_squares, mut right_squares) = (0.0, 0.0, squares);
            for (pair, count) in keys.windows(2).zip(1..) {
                let [below, above] = [pair[0], pair[1]].map(|key| key as u32 as usize);
                let (class, weight) = (labels[below], weights[below]);
                left_squares += weight * (2.0 * left[class] + weight);
                right_squares -= weight * (2.0 * (totals[class] - left[class]) - weight);
                left[class] += weight;
                left_total += weight;
                let purity = left_squares / left_total + right_squares / (total - left_total);
                if best.is_none_or(|best| purity > best.purity)
                    && pair[0] >> 32 != pair[1] >> 32
                    && usize::min(count, rows.len() - count) >= limits.min_leaf
                {
                    best = Some(Split { purity, column, below, above });
                }
            }
        }
        best
    }
}
