use learn_core::{Error, map_jobs, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::Svm;
use crate::Contrast;

/// Rows whose kernel values are held at a time by one thread.
const BLOCK: usize = 256;
/// Rows shared among the threads at a time. Batches keep all threads busy without a second copy of
/// the whole result.
const BATCH: usize = 32 * BLOCK;

/// The error for a kernel whose values are too large to solve with.
pub(super) const KERNEL_OVERFLOW: Error =
    Error::Numerical { what: "the kernel", advice: "scale the columns or lower gamma" };

/// How an [`Svm`] compares two rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kernel {
    /// x·y.
    Linear,
    /// (gamma x·y + constant)^degree.
    Polynomial,
    /// exp(−gamma |x − y|²).
    Rbf,
}

/// A kernel other than the linear one, with its settings resolved.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum KernelFunction {
    Polynomial { gamma: f64, constant: f64, degree: i32 },
    Rbf { gamma: f64 },
}

impl KernelFunction {
    /// The kernel that checked `settings` ask for, or `None` for the linear one.
    pub(super) fn new(settings: &Svm, rows: ArrayView2<'_, f64>) -> Option<Self> {
        let spread = rows.ncols() as f64 * rows.var(0.0);
        let gamma = settings.gamma.unwrap_or(if spread.is_normal() { spread.recip() } else { 1.0 });
        let Svm { constant, degree, .. } = *settings;
        match settings.kernel {
            Kernel::Linear => None,
            Kernel::Polynomial => Some(Self::Polynomial { gamma, constant, degree: degree as i32 }),
            Kernel::Rbf => Some(Self::Rbf { gamma }),
        }
    }

    /// The kernel's value for each row of `a` with each row of `b`.
    pub(super) fn between(self, a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Array2<f64> {
        match self {
            Self::Polynomial { gamma, constant, degree } => {
                matrix::product(a, b.t()).mapv_into(|dot| (gamma * dot + constant).powi(degree))
            }
            Self::Rbf { gamma } => {
                let mut values = matrix::squared_distances(a, b) * -gamma;
                matrix::exp_in_place(&mut values);
                values
            }
        }
    }
}

/// The support vectors or landmarks, and the kernel that compares new rows with them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Basis {
    pub(super) kernel: KernelFunction,
    pub(super) rows: Array2<f64>,
}

impl Basis {
    /// The mean gradient of the kernel values' sum under these `weights`, along the line from the reference
    /// to the row. Times the change, those are integrated gradients, which need no sampling.
    pub(super) fn mean_slopes(&self, weights: &Array1<f64>, contrast: Contrast<'_>) -> Array1<f64> {
        const POINTS: usize = 24;
        let change = contrast.change();
        let on_line = |(point, column): (usize, usize)| {
            contrast.reference[column] + change[column] * (point as f64 + 0.5) / POINTS as f64
        };
        let line = Array2::from_shape_fn((POINTS, change.len()), on_line);
        let sum = match self.kernel {
            KernelFunction::Polynomial { gamma, constant, degree } => {
                let lower = KernelFunction::Polynomial {
                    gamma,
                    constant,
                    degree: degree.saturating_sub(1),
                };
                let pulls =
                    lower.between(line.view(), self.rows.view()).sum_axis(Axis(0)) * weights;
                pulls.dot(&self.rows) * (f64::from(degree) * gamma)
            }
            KernelFunction::Rbf { gamma } => {
                let pulls = self.kernel.between(line.view(), self.rows.view()) * weights;
                let towards = pulls.sum_axis(Axis(0)).insert_axis(Axis(0));
                let towards =
                    matrix::product(towards.view(), self.rows.view()).remove_axis(Axis(0));
                (towards - pulls.sum_axis(Axis(1)).dot(&line)) * (2.0 * gamma)
            }
        };
        sum / POINTS as f64
    }

    /// Applies `reduce`, which gives `width` columns, to the kernel values of `rows`.
    pub(super) fn map(
        &self,
        rows: ArrayView2<'_, f64>,
        width: usize,
        reduce: impl Fn(ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> + Sync,
    ) -> Result<Array2<f64>, Error> {
        matrix::check(rows, self.rows.ncols())?;
        let mut out = Array2::zeros((rows.nrows(), width));
        let out_batches = out.axis_chunks_iter_mut(Axis(0), BATCH);
        for (batch, mut out) in rows.axis_chunks_iter(Axis(0), BATCH).zip(out_batches) {
            let blocks: Vec<_> = batch.axis_chunks_iter(Axis(0), BLOCK).collect();
            let results = map_jobs(blocks.len(), |index| {
                let kernel_values = self.kernel.between(blocks[index], self.rows.view());
                reduce(kernel_values.view())
            });
            for (mut out, result) in out.axis_chunks_iter_mut(Axis(0), BLOCK).zip(results) {
                out.assign(&result?);
            }
        }
        Ok(out)
    }
}
