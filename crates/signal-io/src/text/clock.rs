//! What a column of time stamps says about the rate, and about gaps.

use crate::{Error, Piece};

/// A step this many times the usual one is a break in the recording.
const GAP: f64 = 100.0;
/// The same, where the stamps are otherwise even.
const GAP_IF_EVEN: f64 = 10.0;
/// A step this many times the usual one is uneven.
const UNEVEN: f64 = 1.9;
/// With no unit, stamps that would give a lower rate than this in seconds may well be milliseconds.
const LEAST_UNITLESS_RATE: f64 = 10.0;

/// The steps between stamps, the usual one, and whether nearly all are like it.
fn steps(stamps: &[f64]) -> (Vec<f64>, f64, bool) {
    let steps: Vec<f64> = stamps.array_windows().map(|[a, b]| b - a).collect();
    let mut rising: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
    let middle = rising.len() / 2;
    let usual = if rising.is_empty() {
        0.0
    } else {
        *rising.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    let long = steps.iter().filter(|&&step| step >= UNEVEN * usual).count();
    let is_even = long <= 1 + steps.len() / 100;
    (steps, usual, is_even)
}

/// The roundest rate that the stamps allow, given the column's `name`.
pub(super) fn rate(name: &str, stamps: &[f64]) -> Result<f64, Error> {
    let (mut steps, usual, is_even) = steps(stamps);
    steps.retain(|&step| (0.0..usual * if is_even { UNEVEN } else { GAP }).contains(&step));
    let span = steps.iter().sum::<f64>();
    let unit = super::roles::words(name).iter().find_map(|word| match &**word {
        "min" | "minutes" => Some(60.0),
        "h" | "hours" => Some(3600.0),
        "ns" => Some(1e-9),
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "microseconds" => Some(1e-6),
        _ => None,
    });
    let rate = steps.len() as f64 / span / unit.unwrap_or(1.0);
    if !rate.is_normal() || unit.is_none() && rate < LEAST_UNITLESS_RATE {
        return Err(Error::NoRate(", and its time column has no unit, as `time (ms)` would"));
    }
    let jitter =
        steps.iter().map(|step| (step - span / steps.len() as f64).abs()).fold(0.0, f64::max);
    let rounded = (0..=3).map(|digits| (rate * 10f64.powi(digits)).round() / 10f64.powi(digits));
    Ok(rounded
        .into_iter()
        .find(|round| (round / rate - 1.0).abs() <= 2.0 * jitter / span + 1e-9)
        .unwrap_or(rate))
}

/// The stretches that follow a gap. Smaller unevenness is only noted.
pub(super) fn pieces(stamps: &[f64], rate: f64, notes: &mut Vec<String>) -> Vec<Piece> {
    let (steps, usual, is_even) = steps(stamps);
    let gap = usual * if is_even { GAP_IF_EVEN } else { GAP };
    let uneven =
        steps.iter().filter(|&&step| step <= 0.0 || (UNEVEN * usual..gap).contains(&step)).count();
    if uneven > 0 {
        notes.push(format!(
            "its time stamps are uneven, and its samples are taken as evenly spaced at {rate} Hz"
        ));
    }
    let mut lost = 0.0;
    let gaps = steps.iter().zip(1..).filter(|&(&step, _)| usual > 0.0 && step >= gap);
    let piece = |(step, sample): (&f64, u32)| {
        lost += (step / usual - 1.0) / rate;
        Piece { start: f64::from(sample) / rate + lost, offset: f64::from(sample) / rate }
    };
    gaps.map(piece).collect()
}
