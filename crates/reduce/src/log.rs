use learn_core::{Error, Fit, Training, Transform, map_jobs, matrix};
use ndarray::{Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};

/// Tames heavy tails: sign(x) ln(1 + |x|/scale), for each column.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignedLog {
    /// The size at which a value's effect turns logarithmic. If unset, each column takes its own,
    /// so units do not matter: its median size if it has both signs, and else its 5th percentile.
    pub scale: Option<f64>,
}

/// A fitted [`SignedLog`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogScales {
    scales: Vec<f64>,
}

impl Fit for SignedLog {
    type Fitted = LogScales;

    fn fit(&self, training: &Training) -> Result<LogScales, Error> {
        Error::require_positive("scale", self.scale.unwrap_or(1.0))?;
        let values = training.values();
        let scale = |index: usize| self.scale.unwrap_or_else(|| own_scale(values.column(index)));
        Ok(LogScales { scales: map_jobs(values.ncols(), scale) })
    }
}

fn own_scale(column: ArrayView1<'_, f64>) -> f64 {
    let mut sizes: Vec<f64> = column.iter().map(|x| x.abs()).filter(|x| *x > 1e-150).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let signed = column.iter().any(|&x| x < 0.0) && column.iter().any(|&x| x > 0.0);
    if sizes.is_empty() { 1.0 } else { matrix::quantile(&sizes, if signed { 0.5 } else { 0.05 }) }
}

impl Transform for LogScales {
    fn transform(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        matrix::check(rows, self.scales.len())?;
        Ok((&rows / &ArrayView1::from(&self.scales)).mapv_into(|x| x.abs().ln_1p().copysign(x)))
    }

    fn columns(&self, input: &[String]) -> Vec<String> {
        input.to_vec()
    }
}
