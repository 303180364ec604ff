use dsp_core::{Error, Extractor, Framing, Signal, Source, Welch, Window, mean};
use serde::{Deserialize, Serialize};

use crate::detect_beats;

const COLUMNS: [&str; 10] =
    ["heart_rate", "mean_rr", "sdnn", "rmssd", "pnn50", "sd1", "sd2", "lf", "hf", "lf_share"];
/// The intervals are drawn as a signal at this rate for their spectrum.
const TACHOGRAM_RATE: f64 = 4.0;

/// Heart-rate variability, from R peaks that it finds itself. There is nothing to set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HrvSettings {}

impl HrvSettings {
    /// Plans for ECGs at `rate`.
    pub fn plan(&self, rate: f64) -> Result<Hrv, Error> {
        Ok(Hrv { rate, welch: Welch::new(Framing::new(256, 128)?, Window::Hann, TACHOGRAM_RATE)? })
    }
}

/// Planned [`HrvSettings`]. Every interval counts, so ectopic beats raise the variability.
#[derive(Clone)]
pub struct Hrv {
    rate: f64,
    welch: Welch,
}

impl Extractor for Hrv {
    fn columns(&self) -> Vec<String> {
        COLUMNS.map(|name| format!("hrv.{name}")).to_vec()
    }

    fn extract(&self, signal: &dyn Source) -> Result<Vec<f64>, Error> {
        signal.require_rate(self.rate)?;
        let beats = detect_beats(&Signal::collect(signal)?)?;
        Error::require(
            beats.len() >= 4,
            "the number of heartbeats found",
            beats.len(),
            "at least 4",
        )?;
        let steps = |x: &[f64]| x.array_windows().map(|[a, b]| b - a).collect::<Vec<f64>>();
        let variance = |x: &[f64]| {
            let centre = mean(x);
            x.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (x.len() - 1) as f64
        };
        let rr = steps(&beats);
        let (changes, ends) = (steps(&rr), &beats[1..]);

        let at = |n: u32| {
            let time = ends[0] + f64::from(n) / TACHOGRAM_RATE;
            let next = ends.partition_point(|&end| end <= time).clamp(1, rr.len() - 1);
            rr[next - 1] + changes[next - 1] * (time - ends[next - 1]) / rr[next]
        };
        let count = ((ends[rr.len() - 1] - ends[0]) * TACHOGRAM_RATE) as u32 + 1;
        let density = self
            .welch
            .density(&Signal::new((0..count).map(at).collect(), TACHOGRAM_RATE)?, &mut |_| {})?;
        let step = self.welch.resolution();
        let [lf, hf] = [0.04..0.15, 0.15..0.4].map(|band| {
            density
                .iter()
                .enumerate()
                .filter(|(bin, _)| band.contains(&(*bin as f64 * step)))
                .map(|(_, power)| power * step)
                .sum::<f64>()
        });
        Ok(vec![
            60.0 / mean(&rr),
            mean(&rr),
            variance(&rr).sqrt(),
            (dsp_core::dot(&changes, &changes) / changes.len() as f64).sqrt(),
            changes.iter().filter(|change| change.abs() > 0.05).count() as f64
                / changes.len() as f64,
            (variance(&changes) / 2.0).sqrt(),
            (2.0 * variance(&rr) - variance(&changes) / 2.0).max(0.0).sqrt(),
            lf,
            hf,
            if lf + hf > 1e-20 { lf / (lf + hf) } else { 0.0 },
        ])
    }
}
