use crate::ratio;

/// The first four moments of values that arrive in blocks. All are the population's.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    pub(crate) count: f64,
    pub(crate) mean: f64,
    /// Sums of the second, third and fourth powers of the distance from the mean.
    sums: [f64; 3],
}

impl Moments {
    pub(crate) fn of(values: &[f64]) -> Self {
        let (count, mean) = (values.len() as f64, dsp_core::mean(values));
        let add = |[a, b, c]: [f64; 3], x: &f64| {
            let square = (x - mean) * (x - mean);
            [a + square, b + square * (x - mean), c + square * square]
        };
        Self { count, mean, sums: values.iter().fold([0.0; 3], add) }
    }

    pub(crate) fn add(&mut self, values: &[f64]) {
        let block = Self::of(values);
        let count = self.count + block.count;
        let mean = self.mean + ratio(block.count, count) * (block.mean - self.mean);
        let (old, new) = (self.sums_about(mean), block.sums_about(mean));
        *self = Self { count, mean, sums: std::array::from_fn(|i| old[i] + new[i]) };
    }

    fn sums_about(&self, centre: f64) -> [f64; 3] {
        let ([two, three, four], n, d) = (self.sums, self.count, self.mean - centre);
        [
            two + n * d * d,
            three + 3.0 * d * two + n * d.powi(3),
            four + 4.0 * d * three + 6.0 * d * d * two + n * d.powi(4),
        ]
    }

    pub(crate) fn variance(&self) -> f64 {
        ratio(self.sums[0], self.count)
    }

    pub(crate) fn mean_square(&self) -> f64 {
        self.variance() + self.mean * self.mean
    }

    pub(crate) fn skewness(&self) -> f64 {
        ratio(self.sums[1], self.sums[0] * self.variance().sqrt())
    }

    /// In excess of a Gaussian's 3.
    pub(crate) fn kurtosis(&self) -> f64 {
        let scale = self.sums[0] * self.variance();
        ratio(self.sums[2] - 3.0 * scale, scale)
    }
}
