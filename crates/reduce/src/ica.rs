mod single;

use learn_core::{Error, Fit, Training, Transform, map_jobs, matrix, seeded};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rand::Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::tracing::{ColumnValue, Trace};
use crate::{Pca, eigen};

/// Rows that a thread works on at a time.
const BLOCK: usize = 512;
/// The most parts that the rows are split into for threads.
const MAX_PARTS: usize = 16;

/// Independent component analysis by FastICA: symmetric updates with the log-cosh contrast.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ica {
    /// The number of sources. If unset, as many as the data has.
    pub components: Option<usize>,
    /// The most updates.
    pub max_iterations: usize,
    /// Updates stop when, for every direction, 1 − |cosine| with its last value is below this.
    pub tolerance: f64,
}

impl Default for Ica {
    fn default() -> Self {
        Self { components: None, max_iterations: 200, tolerance: 1e-4 }
    }
}

/// A fitted [`Ica`]. Its sources have variance 1, and those that explain most of the input's
/// variance come first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Unmixing {
    mean: Array1<f64>,
    unmixing: Array2<f64>,
    mixing: Array2<f64>,
    converged: bool,
}

impl Fit for Ica {
    type Fitted = Unmixing;

    fn check(&self) -> Result<(), Error> {
        Error::require_count("max_iterations", self.max_iterations, 100_000)?;
        Error::require_positive("tolerance", self.tolerance)?;
        self.whitening().check()
    }

    fn fit(&self, training: &Training) -> Result<Unmixing, Error> {
        self.fit_with(training, |white| {
            self.find_rotation(white.ncols(), training.seed(), |rotation| update(white, rotation))
        })
    }
}

impl Ica {
    /// Like [`fit`](Fit::fit), but the updates are in single precision, which is several times as fast
    /// on a signal's many samples. The result is still exactly white and invertible.
    pub fn fit_in_single_precision(&self, training: &Training) -> Result<Unmixing, Error> {
        self.fit_with(training, |white| {
            let blocks = single::Blocks::new(white);
            self.find_rotation(white.ncols(), training.seed(), |rotation| blocks.update(rotation))
        })
    }

    /// `rotate` gives the rotation that makes the whitened columns independent, and whether it converged.
    fn fit_with(
        &self,
        training: &Training,
        rotate: impl FnOnce(ArrayView2<'_, f64>) -> Result<(Array2<f64>, bool), Error>,
    ) -> Result<Unmixing, Error> {
        self.check()?;
        let pca = self.whitening().fit(training)?;
        let white = pca.transform(training.values())?;
        let count = white.ncols();
        let (rotation, converged) = rotate(white.view())?;

        let deviations: Array1<f64> =
            pca.explained_variance()[..count].iter().map(|v| v.sqrt()).collect();
        let mixing = (&pca.axes() * &deviations).dot(&rotation);
        let unmixing = (&pca.axes() / &deviations).dot(&rotation);

        // ICA leaves the sources' order and signs open, so both are fixed here.
        let power = mixing.map_axis(Axis(0), |pattern| pattern.dot(&pattern));
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| power[b].total_cmp(&power[a]));
        let signs: Array1<f64> = order.iter().map(|&i| eigen::sign(mixing.column(i))).collect();
        let arrange = |columns: Array2<f64>| columns.select(Axis(1), &order) * &signs;
        Ok(Unmixing {
            mean: matrix::mean(training.values()),
            unmixing: arrange(unmixing),
            mixing: arrange(mixing),
            converged,
        })
    }

    fn whitening(&self) -> Pca {
        Pca { components: self.components, variance: 1.0, whiten: true }
    }

