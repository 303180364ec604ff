//! Grows a tree by greedy splits.

use std::ops::Range;

use learn_core::{Error, Training, map_jobs};
use ndarray::ArrayView1;
use rand::Rng;

use super::targets::{Targets, Totals};
use super::{Node, TreeModel};

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    max_depth: usize,
    min_leaf: usize,
    /// How many columns that vary are tried at each split.
    columns: usize,
    /// Whether each is tried at one random threshold, in place of all.
    pub(crate) has_random_thresholds: bool,
}

impl Limits {
    /// Checks the settings that a tree and a forest share.
    pub(crate) fn check(max_depth: Option<usize>, min_leaf: usize) -> Result<(), Error> {
        Error::require(max_depth != Some(0), "max_depth", 0, "at least 1")?;
        Error::require(min_leaf > 0, "min_leaf", min_leaf, "at least 1")
    }

    pub(crate) fn new(max_depth: Option<usize>, min_leaf: usize, columns: usize) -> Self {
        Self {
            max_depth: max_depth.unwrap_or(usize::MAX),
            min_leaf,
            columns,
            has_random_thresholds: false,
        }
    }
}

/// Training rows with each value replaced by its rank, so that a split sorts plain integers.
pub(crate) struct Ranked {
    targets: Targets,
    /// For each column, each row's rank.
    ranks: Vec<Vec<u32>>,
    /// For each column, the value of each rank.
    levels: Vec<Vec<f64>>,
}

/// A split between two ranks that are neighbours among a node's rows.
#[derive(Clone, Copy)]
struct Split {
    /// The sum of both sides' [purities](Totals::purity).
    purity: f64,
    column: usize,
    rank_below: u32,
    rank_above: u32,
}

/// The rows of a node whose labels differ.
struct Mixture<'a> {
    rows: &'a [usize],
    /// One for each row of the whole table.
    weights: &'a [f64],
    totals: Totals,
}

/// A node that is yet to be grown.
struct Pending {
    index: usize,
    /// Where the node's rows stand in the list of all rows.
    rows: Range<usize>,
    depth: usize,
}

/// A row's rank in one column and its number, packed into one integer that sorts by rank.
#[derive(Clone, Copy)]
struct Key(u64);

impl Key {
    fn new(rank: u32, row: usize) -> Self {
        Self(u64::from(rank) << 32 | row as u64)
    }

    fn rank(self) -> u32 {
        (self.0 >> 32) as u32
    }

