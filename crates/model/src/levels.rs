//! Telling when a recording's numbers are in another unit than the training recordings'.

use serde::{Deserialize, Serialize};

/// Another unit puts a recording this many decibels outside the training range,
const BEYOND_RANGE: f64 = 15.0;
/// and this many from its median. Units differ by 60 or more.
const FROM_MEDIAN: f64 = 33.0;
/// A factor is suggested only if it brings the recording this near to the range.
const SLACK: f64 = 6.0;

/// The range of the training recordings' [levels](learn_core::Outline::level), in decibels.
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
        let [low, median, high] =
            [0.02, 0.5, 0.98].map(|share| quantile::linear_of_sorted(&levels, share));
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
        let (size, remedy, towards) = if level < self.median {
            ("smaller", "multiply", 1.0)
        } else {
            ("larger", "divide", -1.0)
        };
        let thousands = (distance / 60.0).round();
        let converted = level + towards * 60.0 * thousands;
        let advice = if (self.low - SLACK..=self.high + SLACK).contains(&converted) {
            format!("{remedy} them by a factor of {:.0}", 1000f64.powf(thousands))
        } else {
            "convert them to that of the training recordings".into()
        };
        Some(format!(
            "its values are {ratio:.0} times {size} than the training recordings', which suggests \
             another unit; if so, {advice}"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_is_named_only_if_it_would_help() {
        let levels = Levels { low: 30.0, median: 35.0, high: 50.0 };
        assert_eq!(levels.other_unit(60.0), None);
        assert!(levels.other_unit(-10.0).unwrap().ends_with("multiply them by a factor of 1000"));
        assert!(levels.other_unit(155.0).unwrap().ends_with("divide them by a factor of 1000000"));
        let hundredfold = levels.other_unit(75.0).unwrap();
        assert!(hundredfold.contains("100 times larger") && !hundredfold.contains("factor"));
    }
}
