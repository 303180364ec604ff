use crate::Complex;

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

/// The same, found sooner from the roots of a polynomial that is much like it. Those are passed
/// over unless they are as many as are needed.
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
        for i in 0..roots.len() {
            if is_found[i] {
                continue;
            }
            let z = roots[i];
            let (value, slope) = value_and_slope(coefficients, z);
            let repulsion = repulsion(z, &roots[..i]) + repulsion(z, &roots[i + 1..]);
            let step = value * inverse(slope - value * repulsion);
            if step.is_finite() {
                roots[i] -= step;
            }
            is_found[i] = !step.is_finite() || step.norm_sqr() < CONVERGED_SQUARED_STEP;
        }
        if !is_found.contains(&false) {
            break;
        }
    }
    roots
}

fn repulsion(z: Complex<f64>, others: &[Complex<f64>]) -> Complex<f64> {
    others.iter().map(|other| inverse(z - other)).sum()
}

/// With one division, where `Complex::inv` has two.
fn inverse(z: Complex<f64>) -> Complex<f64> {
    z.conj() * z.norm_sqr().recip()
}

/// The polynomial and its derivative at `z`, by Horner's method.
fn value_and_slope(coefficients: &[f64], z: Complex<f64>) -> (Complex<f64>, Complex<f64>) {
    let mut value = Complex::default();
    let mut slope = Complex::default();
    for coefficient in coefficients {
        slope = slope * z + value;
        value = value * z + coefficient;
    }
    (value, slope)
}

#[cfg(test)]
mod tests {
    use super::*;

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
