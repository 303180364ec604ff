//! The three measures, and their values.

use std::fmt;
use std::str::FromStr;

use dsp_core::{Complex, Error};

use super::delay::Delays;
use super::pac::Comodulograms;

/// What a coupling analysis measures.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Measure {
    /// The coupling of one channel's phase with another's amplitude.
    #[default]
    Pac,
    /// The delay from one channel to another.
    Delay,
    /// The shape of one channel's waves.
    Waveshape,
}

impl Measure {
    /// Every measure.
    pub const ALL: [Self; 3] = [Self::Pac, Self::Delay, Self::Waveshape];

    /// The name that the measure is shown by and parsed from.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pac => "pac",
            Self::Delay => "delay",
            Self::Waveshape => "waveshape",
        }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Measure {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|measure| measure.name() == name).ok_or_else(|| Error::Setting {
            name: "the measure",
            value: name.into(),
            allowed: "pac, delay or waveshape".into(),
        })
    }
}

/// One measure's values for each triple of channels.
#[derive(Debug, Clone, PartialEq)]
pub enum CouplingValues {
    /// The size of the bispectrum.
    Pac(Comodulograms<f64>),
    /// A curve over delays.
    Delay(Delays),
    /// The complex bispectrum.
    Waveshape(Comodulograms<Complex<f64>>),
}

impl CouplingValues {
    /// The number of values.
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Pac(found) => found.values.len(),
            Self::Delay(found) => found.values.len(),
            Self::Waveshape(found) => found.values.len(),
        }
    }

    /// Drops the values, and keeps their axes.
    pub(super) fn clear(&mut self) {
        match self {
            Self::Pac(found) => found.values = Default::default(),
            Self::Delay(found) => found.values = Default::default(),
            Self::Waveshape(found) => found.values = Default::default(),
        }
    }

    /// The measure that these are values of.
    pub fn measure(&self) -> Measure {
        match self {
            Self::Pac(_) => Measure::Pac,
            Self::Delay(_) => Measure::Delay,
            Self::Waveshape(_) => Measure::Waveshape,
        }
    }
}
