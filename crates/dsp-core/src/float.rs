use rustfft::FftNum;

/// The precisions that spectra and sums are computed in: `f32` and `f64`.
pub trait Float: FftNum + Default + PartialOrd + Into<f64> {
    /// The nearest value to `value`.
    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }
}
