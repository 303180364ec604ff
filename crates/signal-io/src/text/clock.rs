//! What a column of time stamps says about the rate, and about gaps.

use crate::{Error, Piece};

/// A step this many times the usual one is a break in the recording.
const GAP: f64 = 100.0;
/// With no unit, stamps that would give a lower rate than this in seconds may well be milliseconds.
const LEAST_UNITLESS_RATE: f64 = 10.0;

fn steps(stamps: &[f64]) -> (Vec<f64>, f64) {
    let steps: Vec<f64> = stamps.array_windows().map(|[a, b]| b - a).collect();
    let mut rising: Vec<f64> = steps.iter().copied().filter(|&step| step > 0.0).collect();
    let middle = rising.len() / 2;
    let usual = if rising.is_empty() {
        0.0
    } else {
        *rising.select_nth_unstable_by(middle, f64::total_cmp).1
    };
    (steps, usual)
}

/// The roundest rate that the stamps allow, given the column's `name`.
pub(super) fn rate(name: &str, stamps: &[f64]) -> Result<f64, Error> {
    let (mut steps, usual) = steps(stamps);
    steps.retain(|&step| (0.0..GAP * usual).contains(&step));
    let (name, span) = (name.to_lowercase(), steps.iter().sum::<f64>());
    let unit = name.split(|c: char| !c.is_alphabetic()).find_map(|word| match word {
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
    let (steps, usual) = steps(stamps);
    let uneven = steps
        .iter()
        .filter(|&&step| step <= 0.0 || (1.9 * usual..GAP * usual).contains(&step))
        .count();
    if uneven > 0 {
        notes.push(format!(
            "its time stamps are uneven, and its samples are taken as evenly spaced at {rate} Hz"
        ));
    }
    let mut lost = 0.0;
    let gaps = steps.iter().zip(1..).filter(|&(&step, _)| usual > 0.0 && step >= GAP * usual);
    let piece = |(step, sample): (&f64, u32)| {
        lost += (step / usual - 1.0) / rate;
        Piece { start: f64::from(sample) / rate + lost, offset: f64::from(sample) / rate }
    };
    gaps.map(piece).collect()
}
