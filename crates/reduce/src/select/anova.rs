use learn_core::{Error, Fit, Training, matrix};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::{KEEP, Selection, check_keep};

/// The sum of squares within classes is taken to be at least this share of the total.
const LEAST_WITHIN: f64 = 1e-14;

/// Keeps the columns whose class means differ most, by the F statistic of a one-way ANOVA. With numbers
/// as labels, it is the F statistic of a straight line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Anova {
    /// The number of columns to keep.
    pub keep: usize,
}

impl Default for Anova {
    fn default() -> Self {
        Self { keep: KEEP }
    }
}

impl Fit for Anova {
    type Fitted = Selection;

    fn check(&self) -> Result<(), Error> {
        check_keep(self.keep)
    }

    fn fit(&self, training: &Training) -> Result<Selection, Error> {
        self.check()?;
        Ok(Selection::best(f_statistics(training), self.keep))
    }
}

/// Each column's F statistic.
///
/// A constant column scores 0, and one that is constant within each class a large finite number.
pub(super) fn f_statistics(training: &Training) -> Vec<f64> {
    if let Some(numbers) = training.numbers() {
        return f_statistics_of_lines(training.values(), numbers);
    }
    let values = training.values();
    let counts = training.class_counts();
    let (mean, deviation) = matrix::mean_and_deviation(values);
    // For each class and column, the sum of the deviations from the column's mean.
    let mut sums = Array2::<f64>::zeros((counts.len(), values.ncols()));
    for (row, &class) in values.rows().into_iter().zip(training.labels()) {
        ndarray::azip!((sum in sums.row_mut(class), &x in row, &m in &mean) *sum += x - m);
    }
    let classes = counts.iter().filter(|&&count| count > 0).count();
    let freedom_within = (values.nrows() - classes).max(1) as f64;
    let freedom_between = (classes - 1).max(1) as f64;
    let freedom_ratio = freedom_within / freedom_between;
    let statistic = |(sums, deviation): (ArrayView1<'_, f64>, f64)| {
        let total = deviation * deviation * values.nrows() as f64;
        let between: f64 = sums.iter().zip(&counts).map(|(s, &n)| s * s / n.max(1) as f64).sum();
        let within = (total - between).max(LEAST_WITHIN * total);
        if total > 0.0 { freedom_ratio * between / within } else { 0.0 }
    };
    sums.axis_iter(Axis(1)).zip(deviation).map(statistic).collect()
}

fn f_statistics_of_lines(values: ArrayView2<'_, f64>, numbers: &[f64]) -> Vec<f64> {
    let count = numbers.len() as f64;
    let numbers = ndarray::aview1(numbers);
    let centred = &numbers - numbers.sum() / count;
    let (mean, deviations) = matrix::mean_and_deviation(values);
    let mut products = Array1::<f64>::zeros(values.ncols());
    for (row, number) in values.rows().into_iter().zip(&centred) {
        ndarray::azip!((sum in &mut products, &x in row, &m in &mean) *sum += (x - m) * number);
    }
    let spread = centred.std(0.0);
    let statistic = |(product, deviation): (f64, f64)| {
        let explained = (product / count / deviation / spread).powi(2);
        if explained.is_finite() {
            (count - 2.0).max(1.0) * explained / (1.0 - explained).max(LEAST_WITHIN)
        } else {
            0.0
        }
    };
    products.into_iter().zip(deviations).map(statistic).collect()
}
