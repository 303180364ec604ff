//! The place at which each triple is strongest.

use dsp_core::statistics::quantile;
use features_hos::ndarray::Axis;
use features_hos::{Comodulograms, Delays, Epochs};
use serde::Serialize;

use super::{ALPHA, Found, Study};

/// The highest point of a curve of noise is three or four times the median of its middle.
pub(super) const CLEAR_PROMINENCE: f64 = 5.0;

/// A triple's largest value among its findings, or among all if it has none.
#[derive(Default, Serialize)]
pub(crate) struct Peak {
    #[serde(skip)]
    pub(super) position: usize,
    seed: String,
    target: String,
    third: String,
    pub(super) value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) f1: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) f2: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) biphase: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) effective_epochs: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) seconds: Option<f64>,
    /// The value over the median of the middle quarter of its curve of delays.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) prominence: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) p_value: Option<f64>,
}

impl Peak {
    pub(super) fn is_finding(&self) -> bool {
        self.p_value.is_some_and(|p| p <= ALPHA)
    }

    pub(super) fn name(&self) -> String {
        if self.seed == self.target && self.seed == self.third {
            self.seed.clone()
        } else if self.third == self.target || self.seconds.is_some() {
            format!("{} to {}", self.seed, self.target)
        } else {
            format!("{} to {} and {}", self.seed, self.target, self.third)
        }
    }
}

impl Study {
    /// Findings come first, and then the strongest. A triple with no value has no peak.
    pub(crate) fn find_peaks(&mut self, epochs: &Epochs<'_>) -> Result<(), dsp_core::Error> {
        let mut peaks =
            Vec::from_iter((0..self.triples.len()).filter_map(|position| self.peak(position)));
        let strength = |peak: &Peak| peak.prominence.unwrap_or(peak.value);
        peaks.sort_by(|a, b| {
            b.is_finding().cmp(&a.is_finding()).then(strength(b).total_cmp(&strength(a)))
        });
        let cell = |peak: &Peak| Some((self.triples[peak.position], [peak.f1?, peak.f2?]));
        let cells = Vec::from_iter(peaks.iter().filter_map(cell));
        if !cells.is_empty() {
            for (peak, count) in peaks.iter_mut().zip(epochs.effective_counts(&cells)?) {
                peak.effective_epochs = Some(count);
            }
        }
        self.peaks = peaks;
        Ok(())
    }

    fn peak(&self, position: usize) -> Option<Peak> {
        let peak = match &self.found {
            Found::Pac(found) => self.peak_in(found, position, |&value| (value, None)),
            Found::Waveshape(found) => {
                self.peak_in(found, position, |value| (value.norm(), Some(value.arg())))
            }
            Found::Delay(found) => peak_of_curve(found, position),
        };
        let [seed, target, third] = self.names(position).map(String::from);
        Some(Peak { position, seed, target, third, ..peak? })
    }

    /// `parts` gives a value's size, and any phase.
    fn peak_in<V>(
        &self,
        found: &Comodulograms<V>,
        position: usize,
        parts: impl Fn(&V) -> (f64, Option<f64>),
    ) -> Option<Peak> {
        let plane = found.values.index_axis(Axis(0), position);
        let peak_at = |((row, column), value)| {
            let (value, biphase) = parts(value);
            Peak {
                value,
                biphase,
                f1: Some(found.f1[row]),
                f2: Some(found.f2[column]),
                p_value: self.p_value([position, row, column]),
                ..Peak::default()
            }
        };
        let candidates = plane.indexed_iter().map(peak_at).filter(|peak| peak.value > 0.0);
        candidates
            .max_by(|a, b| a.is_finding().cmp(&b.is_finding()).then(a.value.total_cmp(&b.value)))
    }
}

fn peak_of_curve(found: &Delays, position: usize) -> Option<Peak> {
    let curve = found.values.row(position);
    let (&value, &seconds) = curve.iter().zip(&found.seconds).max_by(|a, b| a.0.total_cmp(b.0))?;
    // The window makes every curve fall towards its ends.
    let middle = curve.iter().skip(3 * curve.len() / 8).take(curve.len() / 4);
    let prominence = value / quantile(middle.copied(), 0.5);
    let peak =
        Peak { value, seconds: Some(seconds), prominence: Some(prominence), ..Peak::default() };
    (value > 0.0).then_some(peak)
}
