use dsp_core::{AUDIO_RATE, Error, Extractor, Framing, Source, Welch, Window};
use serde::{Deserialize, Serialize};

use crate::bands::BandBins;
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

/// The default segment for sound.
const AUDIO_SEGMENT_SECONDS: f64 = 0.032;
/// The default segment at lower rates.
const BIOSIGNAL_SEGMENT_SECONDS: f64 = 2.0;
/// At very low rates, the default segment is lengthened to hold this many samples.
const MIN_SEGMENT_SAMPLES: f64 = 16.0;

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
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        let roll_off = self.roll_off;
        Error::require((0.0..=1.0).contains(&roll_off), "roll_off", roll_off, "from 0 to 1")?;
        Error::require(!self.measures.is_empty(), "measures", "empty", "a list of at least one")?;
        Framing::check_overlap(self.overlap)?;
        if let Some(seconds) = self.segment_seconds {
            Framing::check_seconds(seconds)?;
        }
        if self.measures.contains(&Measure::Bands)
            && let Some(bands) = &self.bands
        {
            bands.check()?;
        }
        Ok(())
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Spectral, Error> {
        self.check()?;
        let seconds = self.segment_seconds.unwrap_or_else(|| default_segment_seconds(rate));
        let framing = Framing::from_seconds(seconds, self.overlap, rate)?;
        let welch = Welch::new(framing, self.window, rate)?;
        let mut measures = self.measures.clone();
        measures.sort();
        measures.dedup();
        let bands = if measures.contains(&Measure::Bands) {
            let default = default_bands(rate);
            self.bands.as_ref().unwrap_or(&default).bins(welch.bins(), welch.resolution())?
        } else {
            Vec::new()
        };
        Ok(Spectral { welch, measures, bands, roll_off: self.roll_off })
    }
}

fn default_segment_seconds(rate: f64) -> f64 {
    if rate < AUDIO_RATE {
        BIOSIGNAL_SEGMENT_SECONDS.max(MIN_SEGMENT_SAMPLES / rate)
    } else {
        AUDIO_SEGMENT_SECONDS
    }
}

fn default_bands(rate: f64) -> Bands {
    Bands::Preset(if rate < AUDIO_RATE { BandPreset::Eeg } else { BandPreset::Octaves })
}

/// Planned [`SpectralSettings`].
#[derive(Debug, Clone)]
pub struct Spectral {
    welch: Welch,
    measures: Vec<Measure>,
    bands: Vec<BandBins>,
    roll_off: f64,
}

impl Extractor for Spectral {
    fn columns(&self) -> Vec<String> {
        let names = self.measures.iter().flat_map(|measure| match measure {
            Measure::Shape => SHAPE.map(String::from).to_vec(),
            Measure::Bands => [self.band_names("power"), self.band_names("relative")].concat(),
            Measure::Psd => self.bin_names("psd"),
            Measure::Magnitudes => self.bin_names("magnitude"),
        });
        names.map(|name| format!("spectral.{name}")).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let mut segments = PeriodogramSums::new(self.welch.bins());
        let density = self.welch.density(signal, &mut |periodogram| segments.add(periodogram))?;
        let mut values = Vec::new();
        for measure in &self.measures {
            match measure {
                Measure::Shape => values.extend(self.shape(&density, &segments)),
                Measure::Bands => values.extend(self.band_powers(&density)),
                Measure::Psd => values.extend(&density),
                Measure::Magnitudes => values.extend(segments.mean_magnitudes()),
            }
        }
        finite(values)
    }
}

impl Spectral {
    fn band_names(&self, group: &str) -> Vec<String> {
        self.bands.iter().map(|band| format!("{group}.{}", band.name)).collect()
    }

