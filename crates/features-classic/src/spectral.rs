use std::ops::Range;

use dsp_core::{AUDIO_RATE, Error, Extractor, Framing, Source, Welch, Window};
use serde::{Deserialize, Serialize};

use crate::{BandPreset, Bands, finite, ratio};

const SHAPE: [&str; 9] = [
    "power",
    "centroid",
    "spread",
    "entropy",
    "flux",
    "roll_off",
    "mean_frequency",
    "median_frequency",
    "peak_frequency",
];

/// A group of columns drawn from the spectrum.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Measure {
    /// Total power, centroid, spread, entropy, flux, roll-off, and mean, median and peak frequency.
    Shape,
    /// Each band's absolute and relative power.
    Bands,
    /// The power spectral density in every bin.
    Psd,
    /// The mean Fourier magnitude in every bin.
    Magnitudes,
}

/// Features of a Welch spectrum, which is computed once for all of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpectralSettings {
    /// The groups of columns to give.
    pub measures: Vec<Measure>,
    /// The length of a segment. If unset, 2 s below 8 kHz and 32 ms from there up.
    pub segment_seconds: Option<f64>,
    /// The fraction that one segment shares with the next.
    pub overlap: f64,
    /// The taper.
    pub window: Window,
    /// The bands. If unset, EEG's below 8 kHz and octaves from there up.
    pub bands: Option<Bands>,
    /// The share of the power that lies below the roll-off frequency.
    pub roll_off: f64,
}

impl Default for SpectralSettings {
    fn default() -> Self {
        Self {
            measures: vec![Measure::Shape, Measure::Bands],
            segment_seconds: None,
            overlap: 0.5,
            window: Window::Hann,
            bands: None,
            roll_off: 0.85,
        }
    }
}

impl SpectralSettings {
    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Spectral, Error> {
        Error::require(
            (0.0..=1.0).contains(&self.roll_off),
            "roll_off",
            self.roll_off,
            "from 0 to 1",
        )?;
        Error::require(!self.measures.is_empty(), "measures", "empty", "a list of at least one")?;
        let (seconds, preset) = if rate < AUDIO_RATE {
            (f64::max(2.0, 16.0 / rate), BandPreset::Eeg)
        } else {
            (0.032, BandPreset::Octaves)
        };
        let framing =
            Framing::from_seconds(self.segment_seconds.unwrap_or(seconds), self.overlap, rate)?;
        let welch = Welch::new(framing, self.window, rate)?;
        let mut measures = self.measures.clone();
        measures.sort();
        measures.dedup();
        let bands = match measures.contains(&Measure::Bands) {
            true => self
                .bands
                .clone()
                .unwrap_or(Bands::Preset(preset))
                .bins(welch.bins(), welch.resolution())?,
            false => Vec::new(),
        };
        Ok(Spectral { welch, measures, bands, roll_off: self.roll_off })
    }
}

/// Planned [`SpectralSettings`].
#[derive(Clone)]
pub struct Spectral {
    welch: Welch,
    measures: Vec<Measure>,
    bands: Vec<(String, Range<usize>)>,
    roll_off: f64,
}

impl Extractor for Spectral {
    fn columns(&self) -> Vec<String> {
        let step = self.welch.resolution();
        let decimals = (1.0 - step.log10()).ceil().max(0.0) as usize;
        let each_bin = |group: &str| -> Vec<String> {
            (0..self.welch.bins())
                .map(|bin| format!("{group}.{:.decimals$}hz", bin as f64 * step))
                .collect()
        };
        let names = self.measures.iter().flat_map(|measure| match measure {
            Measure::Shape => SHAPE.map(String::from).to_vec(),
            Measure::Bands => {
                let of = |kind| self.bands.iter().map(move |(band, _)| format!("{kind}.{band}"));
                of("power").chain(of("relative")).collect()
            }
            Measure::Psd => each_bin("psd"),
            Measure::Magnitudes => each_bin("magnitude"),
        });
        names.map(|name| format!("spectral.{name}")).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let mut segments = Segments::new(self.welch.bins());
        let density = self.welch.density(signal, &mut |periodogram| segments.add(periodogram))?;
        let (step, total) = (self.welch.resolution(), density.iter().sum::<f64>());
        let mut values = Vec::new();
        for measure in &self.measures {
            match measure {
                Measure::Shape => values.extend(self.shape(&density, &segments)),
                Measure::Bands => {
                    let sums = self
                        .bands
                        .iter()
                        .map(|(_, bins)| density[bins.clone()].iter().sum::<f64>());
                    values.extend(
                        sums.clone().map(|sum| sum * step).chain(sums.map(|sum| ratio(sum, total))),
                    );
                }
                Measure::Psd => values.extend(&density),
                Measure::Magnitudes => {
                    values.extend(segments.magnitudes.iter().map(|sum| sum / segments.count))
                }
            }
        }
        finite(values)
    }
}

impl Spectral {
    fn shape(&self, density: &[f64], segments: &Segments) -> [f64; 9] {
        let (step, total) = (self.welch.resolution(), density.iter().sum::<f64>());
        let average = |weights: &[f64], term: &dyn Fn(f64) -> f64| {
            let terms =
                weights.iter().enumerate().map(|(bin, weight)| weight * term(bin as f64 * step));
            ratio(terms.sum(), weights.iter().sum())
        };
        let reaches = |share: f64| {
            let mut below = 0.0;
            let enough = |power: &f64| {
                below += power;
                below >= share * total
            };
            density.iter().position(enough).unwrap_or(density.len() - 1) as f64 * step
        };
        let shares = density.iter().map(|&power| ratio(power, total)).filter(|&p| p > 0.0);
        let centroid = average(&segments.magnitudes, &|hertz| hertz);
        let peak = (0..density.len())
            .fold(0, |top, bin| if density[bin] > density[top] { bin } else { top });
        [
            total * step,
            centroid,
            average(&segments.magnitudes, &|hertz| (hertz - centroid).powi(2)).sqrt(),
            shares.fold(0.0, |sum, p| sum - p * p.ln()) / (density.len() as f64).ln(),
            ratio(segments.flux, segments.count - 1.0),
            reaches(self.roll_off),
            average(density, &|hertz| hertz),
            reaches(0.5),
            peak as f64 * step,
        ]
    }
}

/// Sums over the segments' magnitudes, each the root of its periodogram.
struct Segments {
    count: f64,
    magnitudes: Vec<f64>,
    flux: f64,
    /// The latest magnitudes, scaled to length 1.
    previous: Vec<f64>,
}

impl Segments {
    fn new(bins: usize) -> Self {
        Self { count: 0.0, magnitudes: vec![0.0; bins], flux: 0.0, previous: vec![0.0; bins] }
    }

    fn add(&mut self, periodogram: &[f64]) {
        let scale = ratio(1.0, periodogram.iter().sum::<f64>().sqrt());
        let mut change = 0.0;
        for ((power, sum), previous) in
            periodogram.iter().zip(&mut self.magnitudes).zip(&mut self.previous)
        {
            let magnitude = power.sqrt();
            *sum += magnitude;
            change += (magnitude * scale - *previous).powi(2);
            *previous = magnitude * scale;
        }
        self.flux += if self.count > 0.0 { change.sqrt() } else { 0.0 };
        self.count += 1.0;
    }
}
