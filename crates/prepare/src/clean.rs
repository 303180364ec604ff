use dsp_core::{Filter, Signal, Source, dot, mean};
use serde::{Deserialize, Serialize};

use crate::statistics::quantile;
use crate::{Error, Stretch, artefacts};

/// One step in cleaning a recording. In a recipe, `kind` says which.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Cleaning {
    /// A zero-phase Butterworth filter. An upper edge at or above the Nyquist rate is left open.
    Filter {
        /// The pass band's lower edge, in Hz.
        low: Option<f64>,
        /// Its upper edge.
        high: Option<f64>,
        /// The order of each of the two passes.
        #[serde(default = "whole::<4>")]
        order: usize,
    },
    /// A zero-phase notch, as for mains hum. At or above the Nyquist rate it does nothing.
    Notch {
        /// Its frequency.
        #[serde(default = "percent::<5000>")]
        hz: f64,
        /// Its frequency over its width.
        #[serde(default = "percent::<3000>")]
        quality: f64,
    },
    /// Removes the straight line that fits best.
    Detrend {},
    /// Divides each channel by its own typical peak, the 99th percentile of its size, so that
    /// units and gain no longer matter.
    Normalise {},
    /// Removes the independent components that follow a reference channel, such as the EOG, and
    /// then drops that channel.
    Ica {
        /// The reference's name.
        #[serde(default)]
        reference: String,
        /// The least absolute correlation with it that marks an artefact.
        #[serde(default = "percent::<50>")]
        threshold: f64,
    },
}

fn whole<const N: usize>() -> usize {
    N
}

fn percent<const N: u32>() -> f64 {
    f64::from(N) / 100.0
}

impl Cleaning {
    /// The channel that this step uses up, if any.
    pub fn consumes(&self) -> Option<&str> {
        if let Self::Ica { reference, .. } = self { Some(reference) } else { None }
    }

    /// Cleans every channel.
    pub fn apply(&self, stretch: &mut Stretch) -> Result<(), Error> {
        for signal in &mut stretch.signals {
            let (x, rate) = (signal.samples(), signal.rate());
            let cleaned = match *self {
                Self::Filter { low: None, high: Some(high), .. } | Self::Notch { hz: high, .. }
                    if high >= rate / 2.0 =>
                {
                    continue;
                }
                Self::Filter { low, high, order } => {
                    Filter::butterworth(order, low, high.filter(|&h| h < rate / 2.0), rate)?
                        .zero_phase(x)
                }
                Self::Notch { hz, quality } => Filter::notch(hz, quality, rate)?.zero_phase(x),
                Self::Detrend {} => detrended(x),
                Self::Normalise {} => match quantile(x.iter().map(|value| value.abs()), 0.99) {
                    peak if peak.is_normal() => x.iter().map(|value| value / peak).collect(),
                    _ => continue,
                },
                Self::Ica { ref reference, threshold } => {
                    return artefacts::remove(stretch, reference, threshold);
                }
            };
            *signal = Signal::new(cleaned, rate)?;
        }
        Ok(())
    }
}

fn detrended(x: &[f64]) -> Vec<f64> {
    let ramp: Vec<f64> = (0..x.len()).map(|n| n as f64 - (x.len() - 1) as f64 / 2.0).collect();
    let (centre, slope) = (mean(x), dot(x, &ramp) / dot(&ramp, &ramp).max(f64::MIN_POSITIVE));
    x.iter().zip(ramp).map(|(value, t)| value - centre - slope * t).collect()
}
