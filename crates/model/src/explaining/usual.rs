//! Each class's usual row, which decisions are explained against.

use learn_core::{Error, Training, Transform};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use reduce::{FittedStep, Passage};
use serde::{Deserialize, Serialize};

/// A median is that of at most this many evenly spaced rows.
const MAX_ROWS: usize = 1000;

/// The median of each class in each column of an expert's training rows. Rows whose
/// labels are numbers count as one class.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Usual {
    /// A row for each class.
    medians: Array2<f64>,
    /// Each class's medians after the step on covariances, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    from_covariances: Option<Array2<f64>>,
}

/// `change` is applied to each class's rows first. A median of no values is 0.
fn medians_by_class(training: &Training, change: &Vec<FittedStep>) -> Result<Array2<f64>, Error> {
    let width = change.transform(training.values().select(Axis(0), &[0]).view())?.ncols();
    let mut members = vec![Vec::new(); training.outputs()];
    for (row, &class) in training.labels().iter().enumerate() {
        members[if training.numbers().is_some() { 0 } else { class }].push(row);
    }
    let mut medians = Array2::zeros((members.len(), width));
    for (mut of_class, rows) in medians.rows_mut().into_iter().zip(members) {
        if rows.is_empty() {
            continue;
        }
        let sample = Vec::from_iter(rows.iter().copied().step_by(rows.len().div_ceil(MAX_ROWS)));
        let values = change.transform(training.values().select(Axis(0), &sample).view())?;
        of_class.assign(&values.map_axis(Axis(0), median));
    }
    Ok(medians)
}

/// Leaves out missing values.
pub(super) fn median(values: ArrayView1<'_, f64>) -> f64 {
    quantile::linear(values.iter().copied().filter(|value| !value.is_nan()), 0.5)
}

fn row_of(rows: ArrayView2<'_, f64>, class: usize) -> Result<ArrayView1<'_, f64>, Error> {
    Error::intact(class < rows.nrows(), "usual values")?;
    Ok(rows.index_axis_move(Axis(0), class))
}

impl Usual {
    pub(crate) fn of(training: &Training, steps: &[FittedStep]) -> Result<Self, Error> {
        let last = steps.iter().position(FittedStep::works_on_covariances);
        let through = |last: usize| medians_by_class(training, &steps[..=last].to_vec());
        Ok(Self {
            medians: medians_by_class(training, &Vec::new())?,
            from_covariances: last.map(through).transpose()?,
        })
    }

    pub(super) fn row(&self, class: usize) -> Result<ArrayView1<'_, f64>, Error> {
        row_of(self.medians.view(), class)
    }

    /// The usual row of `class` on its way through `steps`.
    pub(super) fn passage(&self, class: usize, steps: &[FittedStep]) -> Result<Passage, Error> {
        let given = self.from_covariances.as_ref().map(|rows| row_of(rows.view(), class));
        Passage::of(steps, self.row(class)?, given.transpose()?)
    }
}
