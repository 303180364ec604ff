use std::collections::BTreeMap;
use std::ops::Range;

use dsp_core::Error;
use serde::{Deserialize, Serialize};

const EEG: [(&str, [f64; 2]); 5] = [
    ("delta", [0.5, 4.0]),
    ("theta", [4.0, 8.0]),
    ("alpha", [8.0, 13.0]),
    ("beta", [13.0, 30.0]),
    ("gamma", [30.0, 80.0]),
];
const MAX_OCTAVES: usize = 8;
/// In bins. It keeps an edge that lies on a bin from being rounded up past it.
const ROUNDING_SLACK: f64 = 1e-9;

/// A ready-made set of frequency bands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BandPreset {
    /// Delta 0.5–4 Hz, theta 4–8, alpha 8–13, beta 13–30 and gamma 30–80, as far as the rate
    /// allows.
    Eeg,
    /// Up to eight octaves, counted down from the Nyquist rate.
    Octaves,
}

/// Frequency bands. Each holds the bins from its lower edge up to, but not at, its upper edge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "bands must be \"eeg\", \"octaves\", or a table of name = [from, to]"
)]
pub enum Bands {
    /// A ready-made set.
    Preset(BandPreset),
    /// Names with their edges in Hz.
    Given(BTreeMap<String, [f64; 2]>),
}

/// A band, as bins of one spectrum.
#[derive(Debug, Clone)]
pub(crate) struct BandBins {
    pub(crate) name: String,
    pub(crate) bins: Range<usize>,
}

impl Bands {
    /// Refuses a band that holds no bin of any spectrum.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self::Given(given) = self else { return Ok(()) };
        for (name, &[from, to]) in given {
            // A lower edge that is negative or NaN counts as 0 Hz.
            let has_width = to > from.max(0.0);
            let allowed = format_args!(
                "one that holds a bin; it runs from {from} to {to} Hz. Put its upper edge last, \
                 and above 0"
            );
            Error::require(has_width, "the band", name, allowed)?;
        }
        Ok(())
    }

    /// The bands, lowest first, in a spectrum of `bin_count` bins that are `resolution` Hz apart.
    pub(crate) fn bins(&self, bin_count: usize, resolution: f64) -> Result<Vec<BandBins>, Error> {
        let bin =
            |hertz: f64| ((hertz / resolution - ROUNDING_SLACK).ceil() as usize).min(bin_count);
        let band = |name: &str, [from, to]: [f64; 2]| BandBins {
            name: name.to_owned(),
            bins: bin(from)..bin(to),
        };
        let mut bands: Vec<BandBins> = match self {
            Self::Preset(BandPreset::Eeg) => {
                let all = EEG.into_iter().map(|(name, edges)| band(name, edges));
                all.filter(|band| band.bins.start < bin_count).collect()
            }
            Self::Preset(BandPreset::Octaves) => octaves(bin_count),
            Self::Given(given) => given.iter().map(|(name, &edges)| band(name, edges)).collect(),
        };
        let top = (bin_count - 1) as f64 * resolution;
        let allowed = format_args!(
            "one that holds a bin; they are {resolution} Hz apart, up to {top} Hz. Widen it or \
             lengthen segment_seconds"
        );
        for band in &bands {
            Error::require(!band.bins.is_empty(), "the band", &band.name, allowed)?;
        }
        bands.sort_by_key(|band| band.bins.start);
        Ok(bands)
    }
}

/// Octaves from the top of the spectrum down, stopping short of 0 Hz.
fn octaves(bin_count: usize) -> Vec<BandBins> {
    let mut bands = Vec::new();
    let mut end = bin_count;
    for octave in 1..=MAX_OCTAVES {
        let start = (bin_count - 1) >> octave;
        if start == 0 {
            break;
        }
        bands.push(BandBins { name: format!("octave{octave}"), bins: start..end });
        end = start;
    }
    bands
}
