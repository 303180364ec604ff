use dsp_core::{Error, Extractor, Signal, Source, mean};
use serde::{Deserialize, Serialize};

/// The waveform itself, as the means of equal parts.
///
/// It suits short windows that are aligned on an event.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShapeSettings {
    /// The number of parts.
    pub points: usize,
}

impl Default for ShapeSettings {
    fn default() -> Self {
        Self { points: 20 }
    }
}

impl ShapeSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        Error::require((1..=1000).contains(&self.points), "points", self.points, "from 1 to 1000")
    }

    /// Checks the settings. Any rate will do.
    pub fn plan(&self, _rate: f64) -> Result<Self, Error> {
        self.check()?;
        Ok(self.clone())
    }
}

impl Extractor for ShapeSettings {
    fn columns(&self) -> Vec<String> {
        (1..=self.points).map(|part| format!("shape.{part}")).collect()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let signal = Signal::collect(signal)?;
        let samples = signal.samples();
        let parts = self.points;
        if samples.len() < parts {
            return Err(Error::TooShort { samples: samples.len(), needed: parts });
        }
        let start = |part: usize| part * samples.len() / parts;
        Ok((0..parts).map(|part| mean(&samples[start(part)..start(part + 1)])).collect())
    }
}