    fn row(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Each value's rank from 0, and each rank's value. Equal values share one, and no rank is skipped.
fn dense_ranks(values: ArrayView1<'_, f64>) -> (Vec<u32>, Vec<f64>) {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut ranks = vec![0; order.len()];
    let mut levels = Vec::new();
    for (tied, rank) in order.chunk_by(|a, b| a.0 == b.0).zip(0..) {
        for &(_, row) in tied {
            ranks[row] = rank;
        }
        levels.push(tied[0].0);
    }
    (ranks, levels)
}

impl Ranked {
    pub(crate) fn new(training: &Training) -> Result<Self, Error> {
        let values = training.values();
        Error::require_count("the number of rows", values.nrows(), u32::MAX as usize)?;
        let columns = map_jobs(values.ncols(), |column| dense_ranks(values.column(column)));
        let (ranks, levels) = columns.into_iter().unzip();
        Ok(Self { targets: Targets::of(training), ranks, levels })
    }

    /// Grows a tree on rows with the given weights. Rows of weight zero are left out.
    pub(crate) fn grow(&self, weights: &[f64], limits: Limits, rng: &mut impl Rng) -> TreeModel {
        let mut all_rows: Vec<usize> =
            (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        let mut columns: Vec<usize> = (0..self.ranks.len()).collect();
        let mut nodes = vec![Node::placeholder()];
        let mut pending = vec![Pending { index: 0, rows: 0..all_rows.len(), depth: 0 }];
        while let Some(node) = pending.pop() {
            let rows = &mut all_rows[node.rows.clone()];
            let split = if self.targets.differ_among(rows) && node.depth < limits.max_depth {
                let totals = self.targets.totals(rows, weights);
                self.best_split(&Mixture { rows, weights, totals }, limits, &mut columns, rng)
            } else {
                None
            };
            let Some(split) = split else {
                nodes[node.index] = self.targets.leaf(rows, weights);
                continue;
            };

            let middle = node.rows.start + self.partition(rows, split);
            let left = nodes.len();
            nodes[node.index] = Node::Split(split.column, self.threshold(split), left);
            nodes.extend([Node::placeholder(), Node::placeholder()]);
            let depth = node.depth + 1;
            pending.push(Pending { index: left + 1, rows: middle..node.rows.end, depth });
            pending.push(Pending { index: left, rows: node.rows.start..middle, depth });
        }
        TreeModel { columns: self.ranks.len(), classes: self.targets.outputs, nodes }
    }

    /// Moves the rows that go left to the front, and gives their number.
    fn partition(&self, rows: &mut [usize], split: Split) -> usize {
        let ranks = &self.ranks[split.column];
        let mut right = vec![0; rows.len()];
        let mut left_count = 0;
        // Each row is written to both sides, which is quicker than a branch that cannot be predicted.
        for place in 0..rows.len() {
            let row = rows[place];
            rows[left_count] = row;
            right[place - left_count] = row;
            left_count += usize::from(ranks[row] <= split.rank_below);
        }
        let right_count = rows.len() - left_count;
        rows[left_count..].copy_from_slice(&right[..right_count]);
        left_count
    }

    /// Halfway between the split's two values, or the lower if halfway rounds to the higher.
    fn threshold(&self, split: Split) -> f64 {
        let low = self.levels[split.column][split.rank_below as usize];
        let high = self.levels[split.column][split.rank_above as usize];
        let halfway = low.midpoint(high);
        if halfway < high { halfway } else { low }
    }

    /// The purest split of `rows`. Columns are tried in random order, so the seed breaks ties.
    fn best_split(
        &self,
        node: &Mixture<'_>,
        limits: Limits,
        columns: &mut [usize],
        rng: &mut impl Rng,
    ) -> Option<Split> {
        let mut keys = Vec::with_capacity(node.rows.len());
        let mut best: Option<Split> = None;
        let mut varying_columns = 0;
        for next in 0..columns.len() {
            if varying_columns >= limits.columns {
                break;
            }
            columns.swap(next, rng.gen_range(next..columns.len()));
            let column = columns[next];
            let ranks = &self.ranks[column];
            keys.clear();
            keys.extend(node.rows.iter().map(|&row| Key::new(ranks[row], row)));
            if keys.iter().all(|key| key.rank() == keys[0].rank()) {
                continue;
            }
            varying_columns += 1;
            let split = if limits.has_random_thresholds {
                self.random_split(node, column, &keys, limits.min_leaf, rng)
            } else {
                keys.sort_unstable_by_key(|key| key.0);
                self.purest_split(node, column, &keys, limits.min_leaf)
            };
            let Some(split) = split else { continue };
            if best.is_none_or(|best| split.purity > best.purity) {
                best = Some(split);
            }
        }
        best
    }

    /// The best split on one column, whose `keys` are sorted.
    fn purest_split(
        &self,
        node: &Mixture<'_>,
        column: usize,
        keys: &[Key],
        min_leaf: usize,
    ) -> Option<Split> {
        let weights = node.weights;
        let Totals { amounts: totals, weight: total } = &node.totals;
        let mut best: Option<Split> = None;

        // Rows move to the left side one at a time, and both sides' sums are kept up to date.
        let mut left_totals = vec![0.0; totals.len()];
        let mut left_total = 0.0;
        let mut left_squares = 0.0;
        let mut right_squares: f64 = totals.iter().map(|amount| amount * amount).sum();
        for (pair, left_rows) in keys.windows(2).zip(1..) {
            let row = pair[0].row();
            let (output, unit) = self.targets.of_rows[row];
            let weight = weights[row];
            let amount = weight * unit;
            left_squares += amount * (2.0 * left_totals[output] + amount);
            right_squares -= amount * (2.0 * (totals[output] - left_totals[output]) - amount);
            left_totals[output] += amount;
            left_total += weight;
            let purity = left_squares / left_total + right_squares / (total - left_total);
            if best.is_none_or(|best| purity > best.purity)
                && pair[0].rank() != pair[1].rank()
                && usize::min(left_rows, keys.len() - left_rows) >= min_leaf
            {
                best = Some(Split {
                    purity,
                    column,
                    rank_below: pair[0].rank(),
                    rank_above: pair[1].rank(),
                });
            }
        }
        best
    }

    /// The split on one column at a value drawn evenly between its lowest and its highest.
    fn random_split(
        &self,
        node: &Mixture<'_>,
        column: usize,
        keys: &[Key],
        min_leaf: usize,
        rng: &mut impl Rng,
    ) -> Option<Split> {
        let levels = &self.levels[column];
        let ranks = || keys.iter().map(|key| key.rank());
        let lowest = levels[ranks().min()? as usize];
        let highest = levels[ranks().max()? as usize];
        let share: f64 = rng.gen_range(0.0..1.0);
        let threshold = (1.0 - share) * lowest + share * highest;
        let first_right = levels.partition_point(|&level| level <= threshold) as u32;

        let left_rows = ranks().filter(|&rank| rank < first_right).count();
        if left_rows.min(keys.len() - left_rows) < min_leaf {
            return None;
        }
        let sides = keys.iter().map(|key| (key.row(), key.rank() >= first_right));
        let [left, right] = self.targets.totals_of_sides(sides, node.weights);
        // With no branch, these vectorise.
        let below = ranks().map(|rank| if rank < first_right { rank } else { 0 });
        let above = ranks().map(|rank| if rank < first_right { u32::MAX } else { rank });
        Some(Split {
            purity: left.purity() + right.purity(),
            column,
            rank_below: below.max()?,
            rank_above: above.min()?,
        })
    }
}
