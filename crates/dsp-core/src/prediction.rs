//! Linear prediction.

/// A prediction error below this share of the signal's power counts as none.
const NEGLIGIBLE_ERROR: f64 = 1e-14;

/// The coefficients a(1), a(2), … of the best predictor x(n) ≈ Σ a(k) x(n − k), from the
/// autocorrelation at lags 0, 1, …, by the Levinson–Durbin recursion.
///
/// Once a lower order predicts perfectly, the remaining coefficients are zero.
pub fn linear_predictor(autocorrelation: &[f64]) -> Vec<f64> {
    let Some((&power, lags)) = autocorrelation.split_first() else { return Vec::new() };
    let mut coefficients = Vec::<f64>::with_capacity(lags.len());
    let mut error = power;
    while coefficients.len() < lags.len() && error > NEGLIGIBLE_ERROR * power {
        let order = coefficients.len();
        let predicted: f64 =
            coefficients.iter().zip(lags[..order].iter().rev()).map(|(a, r)| a * r).sum();
        let reflection = (lags[order] - predicted) / error;
        for i in 0..order.div_ceil(2) {
            let near = coefficients[i];
            let far = coefficients[order - 1 - i];
            coefficients[i] = near - reflection * far;
            coefficients[order - 1 - i] = far - reflection * near;
        }
        coefficients.push(reflection);
        error *= 1.0 - reflection * reflection;
    }
    coefficients.resize(lags.len(), 0.0);
    coefficients
}
