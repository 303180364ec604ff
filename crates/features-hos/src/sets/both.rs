//! The paper's two feature sets, from one pass.

use dsp_core::{Error, Extractor, Source};
use serde::{Deserialize, Serialize};

use crate::{BispectrumSettings, Estimator, FEATURE_NAMES, Frames};

/// The 13 features of the voiced frames, and then of all frames.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BothSettings(pub BispectrumSettings);

impl BothSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        Error::require(self.0.levelling == 0.0, "levelling", self.0.levelling, "0 for this set")?;
        let is_unset = self.0.frames == Frames::Entire;
        Error::require(is_unset, "frames", "set", "left out, since this set takes both kinds")?;
        self.0.check()
    }

    /// Checks the settings, and plans for signals at `rate`.
    pub fn plan(&self, rate: f64) -> Result<BothFeatures, Error> {
        self.check()?;
        Ok(BothFeatures(
            BispectrumSettings { frames: Frames::Voiced, ..self.0.clone() }.plan(rate)?,
        ))
    }
}

/// Planned [`BothSettings`].
#[derive(Debug, Clone)]
pub struct BothFeatures(Estimator);

impl Extractor for BothFeatures {
    fn columns(&self) -> Vec<String> {
        let of_kind = |kind| FEATURE_NAMES.map(|name| format!("{kind}.{name}"));
        self.0.columns_from(["voiced", "entire"].into_iter().flat_map(of_kind))
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        let [voiced, entire] = self.0.voiced_and_entire(signal)?;
        Ok([voiced.features()?, entire.features()?].concat())
    }
}
