//! Pitch by Boersma's autocorrelation method (1993), with the costs that Praat documents.

mod path;

use std::fmt;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::{Complex, Error, Window, dot};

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
struct Candidate {
    pitch: Option<Pitch>,
    /// The pitch in octaves relative to the ceiling, so at most 0. It is 0 if unvoiced.
    octave: f32,
    score: f32,
}

impl Candidate {
    fn unvoiced(score: f32) -> Self {
        Self { pitch: None, octave: 0.0, score }
    }
}

/// Working memory for one frame's autocorrelation.
struct Buffers {
    time: Vec<f32>,
    spectrum: Vec<Complex<f32>>,
    work: Vec<Complex<f32>>,
}

/// A planned pitch tracker.
#[derive(Clone)]
pub struct PitchTracker {
    rate: f64,
    floor: f64,
    ceiling: f64,
    hop: usize,
    window: Vec<f32>,
    /// One over the window's own normalised autocorrelation, at each lag of interest.
    correction: Vec<f32>,
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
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

        let window = Window::Hann.periodic((PERIODS_PER_WINDOW * rate / floor) as usize);
        let lags = (rate / floor) as usize + 2;
        let window_energy = dot(&window, &window);
        let correction =
            (0..lags).map(|lag| (window_energy / dot(&window, &window[lag..])) as f32).collect();
        let nfft = (window.len() + lags).next_power_of_two();
        let mut planner = RealFftPlanner::new();
        Ok(Self {
            rate,
            floor,
            ceiling,
            hop,
            correction,
            window: window.into_iter().map(|w| w as f32).collect(),
            forward: planner.plan_fft_forward(nfft),
            inverse: planner.plan_fft_inverse(nfft),
        })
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
        let half = self.window.len() / 2;
        let padded = [&vec![0.0; half], samples, &vec![0.0; half + 1]].concat();
        let signal_peak = peak(samples).max(f32::MIN_POSITIVE);
        let work_length = self.forward.get_scratch_len().max(self.inverse.get_scratch_len());
        let mut buffers = Buffers {
            time: self.forward.make_input_vec(),
            spectrum: self.forward.make_output_vec(),
            work: vec![Complex::default(); work_length],
        };
        let frame_count = samples.len() / self.hop + 1;
        let frames = padded.windows(self.window.len()).step_by(self.hop).take(frame_count);
        let candidates = frames.map(|frame| self.candidates(frame, signal_peak, &mut buffers));
        path::best(candidates.collect())
    }

    /// A frame's candidates. The first is always the unvoiced one.
    fn candidates(&self, frame: &[f32], signal_peak: f32, buffers: &mut Buffers) -> Vec<Candidate> {
        let longest_period = self.correction.len();
        let middle = &frame[frame.len() / 2 - longest_period / 2..][..longest_period];
        let level = peak(middle) / signal_peak;
        let silence_bonus = (2.0 - level * (1.0 + VOICING_THRESHOLD) / SILENCE_THRESHOLD).max(0.0);
        let unvoiced_score = VOICING_THRESHOLD + silence_bonus;
        let mut candidates = vec![Candidate::unvoiced(unvoiced_score)];
        // Beyond this, no pitch could be on the best path.
        if unvoiced_score < 1.0 + 2.0 * path::SWITCH_COST {
            let correlation = self.autocorrelation(frame, buffers);
            candidates.extend(self.voiced_candidates(correlation));
        }
        candidates
    }

    /// The frame's normalised autocorrelation, divided by that of the window.
    fn autocorrelation<'a>(&self, frame: &[f32], buffers: &'a mut Buffers) -> &'a [f32] {
        let Buffers { time, spectrum, work } = buffers;
        // A periodic Hann window sums to half its length.
        let centre = dot(frame, &self.window) / (self.window.len() as f32 / 2.0);
        for (windowed, (sample, weight)) in time.iter_mut().zip(frame.iter().zip(&self.window)) {
            *windowed = (sample - centre) * weight;
        }
        time[frame.len()..].fill(0.0);
        // The buffers were made by these plans, so neither transform can fail.
        _ = self.forward.process_with_scratch(time, spectrum, work);
        for bin in spectrum.iter_mut() {
            *bin = bin.norm_sqr().into();
        }
        _ = self.inverse.process_with_scratch(spectrum, time, work);
        let scale = time[0].max(f32::MIN_POSITIVE).recip();
        for (correlation, correction) in time.iter_mut().zip(&self.correction) {
            *correlation *= scale * correction;
        }
        &time[..self.correction.len()]
    }

    /// The best peaks of an autocorrelation, best first.
    fn voiced_candidates(&self, correlation: &[f32]) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        for (lag, &[before, at, after]) in (1..).zip(correlation.array_windows()) {
            let is_peak = at > VOICING_THRESHOLD / 2.0 && at > before && at >= after;
            if !is_peak {
                continue;
            }
            // A parabola through the three values places the peak between lags.
            let shift = (after - before) / (2.0 * ((at - before) + (at - after)));
            let height = at + shift * (after - before) / 4.0;
            // Dividing by the window's correlation can overshoot 1.
            let height = height.min(height.recip());
            let hertz = self.rate / f64::from(lag as f32 + shift);
            if (self.floor..=self.ceiling).contains(&hertz) {
                let pitch = Some(Pitch { hertz, periodicity: height.into() });
                let octave = ((hertz / self.ceiling) as f32).log2();
                candidates.push(Candidate { pitch, octave, score: height + OCTAVE_COST * octave });
            }
        }
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        candidates.truncate(MAX_CANDIDATES);
        candidates
    }
}

/// The largest absolute value. Comparing bit patterns vectorises.
fn peak(samples: &[f32]) -> f32 {
    let largest_bits = samples.iter().map(|x| x.abs().to_bits() as i32).max().unwrap_or(0);
    f32::from_bits(largest_bits as u32)
}
