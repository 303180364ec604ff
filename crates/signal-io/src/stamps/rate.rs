//! A rate from all the stamps: a straight line through them, and the nominal rate that it stands for.

use super::spacing::Spacing;
use crate::Error;

/// With no unit, stamps that would give a lower rate than this in seconds may well be milliseconds.
const LEAST_UNITLESS_RATE: f64 = 10.0;
/// The frame rates that are not whole numbers.
const VIDEO_RATES: [f64; 3] = [23.976, 29.97, 59.94];
/// The rates that devices are built for.
const USUAL_RATES: [f64; 50] = [
    1.0, 2.0, 4.0, 5.0, 8.0, 10.0, 15.0, 16.0, 20.0, 24.0, 25.0, 30.0, 32.0, 40.0, 50.0, 51.2,
    52.0, 60.0, 64.0, 75.0, 80.0, 100.0, 102.4, 104.0, 120.0, 125.0, 128.0, 130.0, 150.0, 160.0,
    200.0, 204.8, 220.0, 240.0, 250.0, 256.0, 300.0, 360.0, 400.0, 500.0, 512.0, 600.0, 1000.0,
    1024.0, 1200.0, 2000.0, 2048.0, 4000.0, 4096.0, 5000.0,
];
/// A device's crystal may be this share off its nominal rate.
const CRYSTAL: f64 = 5e-4;
/// Stamps that a computer has smoothed may be this share off, and its raw ones this share, since
/// small losses hide among them.
const SMOOTHED: f64 = 2.5e-3;
const UNEVEN: f64 = 1e-2;

/// Least squares of lateness on the sample's number. Each run between gaps has a level of its own.
#[derive(Default)]
pub(super) struct Line {
    count: f64,
    means: [f64; 2],
    /// Over all runs, the sum of the number's squared deviations, and of their products with the lateness's.
    squares: f64,
    products: f64,
    /// The first and last number of this run, and the longest span of the earlier ones.
    run: [f64; 2],
    longest: f64,
}

impl Line {
    pub(super) fn add(&mut self, number: f64, lateness: f64) {
        if self.count == 0.0 {
            self.run[0] = number;
        }
        self.run[1] = number;
        self.count += 1.0;
        let deviation = number - self.means[0];
        let share = self.count.recip();
        self.means[0] += share * deviation;
        self.means[1] += share * (lateness - self.means[1]);
        self.squares += deviation * (number - self.means[0]);
        self.products += deviation * (lateness - self.means[1]);
    }

    pub(super) fn end_run(&mut self) {
        self.longest = self.longest.max(self.run[1] - self.run[0]);
        self.count = 0.0;
    }

    pub(super) fn fit(&self, spacing: &Spacing) -> Option<Fit> {
        let period = spacing.period * (1.0 + self.products / self.squares);
        let span = self.longest.max(self.run[1] - self.run[0]);
        let fit = Fit {
            rate: (period * spacing.unit.unwrap_or(1.0)).recip(),
            doubt: 2.0 * spacing.jitter / span + 1e-9,
            has_unit: spacing.unit.is_some(),
            is_exact: spacing.is_exact,
        };
        (fit.rate.is_normal() && fit.rate > 0.0).then_some(fit)
    }
}

/// The rate that some stamps show.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Fit {
    pub(crate) rate: f64,
    /// The share by which their jitter could have moved it.
    pub(crate) doubt: f64,
    pub(crate) has_unit: bool,
    pub(crate) is_exact: bool,
}

impl Fit {
    /// The usual rate that it stands for, if there is one. Stamps that `are_dated` are a computer's.
    pub(crate) fn usual_rate(self, are_dated: bool) -> Option<f64> {
        let slack = match (self.is_exact, are_dated) {
            (true, false) => CRYSTAL,
            (true, true) => SMOOTHED,
            (false, _) => UNEVEN,
        };
        let rates =
            USUAL_RATES.into_iter().chain(VIDEO_RATES.into_iter().filter(|_| self.is_exact));
        let nearest = rates.min_by(|&a, &b| self.error(a).total_cmp(&self.error(b)))?;
        (self.error(nearest) <= slack.max(self.doubt)).then_some(nearest)
    }

    /// The rate that the device is built for, so that its runs agree; or else the roundest that fits.
    pub(crate) fn nominal_rate(self, are_dated: bool) -> Result<f64, Error> {
        if !self.has_unit && self.rate < LEAST_UNITLESS_RATE * (1.0 - CRYSTAL) {
            return Err(Error::NoTimeUnit);
        }
        let slack = if self.is_exact { self.doubt } else { self.doubt.max(SMOOTHED) };
        let rounded = [1.0, 10.0, 100.0, 1000.0].map(|scale| (self.rate * scale).round() / scale);
        let roundest = rounded.into_iter().find(|&rate| rate > 0.0 && self.error(rate) <= slack);
        Ok(self.usual_rate(are_dated).or(roundest).unwrap_or(self.rate))
    }

    /// The share by which `rate` differs from it.
    pub(crate) fn error(self, rate: f64) -> f64 {
        (rate / self.rate - 1.0).abs()
    }
}
