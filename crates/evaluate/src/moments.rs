//! The sums that every score of numbers is made from. They can be added and taken away, so leaving a subject out
//! costs no pass over the rows.

/// Sums over pairs of a true and a predicted number.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Moments {
    count: f64,
    truth: f64,
    error: f64,
    truth_squared: f64,
    error_squared: f64,
    truth_by_error: f64,
    absolute_error: f64,
}

/// A ratio with nothing to divide by is 0, so no score is ever NaN.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

impl Moments {
    /// One pair. Truths are measured from `origin`, which must be the same for all that are added together. If it is
    /// among them, their squares keep their digits.
    pub(crate) fn one(origin: f64, truth: f64, predicted: f64) -> Self {
        let error = predicted - truth;
        let truth = truth - origin;
        Self {
            count: 1.0,
            truth,
            error,
            truth_squared: truth * truth,
            error_squared: error * error,
            truth_by_error: truth * error,
            absolute_error: error.abs(),
        }
    }

    pub(crate) fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let mut origin = None;
        let mut sums = Self::default();
        for (truth, predicted) in pairs {
            sums.add(1.0, &Self::one(*origin.get_or_insert(truth), truth, predicted));
        }
        sums
    }

    /// Adds `other`, or with a `sign` of −1 takes it away.
    pub(crate) fn add(&mut self, sign: f64, other: &Self) {
        self.count += sign * other.count;
        self.truth += sign * other.truth;
        self.error += sign * other.error;
        self.truth_squared += sign * other.truth_squared;
        self.error_squared += sign * other.error_squared;
        self.truth_by_error += sign * other.truth_by_error;
        self.absolute_error += sign * other.absolute_error;
    }

    fn mean(&self, sum: f64) -> f64 {
        ratio(sum, self.count)
    }

    pub(crate) fn truth_variance(&self) -> f64 {
        (self.mean(self.truth_squared) - self.mean(self.truth).powi(2)).max(0.0)
    }

    pub(crate) fn error_variance(&self) -> f64 {
        (self.mse() - self.bias().powi(2)).max(0.0)
    }

    /// The covariance of the truths and the predictions.
    fn covariance(&self) -> f64 {
        self.truth_variance() + self.mean(self.truth_by_error) - self.mean(self.truth) * self.bias()
    }

    pub(crate) fn bias(&self) -> f64 {
        self.mean(self.error)
    }

    pub(crate) fn mae(&self) -> f64 {
        self.mean(self.absolute_error)
    }

    pub(crate) fn mse(&self) -> f64 {
        self.mean(self.error_squared).max(0.0)
    }

    pub(crate) fn r2(&self) -> f64 {
        ratio(self.truth_variance() - self.mse(), self.truth_variance())
    }

    /// Lin's concordance correlation.
    pub(crate) fn ccc(&self) -> f64 {
        ratio(2.0 * self.covariance(), 2.0 * self.covariance() + self.mse()).clamp(-1.0, 1.0)
    }

    pub(crate) fn pearson(&self) -> f64 {
        /// Less variance than this share of the truths' is only rounding.
        const ROUNDING: f64 = 1e-12;
        let of_predictions =
            self.error_variance() + 2.0 * self.covariance() - self.truth_variance();
        if of_predictions <= ROUNDING * self.truth_variance() {
            return 0.0;
        }
        ratio(self.covariance(), self.truth_variance().sqrt() * of_predictions.sqrt())
            .clamp(-1.0, 1.0)
    }
}
