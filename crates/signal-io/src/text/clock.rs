//! What a column of time stamps says about the rate, and about gaps.
//!
//! A device may stamp its samples as they are taken, or as they arrive. In the second case they come
//! in bursts, and only a wait that is long even for a burst is a gap.

use dsp_core::statistics::QuantileSearch;
use dsp_core::{Piece, Source};

use crate::Error;

/// A step this many times the usual one is a break in the recording.
const GAP: f64 = 100.0;
/// Where the stamps are otherwise even, a step this many times the usual one is a break.
const GAP_IF_EVEN: f64 = 10.0;
/// Where samples come in bursts, a wait this many times the usual one is a break.
const GAP_IN_BURSTS: f64 = 5.0;
/// A step this many times the usual one is uneven.
pub(super) const UNEVEN: f64 = 1.9;
/// Stamps that are mostly closer than this many seconds, between far longer waits, mark arrivals.
const WITHIN_BURST: f64 = 2e-4;
/// With no unit, stamps that would give a lower rate than this in seconds may well be milliseconds.
const LEAST_UNITLESS_RATE: f64 = 10.0;
/// The frame rates that are not whole numbers.
const VIDEO_RATES: [f64; 3] = [23.976, 29.97, 59.94];

/// A column of time stamps.
pub(crate) struct Clock<'a> {
    pub(crate) stamps: &'a dyn Source,
    /// The length of its unit in seconds, if that is known.
    pub(crate) unit: Option<f64>,
}

/// The length in seconds of the unit that a column's name states.
pub(super) fn unit_of(name: &str) -> Option<f64> {
    super::roles::words(name).iter().find_map(|word| match &**word {
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        "ns" => Some(1e-9),
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" | "millis" | "millisec" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "micros" | "microseconds" => Some(1e-6),
        _ => None,
    })
}

/// Whether stamps with this many `steps`, of which `long_steps` are [`UNEVEN`], count as even.
pub(super) fn are_even(long_steps: usize, steps: usize) -> bool {
    long_steps <= 1 + steps / 100
}

/// The shortest step that is a break in the recording.
pub(super) fn least_gap(usual: f64, is_even: bool) -> f64 {
    usual * if is_even { GAP_IF_EVEN } else { GAP }
}

struct Spacing {
    /// The median of the steps forward.
    usual: f64,
    /// Whether nearly all steps are like it.
    is_even: bool,
    /// If the stamps mark arrivals, a step above this is a wait between bursts.
    least_wait: Option<f64>,
    steps: usize,
    /// The sum of the steps forward.
    span: f64,
}

