//! What each pair of channels has in common.

use std::collections::BTreeMap;
use std::sync::Arc;

use dsp_core::statistics::centred;
use dsp_core::{
    ChannelInfo, Complex, Error, Framing, Segment, SegmentExtractor, Signal, Spectrum,
    SpectrumScratch, Window, dot,
};
use serde::{Deserialize, Serialize};

use crate::fourier::Fourier;
use crate::{finite, ratio};

/// The number of channels is limited because the columns grow as its square.
const MAX_CHANNELS: usize = 256;
/// With fewer frames, any two signals seem coherent.
const LEAST_FRAMES: usize = 3;
const MAX_BANDS: usize = 32;

/// The names of channels that can be compared sample by sample, and their rate.
pub(crate) fn comparable(channels: &[ChannelInfo]) -> Result<(Vec<String>, f64), Error> {
    let count = channels.len();
    let allowed = format_args!("from 2 to {MAX_CHANNELS} for a set that compares them");
    Error::require((2..=MAX_CHANNELS).contains(&count), "the number of channels", count, allowed)?;
    let rate = channels[0].rate;
    for channel in channels {
        let allowed = format_args!("{rate} Hz like the first's, for a set that compares them");
        Error::require(channel.rate == rate, "a channel's rate", channel.rate, allowed)?;
    }
    Ok((channels.iter().map(|channel| channel.name.clone()).collect(), rate))
}

/// A segment's signals, and the number of samples that all of them have.
pub(crate) fn signals_of(
    segment: &Segment,
    channels: usize,
) -> Result<(Arc<[Signal]>, usize), Error> {
    let signals = segment.samples.signals()?;
    if signals.len() != channels {
        return Err(Error::OtherSegment);
    }
    let length = signals.iter().map(|signal| signal.samples().len()).min().unwrap_or(0);
    Ok((signals, length))
}

/// The pairs of `count` channels, row by row, in which the second comes at least `gap` after the first.
fn pairs(count: usize, gap: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + gap..count).map(move |b| (a, b)))
}

fn check_bands(bands: &BTreeMap<String, [f64; 2]>, least: usize) -> Result<(), Error> {
    let count = bands.len();
    let allowed = format_args!("from {least} to {MAX_BANDS}");
    Error::require((least..=MAX_BANDS).contains(&count), "the number of bands", count, allowed)?;
    for (name, [low, high]) in bands {
        Error::require(0.0 <= *low && low < high, "a band", name, "two rising edges from 0 Hz up")?;
    }
    Ok(())
}

/// The channels' covariance matrix, or one for each band of a bank.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CovarianceSettings {
    /// Each band's lower and upper edge in Hz, by its name. With none, the matrix is of the whole signal.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bands: BTreeMap<String, [f64; 2]>,
}

impl CovarianceSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        check_bands(&self.bands, 0)
    }

    /// Plans for segments that have these channels.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Result<Covariance, Error> {
        self.check()?;
        let (names, rate) = comparable(channels)?;
        for (name, &[_, high]) in &self.bands {
            Error::require(
                high <= rate / 2.0,
                "a band",
                name,
                format_args!("below {} Hz", rate / 2.0),
            )?;
        }
        // One channel in a larger unit would drown the rest once the matrix is shrunk.
        for [channel, next] in channels.array_windows() {
            let allowed = format_args!("in the unit of `{}`; list only electrodes", channel.name);
            Error::require(
                channel.unit == next.unit,
                "a channel of `covariance`",
                &next.name,
                allowed,
            )?;
        }
        Ok(Covariance { names, rate, bands: self.bands.clone() })
    }
}

/// The upper triangle of each covariance matrix, row by row. A band's columns start with its name.
#[derive(Debug, Clone)]
pub struct Covariance {
    names: Vec<String>,
    rate: f64,
    bands: BTreeMap<String, [f64; 2]>,
}

impl Covariance {
    fn in_bands(&self, signals: &[Signal], length: usize) -> Result<Vec<f64>, Error> {
        let fourier = Fourier::new(length, self.rate)?;
        let spectra =
            signals.iter().map(|signal| fourier.coefficients(&signal.samples()[..length]));
        let spectra = spectra.collect::<Result<Vec<_>, _>>()?;
        let scale = 2.0 / (length as f64 * (length - 1) as f64);
        let mut values = Vec::new();
        for (name, &edges) in &self.bands {
            let band = fourier.band(edges);
            Error::require(
                !band.is_empty(),
                "a band",
                name,
                "as wide as one over the window's seconds",
            )?;
            for (a, b) in pairs(spectra.len(), 0) {
                values.push(scale * dot(&spectra[a][band.clone()], &spectra[b][band.clone()]));
            }
        }
        Ok(values)
    }
}

