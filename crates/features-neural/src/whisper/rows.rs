//! The work between matrix products, in place and vectorised. Candle's own GELU and softmax take
//! one number at a time.

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor};
use fearless_simd::{Level, dispatch};

/// Added to the variance in layer normalisation, as in PyTorch.
const NORM_EPSILON: f32 = 1e-5;

/// What is done to each row of a tensor.
pub(super) enum RowOperation<'a> {
    AddBias(&'a [f32]),
    AddBiasThenGelu(&'a [f32]),
    /// Layer normalisation.
    Normalise {
        gains: &'a [f32],
        biases: &'a [f32],
    },
    /// The softmax of the values times `scale`.
    Softmax {
        scale: f32,
    },
}

impl RowOperation<'_> {
    /// No other tensor may share the values of `x`.
    pub(super) fn apply(self, x: Tensor) -> Result<Tensor> {
        x.inplace_op1(&self)?;
        Ok(x)
    }

    #[inline(always)]
    fn apply_to_row(&self, row: &mut [f32]) {
        match *self {
            Self::AddBias(biases) => {
                for (x, bias) in row.iter_mut().zip(biases) {
                    *x += bias;
                }
            }
            Self::AddBiasThenGelu(biases) => {
                for (x, bias) in row.iter_mut().zip(biases) {
                    *x = gelu(*x + bias);
                }
            }
            Self::Normalise { gains, biases } => normalise(row, gains, biases),
            Self::Softmax { scale } => softmax(row, scale),
        }
    }
}

impl InplaceOp1 for RowOperation<'_> {
    fn name(&self) -> &'static str {
        "rows"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        if let CpuStorage::F32(values) = storage
            && let Some((from, to)) = layout.contiguous_offsets()
            && let Some(&width @ 1..) = layout.dims().last()
        {
            dispatch!(Level::new(), _simd => {
                for row in values[from..to].chunks_exact_mut(width) {
                    self.apply_to_row(row);
                }
            });
            return Ok(());
        }
        candle_core::bail!("rows must be contiguous f32")
    }
}

#[inline(always)]
fn normalise(row: &mut [f32], gains: &[f32], biases: &[f32]) {
    let count = row.len() as f32;
    let mean = fold(row, 0.0, |a, b| a + b) / count;
    for x in row.iter_mut() {
        *x -= mean;
    }
    let variance = dsp_core::dot(row, row) / count;
    let scale = (variance + NORM_EPSILON).sqrt().recip();
    for (x, (gain, bias)) in row.iter_mut().zip(gains.iter().zip(biases)) {
        *x = *x * scale * gain + bias;
    }
}

#[inline(always)]
fn softmax(row: &mut [f32], scale: f32) {
    let largest = fold(row, f32::MIN, f32::max);
    for x in row.iter_mut() {
        *x = exp_negative((*x - largest) * scale);
    }
    let inverse_total = fold(row, 0.0, |a, b| a + b).recip();
    for x in row {
        *x *= inverse_total;
    }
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

/// eˣ for x up to 0. It stops falling at e⁻⁶⁰, which keeps later products clear of denormals.
#[inline(always)]
fn exp_negative(x: f32) -> f32 {
    // Adding this rounds to a whole number, and leaves that number in the low bits.
    const ROUND: f32 = 1.5 * (1 << 23) as f32;
    let octaves = x.max(-60.0) * std::f32::consts::LOG2_E;
    let whole = octaves + ROUND;
    let rest = (octaves - (whole - ROUND)) * std::f32::consts::LN_2;
    // The Taylor series of e^rest, by Horner's method.
    let mut series = 1.0f32;
    for k in [6.0, 5.0, 4.0, 3.0, 2.0, 1.0f32] {
        series = 1.0 + series * (rest * k.recip());
    }
    // Adding the whole octaves to the exponent's bits multiplies by that power of two.
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// x Φ(x), with the error function as in Abramowitz and Stegun's 7.1.26.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    const P: f32 = 0.327_591_1;
    const A5_TO_A1: [f32; 5] = [1.061_405_4, -1.453_152, 1.421_413_7, -0.284_496_74, 0.254_829_6];
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = (1.0 + P * z).recip();
    let series = A5_TO_A1.iter().fold(0.0, |sum, a| (sum + a) * t);
    x.max(0.0) - 0.5 * x.abs() * series * exp_negative(-z * z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_match_candles_exact_forms() {
        let points: Vec<f32> = (-3000..3000i16).map(|n| f32::from(n) / 100.0).collect();
        let tensor = Tensor::new(&points[..], &candle_core::Device::Cpu).unwrap();
        let exact = tensor.gelu_erf().unwrap().to_vec1::<f32>().unwrap();
        for (x, exact) in points.into_iter().zip(exact) {
            assert!((gelu(x) - exact).abs() < 1e-6 * x.abs().max(1.0), "{x}");
            assert!((exp_negative(-x.abs()) / (-x.abs()).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }
}
