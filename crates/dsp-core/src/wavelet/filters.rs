//! Daubechies and Symlet filters, built by spectral factorisation.

use crate::Complex;

pub(super) const MAX_ORDER: usize = 20;
/// A root whose imaginary part is smaller than this is real.
const REAL_TOLERANCE: f64 = 1e-9;

/// For each Symlet from order 2, which roots are taken outside the unit circle. Bit i stands for
/// the ith root by real part. These choices give the standard tables, as PyWavelets has them.
const SYMLET_ROOTS: [u16; MAX_ORDER - 1] =
    [0, 0, 2, 1, 5, 1, 10, 6, 21, 6, 21, 28, 44, 28, 89, 142, 333, 116, 357];

/// The synthesis low-pass filter with `order` vanishing moments.
pub(super) fn scaling_filter(order: usize, symlet: bool) -> Vec<f64> {
    let outside = if symlet { SYMLET_ROOTS[order - 2] } else { 0 };
    let mut zeros = vec![Complex::from(-1.0); order];
    for (index, y) in upper_roots(order).into_iter().enumerate() {
        // Each root y = (2 − z − 1/z)/4 gives a pair z and 1/z.
        let middle = 1.0 - 2.0 * y;
        let z = middle + (middle * middle - 1.0).sqrt();
        let is_outside = z.norm() > 1.0;
        let should_be_outside = (outside >> index) & 1 == 1;
        let zero = if is_outside == should_be_outside { z } else { z.inv() };
        zeros.push(zero);
        if y.im > REAL_TOLERANCE {
            zeros.push(zero.conj());
        }
    }
    // Multiply out the polynomial that has these zeros.
    let mut taps = vec![Complex::from(1.0)];
    for zero in zeros {
        taps.push(Complex::default());
        for i in (1..taps.len()).rev() {
            taps[i] = taps[i] - zero * taps[i - 1];
        }
    }
    let gain = std::f64::consts::SQRT_2 / taps.iter().map(|tap| tap.re).sum::<f64>();
    taps.iter().map(|tap| tap.re * gain).collect()
}

/// The roots of Σ C(order − 1 + k, k) yᵏ on or above the real axis, by real part.
fn upper_roots(order: usize) -> Vec<Complex<f64>> {
    let mut coefficients = vec![1.0];
    for k in 1..order {
        coefficients.push(coefficients[k - 1] * (order - 1 + k) as f64 / k as f64);
    }
    coefficients.reverse();
    let mut roots = crate::polynomial_roots(&coefficients);
    roots.retain(|root| root.im > -REAL_TOLERANCE);
    roots.sort_by(|a, b| a.re.total_cmp(&b.re));
    roots
}
