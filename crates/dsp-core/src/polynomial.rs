use fearless_simd::{Level, Select, dispatch, f64x8, prelude::*};

use crate::Complex;

/// This many guesses are improved at once.
const LANES: usize = 8;
const MAX_SWEEPS: usize = 100;
/// The first guesses lie evenly on a circle of this radius.
const START_RADIUS: f64 = 0.9;
/// The circle is turned by this many radians, so that the guesses are not conjugate pairs.
const START_ANGLE: f64 = 0.4;
/// How far another polynomial's roots are moved to make guesses of them.
const NUDGE: f64 = 1e-3;
/// Convergence is cubic, so after a step whose square is this small the error is below rounding.
const CONVERGED_SQUARED_STEP: f64 = 1e-14;

/// The roots of a real polynomial, given from its highest power down, by Aberth's method.
pub fn polynomial_roots(coefficients: &[f64]) -> Vec<Complex<f64>> {
    let degree = coefficients.len().saturating_sub(1);
    let first_guess = |i: usize| {
        let angle = START_ANGLE + std::f64::consts::TAU * i as f64 / degree as f64;
        Complex::from_polar(START_RADIUS, angle)
    };
    refined(coefficients, (0..degree).map(first_guess).collect())
}

/// Finds the roots sooner than [`polynomial_roots`] by starting from `others`, the roots of a
/// similar polynomial. `others` is ignored unless it has as many roots as this polynomial.
pub fn polynomial_roots_near(coefficients: &[f64], others: &[Complex<f64>]) -> Vec<Complex<f64>> {
    if others.len() + 1 != coefficients.len() {
        return polynomial_roots(coefficients);
    }
    // Each is moved in its own direction, so that none stays real, conjugate or equal to another.
    let guess =
        |(i, root): (usize, &Complex<f64>)| root + Complex::new(1.0, i as f64 + 1.0) * NUDGE;
    refined(coefficients, others.iter().enumerate().map(guess).collect())
}

fn refined(coefficients: &[f64], mut roots: Vec<Complex<f64>>) -> Vec<Complex<f64>> {
    let mut is_found = vec![false; roots.len()];
    for _ in 0..MAX_SWEEPS {
        for (group, is_found) in is_found.chunks_mut(LANES).enumerate() {
            if !is_found.contains(&false) {
                continue;
            }
            let first = group * LANES;
            let steps = dispatch!(Level::new(), simd => steps(simd, coefficients, &roots, first));
            for ((root, is_found), step) in roots[first..].iter_mut().zip(is_found).zip(steps) {
                if step.is_finite() && !*is_found {
                    *root -= step;
                }
                *is_found |= !step.is_finite() || step.norm_sqr() < CONVERGED_SQUARED_STEP;
            }
        }
        if !is_found.contains(&false) {
            break;
        }
    }
    roots
}

/// Aberth's correction to each of the guesses from `first` on.
#[inline(always)]
fn steps<S: Simd>(
    simd: S,
    coefficients: &[f64],
    guesses: &[Complex<f64>],
    first: usize,
) -> [Complex<f64>; LANES] {
    let guess = |lane: usize| guesses[(first + lane).min(guesses.len() - 1)];
    let z = Lanes {
        re: f64x8::from_fn(simd, |lane| guess(lane).re),
        im: f64x8::from_fn(simd, |lane| guess(lane).im),
    };
    let zeros = f64x8::splat(simd, 0.0);
    let zero = Lanes { re: zeros, im: zeros };

    // The polynomial and its derivative, by Horner's method.
    let mut value = zero;
    let mut slope = zero;
    for &coefficient in coefficients {
        slope = slope.times(z).plus(value);
        value = value.times(z);
        value.re += coefficient;
    }
    // Σ 1 / (other − z), which is Aberth's sum with its sign changed.
    let mut attraction = zero;
    for other in guesses {
        attraction =
            attraction.plus(Lanes { re: -z.re + other.re, im: -z.im + other.im }.inverse());
    }
    let step = value.times(slope.plus(value.times(attraction)).inverse());
    std::array::from_fn(|lane| Complex::new(step.re[lane], step.im[lane]))
}

/// A complex number in each lane.
#[derive(Clone, Copy)]
struct Lanes<S: Simd> {
    re: f64x8<S>,
    im: f64x8<S>,
}

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }

    #[inline(always)]
    fn times(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }

    /// The inverse of 0 counts as 0, so that a guess does not act on itself.
    #[inline(always)]
    fn inverse(self) -> Self {
        let square = self.re * self.re + self.im * self.im;
        let scale = square.simd_eq(0.0).select(square, f64x8::splat(square.simd, 1.0) / square);
        Self { re: self.re * scale, im: -self.im * scale }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_root_of_a_power_is_found_whatever_the_number_of_lanes() {
        for degree in [1, 8, 9, 16, 17] {
            // zⁿ − 0.9ⁿ
            let mut coefficients = vec![0.0; degree + 1];
            coefficients[0] = 1.0;
            coefficients[degree] = -0.9f64.powi(degree as i32);
            let cold = polynomial_roots(&coefficients);
            let nearby = Vec::from_iter(cold.iter().map(|root| root * Complex::new(1.0, 0.05)));
            for roots in [polynomial_roots_near(&coefficients, &nearby), cold] {
                for turn in 0..degree {
                    let angle = std::f64::consts::TAU * turn as f64 / degree as f64;
                    let expected = Complex::from_polar(0.9, angle);
                    assert!(roots.iter().any(|root| (root - expected).norm() < 1e-8), "{roots:?}");
                }
            }
        }
    }

    #[test]
    fn real_or_equal_guesses_still_find_complex_roots() {
        // (z² + 1)(z − 2)
        let coefficients = [1.0, -2.0, 1.0, -2.0];
        for guesses in [vec![], vec![0.5; 3], vec![-1.0, 0.0, 1.0]] {
            let guesses = Vec::from_iter(guesses.into_iter().map(Complex::from));
            let roots = polynomial_roots_near(&coefficients, &guesses);
            for expected in [Complex::I, -Complex::I, Complex::from(2.0)] {
                assert!(roots.iter().any(|root| (root - expected).norm() < 1e-12), "{roots:?}");
            }
        }
    }
}
