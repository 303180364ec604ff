//! The vocal tract's resonances, from linear prediction on a frame's spectrum.

use std::f64::consts::{PI, TAU};

use dsp_core::{Complex, dot, linear_predictor, polynomial_roots_near};

/// Five formants are sought below this frequency, or fewer in a narrower band.
const CEILING_HZ: f64 = 5500.0;
/// The model has a pair of poles for each band of this width.
const FORMANT_SPACING_HZ: f64 = 1100.0;
/// Pre-emphasis rises by 6 dB an octave from here.
const PRE_EMPHASIS_HZ: f64 = 50.0;
/// A root this close to either end of the band is not a formant.
const EDGE_MARGIN_HZ: f64 = 50.0;

#[derive(Clone)]
pub(super) struct Formants {
    /// The top of the analysed band, in Hz.
    ceiling: f64,
    /// For each lag, the weights that take the power spectrum to the autocorrelation of the
    /// pre-emphasised band.
    lag_weights: Vec<Vec<f32>>,
}

impl Formants {
    /// Plans for spectra whose bins are `bin_hz` apart.
    pub(super) fn new(bin_hz: f64, rate: f64) -> Self {
        let top_bin = (CEILING_HZ.min(rate / 2.0) / bin_hz) as usize;
        let ceiling = top_bin as f64 * bin_hz;
        let pole = (-TAU * PRE_EMPHASIS_HZ / (2.0 * ceiling)).exp();
        let weight = |lag: usize, bin: usize| {
            let angle = PI * bin as f64 / top_bin as f64;
            // The end bins have no mirror image, so they count half.
            let share = if bin == 0 || bin == top_bin { 0.5 } else { 1.0 };
            let emphasis = 1.0 + pole * pole - 2.0 * pole * angle.cos();
            (share * emphasis * (lag as f64 * angle).cos()) as f32
        };
        let weights_at = |lag: usize| (0..=top_bin).map(|bin| weight(lag, bin)).collect();
        let order = 2 * (ceiling / FORMANT_SPACING_HZ).round() as usize;
        Self { ceiling, lag_weights: (0..=order).map(weights_at).collect() }
    }

    /// The three lowest formants' frequencies and bandwidths, in Hz, if there are three.
    /// `roots` holds the last frame's, if any, and is brought up to date.
    pub(super) fn of(&self, power: &[f32], roots: &mut Vec<Complex<f64>>) -> Option<[[f64; 2]; 3]> {
        let autocorrelation: Vec<f64> =
            self.lag_weights.iter().map(|weights| dot(weights, power).into()).collect();
        let predictor = linear_predictor(&autocorrelation);
        let polynomial: Vec<f64> =
            std::iter::once(1.0).chain(predictor.iter().map(|a| -a)).collect();

        let allowed = EDGE_MARGIN_HZ..self.ceiling - EDGE_MARGIN_HZ;
        let mut formants = Vec::new();
        *roots = polynomial_roots_near(&polynomial, roots);
        for root in roots.iter().filter(|root| root.im > 0.0) {
            let frequency = root.arg() * self.ceiling / PI;
            let bandwidth = root.norm_sqr().ln().abs() * self.ceiling / PI;
            if allowed.contains(&frequency) {
                formants.push([frequency, bandwidth]);
            }
        }
        formants.sort_by(|[a, _], [b, _]| a.total_cmp(b));
        formants.first_chunk().copied()
    }
}
