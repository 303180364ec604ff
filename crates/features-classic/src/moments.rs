use crate::ratio;

/// The first four moments of values that arrive in blocks. None is corrected for bias.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    central: PowerSums,
}

/// Sums of powers of the values' distances from some centre.
#[derive(Debug, Clone, Copy, Default)]
struct PowerSums {
    second: f64,
    third: f64,
    fourth: f64,
}

impl Moments {
    fn of(values: &[f64]) -> Self {
        let mean = dsp_core::mean(values);
        let mut central = PowerSums::default();
        for value in values {
            let distance = value - mean;
            let square = distance * distance;
            central.second += square;
            central.third += square * distance;
            central.fourth += square * square;
        }
        Self { count: values.len() as f64, mean, central }
    }

    pub(crate) fn add(&mut self, values: &[f64]) {
        let block = Self::of(values);
        let count = self.count + block.count;
        let mean = self.mean + ratio(block.count, count) * (block.mean - self.mean);
        let old = self.sums_about(mean);
        let new = block.sums_about(mean);
        let central = PowerSums {
            second: old.second + new.second,
            third: old.third + new.third,
            fourth: old.fourth + new.fourth,
        };
        *self = Self { count, mean, central };
    }

    /// The sums moved from the mean to another centre, by the binomial theorem.
    fn sums_about(&self, centre: f64) -> PowerSums {
        let PowerSums { second, third, fourth } = self.central;
        let count = self.count;
        let shift = self.mean - centre;
        PowerSums {
            second: second + count * shift * shift,
            third: third + 3.0 * shift * second + count * shift.powi(3),
            fourth: fourth
                + 4.0 * shift * third
                + 6.0 * shift * shift * second
                + count * shift.powi(4),
        }
    }

    pub(crate) fn variance(&self) -> f64 {
        ratio(self.central.second, self.count)
    }

    pub(crate) fn mean_square(&self) -> f64 {
        self.variance() + self.mean * self.mean
    }

    pub(crate) fn skewness(&self) -> f64 {
        ratio(self.central.third, self.central.second * self.variance().sqrt())
    }

    /// In excess of a Gaussian's 3.
    pub(crate) fn kurtosis(&self) -> f64 {
        let scale = self.central.second * self.variance();
        ratio(self.central.fourth - 3.0 * scale, scale)
    }
}
