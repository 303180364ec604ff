//! Classes and numbers in one form, so that one search for splits serves both.
//!
//! Each row adds an amount to one of a node's totals. A class adds its weight to that class's total, and a number adds
//! its weighted value to the only one. The split with the highest Σ total² / weight over its two sides has the least
//! Gini impurity in the first case, and the least squared error in the second.

use learn_core::Training;

use super::Node;

/// What each row adds to the totals.
pub(crate) struct Targets {
    /// For each row, the position of its total, and what it adds for each unit of its weight.
    pub(super) of_rows: Vec<(usize, f64)>,
    pub(super) outputs: usize,
    /// What was taken from each number, so that its square keeps its digits. Classes have none.
    centre: Option<f64>,
}

/// The sums over some rows.
pub(super) struct Totals {
    pub(super) amounts: Vec<f64>,
    pub(super) weight: f64,
}

impl Totals {
    pub(super) fn purity(&self) -> f64 {
        self.amounts.iter().map(|amount| amount * amount).sum::<f64>() / self.weight
    }
}

impl Targets {
    pub(crate) fn of(training: &Training) -> Self {
        let outputs = training.outputs();
        let Some(numbers) = training.numbers() else {
            return Self {
                of_rows: training.labels().iter().map(|&class| (class, 1.0)).collect(),
                outputs,
                centre: None,
            };
        };
        let centre = numbers.iter().sum::<f64>() / numbers.len() as f64;
        Self {
            of_rows: numbers.iter().map(|number| (0, number - centre)).collect(),
            outputs,
            centre: Some(centre),
        }
    }

    /// `weights` has one for each row of the whole table.
    pub(super) fn totals(&self, rows: &[usize], weights: &[f64]) -> Totals {
        let [totals, _] = self.totals_of_sides(rows.iter().map(|&row| (row, false)), weights);
        totals
    }

    /// The totals of the `rows` that are marked false, and of those that are marked true.
    pub(super) fn totals_of_sides(
        &self,
        rows: impl Iterator<Item = (usize, bool)>,
        weights: &[f64],
    ) -> [Totals; 2] {
        let mut sides = [(); 2].map(|()| Totals { amounts: vec![0.0; self.outputs], weight: 0.0 });
        for (row, is_second) in rows {
            let (output, unit) = self.of_rows[row];
            let side = &mut sides[usize::from(is_second)];
            side.amounts[output] += weights[row] * unit;
            side.weight += weights[row];
        }
        if self.centre.is_none() {
            // Then a pure leaf has a share of exactly 1.
            sides.iter_mut().for_each(|side| side.weight = side.amounts.iter().sum());
        }
        sides
    }

    pub(super) fn differ_among(&self, rows: &[usize]) -> bool {
        rows.iter().any(|&row| self.of_rows[row] != self.of_rows[rows[0]])
    }

    /// A leaf with the classes' shares among these `rows`, or with their mean number.
    pub(crate) fn leaf(&self, rows: &[usize], weights: &[f64]) -> Node {
        let Totals { amounts, weight } = self.totals(rows, weights);
        if let Some(centre) = self.centre {
            return Node::Leaf([(0, centre + amounts[0] / weight)].into());
        }
        let present = amounts.into_iter().enumerate().filter(|&(_, amount)| amount > 0.0);
        Node::Leaf(present.map(|(class, amount)| (class, amount / weight)).collect())
    }
}
