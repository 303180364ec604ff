//! Statistics of a slow signal, such as a face tracker's score, a temperature or a heart rate.

use dsp_core::statistics::{centred, quantile};
use dsp_core::{Error, Extractor, Source, dot, mean, mean_over_pieces};
use serde::{Deserialize, Serialize};

use crate::ratio;

const COLUMNS: [&str; 7] = ["mean", "log_deviation", "p5", "median", "p95", "slope", "log_speed"];
/// A longer signal is measured in pieces of this many samples.
pub(crate) const PIECE: usize = 1 << 20;
const MAX_ROOT: u32 = 8;

/// The level, spread, trend and restlessness of a slow signal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ContourSettings {
    /// Each sample is first replaced by this root of its size, with its sign. A root of 4 opens out
    /// scores that are mostly near 0.
    pub root: u32,
    /// What is added before a logarithm is taken, so that a flat stretch has one.
    pub floor: f64,
}

impl Default for ContourSettings {
    fn default() -> Self {
        Self { root: 1, floor: 1e-4 }
    }
}

impl ContourSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        let allowed = format_args!("from 1 to {MAX_ROOT}");
        Error::require((1..=MAX_ROOT).contains(&self.root), "root", self.root, allowed)?;
        Error::require(self.floor > 0.0 && self.floor.is_finite(), "floor", self.floor, "above 0")
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Contour, Error> {
        self.check()?;
        Ok(Contour { settings: self.clone(), rate })
    }
}

/// Planned [`ContourSettings`].
#[derive(Debug, Clone)]
pub struct Contour {
    settings: ContourSettings,
    rate: f64,
}

impl Extractor for Contour {
    fn columns(&self) -> Vec<String> {
        let set = match self.settings.root {
            1 => "contour".to_owned(),
            root => format!("contour.root{root}"),
        };
        COLUMNS.map(|name| format!("{set}.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        mean_over_pieces(signal, PIECE, |piece| Ok((self.measure(piece)?, piece.len() as f64)))
    }
}

impl Contour {
    fn measure(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        if samples.len() < 2 {
            return Err(Error::TooShort { samples: samples.len(), needed: 2 });
        }
        let ContourSettings { root, floor } = self.settings;
        let power = f64::from(root).recip();
        let samples = Vec::from_iter(samples.iter().map(|x| x.abs().powf(power).copysign(*x)));
        let steps = Vec::from_iter(samples.array_windows().map(|[a, b]| (b - a).abs()));
        let percentile = |fraction| quantile(samples.iter().copied(), fraction);
        Ok(vec![
            mean(&samples),
            (deviation(&samples) + floor).ln(),
            percentile(0.05),
            percentile(0.5),
            percentile(0.95),
            slope(&samples) * self.rate,
            (mean(&steps) * self.rate + floor).ln(),
        ])
    }
}

pub(crate) fn deviation(samples: &[f64]) -> f64 {
    let offsets = centred(samples);
    ratio(dot(&offsets, &offsets), samples.len() as f64).sqrt()
}

/// The rise in one sample of the straight line that fits best.
pub(crate) fn slope(samples: &[f64]) -> f64 {
    let times = centred(&Vec::from_iter((0..samples.len()).map(|n| n as f64)));
    ratio(dot(&times, &centred(samples)), dot(&times, &times))
}