impl Clock<'_> {
    /// Makes one pass over the steps from each stamp to the next.
    fn for_each_step(&self, mut visit: impl FnMut(f64)) -> Result<(), Error> {
        let mut previous = None;
        Ok(self.stamps.for_each_block(&mut |block| {
            for &stamp in block {
                if let Some(previous) = previous.replace(stamp) {
                    visit(stamp - previous);
                }
            }
        })?)
    }

    pub(super) fn median_step_above(&self, least: f64) -> Result<f64, Error> {
        let mut median = QuantileSearch::new(0.5);
        loop {
            self.for_each_step(|step| {
                if step > least {
                    median.see(&[step]);
                }
            })?;
            if let Some(found) = median.end_pass() {
                return Ok(found);
            }
        }
    }

    fn spacing(&self) -> Result<Spacing, Error> {
        let usual = self.median_step_above(0.0)?;
        let within_burst = WITHIN_BURST / self.unit.unwrap_or(1.0);
        let mut steps = 0;
        let mut long_steps = 0;
        let mut waits = 0;
        let mut span = 0.0;
        let mut waited = 0.0;
        self.for_each_step(|step| {
            steps += 1;
            long_steps += usize::from(step >= UNEVEN * usual);
            span += step.max(0.0);
            if step > within_burst {
                waits += 1;
                waited += step;
            }
        })?;
        // Stamps that were cut to milliseconds step by one now and then within a burst.
        let mean = span / steps as f64;
        let rounding = if usual < mean { mean.min(GAP_IF_EVEN * usual) } else { 0.0 };
        let is_bursty = waits >= 3 && 2 * waits < steps && waited > 0.75 * span;
        Ok(Spacing {
            usual,
            is_even: are_even(long_steps, steps),
            least_wait: is_bursty.then_some(within_burst.max(rounding)),
            steps,
            span,
        })
    }

    /// Whether nearly all its steps are alike.
    pub(super) fn is_even(&self) -> Result<bool, Error> {
        let spacing = self.spacing()?;
        Ok(spacing.is_even && spacing.least_wait.is_none())
    }

    /// The roundest rate that the stamps allow.
    pub(crate) fn rate(&self) -> Result<f64, Error> {
        let Spacing { usual, is_even, least_wait, .. } = self.spacing()?;
        let mut steps = Vec::new();
        self.for_each_step(|step| steps.push(step))?;
        let mut longest = usual * if is_even { UNEVEN } else { GAP };
        if let Some(least) = least_wait {
            longest = GAP_IN_BURSTS * self.median_step_above(least)?;
            // Only whole bursts are counted.
            steps.truncate(steps.iter().rposition(|&step| step > least).map_or(0, |last| last + 1));
            steps.drain(..steps.iter().position(|&step| step > least).map_or(0, |first| first + 1));
        }
        steps.retain(|step| (0.0..longest).contains(step));

        let span = steps.iter().sum::<f64>();
        let rate = steps.len() as f64 / span / self.unit.unwrap_or(1.0);
        if !rate.is_normal() || self.unit.is_none() && rate < LEAST_UNITLESS_RATE {
            return Err(Error::NoTimeUnit);
        }
        let mean_step = span / steps.len() as f64;
        let jitter = steps.iter().map(|step| (step - mean_step).abs()).fold(0.0, f64::max);
        let tolerance = 2.0 * jitter / span + 1e-9;
        let rounded = [1.0, 10.0, 100.0, 1000.0].map(|scale| (rate * scale).round() / scale);
        let error = |candidate: f64| (candidate / rate - 1.0).abs();
        // A short video's stamps are rounded to the millisecond, which hides that its rate is a usual one.
        let is_rounded = jitter * self.unit.unwrap_or(1.0) <= 1e-3;
        let of_video = VIDEO_RATES
            .into_iter()
            .filter(|&video_rate| is_rounded && error(video_rate) < error(rate.round()));
        Ok(of_video.chain(rounded).find(|&candidate| error(candidate) <= tolerance).unwrap_or(rate))
    }

    /// The pieces that follow a gap. Smaller unevenness is only noted.
    pub(super) fn pieces(&self, notes: &mut Vec<String>) -> Result<Vec<Piece>, Error> {
        let rate = self.stamps.rate();
        let Spacing { usual, is_even, mut least_wait, steps, span } = self.spacing()?;
        let gap = least_gap(usual, is_even);
        let mut pieces = self.split_at(gap, usual, (usual * rate).recip())?;

        // Waits that the samples make up for were no gaps.
        let unit = self.unit.unwrap_or(1.0);
        let unaccounted = span * unit - steps as f64 / rate;
        let claimed = pieces.last().map_or(0.0, |last| last.start - last.offset);
        if pieces.len() >= 3 && claimed > 2.0 * unaccounted.abs() {
            least_wait = least_wait.or(Some(gap));
        }
        let mut is_uneven = least_wait.is_some();
        if let Some(least) = least_wait {
            let wait = self.median_step_above(least)?;
            pieces = self.split_at(GAP_IN_BURSTS * wait, wait, unit)?;
        }
        self.for_each_step(|step| {
            is_uneven |= step <= 0.0 || (UNEVEN * usual..gap).contains(&step);
        })?;
        if is_uneven {
            notes.push(format!(
                "its time stamps are uneven, and its samples are taken as evenly spaced at {rate} Hz"
            ));
        }
        Ok(pieces)
    }

    /// Starts a piece after each step of `gap` or more. The step's excess over the `usual` one is lost time.
    fn split_at(&self, gap: f64, usual: f64, unit: f64) -> Result<Vec<Piece>, Error> {
        let mut pieces = Vec::new();
        let mut sample = 0u64;
        let mut lost_seconds = 0.0;
        self.for_each_step(|step| {
            sample += 1;
            let lost = (step - usual) * unit;
            if usual > 0.0 && step >= gap && lost.is_finite() {
                lost_seconds += lost;
                let offset = sample as f64 / self.stamps.rate();
                pieces.push(Piece { start: offset + lost_seconds, offset });
            }
        })?;
        Ok(pieces)
    }
}
