use crate::Complex;

const MAX_SWEEPS: usize = 100;
/// The first guesses lie evenly on a circle of this radius.
const START_RADIUS: f64 = 0.9;
/// The circle is turned by this many radians, so that the guesses are not conjugate pairs.
const START_ANGLE: f64 = 0.4;
/// Convergence is cubic, so after a step whose square is this small the error is below rounding.
const CONVERGED_SQUARED_STEP: f64 = 1e-14;

/// The roots of a real polynomial, given from its highest power down, by Aberth's method.
pub fn polynomial_roots(coefficients: &[f64]) -> Vec<Complex<f64>> {
    let degree = coefficients.len().saturating_sub(1);
    let first_guess = |i: usize| {
        let angle = START_ANGLE + std::f64::consts::TAU * i as f64 / degree as f64;
        Complex::from_polar(START_RADIUS, angle)
    };
    let mut roots: Vec<Complex<f64>> = (0..degree).map(first_guess).collect();
    for _ in 0..MAX_SWEEPS {
        let mut largest_squared_step = 0.0f64;
        for i in 0..degree {
            let z = roots[i];
            let (value, slope) = value_and_slope(coefficients, z);
            let others = roots.iter().enumerate().filter(|&(j, _)| j != i);
            let repulsion: Complex<f64> = others.map(|(_, other)| (z - other).inv()).sum();
            let step = value / (slope - value * repulsion);
            if step.is_finite() {
                roots[i] -= step;
                largest_squared_step = largest_squared_step.max(step.norm_sqr());
            }
        }
        if largest_squared_step < CONVERGED_SQUARED_STEP {
            break;
        }
    }
    roots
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