impl SegmentExtractor for Covariance {
    fn columns(&self) -> Vec<String> {
        let names = &self.names;
        let entries =
            || pairs(names.len(), 0).map(|(a, b)| format!("covariance.{}/{}", names[a], names[b]));
        if self.bands.is_empty() {
            return entries().collect();
        }
        self.bands
            .keys()
            .flat_map(|band| entries().map(move |entry| format!("{band}.{entry}")))
            .collect()
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let (signals, length) = signals_of(segment, self.names.len())?;
        if length < 2 {
            return Err(Error::TooShort { samples: length, needed: 2 });
        }
        if !self.bands.is_empty() {
            return finite(self.in_bands(&signals, length)?);
        }
        let offsets =
            Vec::from_iter(signals.iter().map(|signal| centred(&signal.samples()[..length])));
        let covariance =
            |(a, b): (usize, usize)| dot(&offsets[a], &offsets[b]) / (length - 1) as f64;
        finite(pairs(offsets.len(), 0).map(covariance).collect())
    }
}

/// How steadily each pair of channels keeps its phase and ratio, band by band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CoherenceSettings {
    /// The length of a frame. Frames overlap by half.
    pub frame_seconds: f64,
    /// Each band's lower and upper edge in Hz, by its name.
    pub bands: BTreeMap<String, [f64; 2]>,
}

impl Default for CoherenceSettings {
    fn default() -> Self {
        let bands = [("alpha", [8.0, 13.0]), ("beta", [13.0, 30.0])];
        Self { frame_seconds: 0.5, bands: bands.map(|(name, edges)| (name.into(), edges)).into() }
    }
}

impl CoherenceSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        Framing::check_seconds(self.frame_seconds)?;
        check_bands(&self.bands, 1)
    }

    /// Checks the settings, and plans for segments that have these channels.
    pub fn plan(&self, channels: &[ChannelInfo]) -> Result<Coherence, Error> {
        self.check()?;
        let (names, rate) = comparable(channels)?;
        let framing = Framing::from_seconds(self.frame_seconds, 0.5, rate)?;
        let spectrum = Spectrum::new(Window::Hann.periodic(framing.length()), framing.length())?;
        let mut bands = Vec::new();
        for (name, &[low, high]) in &self.bands {
            let is_within =
                |&bin: &usize| (low..high).contains(&(bin as f64 * rate / framing.length() as f64));
            let bins = Vec::from_iter((0..spectrum.bins()).filter(is_within));
            let allowed = "below half the rate, and as wide as one over frame_seconds";
            Error::require(!bins.is_empty(), "a band", name, allowed)?;
            bands.push((name.clone(), bins));
        }
        Ok(Coherence { names, framing, spectrum, bands })
    }
}

/// Planned [`CoherenceSettings`]: the mean, over a band's bins, of Welch's magnitude-squared coherence.
#[derive(Debug, Clone)]
pub struct Coherence {
    names: Vec<String>,
    framing: Framing,
    spectrum: Spectrum<f64>,
    /// Each band's name and bins.
    bands: Vec<(String, Vec<usize>)>,
}

impl Coherence {
    /// For each bin, its value in each frame of `samples`.
    fn by_bin(&self, samples: &[f64]) -> Result<Vec<Vec<Complex<f64>>>, Error> {
        let mut all = vec![Vec::new(); self.spectrum.bins()];
        let mut bins = vec![Complex::ZERO; all.len()];
        let mut scratch = SpectrumScratch::default();
        for frame in samples.windows(self.framing.length()).step_by(self.framing.hop()) {
            self.spectrum.transform(frame, &mut bins, &mut scratch)?;
            for (frames, &value) in all.iter_mut().zip(&bins) {
                frames.push(value);
            }
        }
        Ok(all)
    }
}

fn squared_coherence(a: &[Complex<f64>], b: &[Complex<f64>]) -> f64 {
    let power = |frames: &[Complex<f64>]| frames.iter().map(Complex::norm_sqr).sum::<f64>();
    let cross: Complex<f64> = a.iter().zip(b).map(|(a, b)| a * b.conj()).sum();
    ratio(cross.norm_sqr(), power(a) * power(b))
}

impl SegmentExtractor for Coherence {
    fn columns(&self) -> Vec<String> {
        let names = &self.names;
        let mut columns = Vec::new();
        for (band, _) in &self.bands {
            columns.extend(
                pairs(names.len(), 1)
                    .map(|(a, b)| format!("coherence.{band}.{}/{}", names[a], names[b])),
            );
        }
        columns
    }

    fn extract(&self, segment: &Segment) -> Result<Vec<f64>, Error> {
        let (signals, length) = signals_of(segment, self.names.len())?;
        let needed = self.framing.length() + (LEAST_FRAMES - 1) * self.framing.hop();
        if length < needed {
            return Err(Error::TooShort { samples: length, needed });
        }
        let spectra = signals.iter().map(|signal| self.by_bin(&signal.samples()[..length]));
        let spectra = spectra.collect::<Result<Vec<_>, _>>()?;
        let mut values = Vec::new();
        for (_, bins) in &self.bands {
            for (a, b) in pairs(spectra.len(), 1) {
                let by_bin =
                    bins.iter().map(|&bin| squared_coherence(&spectra[a][bin], &spectra[b][bin]));
                values.push(by_bin.sum::<f64>() / bins.len() as f64);
            }
        }
        finite(values)
    }
}