    /// Each bin is named by its frequency, with enough decimals to tell it from its neighbours.
    fn bin_names(&self, group: &str) -> Vec<String> {
        let decimals = (1.0 - self.welch.resolution().log10()).ceil().max(0.0) as usize;
        let name = |bin: usize| format!("{group}.{:.decimals$}hz", self.hertz(bin));
        (0..self.welch.bins()).map(name).collect()
    }

    fn hertz(&self, bin: usize) -> f64 {
        bin as f64 * self.welch.resolution()
    }

    /// Every band's absolute power, then every band's share of the total.
    fn band_powers(&self, density: &[f64]) -> Vec<f64> {
        let total: f64 = density.iter().sum();
        let sums: Vec<f64> =
            self.bands.iter().map(|band| density[band.bins.clone()].iter().sum()).collect();
        let absolute = sums.iter().map(|sum| sum * self.welch.resolution());
        let relative = sums.iter().map(|&sum| ratio(sum, total));
        absolute.chain(relative).collect()
    }

    /// The values of [`SHAPE`].
    fn shape(&self, density: &[f64], segments: &PeriodogramSums) -> [f64; SHAPE.len()] {
        let total: f64 = density.iter().sum();
        let power = total * self.welch.resolution();
        let centroid = self.weighted_mean(&segments.magnitudes, |hertz| hertz);
        let variance = self.weighted_mean(&segments.magnitudes, |hertz| (hertz - centroid).powi(2));
        let entropy = normalised_entropy(density, total);
        let flux = ratio(segments.flux, segments.count - 1.0);
        let roll_off = self.hertz(bin_reaching(density, self.roll_off * total));
        let mean = self.weighted_mean(density, |hertz| hertz);
        let median = self.hertz(bin_reaching(density, 0.5 * total));
        let peak = self.hertz(peak_bin(density));
        [power, centroid, variance.sqrt(), entropy, flux, roll_off, mean, median, peak]
    }

    /// The mean of a function of frequency, with a weight for each bin.
    fn weighted_mean(&self, weights: &[f64], function: impl Fn(f64) -> f64) -> f64 {
        let terms =
            weights.iter().enumerate().map(|(bin, weight)| weight * function(self.hertz(bin)));
        ratio(terms.sum(), weights.iter().sum())
    }
}

/// The first bin at which the cumulative density reaches `target`, or else the last.
fn bin_reaching(density: &[f64], target: f64) -> usize {
    let mut cumulative = 0.0;
    for (bin, power) in density.iter().enumerate() {
        cumulative += power;
        if cumulative >= target {
            return bin;
        }
    }
    density.len() - 1
}

/// The strongest bin. A tie goes to the lowest.
fn peak_bin(density: &[f64]) -> usize {
    let mut peak = 0;
    for (bin, &power) in density.iter().enumerate() {
        if power > density[peak] {
            peak = bin;
        }
    }
    peak
}

/// From 0 for power in one bin to 1 for a flat spectrum.
fn normalised_entropy(density: &[f64], total: f64) -> f64 {
    let mut entropy = 0.0;
    for &power in density {
        let share = ratio(power, total);
        if share > 0.0 {
            entropy -= share * share.ln();
        }
    }
    entropy / (density.len() as f64).ln()
}

/// Running sums over the segments. A magnitude is the square root of a periodogram's bin.
struct PeriodogramSums {
    count: f64,
    magnitudes: Vec<f64>,
    /// The summed distance between consecutive segments' magnitudes, each scaled to length 1.
    flux: f64,
    /// The latest magnitudes, scaled to length 1.
    previous: Vec<f64>,
}

impl PeriodogramSums {
    fn new(bins: usize) -> Self {
        Self { count: 0.0, magnitudes: vec![0.0; bins], flux: 0.0, previous: vec![0.0; bins] }
    }

    fn mean_magnitudes(&self) -> impl Iterator<Item = f64> {
        self.magnitudes.iter().map(|sum| sum / self.count)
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
        if self.count > 0.0 {
            self.flux += change.sqrt();
        }
        self.count += 1.0;
    }
}
