//! Telling when a recording's numbers are in another unit than the training recordings'.

use serde::{Deserialize, Serialize};

use crate::matrix;

/// Another unit puts a recording this many decibels outside the training range,
const BEYOND_RANGE: f64 = 15.0;
/// and this many from its median. Units differ by 60 or more.
const FROM_MEDIAN: f64 = 33.0;

/// The range of the training recordings' [levels](crate::Outline::level), in decibels.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    low: f64,
    median: f64,
    high: f64,
}

impl Levels {
    /// The range of all but the most extreme of `levels`, if there are any.
    pub fn of(mut levels: Vec<f64>) -> Option<Self> {
        levels.sort_by(f64::total_cmp);
        let [low, median, high] = [0.02, 0.5, 0.98].map(|share| matrix::quantile(&levels, share));
        (!levels.is_empty()).then_some(Self { low, median, high })
    }

    /// What to tell of a recording at this level, if only another unit can explain it.
    pub fn other_unit(&self, level: f64) -> Option<String> {
        let distance = (level - self.median).abs();
        let is_outside = level < self.low - BEYOND_RANGE || level > self.high + BEYOND_RANGE;
        if !is_outside || distance < FROM_MEDIAN {
            return None;
        }
        let ratio = 10f64.powf(distance / 20.0);
        let factor = 1000f64.powf((distance / 60.0).round());
        let (size, remedy) =
            if level < self.median { ("smaller", "multiply") } else { ("larger", "divide") };
        Some(format!(
            "its values are {ratio:.0} times {size} than the training recordings', which suggests \
             another unit; if so, {remedy} them by a factor of {factor:.0}"
        ))
    }
}
