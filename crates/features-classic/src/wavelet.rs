use dsp_core::{Error, Extension, Extractor, Source, Wavelet};
use serde::{Deserialize, Serialize};

use crate::moments::Moments;
use crate::{finite, ratio};

const MEASURES: [&str; 8] =
    ["energy", "relative", "entropy", "mean", "mean_abs", "std", "skewness", "kurtosis"];
/// A signal of over twice this many samples is transformed in pieces of this length.
const PIECE_SAMPLES: usize = 1 << 19;

/// Energy, entropy and moments of each band of a wavelet decomposition.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WaveletSettings {
    /// `haar`, `db1` to `db20`, or `sym2` to `sym20`.
    pub wavelet: String,
    /// The number of levels.
    pub levels: usize,
    /// Whether to split every band, giving 2^`levels` of equal width.
    pub packets: bool,
    /// How the signal is continued past its ends.
    pub extension: Extension,
}

impl Default for WaveletSettings {
    fn default() -> Self {
        Self { wavelet: "db4".into(), levels: 5, packets: false, extension: Extension::Symmetric }
    }
}

impl WaveletSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        self.wavelet.parse::<Wavelet>()?;
        if self.packets {
            Wavelet::check_packet_levels(self.levels)
        } else {
            Wavelet::check_levels(self.levels)
        }
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<WaveletBands, Error> {
        self.check()?;
        Ok(WaveletBands { wavelet: self.wavelet.parse()?, settings: self.clone(), rate })
    }
}

/// Planned [`WaveletSettings`].
#[derive(Debug, Clone)]
pub struct WaveletBands {
    wavelet: Wavelet,
    settings: WaveletSettings,
    rate: f64,
}

impl WaveletBands {
    /// The bands' names, lowest first: `a5`, `d5` … `d1`, or `p0`, `p1` … for packets.
    pub fn bands(&self) -> Vec<String> {
        let levels = self.settings.levels;
        if self.settings.packets {
            return (0..1 << levels).map(|band| format!("p{band}")).collect();
        }
        let mut names = vec![format!("a{levels}")];
        names.extend((1..=levels).rev().map(|level| format!("d{level}")));
        names
    }

    /// Each band's coefficients.
    pub fn transform(&self, samples: &[f64]) -> Result<Vec<Vec<f64>>, Error> {
        let WaveletSettings { levels, extension, packets, .. } = self.settings;
        if packets {
            self.wavelet.packets(samples, levels, extension)
        } else {
            self.wavelet.decompose(samples, levels, extension)
        }
    }
}

impl Extractor for WaveletBands {
    fn columns(&self) -> Vec<String> {
        self.bands()
            .iter()
            .flat_map(|band| MEASURES.map(|name| format!("wavelet.{band}.{name}")))
            .collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let mut bands = Vec::new();
        let mut add = |samples: &[f64]| {
            let coefficients = self.transform(samples)?;
            bands.resize(coefficients.len(), CoefficientSums::default());
            for (band, values) in bands.iter_mut().zip(coefficients) {
                band.add(&values);
            }
            Ok::<_, Error>(())
        };
        let mut reader = signal.open()?;
        let mut pending = Vec::new();
        while reader.read(&mut pending)? {
            while pending.len() > 2 * PIECE_SAMPLES {
                add(&pending[..PIECE_SAMPLES])?;
                pending.drain(..PIECE_SAMPLES);
            }
        }
        add(&pending)?;
        let total = bands.iter().map(CoefficientSums::squares).sum();
        finite(bands.iter().flat_map(|band| band.values(total)).collect())
    }
}

/// Running sums over one band's coefficients c.
#[derive(Clone, Default)]
struct CoefficientSums {
    moments: Moments,
    /// Σ |c|.
    absolute_values: f64,
    /// Σ c² ln c².
    weighted_logs: f64,
}

impl CoefficientSums {
    fn add(&mut self, coefficients: &[f64]) {
        self.moments.add(coefficients);
        for c in coefficients {
            self.absolute_values += c.abs();
            self.weighted_logs += c * c * (c * c).max(f64::MIN_POSITIVE).ln();
        }
    }

    /// Σ c².
    fn squares(&self) -> f64 {
        self.moments.mean_square() * self.moments.count
    }

    /// The values of [`MEASURES`], given Σ c² over all bands.
    fn values(&self, total: f64) -> [f64; MEASURES.len()] {
        let moments = self.moments;
        let squares = self.squares();
        let entropy = if squares > 0.0 { squares.ln() - self.weighted_logs / squares } else { 0.0 };
        [
            moments.mean_square(),
            ratio(squares, total),
            entropy,
            moments.mean,
            self.absolute_values / moments.count,
            moments.variance().sqrt(),
            moments.skewness(),
            moments.kurtosis(),
        ]
    }
}
