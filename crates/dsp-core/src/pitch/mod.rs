//! Pitch by Boersma's autocorrelation method (1993), with the costs that Praat documents.

mod path;

use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::{Complex, Error, Window, dot};

/// A window holds this many of the longest periods.
const PERIODS: f64 = 3.0;
/// The correlation that a frame needs to be voiced.
const VOICING: f32 = 0.45;
/// A frame whose peak is under this share of the signal's is taken to be silent.
const SILENCE: f32 = 0.03;
/// What a candidate loses for each octave below the ceiling.
const OCTAVE_COST: f32 = 0.01;
const CANDIDATES: usize = 6;

/// A voiced frame's pitch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pitch {
    /// Its frequency.
    pub hertz: f64,
    /// The share of the frame's power that repeats at that frequency.
    pub periodicity: f64,
}

/// One reading of a frame, and how well it fits.
#[derive(Clone, Copy)]
struct Candidate {
    pitch: Option<Pitch>,
    octave: f32,
    score: f32,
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

impl PitchTracker {
    /// Plans for pitches from `floor` to `ceiling` Hz, in frames `hop` samples apart.
    pub fn new(floor: f64, ceiling: f64, hop: usize, rate: f64) -> Result<Self, Error> {
        Error::require(
            (1000.0..=2e6).contains(&rate),
            "the rate",
            rate,
            "from 1 kHz to 2 MHz to track pitch",
        )?;
        Error::require(
            floor >= 20.0 && floor < ceiling,
            "pitch_floor",
            floor,
            "at least 20 Hz, and below the ceiling",
        )?;
        Error::require(
            ceiling <= rate / 4.0,
            "pitch_ceiling",
            ceiling,
            "at most a quarter of the rate",
        )?;
        Error::require(hop > 0, "the hop", hop, "at least 1")?;
        let (window, lags) =
            (Window::Hann.periodic((PERIODS * rate / floor) as usize), (rate / floor) as usize + 2);
        let (mut planner, nfft) =
            (RealFftPlanner::new(), (window.len() + lags).next_power_of_two());
        Ok(Self {
            rate,
            floor,
            ceiling,
            hop,
            correction: (0..lags)
                .map(|lag| (dot(&window, &window) / dot(&window, &window[lag..])) as f32)
                .collect(),
            window: window.into_iter().map(|w| w as f32).collect(),
            forward: planner.plan_fft_forward(nfft),
            inverse: planner.plan_fft_inverse(nfft),
        })
    }

    /// The pitch around every `hop`th sample, from the first, or `None` where there is none.
    /// The samples should have a mean of about 0 and a peak of about 1.
    pub fn track(&self, samples: &[f32]) -> Vec<Option<Pitch>> {
        let (half, period) = (self.window.len() / 2, self.correction.len());
        let padded = [&vec![0.0; half], samples, &vec![0.0; half + 1]].concat();
        let loudest = peak(samples).max(f32::MIN_POSITIVE);
        let mut buffers =
            (self.forward.make_input_vec(), self.forward.make_output_vec(), Vec::new());
        buffers.2.resize(
            self.forward.get_scratch_len().max(self.inverse.get_scratch_len()),
            Complex::default(),
        );
        let candidates = |frame: &[f32]| {
            let level = peak(&frame[half - period / 2..][..period]) / loudest;
            let score = VOICING + (2.0 - level * (1.0 + VOICING) / SILENCE).max(0.0);
            let mut found = vec![Candidate { pitch: None, octave: 0.0, score }];
            // Beyond this, no pitch could be on the best path.
            if score < 1.0 + 2.0 * path::SWITCH_COST {
                found.extend(self.peaks(self.correlate(frame, &mut buffers)));
            }
            found
        };
        path::best(
            padded
                .windows(self.window.len())
                .step_by(self.hop)
                .take(samples.len() / self.hop + 1)
                .map(candidates)
                .collect(),
        )
    }

    /// The frame's normalised autocorrelation, with the window's divided out.
    fn correlate<'a>(
        &self,
        frame: &[f32],
        (time, spectrum, work): &'a mut (Vec<f32>, Vec<Complex<f32>>, Vec<Complex<f32>>),
    ) -> &'a [f32] {
        let centre = crate::dot(frame, &self.window) / (self.window.len() as f32 / 2.0);
        time.iter_mut()
            .zip(frame.iter().zip(&self.window))
            .for_each(|(out, (x, w))| *out = (x - centre) * w);
        time[frame.len()..].fill(0.0);
        // The buffers were made by these plans, so neither transform can fail.
        _ = self.forward.process_with_scratch(time, spectrum, work);
        spectrum.iter_mut().for_each(|x| *x = x.norm_sqr().into());
        _ = self.inverse.process_with_scratch(spectrum, time, work);
        let scale = time[0].max(f32::MIN_POSITIVE).recip();
        time.iter_mut().zip(&self.correction).for_each(|(r, correction)| *r *= scale * correction);
        &time[..self.correction.len()]
    }

    fn peaks(&self, correlation: &[f32]) -> Vec<Candidate> {
        let mut found = Vec::new();
        for (lag, &[before, at, after]) in (1..).zip(correlation.array_windows()) {
            if at > VOICING / 2.0 && at > before && at >= after {
                let shift = (after - before) / (2.0 * ((at - before) + (at - after)));
                let (height, hertz) = (
                    at + shift * (after - before) / 4.0,
                    self.rate / f64::from(lag as f32 + shift),
                );
                // Dividing by the window's correlation can overshoot 1.
                let (height, octave) =
                    (height.min(height.recip()), ((hertz / self.ceiling) as f32).log2());
                if (self.floor..=self.ceiling).contains(&hertz) {
                    let pitch = Some(Pitch { hertz, periodicity: height.into() });
                    found.push(Candidate { pitch, octave, score: height + OCTAVE_COST * octave });
                }
            }
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.truncate(CANDIDATES);
        found
    }
}

/// The largest size. Comparing bit patterns vectorises.
fn peak(samples: &[f32]) -> f32 {
    f32::from_bits(samples.iter().map(|x| x.abs().to_bits() as i32).max().unwrap_or(0) as u32)
}
