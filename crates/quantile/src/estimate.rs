use serde::Serialize;

/// A predicted number, with the interval that should hold the true one nine times in ten.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Estimate {
    /// The number.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The share of true numbers that intervals are meant to hold.
    pub const COVERAGE: f64 = 0.9;

    /// The estimate whose interval has this `reach` on each side of its `value`.
    pub fn around(value: f64, reach: f64) -> Self {
        Self { value, low: value - reach, high: value + reach }
    }

    /// Half the width of its interval.
    pub fn reach(&self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// The mean of estimates that each have a weight, if they have any. The interval is their mean one, since
    /// one person's errors are too alike to cancel.
    pub fn mean(weighted: impl IntoIterator<Item = (Self, f64)>) -> Option<Self> {
        let mut values = 0.0;
        let mut reaches = 0.0;
        let mut total = 0.0;
        for (estimate, weight) in weighted {
            values += weight * estimate.value;
            reaches += weight * estimate.reach();
            total += weight;
        }
        (total > 0.0).then(|| Self::around(values / total, reaches / total))
    }
}
