//! Pitch by Boersma's autocorrelation method (1993), with the costs that Praat documents.

mod correlation;
mod path;

use std::fmt;

use correlation::{Buffers, Correlator};
use fearless_simd::{Level, dispatch};

use crate::Error;
use crate::statistics::peaks_above;

/// A window holds this many of the longest periods.
const PERIODS_PER_WINDOW: f64 = 3.0;
/// The correlation that a frame needs to be voiced.
const VOICING_THRESHOLD: f32 = 0.45;
/// A frame whose peak is under this share of the signal's is taken to be silent.
const SILENCE_THRESHOLD: f32 = 0.03;
/// What a candidate loses for each octave below the ceiling.
const OCTAVE_COST: f32 = 0.01;
/// The most voiced candidates that a frame keeps.
const MAX_CANDIDATES: usize = 6;

/// A voiced frame's pitch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pitch {
    /// Its frequency.
    pub hertz: f64,
    /// The share of the frame's power that repeats at that frequency.
    pub periodicity: f64,
}

/// A possible pitch for a frame, or the possibility that it is unvoiced.
#[derive(Clone, Copy)]
struct PitchCandidate {
    pitch: Option<Pitch>,
    /// The pitch in octaves relative to the ceiling, so at most 0. It is 0 if unvoiced.
    octave: f32,
    score: f32,
}

impl PitchCandidate {
    fn unvoiced(score: f32) -> Self {
        Self { pitch: None, octave: 0.0, score }
    }
}

/// A planned pitch tracker.
#[derive(Clone)]
pub struct PitchTracker {
    rate: f64,
    floor: f64,
    ceiling: f64,
    hop: usize,
    correlator: Correlator,
}

impl fmt::Debug for PitchTracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PitchTracker")
            .field("rate", &self.rate)
            .field("floor", &self.floor)
            .field("ceiling", &self.ceiling)
            .field("hop", &self.hop)
            .finish_non_exhaustive()
    }
}

impl PitchTracker {
    /// Plans for pitches from `floor` to `ceiling` Hz, in frames `hop` samples apart.
    pub fn new(floor: f64, ceiling: f64, hop: usize, rate: f64) -> Result<Self, Error> {
        let allowed = "from 1 kHz to 2 MHz to track pitch";
        Error::require((1000.0..=2e6).contains(&rate), "the rate", rate, allowed)?;
        Self::check_range(floor, ceiling, rate)?;
        Error::require(hop > 0, "the hop", hop, "at least 1")?;

        let length = (PERIODS_PER_WINDOW * rate / floor) as usize;
        let correlator = Correlator::new(length, (rate / floor) as usize + 2);
        Ok(Self { rate, floor, ceiling, hop, correlator })
    }

    /// Refuses a range of pitches that cannot be tracked at `rate`.
    pub fn check_range(floor: f64, ceiling: f64, rate: f64) -> Result<(), Error> {
        let allowed = "at least 20 Hz, and below the ceiling";
        Error::require(floor >= 20.0 && floor < ceiling, "pitch_floor", floor, allowed)?;
        let allowed = "at most a quarter of the rate";
        Error::require(ceiling <= rate / 4.0, "pitch_ceiling", ceiling, allowed)
    }

    /// The pitch around every `hop`th sample, from the first, or `None` where there is none.
    /// The samples should have a mean of about 0 and a peak of about 1.
    pub fn track(&self, samples: &[f32]) -> Vec<Option<Pitch>> {
        let length = self.correlator.length();
        let padded = [&vec![0.0; length / 2], samples, &vec![0.0; length / 2 + 1]].concat();
        let signal_peak = peak(samples).max(f32::MIN_POSITIVE);
        let frame = |index: usize| &padded[index * self.hop..][..length];
        let frame_count = samples.len() / self.hop + 1;

        // A frame's first candidate is always the unvoiced one.
        let mut candidates = Vec::with_capacity(frame_count);
        let mut audible = Vec::new();
        for index in 0..frame_count {
            let score = self.unvoiced_score(frame(index), signal_peak);
            candidates.push(vec![PitchCandidate::unvoiced(score)]);
            // Beyond this, no pitch could be on the best path.
            if score < 1.0 + 2.0 * path::SWITCH_COST {
                audible.push(index);
            }
        }
        let mut buffers = Buffers::default();
        for pair in audible.chunks(2) {
            let frames = [pair[0], pair[pair.len() - 1]].map(frame);
            for (&index, correlation) in pair.iter().zip(self.correlator.of(frames, &mut buffers)) {
                candidates[index].extend(self.voiced_candidates(correlation));
            }
        }
        path::best(candidates)
    }

    fn unvoiced_score(&self, frame: &[f32], signal_peak: f32) -> f32 {
        let longest_period = self.correlator.lags();
        let middle = &frame[frame.len() / 2 - longest_period / 2..][..longest_period];
        let level = peak(middle) / signal_peak;
        VOICING_THRESHOLD + (2.0 - level * (1.0 + VOICING_THRESHOLD) / SILENCE_THRESHOLD).max(0.0)
    }

    /// The best peaks of an autocorrelation, best first.
    fn voiced_candidates(&self, correlation: &[f32]) -> Vec<PitchCandidate> {
        let mut candidates = Vec::new();
        for lag in peaks_above(correlation, VOICING_THRESHOLD / 2.0) {
            let [before, at, after] = [lag - 1, lag, lag + 1].map(|lag| correlation[lag]);
            // A parabola through the three values places the peak between lags.
            let shift = (after - before) / (2.0 * ((at - before) + (at - after)));
            let height = at + shift * (after - before) / 4.0;
            // Dividing by the window's correlation can overshoot 1.
            let height = height.min(height.recip());
            let hertz = self.rate / f64::from(lag as f32 + shift);
            if (self.floor..=self.ceiling).contains(&hertz) {
                let pitch = Some(Pitch { hertz, periodicity: height.into() });
                let octave = ((hertz / self.ceiling) as f32).log2();
                candidates.push(PitchCandidate {
                    pitch,
                    octave,
                    score: height + OCTAVE_COST * octave,
                });
            }
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }
}

/// The largest absolute value. Comparing bit patterns vectorises.
fn peak(samples: &[f32]) -> f32 {
    f32::from_bits(dispatch!(Level::new(), _simd => {
        let mut largest_bits = 0;
        for sample in samples {
            largest_bits = sample.abs().to_bits().max(largest_bits);
        }
        largest_bits
    }))
}
