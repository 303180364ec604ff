//! Hiding a clip's own faint background under a standard one.

use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

use dsp_core::{Complex, Error, Multichannel, from_spectrum};
use rand::RngCore;
use serde::{Deserialize, Serialize};

use dsp_core::level::{Level, looped, scaled};

const LOOP_SAMPLES: usize = 1 << 16;
/// The noise is white up to this bin, so that its power is not spent on rumble.
const CORNER_BIN: usize = 256;

/// Saved models depend on these very samples.
static PINK_NOISE: LazyLock<Arc<[f64]>> = LazyLock::new(|| {
    let mut rng = learn_core::seeded(0, 0);
    let bin = |bin: usize| {
        let phase = TAU * f64::from(rng.next_u32()) / f64::from(u32::MAX);
        Complex::from_polar((bin.max(CORNER_BIN) as f64).sqrt().recip(), phase)
    };
    scaled(from_spectrum((0..=LOOP_SAMPLES / 2).map(bin).collect()), 0.0)
});

/// Adds the same pink noise to every recording, so that all that is fainter no longer shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaskSettings {
    /// How far the noise is under each channel's level, in dB.
    pub under_db: f64,
}

impl Default for MaskSettings {
    fn default() -> Self {
        Self { under_db: 28.0 }
    }
}

impl MaskSettings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let is_valid = (0.0..=120.0).contains(&self.under_db);
        Error::require(is_valid, "under_db", self.under_db, "from 0 to 120")
    }

    pub(crate) fn apply(&self, samples: &Multichannel) -> Result<Multichannel, Error> {
        let levels = Level::of_each_channel(samples)?;
        let share = dsp_core::amplitude_of(-self.under_db);
        samples.through(move |channel| {
            Ok(looped(PINK_NOISE.clone(), share * levels[channel].deviation))
        })
    }
}
