//! Arousal from pitch, level and the share of high frequencies, after Bone, Lee and Narayanan (2014).
//!
//! Each is taken against the speaker's own usual value, and counted in fixed steps. Steps from the
//! speaker's own spread would make a flat voice swing as much as a lively one.

use crate::Prosody;

/// The rise in each measure that counts as 1. Each is about one deviation of an actor's range.
const SEMITONES: f64 = 4.0;
const LEVEL_DB: f64 = 4.0;
const BRIGHTNESS_DB: f64 = 6.0;
/// Level is expected to correlate this well with the other two, with the weight of this many utterances.
const USUAL_CORRELATION: f64 = 0.7;
const USUAL_UTTERANCES: f64 = 4.0;

impl Prosody {
    /// The median of each measure, if there are any `utterances`.
    pub fn usual(utterances: &[Self]) -> Option<Self> {
        let median =
            |measure: fn(&Self) -> f64| quantile::linear(utterances.iter().map(measure), 0.5);
        (!utterances.is_empty()).then(|| Self {
            pitch: median(|prosody| prosody.pitch),
            level: median(|prosody| prosody.level),
            brightness: median(|prosody| prosody.brightness),
        })
    }
}

/// How many steps an utterance is above its speaker's usual speech.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rise {
    /// The steps of pitch and of brightness together, which no gain changes.
    voice: f64,
    level: f64,
}

impl Rise {
    pub(crate) fn of(now: &Prosody, usual: &Prosody) -> Self {
        let pitch = 12.0 * (now.pitch / usual.pitch).log2() / SEMITONES;
        let brightness = (now.brightness - usual.brightness) / BRIGHTNESS_DB;
        Self { voice: pitch + brightness, level: (now.level - usual.level) / LEVEL_DB }
    }

    /// How much level counts for the person who has `all` these rises: as far as it goes with their
    /// voice. After an automatic gain or normalised peaks, it does not.
    pub(crate) fn level_weight(all: &[Self]) -> f64 {
        let count = all.len() as f64;
        let mean = |value: &dyn Fn(&Self) -> f64| all.iter().map(value).sum::<f64>() / count;
        let [voice, level] = [mean(&|rise| rise.voice), mean(&|rise| rise.level)];
        let covariance = mean(&|rise| (rise.voice - voice) * (rise.level - level));
        let variances =
            mean(&|rise| (rise.voice - voice).powi(2)) * mean(&|rise| (rise.level - level).powi(2));
        let correlation = if variances > 0.0 { covariance / variances.sqrt() } else { 0.0 };
        let believed = (count * correlation + USUAL_UTTERANCES * USUAL_CORRELATION)
            / (count + USUAL_UTTERANCES);
        believed.max(0.0)
    }

    pub(crate) fn arousal(&self, level_weight: f64) -> f64 {
        (self.voice + level_weight * self.level) / 3.0
    }
}
