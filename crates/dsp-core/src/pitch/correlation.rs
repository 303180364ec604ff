//! The autocorrelation of frames, two at a time.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rustfft::{Fft, FftPlanner};

use crate::{Complex, Window, dot};

/// One complex transform serves two frames, as its real and imaginary parts.
#[derive(Clone)]
pub(super) struct Correlator {
    window: Vec<f32>,
    /// One over the window's own normalised autocorrelation, at each lag of interest.
    correction: Vec<f32>,
    fft: Arc<dyn Fft<f32>>,
}

/// Working memory.
#[derive(Default)]
pub(super) struct Buffers {
    values: Vec<Complex<f32>>,
    powers: Vec<Complex<f32>>,
    work: Vec<Complex<f32>>,
    correlations: [Vec<f32>; 2],
}

impl Correlator {
    /// Plans for frames of `length` samples, and lags from 0 to below `lags`.
    pub(super) fn new(length: usize, lags: usize) -> Self {
        let window = Window::Hann.periodic(length);
        let energy = dot(&window, &window);
        let correction = (0..lags).map(|lag| (energy / dot(&window, &window[lag..])) as f32);
        Self {
            correction: correction.collect(),
            window: window.iter().map(|&weight| weight as f32).collect(),
            fft: FftPlanner::new().plan_fft_forward((length + lags).next_power_of_two()),
        }
    }

    pub(super) fn length(&self) -> usize {
        self.window.len()
    }

    pub(super) fn lags(&self) -> usize {
        self.correction.len()
    }

    /// Each frame's normalised autocorrelation, divided by that of the window.
    pub(super) fn of<'a>(
        &self,
        frames: [&[f32]; 2],
        buffers: &'a mut Buffers,
    ) -> &'a [Vec<f32>; 2] {
        dispatch!(Level::new(), _simd => self.fill(frames, buffers));
        &buffers.correlations
    }

    #[inline(always)]
    fn fill(&self, frames: [&[f32]; 2], buffers: &mut Buffers) {
        let Buffers { values, powers, work, correlations: [first, second] } = buffers;
        values.resize(self.fft.len(), Complex::ZERO);
        powers.resize(self.fft.len(), Complex::ZERO);
        work.resize(self.fft.get_inplace_scratch_len(), Complex::ZERO);

        // A periodic Hann window sums to half its length.
        let centres = frames.map(|frame| dot(frame, &self.window) / (self.length() as f32 / 2.0));
        let samples = frames[0].iter().zip(frames[1]);
        for ((value, (a, b)), weight) in values.iter_mut().zip(samples).zip(&self.window) {
            *value = Complex::new((a - centres[0]) * weight, (b - centres[1]) * weight);
        }
        values[self.length()..].fill(Complex::ZERO);
        self.fft.process_with_scratch(values, work);

        powers[0] = powers_of(values[0], values[0]);
        let mirrored = values[1..].iter().zip(values[1..].iter().rev());
        for (power, (&bin, &mirror)) in powers[1..].iter_mut().zip(mirrored) {
            *power = powers_of(bin, mirror);
        }
        // A power spectrum is even, so its forward transform is its inverse too.
        self.fft.process_with_scratch(powers, work);

        let scales =
            [powers[0].re, powers[0].im].map(|energy| energy.max(f32::MIN_POSITIVE).recip());
        first.resize(self.lags(), 0.0);
        second.resize(self.lags(), 0.0);
        let lags = powers.iter().zip(&self.correction);
        for ((first, second), (both, correction)) in first.iter_mut().zip(second).zip(lags) {
            *first = both.re * (scales[0] * correction);
            *second = both.im * (scales[1] * correction);
        }
    }
}

/// Four times the power of each frame, from the joint spectrum at a frequency and at its negative.
#[inline(always)]
fn powers_of(bin: Complex<f32>, mirror: Complex<f32>) -> Complex<f32> {
    Complex::new((bin + mirror.conj()).norm_sqr(), (bin - mirror.conj()).norm_sqr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_two_frames_has_its_own_correlation() {
        let frames = [(0.01, 1.0), (0.07, 0.02)].map(|(step, size)| {
            Vec::from_iter((0..90).map(|n| size * (step * (n * n) as f32).sin()))
        });
        let correlator = Correlator::new(90, 30);
        let mut buffers = Buffers::default();
        let found = correlator.of([&frames[0], &frames[1]], &mut buffers);
        let window = &correlator.window;
        let normalised = |x: &[f32], lag: usize| dot(x, &x[lag..]) / dot(x, x);
        for (frame, found) in frames.iter().zip(found) {
            let centre = dot(frame, window) / 45.0;
            let tapered = Vec::from_iter(frame.iter().zip(window).map(|(x, w)| (x - centre) * w));
            let expected = (0..30).map(|lag| normalised(&tapered, lag) / normalised(window, lag));
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{found:?}");
        }
    }
}
