//! The work between matrix products, in place and vectorised. Candle's own GELU and softmax take
//! one number at a time.

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor};
use fearless_simd::{Level, dispatch};

/// What is done to each row of a tensor.
pub(super) enum Rows<'a> {
    Shift(&'a [f32]),
    ShiftAndGelu(&'a [f32]),
    /// Layer normalisation, with gains and biases.
    Normalise(&'a [Vec<f32>; 2]),
    /// Of the values times this.
    Softmax(f32),
}

impl Rows<'_> {
    /// No other tensor may share the values of `x`.
    pub(super) fn apply(self, x: Tensor) -> Result<Tensor> {
        x.inplace_op1(&self).map(|()| x)
    }

    #[inline(always)]
    fn change(&self, row: &mut [f32]) {
        match *self {
            Self::Shift(bias) => row.iter_mut().zip(bias).for_each(|(x, b)| *x += b),
            Self::ShiftAndGelu(bias) => {
                for (x, b) in row.iter_mut().zip(bias) {
                    *x = gelu(*x + b);
                }
            }
            Self::Normalise([gains, biases]) => {
                let mean = fold(row, 0.0, |a, b| a + b) / row.len() as f32;
                row.iter_mut().for_each(|x| *x -= mean);
                let scale = (dsp_core::dot(row, row) / row.len() as f32 + 1e-5).sqrt().recip();
                row.iter_mut()
                    .zip(gains.iter().zip(biases))
                    .for_each(|(x, (gain, bias))| *x = *x * scale * gain + bias);
            }
            Self::Softmax(scale) => {
                let top = fold(row, f32::MIN, f32::max);
                for x in row.iter_mut() {
                    *x = exp_negative((*x - top) * scale);
                }
                let share = fold(row, 0.0, |a, b| a + b).recip();
                row.iter_mut().for_each(|x| *x *= share);
            }
        }
    }
}

impl InplaceOp1 for Rows<'_> {
    fn name(&self) -> &'static str {
        "rows"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let (CpuStorage::F32(values), Some((from, to)), Some(&width @ 1..)) =
            (storage, layout.contiguous_offsets(), layout.dims().last())
        else {
            candle_core::bail!("rows must be contiguous f32");
        };
        dispatch!(Level::new(), _simd => for row in values[from..to].chunks_exact_mut(width) { self.change(row) });
        Ok(())
    }
}

#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let ((chunks, rest), mut lanes) = (values.as_chunks::<16>(), [start; 16]);
    for chunk in chunks {
        lanes.iter_mut().zip(chunk).for_each(|(lane, &x)| *lane = join(*lane, x));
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
    let series =
        [6.0, 5.0, 4.0, 3.0, 2.0, 1.0f32].iter().fold(1.0, |sum, k| 1.0 + sum * (rest * k.recip()));
    f32::from_bits(series.to_bits().wrapping_add(whole.to_bits() << 23))
}

/// x Φ(x), with the error function as in Abramowitz and Stegun's 7.1.26.
#[inline(always)]
fn gelu(x: f32) -> f32 {
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let t = (1.0 + 0.327_591_1 * z).recip();
    let series = [1.061_405_4, -1.453_152, 1.421_413_7, -0.284_496_74, 0.254_829_6]
        .iter()
        .fold(0.0, |sum, a| (sum + a) * t);
    x.max(0.0) - 0.5 * x.abs() * series * exp_negative(-z * z)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn approximations_match_candles_exact_forms() {
        let points: Vec<f32> = (-3000..3000i16).map(|n| f32::from(n) / 100.0).collect();
        let exact = Tensor::new(&points[..], &candle_core::Device::Cpu)
            .unwrap()
            .gelu_erf()
            .unwrap()
            .to_vec1::<f32>()
            .unwrap();
        for (x, exact) in points.into_iter().zip(exact) {
            assert!((gelu(x) - exact).abs() < 1e-6 * x.abs().max(1.0), "{x}");
            assert!((exp_negative(-x.abs()) / (-x.abs()).exp() - 1.0).abs() < 1e-5, "{x}");
        }
    }
}
