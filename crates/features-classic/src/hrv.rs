//! Heart-rate variability.

use std::ops::Range;

use dsp_core::{
    Error, Extractor, Framing, Signal, Source, Welch, Window, detect_clean_beats, dot, mean,
};
use serde::{Deserialize, Serialize};

const COLUMNS: [&str; 10] =
    ["heart_rate", "mean_rr", "sdnn", "rmssd", "pnn50", "sd1", "sd2", "lf", "hf", "lf_share"];
/// The intervals are drawn as a signal at this rate for their spectrum.
const TACHOGRAM_RATE: f64 = 4.0;
const LOW_BAND: Range<f64> = 0.04..0.15;
const HIGH_BAND: Range<f64> = 0.15..0.4;
/// Less power than this in both bands, in s², is only rounding.
const LEAST_POWER: f64 = 1e-20;
/// pNN50 counts the changes of interval above this, in seconds.
const LARGE_CHANGE: f64 = 0.05;

/// Heart-rate variability, from R peaks that it finds itself. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HrvSettings {}

impl HrvSettings {
    /// Never fails, as there is nothing to set.
    pub fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Plans for ECGs at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Hrv, Error> {
        Ok(Hrv { rate, welch: Welch::new(Framing::new(256, 128)?, Window::Hann, TACHOGRAM_RATE)? })
    }
}

/// Planned [`HrvSettings`]. Every interval counts, so ectopic beats raise the variability. Only
/// those that touch a burst of noise are left out.
#[derive(Debug, Clone)]
pub struct Hrv {
    rate: f64,
    welch: Welch,
}

fn differences(x: &[f64]) -> Vec<f64> {
    x.array_windows().map(|[a, b]| b - a).collect()
}

fn sample_variance(x: &[f64]) -> f64 {
    let centre = mean(x);
    x.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (x.len() - 1) as f64
}

/// The intervals as an evenly sampled signal. Each stands at the beat that ends it.
fn tachogram(intervals: &[f64]) -> Result<Signal, Error> {
    let mut ends = intervals.to_vec();
    for index in 1..ends.len() {
        ends[index] += ends[index - 1];
    }
    let last = intervals.len() - 1;
    let sample = |n: u32| {
        let time = ends[0] + f64::from(n) / TACHOGRAM_RATE;
        let next = ends.partition_point(|&end| end <= time).clamp(1, last);
        let change = intervals[next] - intervals[next - 1];
        intervals[next - 1] + change * (time - ends[next - 1]) / intervals[next]
    };
    let count = ((ends[last] - ends[0]) * TACHOGRAM_RATE) as u32 + 1;
    Signal::new((0..count).map(sample).collect(), TACHOGRAM_RATE)
}

impl Hrv {
    fn band_power(&self, density: &[f64], band: Range<f64>) -> f64 {
        let step = self.welch.resolution();
        let bins =
            density.iter().enumerate().filter(|(bin, _)| band.contains(&(*bin as f64 * step)));
        bins.map(|(_, power)| power * step).sum()
    }
}

impl Extractor for Hrv {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("hrv.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let runs = detect_clean_beats(signal)?;
        let count = runs.iter().map(Vec::len).max().unwrap_or(0);
        Error::require(count >= 4, "the number of heartbeats found", count, "at least 4")?;
        let by_run: Vec<Vec<f64>> = runs.iter().map(|beats| differences(beats)).collect();
        let changes: Vec<f64> = by_run.iter().flat_map(|own| differences(own)).collect();
        let intervals = by_run.concat();
        let variance = sample_variance(&intervals);
        let short_term_variance = sample_variance(&changes) / 2.0;
        let large_changes = changes.iter().filter(|change| change.abs() > LARGE_CHANGE).count();

        let density = self.welch.density(&tachogram(&intervals)?, &mut |_| {})?;
        let low = self.band_power(&density, LOW_BAND);
        let high = self.band_power(&density, HIGH_BAND);
        Ok(vec![
            60.0 / mean(&intervals),
            mean(&intervals),
            variance.sqrt(),
            (dot(&changes, &changes) / changes.len() as f64).sqrt(),
            large_changes as f64 / changes.len() as f64,
            short_term_variance.sqrt(),
            (2.0 * variance - short_term_variance).max(0.0).sqrt(),
            low,
            high,
            if low + high > LEAST_POWER { low / (low + high) } else { 0.0 },
        ])
    }
}
