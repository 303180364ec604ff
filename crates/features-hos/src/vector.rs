//! Vector types and the arithmetic that the SIMD crate lacks.

use dsp_core::Complex;
use fearless_simd::{SimdFloatElement, prelude::*};

/// The precisions of the kernel: `f32` and `f64`.
pub trait Real: dsp_core::Float + SimdFloatElement {
    /// The largest absolute real or imaginary part, or NaN if any is NaN.
    #[doc(hidden)]
    fn peak(values: &[Complex<Self>]) -> f64;
}

// Comparing bit patterns vectorises, and ranks NaN above everything.
impl Real for f32 {
    #[inline(always)]
    fn peak(values: &[Complex<Self>]) -> f64 {
        let mut peak = 0;
        for x in values {
            peak = x.re.abs().to_bits().max(x.im.abs().to_bits()).max(peak);
        }
        Self::from_bits(peak).into()
    }
}

impl Real for f64 {
    #[inline(always)]
    fn peak(values: &[Complex<Self>]) -> f64 {
        let mut peak = 0;
        for x in values {
            peak = x.re.abs().to_bits().max(x.im.abs().to_bits()).max(peak);
        }
        Self::from_bits(peak)
    }
}

/// The widest vector of `T` in the instruction set `S`.
pub(crate) type Vector<T, S> = <T as SimdFloatElement>::Native<S>;

/// The vector that starts at `values[at]`.
#[inline(always)]
pub(crate) fn load<T: Real, S: Simd>(simd: S, values: &[T], at: usize) -> Vector<T, S> {
    Vector::<T, S>::from_slice(simd, &values[at..at + Vector::<T, S>::LEN])
}

/// The natural logarithm of positive, normal numbers, to within 10⁻¹³.
#[inline(always)]
pub(crate) fn ln<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
    const MANTISSA: u64 = (1 << 52) - 1;
    const TWO_TO_52: f64 = (1u64 << 52) as f64;
    const EXPONENT_BIAS: f64 = 1023.0;
    let root_half = std::f64::consts::FRAC_1_SQRT_2.to_bits();

    // Split x into 2^exponent × fraction, with the fraction between √½ and √2.
    let shifted = x.to_bits() + (1f64.to_bits() - root_half);
    let fraction = S::f64s::from_bits((shifted & MANTISSA) + root_half);
    // An integer put in the mantissa of 2⁵² reads as 2⁵² plus that integer.
    let offset_exponent = S::f64s::from_bits((shifted >> 52) | TWO_TO_52.to_bits());
    let exponent = offset_exponent - (TWO_TO_52 + EXPONENT_BIAS);

    // ln f = 2 artanh s = 2 (s + s³/3 + s⁵/5 + …), where s = (f − 1)/(f + 1) is under 0.172.
    let s = (fraction - 1.0) / (fraction + 1.0);
    let square = s * s;
    let mut series = S::f64s::splat(simd, 2.0 / 15.0);
    for odd in [13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series.mul_add(square, 2.0 / odd);
    }
    exponent.mul_add(std::f64::consts::LN_2, series * s)
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;
    use crate::InstructionSet;

    fn first_lane<S: Simd>(simd: S, x: f64) -> f64 {
        ln(simd, S::f64s::splat(simd, x)).as_slice()[0]
    }

    #[test]
    fn ln_matches_the_standard_library() {
        for set in InstructionSet::available() {
            for x in (-3000..300).map(|power| 1.0237f64.powi(power)) {
                let actual = dispatch!(set.level, simd => first_lane(simd, x));
                assert!((actual - x.ln()).abs() < 1e-13, "{} at {x}", set.name());
            }
        }
    }
}
