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

/// A ready-made set of frequency bands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BandPreset {
    /// Delta 0.5–4 Hz, theta 4–8, alpha 8–13, beta 13–30 and gamma 30–80, as far as the rate allows.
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

impl Bands {
    /// Each band's name and bins, lowest first.
    pub(crate) fn bins(
        &self,
        bins: usize,
        resolution: f64,
    ) -> Result<Vec<(String, Range<usize>)>, Error> {
        let bin = |hertz: f64| ((hertz / resolution - 1e-9).ceil() as usize).min(bins);
        let span = |(name, [from, to]): (&str, [f64; 2])| (name.to_owned(), bin(from)..bin(to));
        let mut bands: Vec<_> = match self {
            Self::Preset(BandPreset::Eeg) => {
                EEG.map(span).into_iter().filter(|(_, b)| b.start < bins).collect()
            }
            Self::Preset(BandPreset::Octaves) => {
                let edge = |octave: usize| if octave == 0 { bins } else { (bins - 1) >> octave };
                let octaves = (1..=8).take_while(|&octave| edge(octave) > 0);
                octaves
                    .map(|octave| (format!("octave{octave}"), edge(octave)..edge(octave - 1)))
                    .collect()
            }
            Self::Given(given) => given.iter().map(|(name, &edges)| span((name, edges))).collect(),
        };
        for (name, range) in &bands {
            let top = (bins - 1) as f64 * resolution;
            let allowed = format_args!(
                "one that holds a bin; they are {resolution} Hz apart, up to {top} Hz. Widen it or lengthen segment_seconds"
            );
            Error::require(!range.is_empty(), "the band", name, allowed)?;
        }
        bands.sort_by_key(|(_, range)| range.start);
        Ok(bands)
    }
}
