use std::fmt;
use std::sync::Arc;

use realfft::RealToComplex;

use crate::{Complex, Error, Float, mean, plans};

/// A planned transform from a frame to its spectrum.
///
/// The frame's mean is removed, the window applied, and zeros added up to `nfft`. The result is
/// the unscaled FFT for bins 0 to `nfft`/2.
#[derive(Clone)]
pub struct Spectrum<T> {
    window: Vec<f64>,
    window_energy: f64,
    fft: Arc<dyn RealToComplex<T>>,
}

impl<T> fmt::Debug for Spectrum<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spectrum")
            .field("length", &self.window.len())
            .field("nfft", &self.fft.len())
            .finish_non_exhaustive()
    }
}

/// Working memory for [`Spectrum::transform`], one for each thread. Its contents do not matter.
#[derive(Debug, Default)]
pub struct SpectrumScratch<T> {
    input: Vec<T>,
    work: Vec<Complex<T>>,
}

impl<T: Float> Spectrum<T> {
    /// Plans for frames as long as `window`.
    pub fn new(window: Vec<f64>, nfft: usize) -> Result<Self, Error> {
        let fft = T::plan_fft(nfft.max(1));
        Self { window: Vec::new(), window_energy: 0.0, fft }.with_window(window)
    }

    /// A plan that shares this one's FFT, with another window.
    pub(crate) fn with_window(&self, window: Vec<f64>) -> Result<Self, Error> {
        let nfft = self.fft.len();
        let allowed = format_args!("at least the frame length, {}", window.len());
        Error::require(nfft >= window.len(), "nfft", nfft, allowed)?;
        Ok(Self { window_energy: crate::dot(&window, &window), window, fft: self.fft.clone() })
    }

    /// The sum of the window's squares.
    pub(crate) fn window_energy(&self) -> f64 {
        self.window_energy
    }

    /// The number of bins, `nfft`/2 + 1.
    pub fn bins(&self) -> usize {
        self.fft.complex_len()
    }

    /// Writes the spectrum of `frame` to `out`, which holds [`bins`](Self::bins) values.
    pub fn transform(
        &self,
        frame: &[f64],
        out: &mut [Complex<T>],
        scratch: &mut SpectrumScratch<T>,
    ) -> Result<(), Error> {
        let length = self.window.len();
        Error::require(frame.len() == length, "the frame length", frame.len(), length)?;
        let centre = mean(frame);
        let SpectrumScratch { input, work } = scratch;
        input.clear();
        input.extend(frame.iter().zip(&self.window).map(|(x, w)| T::nearest((x - centre) * w)));
        input.resize(self.fft.len(), T::default());
        work.resize(self.fft.get_scratch_len(), Complex::default());
        let done = self.fft.process_with_scratch(input, out, work).is_ok();
        Error::require(done, "the number of bins", out.len(), self.bins())
    }
}

/// Replaces a whole complex spectrum, of any length, by the signal whose FFT it is.
pub fn inverse_transform(values: &mut [Complex<f64>]) {
    rustfft::FftPlanner::new().plan_fft_inverse(values.len()).process(values);
    let count = values.len() as f64;
    for value in values {
        *value /= count;
    }
}

/// The real signal whose FFT has these `bins`, from 0 Hz to the Nyquist rate. Fewer than two give none.
pub fn from_spectrum(mut bins: Vec<Complex<f64>>) -> Vec<f64> {
    let [first, .., last] = &mut bins[..] else { return Vec::new() };
    first.im = 0.0;
    last.im = 0.0;
    let length = 2 * (bins.len() - 1);
    let mut samples = vec![0.0; length];
    // The buffers fit the plan, and the end bins are real, so the transform cannot fail.
    _ = plans::inverse(length).process(&mut bins, &mut samples);
    samples.iter_mut().for_each(|sample| *sample /= length as f64);
    samples
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Window;

    #[test]
    fn matches_the_naive_transform_with_dirty_scratch() {
        let frame: Vec<f64> = (0..45).map(|n| 3.0 + f64::from(n * n % 13)).collect();
        let window = Window::Hamming.symmetric(45);
        let centre = frame.iter().sum::<f64>() / 45.0;
        let dirt = Complex::new(f64::NAN, 7.0);
        let mut scratch = SpectrumScratch { input: vec![f64::NAN; 99], work: vec![dirt; 99] };
        let mut out = vec![dirt; 33];
        let plan = Spectrum::new(window.clone(), 64).unwrap();
        plan.transform(&frame, &mut out, &mut scratch).unwrap();
        for (k, actual) in out.iter().enumerate() {
            let turn = |n: usize| Complex::cis(-std::f64::consts::TAU * (k * n) as f64 / 64.0);
            let naive: Complex<f64> =
                (0..45).map(|n| turn(n) * (frame[n] - centre) * window[n]).sum();
            assert!((actual - naive).norm() < 1e-11, "bin {k}");
        }
    }
}
