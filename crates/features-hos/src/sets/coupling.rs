use dsp_core::{Error, Extractor, Source};

use crate::{BicoherenceSettings, Estimator, Normalisation};

const COLUMNS: [&str; 9] =
    ["mean", "std", "max", "entropy", "f1", "f2", "diagonal", "significant", "excess"];
const ALPHA: f64 = 0.05;

impl BicoherenceSettings {
    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<BicoherenceFeatures, Error> {
        Ok(BicoherenceFeatures {
            estimator: self.estimate().plan(rate)?,
            normalisation: self.normalisation,
        })
    }
}

/// Planned [`BicoherenceSettings`]. No column depends on the signal's scale.
#[derive(Clone)]
pub struct BicoherenceFeatures {
    estimator: Estimator,
    normalisation: Normalisation,
}

impl Extractor for BicoherenceFeatures {
    fn columns(&self) -> Vec<String> {
        self.estimator.columns_from(COLUMNS.map(|name| format!("bicoherence.{name}")))
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let bicoherence = self.estimator.bicoherence(signal, self.normalisation)?;
        let (region, frames) = (bicoherence.bispectrum.region, bicoherence.bispectrum.frames);
        let level = self.estimator.significance_level(ALPHA, frames)?;
        let [
            mut sum,
            mut squares,
            mut largest,
            mut logs,
            mut by_l,
            mut by_m,
            mut diagonal,
            mut significant,
        ] = [0.0f64; 8];
        for run in bicoherence.bispectrum.runs() {
            for (&b, l) in bicoherence.values[run.row][run.lanes].iter().zip(run.first_l..) {
                (sum, squares, largest) = (sum + b, squares + b * b, largest.max(b));
                logs += b * b.max(f64::MIN_POSITIVE).ln();
                (by_l, by_m) = (by_l + b * l as f64, by_m + b * run.m as f64);
                diagonal += if l == run.m { b } else { 0.0 };
                significant += f64::from(b > level);
            }
        }
        if sum == 0.0 {
            return Err(Error::Flat);
        }
        let (size, step) = (region.size() as f64, self.estimator.hertz(1));
        Ok(vec![
            sum / size,
            (squares / size - (sum / size).powi(2)).max(0.0).sqrt(),
            largest,
            (sum.ln() - logs / sum) / size.max(2.0).ln(),
            step * by_l / sum,
            step * by_m / sum,
            diagonal / region.rows().len() as f64,
            significant / size,
            squares / size - (frames as f64).recip(),
        ])
    }
}
