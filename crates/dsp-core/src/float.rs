use std::sync::Arc;

use realfft::RealToComplex;
use rustfft::FftNum;

use crate::plans::{DOUBLE, SINGLE, with_planner};

/// The precisions that spectra and sums are computed in: `f32` and `f64`.
pub trait Float: FftNum + Default + PartialOrd + Into<f64> {
    /// The nearest value to `value`.
    fn nearest(value: f64) -> Self;

    /// Plans the FFT of a real signal of this `length`.
    ///
    /// Were this a generic function, every crate that called it would compile all of RustFFT again.
    fn plan_fft(length: usize) -> Arc<dyn RealToComplex<Self>>;
}

impl Float for f32 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }

    #[inline(never)]
    fn plan_fft(length: usize) -> Arc<dyn RealToComplex<Self>> {
        with_planner(&SINGLE, length, |planner| planner.plan_fft_forward(length))
    }
}

impl Float for f64 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }

    #[inline(never)]
    fn plan_fft(length: usize) -> Arc<dyn RealToComplex<Self>> {
        with_planner(&DOUBLE, length, |planner| planner.plan_fft_forward(length))
    }
}
