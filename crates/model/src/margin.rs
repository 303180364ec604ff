//! How far a predicted number may be from the truth, going by the errors on held-out groups.
//!
//! A model of numbers gives two columns: the value, and the reach of its interval on each side.

use std::collections::BTreeMap;

use learn_core::{Estimate, Training};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, array};
use serde::{Deserialize, Serialize};

/// The 95th percentile of the normal distribution.
const Z_90: f64 = 1.644_854;

/// What gives a value its interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Margin {
    /// The reach, or the factor on it where a row already has one.
    reach: f64,
    /// The share of the squared error that is the same in all of one group's rows.
    share_between: f64,
    /// A fused value's distance from this centre is multiplied by this slope.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    centre_and_slope: Option<[f64; 2]>,
}

fn reach_of(row: ArrayView1<'_, f64>) -> f64 {
    row.get(1).copied().unwrap_or(1.0)
}

impl Margin {
    /// `outputs` are what was said of these `rows` of `training` while they were held out.
    ///
    /// Each group counts alike, since the next row is as likely to be any new person's. The interval is then widened as
    /// Student's t widens a normal one, by how many independent errors the groups are worth.
    pub(crate) fn fit(outputs: ArrayView2<'_, f64>, training: &Training, rows: &[usize]) -> Self {
        let numbers = training.numbers().unwrap_or_default();
        let mut errors: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
        for (output, &row) in outputs.rows().into_iter().zip(rows) {
            let error = (numbers[row] - output[0]) / reach_of(output).max(f64::MIN_POSITIVE);
            errors.entry(training.groups()[row]).or_default().push(error);
        }
        let groups = Vec::from_iter(errors.into_values().map(Array1::from));
        let share_between = share_between(&groups);
        let count = groups.len() as f64;
        let rows_worth =
            count * count / groups.iter().map(|group| (group.len() as f64).recip()).sum::<f64>();
        let freedom =
            (share_between.powi(2) / count + (1.0 - share_between.powi(2)) / rows_worth).recip();
        let widening =
            quantile::student_point(1.0 - Estimate::COVERAGE, freedom.round() as usize) / Z_90;
        Self { reach: covering_size(&groups) * widening, share_between, centre_and_slope: None }
    }

    /// The same for a product of branches, whose values first get the slope around `centre` that errs least.
    /// Branches that say the same thing would otherwise overshoot.
    pub(crate) fn fit_to_product(
        mut outputs: Array2<f64>,
        centre: f64,
        training: &Training,
        rows: &[usize],
    ) -> Self {
        let numbers = training.numbers().unwrap_or_default();
        let said = &outputs.column(0) - centre;
        let truth = Array1::from_iter(rows.iter().map(|&row| numbers[row] - centre));
        let slope = (said.dot(&truth) / said.dot(&said).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        outputs.column_mut(0).assign(&(said * slope + centre));
        Self {
            centre_and_slope: Some([centre, slope]),
            ..Self::fit(outputs.view(), training, rows)
        }
    }

    /// The mean of the labels of `training`, and the margin of always guessing it.
    pub(crate) fn of_guessing(training: &Training) -> (f64, Self) {
        let numbers = ndarray::aview1(training.numbers().unwrap_or_default());
        let mean = numbers.mean().unwrap_or(0.0);
        let guesses = Array2::from_elem((numbers.len(), 1), mean);
        (mean, Self::fit(guesses.view(), training, &Vec::from_iter(0..numbers.len())))
    }

    /// The value and the reach of one row.
    pub(crate) fn apply(&self, row: ArrayView1<'_, f64>) -> Array1<f64> {
        let value = self
            .centre_and_slope
            .map_or(row[0], |[centre, slope]| centre + slope * (row[0] - centre));
        array![value, self.reach * reach_of(row)]
    }

    /// The shift for a person whose labels were these `errors` above the model's values. It is drawn towards none, as
    /// far as so few rows leave it in doubt.
    pub(crate) fn shift_for(&self, errors: &[f64]) -> Shift {
        let count = errors.len() as f64;
        let between = self.share_between;
        let belief = between * count / (1.0 + (count - 1.0) * between);
        Shift {
            offset: belief * errors.iter().sum::<f64>() / count,
            narrowing: (1.0 - belief * between).sqrt(),
        }
    }
}

/// The size that [nine tenths](Estimate::COVERAGE) of the errors are within, with each group counting alike.
fn covering_size(groups: &[Array1<f64>]) -> f64 {
    const ROUNDING: f64 = 1e-9;
    let weighted =
        |group: &Array1<f64>| group.mapv(|error| (error.abs(), (group.len() as f64).recip()));
    let mut sizes = Vec::from_iter(groups.iter().flat_map(weighted));
    sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut may_be_outside = (1.0 - Estimate::COVERAGE) * groups.len() as f64 + ROUNDING;
    for (size, weight) in sizes {
        may_be_outside -= weight;
        if may_be_outside < 0.0 {
            return size;
        }
    }
    0.0
}

/// The share of the squared error that is common to a group's rows.
/// It is 0 if no group has several rows, since nothing then shows it.
fn share_between(groups: &[Array1<f64>]) -> f64 {
    let mut within = 0.0;
    let mut whole = 0.0;
    for group in groups.iter().filter(|group| group.len() > 1) {
        within += group.var(1.0);
        whole += group.dot(group) / group.len() as f64;
    }
    if whole > 0.0 { (1.0 - within / whole).clamp(0.0, 1.0) } else { 0.0 }
}

/// What adapts a model of numbers to one person.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// What is added to each value.
    pub offset: f64,
    /// The factor on each interval's width.
    pub narrowing: f64,
}

impl Shift {
    pub(crate) fn apply(&self, outputs: &mut Array2<f64>) {
        for mut row in outputs.rows_mut() {
            row[0] += self.offset;
            row[1] *= self.narrowing;
        }
    }
}
