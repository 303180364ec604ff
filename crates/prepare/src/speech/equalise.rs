//! Taking a microphone's colour out of a clip.

use dsp_core::statistics::quantile;
use dsp_core::{
    Channel, Complex, Convolver, EachSample, Error, Framing, Multichannel, Source, Spectrum,
    SpectrumScratch, Window,
};
use serde::{Deserialize, Serialize};

use super::decibels;
use dsp_core::level::Level;

/// The length of the frames that are measured, and of the filter.
const FRAME_SECONDS: f64 = 0.032;
/// The bands are wide, so that the words that are said move them little.
const EDGES_HZ: [f64; 7] = [60.0, 250.0, 500.0, 1000.0, 2000.0, 4000.0, 8000.0];
/// Frames are averaged in loudness, which is this power of their power, so that no vowel outweighs the rest.
const LOUDNESS_EXPONENT: f64 = 0.3;
/// The standard spectrum is level up to this frequency,
const CORNER_HZ: f64 = 500.0;
/// and then falls by this many dB an octave, much as that of speech does.
const FALL_DB: f64 = 8.0;

/// Removes each channel's offset, and filters it so that its average spectrum is a standard one, octave by octave.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EqualiseSettings {
    /// The most that a band is raised or lowered, in dB. A band that was lost holds only noise.
    pub limit_db: f64,
}

impl Default for EqualiseSettings {
    fn default() -> Self {
        Self { limit_db: 12.0 }
    }
}

impl EqualiseSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_valid = (0.0..=60.0).contains(&self.limit_db);
        Error::require(is_valid, "limit_db", self.limit_db, "from 0 to 60")
    }

    pub(crate) fn apply(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let filters = samples.split().into_iter().map(|channel| self.filter_for(&channel));
        let filters = filters.collect::<Result<Vec<_>, _>>()?;
        let levels = Level::of_each_channel(samples)?;
        let centred = samples.through(move |channel| {
            let offset = levels[channel].mean;
            Ok(Box::new(EachSample(move |sample| sample - offset)))
        })?;
        centred.through(move |channel| Ok(Box::new(filters[channel].clone())))
    }

    fn filter_for(&self, channel: &Channel) -> Result<Convolver, Error> {
        let framing = Framing::from_seconds(FRAME_SECONDS, 0.0, channel.rate())?;
        let mut bands = band_levels(channel, framing)?;
        for Band { octave, db } in &mut bands {
            *db = -FALL_DB * (*octave - CORNER_HZ.log2()).max(0.0) - *db;
        }
        let [lower, upper] =
            [0.45, 0.55].map(|share| quantile(bands.iter().map(|band| band.db), share));
        let middle = lower.midpoint(upper);
        for band in &mut bands {
            band.db = (band.db - middle).clamp(-self.limit_db, self.limit_db);
        }
        Convolver::with_gains(framing.length().next_power_of_two(), |share| {
            dsp_core::amplitude_of(interpolated(&bands, (share * channel.rate() / 2.0).log2()))
        })
    }
}

/// A level or a gain, at the middle of a band.
struct Band {
    /// The band's middle, in octaves above 1 Hz.
    octave: f64,
    db: f64,
}

/// The average level of a bin in each band that the channel has, apart from a constant.
fn band_levels(channel: &Channel, framing: Framing) -> Result<Vec<Band>, Error> {
    let nyquist = channel.rate() / 2.0;
    let nfft = framing.length().next_power_of_two();
    let edges = EDGES_HZ.array_windows().map(|&[low, high]| [low, f64::min(high, nyquist)]);
    let edges = Vec::from_iter(edges.filter(|[low, high]| *high > 1.25 * low));
    let bin = |hertz: f64| (hertz / nyquist * (nfft / 2) as f64).round() as usize;

    let spectrum = Spectrum::<f64>::new(Window::Hann.periodic(framing.length()), nfft)?;
    let mut bins = vec![Complex::default(); spectrum.bins()];
    let mut scratch = SpectrumScratch::default();
    let mut loudnesses = vec![0.0; edges.len()];
    let mut frames = framing.read(channel)?;
    while let Some(frame) = frames.next_frame()? {
        spectrum.transform(frame, &mut bins, &mut scratch)?;
        for (loudness, &[low, high]) in loudnesses.iter_mut().zip(&edges) {
            let band_bins = &bins[bin(low)..=bin(high)];
            let power =
                band_bins.iter().map(Complex::norm_sqr).sum::<f64>() / band_bins.len() as f64;
            *loudness += power.powf(LOUDNESS_EXPONENT);
        }
    }
    if loudnesses.iter().any(|loudness| !loudness.is_finite()) {
        return Err(Error::OutOfRange);
    }
    let band = |(&[low, high], loudness): (&[f64; 2], f64)| Band {
        octave: (low * high).log2() / 2.0,
        db: decibels(loudness) / LOUDNESS_EXPONENT,
    };
    Ok(edges.iter().zip(loudnesses).map(band).collect())
}

/// On the line between the two nearest of `bands`, and level beyond the outermost.
fn interpolated(bands: &[Band], octave: f64) -> f64 {
    match bands.partition_point(|band| band.octave < octave) {
        0 => bands.first().map_or(0.0, |first| first.db),
        above if above == bands.len() => bands[above - 1].db,
        above => {
            let (low, high) = (&bands[above - 1], &bands[above]);
            low.db + (high.db - low.db) * (octave - low.octave) / (high.octave - low.octave)
        }
    }
}
