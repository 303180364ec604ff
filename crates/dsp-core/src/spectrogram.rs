use std::fmt;
use std::sync::Arc;

use realfft::RealToComplex;

use crate::{Error, Float, Framing, Window};

/// A planned short-time power spectrum in `f32`, under a periodic Hann window, with no scaling.
#[derive(Clone)]
pub struct Spectrogram {
    window: Vec<f32>,
    hop: usize,
    fft: Arc<dyn RealToComplex<f32>>,
}

impl fmt::Debug for Spectrogram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Spectrogram")
            .field("length", &self.window.len())
            .field("hop", &self.hop)
            .field("nfft", &self.fft.len())
            .finish_non_exhaustive()
    }
}

impl Spectrogram {
    /// Frames are padded with zeros to `nfft`.
    pub fn new(framing: Framing, nfft: usize) -> Result<Self, Error> {
        Error::require(nfft >= framing.length(), "nfft", nfft, "at least the frame length")?;
        let window =
            Window::Hann.periodic(framing.length()).into_iter().map(|w| w as f32).collect();
        Ok(Self { window, hop: framing.hop(), fft: f32::plan_fft(nfft) })
    }

    /// Calls `visit` with the power in bins 0 to `nfft`/2 of each whole frame of `samples`.
    pub fn for_each(&self, samples: &[f32], mut visit: impl FnMut(&[f32])) {
        let mut input = self.fft.make_input_vec();
        let mut spectrum = self.fft.make_output_vec();
        let mut work = self.fft.make_scratch_vec();
        let mut power = vec![0.0; spectrum.len()];
        for frame in samples.windows(self.window.len()).step_by(self.hop) {
            for (windowed, (sample, weight)) in input.iter_mut().zip(frame.iter().zip(&self.window))
            {
                *windowed = sample * weight;
            }
            input[frame.len()..].fill(0.0);
            // The buffers were made by this plan, so the transform cannot fail.
            _ = self.fft.process_with_scratch(&mut input, &mut spectrum, &mut work);
            for (power, bin) in power.iter_mut().zip(&spectrum) {
                *power = bin.norm_sqr();
            }
            visit(&power);
        }
    }
}
