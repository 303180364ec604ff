use dsp_core::{Error, Extractor, Source};

use crate::{Bicoherence, BicoherenceSettings, Estimator, Normalisation};

const COLUMNS: [&str; 9] =
    ["mean", "std", "max", "entropy", "f1", "f2", "diagonal", "significant", "excess"];
/// The chance that a bin of Gaussian noise counts as significant.
const ALPHA: f64 = 0.05;

impl BicoherenceSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        self.estimate().check()
    }

    /// Checks the settings and plans the transforms for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<BicoherenceFeatures, Error> {
        self.check()?;
        Ok(BicoherenceFeatures {
            estimator: self.estimate().plan(rate)?,
            normalisation: self.normalisation,
        })
    }
}

/// Planned [`BicoherenceSettings`]. No column depends on the signal's scale.
#[derive(Debug, Clone)]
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
        let region = bicoherence.bispectrum.region;
        let frames = bicoherence.bispectrum.frames;
        let significance_level = self.estimator.significance_level(ALPHA, frames)?;
        let sums = Sums::of(&bicoherence, significance_level);
        if sums.values == 0.0 {
            return Err(Error::Flat);
        }
        let size = region.size() as f64;
        let bin_hz = self.estimator.hertz(1);

        let mean = sums.values / size;
        let mean_square = sums.squares / size;
        let deviation = (mean_square - mean.powi(2)).max(0.0).sqrt();
        let entropy = (sums.values.ln() - sums.weighted_logs / sums.values) / size.max(2.0).ln();
        let f1 = bin_hz * sums.weighted_l / sums.values;
        let f2 = bin_hz * sums.weighted_m / sums.values;
        let diagonal = sums.diagonal / region.rows().len() as f64;
        let significant = sums.significant_bins / size;
        // With no coupling, the squared bicoherence averages 1/frames.
        let excess = mean_square - (frames as f64).recip();
        Ok(vec![mean, deviation, sums.largest, entropy, f1, f2, diagonal, significant, excess])
    }
}

/// Totals over every bin's bicoherence b.
#[derive(Default)]
struct Sums {
    /// Σ b.
    values: f64,
    /// Σ b².
    squares: f64,
    largest: f64,
    /// Σ b ln b.
    weighted_logs: f64,
    /// Σ b l.
    weighted_l: f64,
    /// Σ b m.
    weighted_m: f64,
    /// Σ b where l = m.
    diagonal: f64,
    significant_bins: f64,
}

impl Sums {
    fn of(bicoherence: &Bicoherence, significance_level: f64) -> Self {
        let mut sums = Self::default();
        for run in bicoherence.bispectrum.runs() {
            for (&b, l) in bicoherence.values[run.row][run.lanes].iter().zip(run.first_l..) {
                sums.values += b;
                sums.squares += b * b;
                sums.largest = sums.largest.max(b);
                sums.weighted_logs += b * b.max(f64::MIN_POSITIVE).ln();
                sums.weighted_l += b * l as f64;
                sums.weighted_m += b * run.m as f64;
                sums.diagonal += if l == run.m { b } else { 0.0 };
                sums.significant_bins += f64::from(b > significance_level);
            }
        }
        sums
    }
}
