//! What a column of time stamps says about the rate, and about gaps.

use dsp_core::statistics::QuantileSearch;
use dsp_core::{Piece, Source};

use crate::Error;

/// A step this many times the usual one is a break in the recording.
const GAP: f64 = 100.0;
/// The same, where the stamps are otherwise even.
const GAP_IF_EVEN: f64 = 10.0;
/// A step this many times the usual one is uneven.
const UNEVEN: f64 = 1.9;
/// With no unit, stamps that would give a lower rate than this in seconds may well be milliseconds.
const LEAST_UNITLESS_RATE: f64 = 10.0;

/// Makes one pass over the steps from each stamp to the next.
fn for_each_step(stamps: &dyn Source, mut visit: impl FnMut(f64)) -> Result<(), Error> {
    let mut previous = None;
    Ok(stamps.for_each_block(&mut |block| {
        for &stamp in block {
            if let Some(previous) = previous.replace(stamp) {
                visit(stamp - previous);
            }
        }
    })?)
}

struct Spacing {
    /// The median of the steps forward.
    usual: f64,
    /// Whether nearly all steps are like it.
    is_even: bool,
}

impl Spacing {
    fn of(stamps: &dyn Source) -> Result<Self, Error> {
        let mut median = QuantileSearch::new(0.5);
        let usual = loop {
            for_each_step(stamps, |step| {
                if step > 0.0 {
                    median.see(&[step]);
                }
            })?;
            if let Some(found) = median.end_pass() {
                break found;
            }
        };
        let mut steps = 0;
        let mut long_steps = 0;
        for_each_step(stamps, |step| {
            steps += 1;
            long_steps += usize::from(step >= UNEVEN * usual);
        })?;
        Ok(Self { usual, is_even: long_steps <= 1 + steps / 100 })
    }
}

/// The length in seconds of the unit that a column's name states.
fn unit_of(name: &str) -> Option<f64> {
    super::roles::words(name).iter().find_map(|word| match &**word {
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        "ns" => Some(1e-9),
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "microseconds" => Some(1e-6),
        _ => None,
    })
}

/// The roundest rate that the stamps allow, given the column's `name`.
pub(super) fn rate(name: &str, stamps: &dyn Source) -> Result<f64, Error> {
    let Spacing { usual, is_even } = Spacing::of(stamps)?;
    let ordinary = 0.0..usual * if is_even { UNEVEN } else { GAP };
    let mut steps = Vec::new();
    for_each_step(stamps, |step| steps.push(step))?;
    steps.retain(|step| ordinary.contains(step));

    let span = steps.iter().sum::<f64>();
    let unit = unit_of(name);
    let rate = steps.len() as f64 / span / unit.unwrap_or(1.0);
    if !rate.is_normal() || unit.is_none() && rate < LEAST_UNITLESS_RATE {
        return Err(Error::NoTimeUnit);
    }
    let mean_step = span / steps.len() as f64;
    let jitter = steps.iter().map(|step| (step - mean_step).abs()).fold(0.0, f64::max);
    let tolerance = 2.0 * jitter / span + 1e-9;
    let rounded = [1.0, 10.0, 100.0, 1000.0].map(|scale| (rate * scale).round() / scale);
    Ok(rounded.into_iter().find(|round| (round / rate - 1.0).abs() <= tolerance).unwrap_or(rate))
}

/// The pieces that follow a gap. Smaller unevenness is only noted.
pub(super) fn pieces(stamps: &dyn Source, notes: &mut Vec<String>) -> Result<Vec<Piece>, Error> {
    let rate = stamps.rate();
    let Spacing { usual, is_even } = Spacing::of(stamps)?;
    let gap = usual * if is_even { GAP_IF_EVEN } else { GAP };
    let mut pieces = Vec::new();
    let mut is_uneven = false;
    let mut sample = 0u64;
    let mut lost_seconds = 0.0;
    for_each_step(stamps, |step| {
        sample += 1;
        is_uneven |= step <= 0.0 || (UNEVEN * usual..gap).contains(&step);
        if usual > 0.0 && step >= gap {
            lost_seconds += (step / usual - 1.0) / rate;
            let offset = sample as f64 / rate;
            pieces.push(Piece { start: offset + lost_seconds, offset });
        }
    })?;
    if is_uneven {
        notes.push(format!(
            "its time stamps are uneven, and its samples are taken as evenly spaced at {rate} Hz"
        ));
    }
    Ok(pieces)
}
