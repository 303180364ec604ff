//! The place at which each triple is strongest.

use dsp_core::statistics::quantile;
use dsp_core::{Complex, Error};
use ndarray::Axis;
use rayon::prelude::*;
use serde::Serialize;

use super::delay::Delays;
use super::measure::CouplingValues;
use super::pac::Comodulograms;
use super::significance::Significance;
use super::{Epochs, Triple};

/// A triple's largest value among its findings, or among all its values if it has no finding.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Peak {
    /// The triple's position among those that were measured.
    #[serde(skip)]
    pub position: usize,
    /// The triple's first channel, counted from 0.
    pub seed: usize,
    /// The triple's second channel.
    pub target: usize,
    /// The triple's third channel.
    pub third: usize,
    /// The value's size.
    pub value: f64,
    /// The lower frequency, in Hz. A delay has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub f1: Option<f64>,
    /// The higher frequency, in Hz. A delay has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub f2: Option<f64>,
    /// The phase of a waveshape's value, in radians.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub biphase: Option<f64>,
    /// How many [equal epochs](Epochs::effective_counts) the value rests on. A delay has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effective_epochs: Option<f64>,
    /// The delay, which is positive if the target follows the seed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    /// A delay's value over the median of the middle quarter of its curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prominence: Option<f64>,
    /// The corrected p-value, if there was a test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_value: Option<f64>,
    /// Whether the seed's phase at `f1` is [locked to the epochs](super::LockedPhase). The test then
    /// misses coupling, so a high p-value says nothing.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
}

impl Peak {
    /// A corrected p-value up to this is a finding.
    pub const ALPHA: f64 = 0.05;
    /// A delay is clear if its prominence is over this. Noise has three or four.
    pub const CLEAR_PROMINENCE: f64 = 5.0;

    /// Whether the peak was tested, and is significant.
    pub fn is_finding(&self) -> bool {
        is_finding(self.p_value)
    }
}

fn is_finding(p_value: Option<f64>) -> bool {
    p_value.is_some_and(|p| p <= Peak::ALPHA)
}

/// The peak of each of the `triples` that has a value.
pub(super) fn find_peaks(
    triples: &[Triple],
    values: &CouplingValues,
    significance: Option<&Significance>,
) -> Vec<Peak> {
    let peak_of_triple = |(position, &[seed, target, third]): (usize, &Triple)| {
        let peak = match values {
            CouplingValues::Pac(sizes) => {
                peak_of_plane(sizes, position, significance, |size| size, |_| None)?
            }
            CouplingValues::Waveshape(shapes) => {
                let biphase = |value: Complex<f64>| Some(value.arg());
                peak_of_plane(shapes, position, significance, Complex::norm, biphase)?
            }
            CouplingValues::Delay(delays) => peak_of_curve(delays, position)?,
        };
        Some(Peak { position, seed, target, third, ..peak })
    };
    triples.par_iter().enumerate().filter_map(peak_of_triple).collect()
}

/// Puts findings first, and then the strongest, and counts the epochs that each peak rests on.
pub(super) fn ranked(mut peaks: Vec<Peak>, epochs: &Epochs<'_>) -> Result<Vec<Peak>, Error> {
    let strength = |peak: &Peak| peak.prominence.unwrap_or(peak.value);
    peaks.sort_by(|a, b| {
        b.is_finding().cmp(&a.is_finding()).then(strength(b).total_cmp(&strength(a)))
    });

    // Either every peak has frequencies, or none has.
    let cell = |peak: &Peak| Some(([peak.seed, peak.target, peak.third], [peak.f1?, peak.f2?]));
    let cells = Vec::from_iter(peaks.iter().filter_map(cell));
    if !cells.is_empty() {
        for (peak, count) in peaks.iter_mut().zip(epochs.effective_counts(&cells)?) {
            peak.effective_epochs = Some(count);
        }
    }
    Ok(peaks)
}

fn peak_of_plane<V: Copy>(
    comodulograms: &Comodulograms<V>,
    position: usize,
    significance: Option<&Significance>,
    size_of: impl Fn(V) -> f64,
    biphase_of: impl Fn(V) -> Option<f64>,
) -> Option<Peak> {
    let plane = comodulograms.values.index_axis(Axis(0), position);
    let p_value =
        |row, column| significance.map(|test| test.p_values.values[[position, row, column]]);
    // Any finding outranks every other value. Of equals, the last is taken.
    let mut best_rank = (false, 0.0);
    let mut best_cell = None;
    for ((row, column), &value) in plane.indexed_iter() {
        let size = size_of(value);
        let rank = (is_finding(p_value(row, column)), size);
        if size > 0.0 && rank >= best_rank {
            best_rank = rank;
            best_cell = Some((row, column));
        }
    }
    let (row, column) = best_cell?;
    Some(Peak {
        value: size_of(plane[[row, column]]),
        biphase: biphase_of(plane[[row, column]]),
        f1: Some(comodulograms.f1[row]),
        f2: Some(comodulograms.f2[column]),
        p_value: p_value(row, column),
        ..Peak::default()
    })
}

fn peak_of_curve(delays: &Delays, position: usize) -> Option<Peak> {
    let curve = delays.values.row(position);
    let (&value, &seconds) = curve.iter().zip(&delays.seconds).max_by(|a, b| a.0.total_cmp(b.0))?;
    // The window makes every curve fall towards its ends.
    let middle = curve.iter().skip(3 * curve.len() / 8).take(curve.len() / 4);
    let prominence = value / quantile(middle.copied(), 0.5);
    let peak =
        Peak { value, seconds: Some(seconds), prominence: Some(prominence), ..Peak::default() };
    (value > 0.0).then_some(peak)
}