    /// Repeats `update` from a random rotation of `count` columns, and says whether that converged.
    fn find_rotation(
        &self,
        count: usize,
        seed: u64,
        update: impl Fn(&Array2<f64>) -> Array2<f64>,
    ) -> Result<(Array2<f64>, bool), Error> {
        let mut rng = seeded(seed, 0);
        let start = Array2::from_shape_simple_fn((count, count), || rng.sample(StandardNormal));
        let mut rotation = orthonormal(&start)?;
        for _ in 0..self.max_iterations {
            let next = orthonormal(&update(&rotation))?;
            let cosines = (&next * &rotation).sum_axis(Axis(0));
            rotation = next;
            if cosines.iter().all(|cosine| 1.0 - cosine.abs() < self.tolerance) {
                return Ok((rotation, true));
            }
        }
        Ok((rotation, false))
    }
}

/// One fixed-point step for each column w: E[x tanh(wᵀx)] − E[1 − tanh²(wᵀx)] w, up to scale.
fn update(white: ArrayView2<'_, f64>, rotation: &Array2<f64>) -> Array2<f64> {
    let rows = white.nrows();
    let part_rows = rows.div_ceil(MAX_PARTS).next_multiple_of(BLOCK);
    let sum_part = |index: usize| {
        let start = index * part_rows;
        let part = white.slice(s![start..rows.min(start + part_rows), ..]);
        let mut sum = Array2::<f64>::zeros(rotation.dim());
        for block in part.axis_chunks_iter(Axis(0), BLOCK) {
            // A row for each source, so that each sum below runs along memory.
            let mut tanh = Array2::zeros((rotation.ncols(), block.nrows()));
            general_mat_mul(1.0, &rotation.t(), &block.t(), 0.0, &mut tanh);
            matrix::tanh_in_place(&mut tanh);
            let slopes = tanh.map_axis(Axis(1), |source| source.len() as f64 - source.dot(&source));
            sum = sum + tanh.dot(&block).t() - rotation * &slopes;
        }
        sum
    };
    let sums = map_jobs(rows.div_ceil(part_rows), sum_part);
    sums.iter().fold(Array2::zeros(rotation.dim()), |total, sum| total + sum)
}

/// The orthogonal matrix nearest to `w`: W (WᵀW)^−½.
fn orthonormal(w: &Array2<f64>) -> Result<Array2<f64>, Error> {
    let (values, vectors) = eigen::symmetric(&w.t().dot(w))?;
    let floor = (f64::EPSILON * values[0]).max(f64::MIN_POSITIVE);
    let roots = values.mapv(|value| value.max(floor).sqrt());
    let inverse_root = (&vectors / &roots).dot(&vectors.t());
    Ok(w.dot(&inverse_root))
}

impl Unmixing {
    /// Whether the updates converged. They may not when several sources are Gaussian, and the
    /// result is then still white and invertible.
    pub fn converged(&self) -> bool {
        self.converged
    }

    /// How each source (column) appears in each of the input's columns (row).
    pub fn mixing(&self) -> ArrayView2<'_, f64> {
        self.mixing.view()
    }

    /// The weight of each of the input's columns (row) in each source (column).
    pub fn unmixing(&self) -> ArrayView2<'_, f64> {
        self.unmixing.view()
    }

    /// Mixes sources back into the input's columns.
    pub fn inverse(&self, sources: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.mixing.nrows() == self.mean.len(), "sources")?;
        matrix::check(sources, self.mixing.ncols())?;
        Ok(matrix::product(sources, self.mixing.t()) + &self.mean)
    }
}

impl Trace for Unmixing {
    fn source_of(&self, _: ColumnValue) -> Option<ColumnValue> {
        None
    }
}

impl Transform for Unmixing {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Error::intact(self.unmixing.nrows() == self.mean.len(), "sources")?;
        matrix::check(rows, self.mean.len())?;
        let centred = &rows - &self.mean;
        Ok(matrix::product(centred.view(), self.unmixing.view()))
    }

    fn columns(&self, _: &[String]) -> Vec<String> {
        (1..=self.unmixing.ncols()).map(|number| format!("ic{number}")).collect()
    }
}
