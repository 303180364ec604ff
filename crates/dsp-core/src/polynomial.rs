use crate::Complex;

const MAX_SWEEPS: usize = 100;

/// The roots of a real polynomial, given from its highest power down, by Aberth's method.
pub fn polynomial_roots(coefficients: &[f64]) -> Vec<Complex<f64>> {
    let degree = coefficients.len().saturating_sub(1);
    let start =
        |i: usize| Complex::from_polar(0.9, 0.4 + std::f64::consts::TAU * i as f64 / degree as f64);
    let mut roots: Vec<Complex<f64>> = (0..degree).map(start).collect();
    for _ in 0..MAX_SWEEPS {
        let mut largest_step = 0.0f64;
        for i in 0..degree {
            let (z, zero) = (roots[i], Complex::<f64>::default());
            let (value, slope) =
                coefficients.iter().fold((zero, zero), |(v, s), c| (v * z + c, s * z + v));
            let others = roots.iter().enumerate().filter(|&(j, _)| j != i);
            let repulsion: Complex<f64> = others.map(|(_, other)| (z - other).inv()).sum();
            let step: Complex<f64> = value / (slope - value * repulsion);
            if step.is_finite() {
                roots[i] -= step;
                largest_step = largest_step.max(step.norm_sqr());
            }
        }
        // Convergence is cubic, so after a step this small the error is below rounding.
        if largest_step < 1e-14 {
            break;
        }
    }
    roots
}
