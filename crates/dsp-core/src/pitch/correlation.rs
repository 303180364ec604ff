//! The autocorrelation of frames, two at a time.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use rustfft::{Fft, FftPlanner};

use crate::{Complex, Window, dot};

/// A frame that varies by less than this share of its own offset is flat, but for rounding.
const FLAT: f32 = 1e-5;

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
        let gains = self.level(&mut values[..self.length()], centres);
        self.fft.process_with_scratch(values, work);

        powers[0] = powers_of(values[0], values[0]);
        let mirrored = values[1..].iter().zip(values[1..].iter().rev());
        for (power, (&bin, &mirror)) in powers[1..].iter_mut().zip(mirrored) {
            *power = powers_of(bin, mirror);
        }
        // A power spectrum is even, so its forward transform is its inverse too.
        self.fft.process_with_scratch(powers, work);

        let energies = [powers[0].re, powers[0].im];
        let scales =
            [0, 1].map(|frame| if gains[frame] > 0.0 { energies[frame].recip() } else { 0.0 });
        first.resize(self.lags(), 0.0);
        second.resize(self.lags(), 0.0);
        let lags = powers.iter().zip(&self.correction);
        for ((first, second), (both, correction)) in first.iter_mut().zip(second).zip(lags) {
            *first = both.re * (scales[0] * correction);
            *second = both.im * (scales[1] * correction);
        }
    }

    /// Gives both frames an energy of 1, so that the rounding of a loud one cannot drown the other.
    /// A flat one becomes all 0. Returns what each was multiplied by.
    #[inline(always)]
    fn level(&self, values: &mut [Complex<f32>], centres: [f32; 2]) -> [f32; 2] {
        let mut lanes = [Complex::<f32>::ZERO; 16];
        for run in values.chunks(lanes.len()) {
            for (sum, value) in lanes.iter_mut().zip(run) {
                *sum += Complex::new(value.re * value.re, value.im * value.im);
            }
        }
        let energies: Complex<f32> = lanes.iter().sum();
        let gain = |energy: f32, centre: f32| {
            let varies = energy > self.length() as f32 * (FLAT * centre).powi(2);
            if varies && energy.is_normal() { energy.sqrt().recip() } else { 0.0 }
        };
        let gains = [gain(energies.re, centres[0]), gain(energies.im, centres[1])];
        for value in values {
            *value = Complex::new(value.re * gains[0], value.im * gains[1]);
        }
        gains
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
        let frames = [(0.01, 1.0), (0.07, 1e-6)].map(|(step, size)| {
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
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?}");
        }
    }

    #[test]
    fn a_flat_frame_beside_a_loud_one_correlates_with_nothing() {
        let loud = Vec::from_iter((0..90).map(|n| (0.7 * n as f32).sin()));
        for level in [0.0, 0.3] {
            let mut buffers = Buffers::default();
            let [flat, other] = Correlator::new(90, 30).of([&[level; 90], &loud], &mut buffers);
            assert!(flat.iter().all(|&correlation| correlation == 0.0), "{flat:?}");
            assert!((other[0] - 1.0).abs() < 1e-6);
        }
    }
}
