//! The mel scale of pitch, and filters spaced along it.

use crate::{Error, dot};

/// A frequency in mels, in the form that HTK uses.
pub fn to_mel(hertz: f64) -> f64 {
    2595.0 * (1.0 + hertz / 700.0).log10()
}

/// The inverse of [`to_mel`].
pub fn from_mel(mel: f64) -> f64 {
    700.0 * (10f64.powf(mel / 2595.0) - 1.0)
}

/// Slaney's form of the scale has 15 even steps to 1 kHz, and then 27 to each factor of 6.4.
fn to_slaney(hertz: f64) -> f64 {
    if hertz < 1000.0 { 0.015 * hertz } else { 15.0 + 27.0 * (hertz / 1000.0).log(6.4) }
}

fn from_slaney(mel: f64) -> f64 {
    if mel < 15.0 { mel / 0.015 } else { 1000.0 * 6.4f64.powf((mel - 15.0) / 27.0) }
}

/// Triangular filters of unit area on Slaney's mel scale, from 0 Hz to the Nyquist rate, as librosa
/// and Whisper make them.
#[derive(Debug, Clone)]
pub struct MelBank {
    /// Each filter's first bin, and its weights from there.
    filters: Vec<(usize, Vec<f32>)>,
}

impl MelBank {
    /// Plans `bands` filters for spectra of length `nfft`.
    pub fn new(bands: usize, nfft: usize, rate: f64) -> Result<Self, Error> {
        Error::require(
            (1..=nfft / 2).contains(&bands),
            "the number of mel bands",
            bands,
            format_args!("from 1 to {}", nfft / 2),
        )?;
        let edge =
            |index: usize| from_slaney(to_slaney(rate / 2.0) * index as f64 / (bands + 1) as f64);
        let filter = |band: usize| {
            let ([low, middle, high], step) =
                ([band, band + 1, band + 2].map(edge), rate / nfft as f64);
            let height = |hertz: f64| {
                f64::min((hertz - low) / (middle - low), (high - hertz) / (high - middle)).max(0.0)
            };
            let bins = (low / step) as usize..=(high / step) as usize;
            (
                *bins.start(),
                bins.map(|bin| (2.0 * height(bin as f64 * step) / (high - low)) as f32).collect(),
            )
        };
        Ok(Self { filters: (0..bands).map(filter).collect() })
    }

    /// Each band's power, given that of bins 0 to `nfft`/2.
    pub fn apply<'a>(&'a self, power: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        self.filters
            .iter()
            .map(|(first, weights)| dot(power.get(*first..).unwrap_or_default(), weights))
    }
}
