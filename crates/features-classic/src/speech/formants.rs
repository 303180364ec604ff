//! The vocal tract's resonances, from linear prediction on a frame's spectrum.

use std::f64::consts::{PI, TAU};

use dsp_core::{dot, linear_predictor, polynomial_roots};

/// Five formants are sought below this frequency, or fewer in a narrower band.
const CEILING: f64 = 5500.0;
const SPACING: f64 = 1100.0;
/// Pre-emphasis rises by 6 dB an octave from here. Roots within this of the band's ends are not formants.
const EDGE: f64 = 50.0;

#[derive(Clone)]
pub(super) struct Formants {
    ceiling: f64,
    /// For each lag, the weights that take the power spectrum to the band's emphasised autocorrelation.
    cosines: Vec<Vec<f32>>,
}

impl Formants {
    /// `step` is the spacing of the spectrum's bins.
    pub(super) fn new(step: f64, rate: f64) -> Self {
        let top = (CEILING.min(rate / 2.0) / step) as usize;
        let ceiling = top as f64 * step;
        let pole = (-TAU * EDGE / (2.0 * ceiling)).exp();
        let weight = |lag: usize, bin: usize| {
            let (angle, share) =
                (PI * bin as f64 / top as f64, if bin.is_multiple_of(top) { 0.5 } else { 1.0 });
            (share * (1.0 + pole * pole - 2.0 * pole * angle.cos()) * (lag as f64 * angle).cos())
                as f32
        };
        let order = 2 * (ceiling / SPACING).round() as usize;
        Self {
            ceiling,
            cosines: (0..=order)
                .map(|lag| (0..=top).map(|bin| weight(lag, bin)).collect())
                .collect(),
        }
    }

    /// The three lowest formants' frequencies and bandwidths, in Hz, if there are three.
    pub(super) fn of(&self, power: &[f32]) -> Option<[[f64; 2]; 3]> {
        let correlation: Vec<f64> =
            self.cosines.iter().map(|weights| dot(weights, power).into()).collect();
        let polynomial: Vec<f64> = [1.0]
            .into_iter()
            .chain(linear_predictor(&correlation).into_iter().map(|a| -a))
            .collect();
        let upper = polynomial_roots(&polynomial).into_iter().filter(|root| root.im > 0.0);
        let mut found: Vec<_> = upper
            .map(|root| [root.arg(), root.norm_sqr().ln().abs()].map(|x| x * self.ceiling / PI))
            .collect();
        found.retain(|[hertz, _]| (EDGE..self.ceiling - EDGE).contains(hertz));
        found.sort_by(|a, b| a[0].total_cmp(&b[0]));
        found.first_chunk().copied()
    }
}
