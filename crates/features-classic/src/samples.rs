//! A window's samples, as they are.

use dsp_core::{Error, Extractor, Source};
use serde::{Deserialize, Serialize};

const MAX_SAMPLES: usize = 1 << 16;
/// In samples. It keeps a length that is whole from being rounded down.
const ROUNDING_SLACK: f64 = 1e-6;

/// The first samples of a signal, which make each row an epoch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SamplesSettings {
    /// How many seconds of samples are kept.
    pub seconds: f64,
}

impl Default for SamplesSettings {
    fn default() -> Self {
        Self { seconds: 1.0 }
    }
}

impl SamplesSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        Error::require(self.seconds > 0.0, "seconds", self.seconds, "above 0")
    }

    /// Plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Samples, Error> {
        self.check()?;
        let count = (self.seconds * rate + ROUNDING_SLACK) as usize;
        let allowed = format_args!("from 1 to {MAX_SAMPLES} samples at {rate} Hz");
        Error::require((1..=MAX_SAMPLES).contains(&count), "seconds", self.seconds, allowed)?;
        Ok(Samples { count })
    }
}

/// Planned [`SamplesSettings`].
#[derive(Debug, Clone)]
pub struct Samples {
    count: usize,
}

impl Extractor for Samples {
    fn columns(&self) -> Vec<String> {
        (0..self.count).map(|index| format!("samples.{index}")).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let mut reader = signal.open()?;
        let mut samples = Vec::new();
        while samples.len() < self.count {
            if !reader.read(&mut samples)? && samples.len() < self.count {
                return Err(Error::TooShort { samples: samples.len(), needed: self.count });
            }
        }
        samples.truncate(self.count);
        Ok(samples)
    }
}
