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
    filters: Vec<MelFilter>,
}

#[derive(Debug, Clone)]
struct MelFilter {
    first_bin: usize,
    /// One for each bin from `first_bin` up.
    weights: Vec<f32>,
}

impl MelFilter {
    /// A triangle with corners at the given frequencies, for bins that are `bin_hz` apart.
    fn new([low, peak, high]: [f64; 3], bin_hz: f64) -> Self {
        let weight = |bin: usize| {
            let hertz = bin as f64 * bin_hz;
            let rising = (hertz - low) / (peak - low);
            let falling = (high - hertz) / (high - peak);
            let height = rising.min(falling).max(0.0);
            (2.0 * height / (high - low)) as f32
        };
        let first_bin = (low / bin_hz) as usize;
        let last_bin = (high / bin_hz) as usize;
        Self { first_bin, weights: (first_bin..=last_bin).map(weight).collect() }
    }
}

impl MelBank {
    /// Plans `bands` filters for spectra of length `nfft`.
    pub fn new(bands: usize, nfft: usize, rate: f64) -> Result<Self, Error> {
        let allowed = format_args!("from 1 to {}", nfft / 2);
        Error::require((1..=nfft / 2).contains(&bands), "the number of mel bands", bands, allowed)?;
        let bin_hz = rate / nfft as f64;
        let top_mel = to_slaney(rate / 2.0);
        let corner = |index: usize| from_slaney(top_mel * index as f64 / (bands + 1) as f64);
        let filter = |band: usize| MelFilter::new([band, band + 1, band + 2].map(corner), bin_hz);
        Ok(Self { filters: (0..bands).map(filter).collect() })
    }

    /// Each band's power, given that of bins 0 to `nfft`/2.
    pub fn apply<'a>(&'a self, power: &'a [f32]) -> impl Iterator<Item = f32> + 'a {
        self.filters
            .iter()
            .map(|filter| dot(power.get(filter.first_bin..).unwrap_or_default(), &filter.weights))
    }
}
