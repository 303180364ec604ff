//! How much each column moves a classifier's margin of one class over another.
//!
//! An effect is a Shapley value: what a column adds as it changes from a reference row's value to the row's
//! own, on average over the orders in which the columns could change. The effects add up to the whole change.

mod trees;

use learn_core::{Error, Predict};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use rand::seq::SliceRandom;
pub(crate) use trees::{Visit, add_tree_effects};

/// A wider row is sampled in this many runs of neighbouring columns.
const MAX_RUNS: usize = 128;

/// What is to be explained: why `row` is more of `class`, and less of `rival`, than `reference` is.
///
/// A learner of numbers says why the row's value is higher, whatever the two classes are.
#[derive(Debug, Clone, Copy)]
pub struct Contrast<'a> {
    /// The row.
    pub row: ArrayView1<'a, f64>,
    /// The row that it is compared with.
    pub reference: ArrayView1<'a, f64>,
    /// The class that a positive effect favours.
    pub class: usize,
    /// The class that a negative effect favours.
    pub rival: usize,
}

impl Contrast<'_> {
    /// Fails unless it suits a model of this many `columns` and `classes`.
    pub(crate) fn check(&self, columns: usize, classes: usize) -> Result<(), Error> {
        Error::same_size("columns", columns, self.row.len())?;
        Error::same_size("columns", columns, self.reference.len())?;
        let last = self.class.max(self.rival);
        Error::require(
            last < classes || classes == 1,
            "a class",
            last,
            format_args!("below {classes}"),
        )
    }

    /// What one of a model's `outputs` counts for in the margin. A lone output is a number, and is the margin itself.
    pub(crate) fn sign(&self, output: usize, outputs: usize) -> f64 {
        if outputs == 1 {
            return 1.0;
        }
        f64::from(output == self.class) - f64::from(output == self.rival)
    }

    /// The same for each of the `outputs`.
    pub(crate) fn signs(&self, outputs: usize) -> Array1<f64> {
        Array1::from_shape_fn(outputs, |output| self.sign(output, outputs))
    }

    pub(crate) fn change(&self) -> Array1<f64> {
        &self.row - &self.reference
    }
}

/// A fitted classifier that can say what each column does.
pub trait Explain: Predict {
    /// Each column's effect on the margin. That is the difference of the two classes' scores for a
    /// classifier that has scores, and otherwise of their probabilities.
    fn effects(&self, contrast: Contrast<'_>) -> Result<Array1<f64>, Error> {
        sampled_effects(|rows| self.probabilities(rows), contrast)
    }

    /// Whether the effects are exact Shapley values, and not estimates.
    fn is_exact(&self) -> bool {
        false
    }
}

/// Estimates the effects on any model's `probabilities`, from some random orders of the columns.
pub fn sampled_effects(
    probabilities: impl Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>, Error>,
    contrast: Contrast<'_>,
) -> Result<Array1<f64>, Error> {
    let Contrast { row, reference, .. } = contrast;
    let width = row.len();
    Error::same_size("columns", width, reference.len())?;
    let run_length = width.div_ceil(MAX_RUNS).max(1);
    let mut runs = Vec::from_iter(
        (0..width).step_by(run_length).map(|start| start..width.min(start + run_length)),
    );
    let orders = 2 * (MAX_RUNS / runs.len().max(1));
    let weights = contrast.change().pow2();
    let mut rng = learn_core::seeded(0, 0);
    let mut effects = Array1::zeros(width);
    for order in 0..orders {
        // An order and its reverse together are exact where columns interact only in pairs.
        if order % 2 == 0 {
            runs.shuffle(&mut rng)
        } else {
            runs.reverse()
        }
        let mut path =
            Array2::from_shape_fn((runs.len() + 1, width), |(_, column)| reference[column]);
        for (step, run) in runs.iter().enumerate() {
            path.slice_mut(s![step + 1.., run.clone()]).assign(&row.slice(s![run.clone()]));
        }
        let along = probabilities(path.view())?;
        contrast.check(width, along.ncols())?;
        let margins = along.dot(&contrast.signs(along.ncols()));
        for (step, run) in runs.iter().enumerate() {
            // Within a run, the columns that moved most take most.
            let within = weights.slice(s![run.clone()]);
            let gain = (margins[step + 1] - margins[step]) / orders as f64;
            effects
                .slice_mut(s![run.clone()])
                .scaled_add(gain / within.sum().max(f64::MIN_POSITIVE), &within);
        }
    }
    Ok(effects)
}
