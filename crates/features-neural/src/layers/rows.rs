//! The work between matrix products, written so that it vectorises.

/// Adding this rounds to a whole number, and leaves that number in the low bits.
const ROUND: f32 = 1.5 * (1 << 23) as f32;

/// Scales to a mean of 0 and a deviation of 1. `epsilon` is added to the variance.
#[inline(always)]
pub(crate) fn standardise(row: &mut [f32], epsilon: f32) {
    let count = row.len() as f32;
    let mean = fold(row, 0.0, |a, b| a + b) / count;
    for x in row.iter_mut() {
        *x -= mean;
    }
    let variance = dsp_core::dot(row, row) / count;
    let scale = (variance + epsilon).sqrt().recip();
    for x in row {
        *x *= scale;
    }
}

/// The softmax of the values times `scale`.
#[inline(always)]
pub(crate) fn softmax(row: &mut [f32], scale: f32) {
    let largest = fold(row, f32::MIN, |a, b| if b > a { b } else { a });
    for x in row.iter_mut() {
        *x = exp((*x - largest) * scale);
    }
    let inverse_total = fold(row, 0.0, |a, b| a + b).recip();
    for x in row {
        *x *= inverse_total;
    }
}

#[inline(always)]
pub(crate) fn largest_magnitude(row: &[f32]) -> f32 {
    // Floats of one sign are in the order of their bits, and integers vectorise in any order.
    let mut largest = 0;
    for x in row {
        largest = x.abs().to_bits().max(largest);
    }
    f32::from_bits(largest)
}

/// For `x` within ±2²².
#[inline(always)]
pub(crate) fn nearest_whole(x: f32) -> i32 {
    (x + ROUND).to_bits().wrapping_sub(ROUND.to_bits()).cast_signed()
}

/// A fold in 16 independent lanes, so that it vectorises.
#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [start; 16];
    for chunk in chunks {
        for (lane, &x) in lanes.iter_mut().zip(chunk) {
            *lane = join(*lane, x);
        }
    }
    lanes.iter().chain(rest).fold(start, |a, &b| join(a, b))
}

/// eˣ. It stops at e⁻⁶⁰ and e⁶⁰, which keeps later products clear of denormals.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let octaves = x.clamp(-60.0, 60.0) * std::f32::consts::LOG2_E;
    let whole = octaves + ROUND;
    let rest = (octaves - (whole - ROUND)) * std::f32::consts::LN_2;
    // The Taylor series of e^rest, by Horner's method.
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0f32] {
        series = series * rest + coefficient;
    }
    // Adding the whole octaves to the exponent's bits multiplies by that power of two.
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

#[inline(always)]
pub(crate) fn sigmoid(x: f32) -> f32 {
    (1.0 + exp(-x)).recip()
}

/// x Φ(x), with the error function as in Abramowitz and Stegun's 7.1.26.
#[inline(always)]
pub(crate) fn gelu(x: f32) -> f32 {
    const P: f32 = 0.327_591_1;
    const A5_TO_A1: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_7, -0.284_496_74, 0.254_829_6];
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = (1.0 + P * z).recip();
    let series = A5_TO_A1.iter().fold(0.0, |sum, a| (sum + a) * t);
    x.max(0.0) - 0.5 * x.abs() * series * exp(-z * z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_match_the_exact_forms() {
        // Φ is built up by the midpoint rule.
        const STEP: f64 = 0.001;
        let density = |x: f64| (-0.5 * x * x).exp() / std::f64::consts::TAU.sqrt();
        let mut normal_cdf = 0.0;
        for x in (-30_000..30_000).map(|n| f64::from(n) * STEP) {
            let error =
                |ours: fn(f32) -> f32, exact: f64| (f64::from(ours(x as f32)) - exact).abs();
            assert!(error(gelu, x * normal_cdf) < 1e-6 * x.abs().max(1.0), "{x}");
            assert!(error(exp, x.exp()) < 1e-5 * x.exp(), "{x}");
            assert!(error(sigmoid, 1.0 / (1.0 + (-x).exp())) < 1e-6, "{x}");
            assert_eq!(nearest_whole(x as f32), (x as f32).round_ties_even() as i32);
            normal_cdf += STEP * density(x + STEP / 2.0);
        }
    }
}
