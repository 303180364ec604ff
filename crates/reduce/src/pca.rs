use learn_core::{Error, Fit, Training, Transform, matrix};
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::eigen;
use crate::tracing::{ColumnValue, Trace};

/// The decomposition is of the smaller side of the table, and takes time as its cube.
const MAX_SIDE: usize = 8000;
/// A direction with less than this share of the largest variance is rounding error.
const NEGLIGIBLE: f64 = 1e-13;

/// Principal component analysis.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pca {
    /// The number of components, or as many as the data has if that is fewer.
    pub components: Option<usize>,
    /// If `components` is unset, the share of the variance to keep.
    pub variance: f64,
    /// Whether to scale each component to variance 1.
    pub whiten: bool,
}

impl Default for Pca {
    fn default() -> Self {
        Self { components: None, variance: 0.95, whiten: false }
    }
}

/// A fitted [`Pca`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Components {
    mean: Array1<f64>,
    axes: Array2<f64>,
    /// The variance along every direction, kept or not.
    variances: Vec<f64>,
    whiten: bool,
}

impl Fit for Pca {
    type Fitted = Components;

    fn check(&self) -> Result<(), Error> {
        let share = self.variance;
        Error::require(share > 0.0 && share <= 1.0, "variance", share, "above 0 and at most 1")?;
        Error::require(self.components != Some(0), "components", 0, "at least 1")
    }

    fn fit(&self, training: &Training) -> Result<Components, Error> {
        self.check()?;
        let (rows, columns) = training.values().dim();
        let allowed = format_args!("at most {MAX_SIDE} for PCA; select columns first");
        let side = rows.min(columns);
        Error::require(side <= MAX_SIDE, "the table's smaller side", side, allowed)?;

        let mean = matrix::mean(training.values());
        // With more columns than rows, the rows' inner products give the same directions sooner.
        let centred_if_wide = (rows < columns).then(|| &training.values() - &mean);
        let inner_products = match &centred_if_wide {
            Some(centred) => matrix::inner_products(centred.view()),
            None => matrix::scatter(training.values(), &mean),
        };
        let (eigenvalues, vectors) = eigen::symmetric(&inner_products)?;
        let floor = NEGLIGIBLE * eigenvalues[0];
        let eigenvalues: Vec<f64> =
            eigenvalues.into_iter().filter(|&value| value > floor).collect();
        if eigenvalues.is_empty() {
            return Err(Error::NoVariation);
        }
        let count = self.count_among(&eigenvalues);
        let mut axes = vectors.slice(s![.., ..count]).to_owned();
        if let Some(centred) = centred_if_wide {
            axes = matrix::product(centred.t(), axes.view());
        }
        for mut axis in axes.columns_mut() {
            axis *= eigen::sign(axis.view()) / axis.dot(&axis).sqrt();
        }
        let variances = eigenvalues.iter().map(|value| value / (rows - 1) as f64).collect();
        Ok(Components { mean, axes, variances, whiten: self.whiten })
    }
}

impl Pca {
    /// How many components it keeps of those with these `variances`, which descend.
    pub fn count_among(&self, variances: &[f64]) -> usize {
        match self.components {
            Some(wanted) => wanted.min(variances.len()),
            None => count_holding(variances, self.variance),
        }
    }
}

/// The fewest leading values that hold `share` of the total.
fn count_holding(values: &[f64], share: f64) -> usize {
    let wanted = share * values.iter().sum::<f64>();
    let mut held = 0.0;
    for (index, value) in values.iter().enumerate() {
        held += value;
        if held >= wanted {
            return index + 1;
        }
    }
    values.len()
}

impl Components {
    /// The directions kept, as orthonormal columns. Each one's largest entry is positive.
    pub fn axes(&self) -> ArrayView2<'_, f64> {
        self.axes.view()
    }

    /// The sample variance along every direction, largest first, whether it was kept or not.
    pub fn explained_variance(&self) -> &[f64] {
        &self.variances
    }

    /// The variance along every direction, as a share of the total.
    pub fn explained_ratio(&self) -> Vec<f64> {
        let total: f64 = self.variances.iter().sum();
        self.variances.iter().map(|variance| variance / total).collect()
    }

    /// Takes component scores back to the input's columns.
    pub fn inverse(&self, scores: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        matrix::check(scores, self.axes.ncols())?;
        let unwhitened = &scores * &self.scales()?;
        Ok(matrix::product(unwhitened.view(), self.axes.t()) + &self.mean)
    }

    /// For each row, the squared distance to its reconstruction from the components kept.
    pub fn reconstruction_error(&self, rows: ArrayView2<'_, f64>) -> Result<Array1<f64>, Error> {
        let scores = self.transform(rows)?;
        let rebuilt = self.inverse(scores.view())?;
        Ok((rebuilt - rows).map_axis(Axis(1), |gap| gap.dot(&gap)))
    }

    /// The share of the `rows`' squared distance from the training mean that reconstruction loses.
    pub fn share_lost(&self, rows: ArrayView2<'_, f64>) -> Result<f64, Error> {
        let lost = self.reconstruction_error(rows)?.sum();
        Ok(lost / (&rows - &self.mean).pow2().sum().max(f64::MIN_POSITIVE))
    }

    /// What each score is divided by.
    fn scales(&self) -> Result<Array1<f64>, Error> {
        let (columns, count) = self.axes.dim();
        Error::intact(columns == self.mean.len() && count <= self.variances.len(), "components")?;
        let scale = |variance: &f64| if self.whiten { variance.sqrt() } else { 1.0 };
        Ok(self.variances[..count].iter().map(scale).collect())
    }
}

impl Trace for Components {
    fn source_of(&self, _: ColumnValue) -> Option<ColumnValue> {
        None
    }
}

impl Transform for Components {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let axes = &self.axes / &self.scales()?;
        matrix::check(rows, self.mean.len())?;
        let centred = &rows - &self.mean;
        Ok(matrix::product(centred.view(), axes.view()))
    }

    fn columns(&self, _: &[String]) -> Vec<String> {
        (1..=self.axes.ncols()).map(|number| format!("pc{number}")).collect()
    }
}
