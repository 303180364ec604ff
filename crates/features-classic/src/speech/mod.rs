//! Pitch, loudness, voice quality and timbre over time, summarised by statistics.

mod contours;
mod cycles;
mod formants;
mod phonation;
mod statistics;
mod timbre;
mod utterance;
mod voice;

use std::fmt;

use contours::{Analyser, MAX_RATE};
use dsp_core::{Error, Extractor, PitchTracker, Source, mean_over_pieces};
use serde::{Deserialize, Serialize};
use utterance::Utterance;

pub use contours::Contours;
pub use voice::{Voice, VoiceFrame, VoiceSettings};

/// A longer recording is measured in pieces of this many seconds.
const PIECE_SECONDS: f64 = 20.0;

/// Features of an utterance. The silence before and after it does not count.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpeechSettings {
    /// The lowest pitch that is sought, in Hz.
    pub pitch_floor: f64,
    /// The highest pitch that is sought, in Hz.
    pub pitch_ceiling: f64,
}

impl Default for SpeechSettings {
    fn default() -> Self {
        Self { pitch_floor: 65.0, pitch_ceiling: 650.0 }
    }
}

impl SpeechSettings {
    /// Refuses values that are wrong at every sample rate.
    pub fn check(&self) -> Result<(), Error> {
        PitchTracker::check_range(self.pitch_floor, self.pitch_ceiling, MAX_RATE)
    }

    /// Checks the settings, and plans for speech at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Speech, Error> {
        self.check()?;
        Ok(Speech { analyser: Analyser::new(self, rate)? })
    }
}

/// Planned [`SpeechSettings`].
#[derive(Clone)]
pub struct Speech {
    analyser: Analyser,
}

impl fmt::Debug for Speech {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Speech").field("rate", &self.analyser.rate).finish_non_exhaustive()
    }
}

impl Speech {
    /// The frame-by-frame values that the features summarise.
    pub fn contours(&self, samples: &[f64]) -> Result<Contours, Error> {
        self.analyser.contours(samples)
    }

    /// The time from one frame of the [`Contours`] to the next.
    pub fn hop_seconds(&self) -> f64 {
        (contours::HOP_SECONDS * self.analyser.rate).round() / self.analyser.rate
    }

    /// The mean features of the utterance that `find` gives in each piece.
    fn summarise(
        &self,
        signal: &dyn Source,
        find: fn(&Contours) -> Result<Utterance<'_>, Error>,
    ) -> Result<Vec<f64>, Error> {
        let piece_length = (PIECE_SECONDS * signal.rate()) as usize;
        mean_over_pieces(signal, piece_length, |samples| {
            let contours = self.contours(samples)?;
            let utterance = find(&contours)?;
            Ok((utterance.values(), utterance.frame_count() as f64))
        })
    }
}

impl Extractor for Speech {
    fn columns(&self) -> Vec<String> {
        Utterance::columns()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.analyser.rate)?;
        // Pieces with no voice are pauses, unless the recording has nothing else.
        match self.summarise(signal, |contours| Utterance::voiced(contours)) {
            Err(Error::Unvoiced) => {
                self.summarise(signal, |contours| Utterance::unvoiced(contours))
            }
            voiced => voiced,
        }
    }
}
