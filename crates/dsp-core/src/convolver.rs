//! Filters that are given by their impulse response.

use std::fmt;
use std::sync::Arc;

use realfft::{ComplexToReal, RealToComplex};

use crate::{Complex, Error, Float, Stage, Window, from_spectrum, plans};

/// Convolves a signal with a kernel, by overlapping and adding transformed blocks. The result is as
/// long as the signal, which is taken to have zeros on both sides.
#[derive(Clone)]
pub struct Convolver {
    /// The kernel's spectrum, divided by the transform's length.
    response: Vec<Complex<f64>>,
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
    /// The number of samples that each transform takes in.
    block: usize,
    /// Samples that do not fill a block yet.
    waiting: Vec<f64>,
    /// What earlier blocks add to the results that come next.
    tail: Vec<f64>,
    /// The results that are still to be dropped, to undo the kernel's delay.
    to_skip: usize,
    /// The number of samples whose results have not been given yet.
    owed: usize,
}

impl fmt::Debug for Convolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Convolver").field("block", &self.block).finish_non_exhaustive()
    }
}

impl Convolver {
    /// `centre` is the tap that stands for no delay: 0 for an echo, and the middle one for a
    /// symmetric filter.
    pub fn new(kernel: &[f64], centre: usize) -> Result<Self, Error> {
        Error::require(centre < kernel.len(), "the centre", centre, "one of the kernel's taps")?;
        let nfft = (3 * kernel.len()).next_power_of_two();
        let forward = f64::plan_fft(nfft);
        let mut padded = Vec::from_iter(kernel.iter().map(|tap| tap / nfft as f64));
        padded.resize(nfft, 0.0);
        let mut response = forward.make_output_vec();
        // The buffers fit the plan, so the transform cannot fail.
        _ = forward.process(&mut padded, &mut response);
        Ok(Self {
            response,
            forward,
            inverse: plans::inverse(nfft),
            block: nfft - kernel.len() + 1,
            waiting: Vec::new(),
            tail: Vec::new(),
            to_skip: centre,
            owed: 0,
        })
    }

    /// A symmetric filter of about `taps` that has this `gain` at each frequency, which is given as a
    /// share of the Nyquist rate.
    pub fn with_gains(taps: usize, gain: impl Fn(f64) -> f64) -> Result<Self, Error> {
        let centre = taps / 2;
        // A delay of half the length turns every other bin over.
        let delayed = |bin: usize| {
            let sign = if bin.is_multiple_of(2) { 1.0 } else { -1.0 };
            Complex::from(sign * gain(bin as f64 / centre as f64))
        };
        let mut kernel = from_spectrum((0..=centre).map(delayed).collect());
        for (tap, weight) in kernel.iter_mut().zip(Window::Hann.periodic(2 * centre)) {
            *tap *= weight;
        }
        Self::new(&kernel, centre)
    }

    /// Filters the samples that are waiting, with zeros after them if they do not fill a block.
    fn filter_block(&mut self, out: &mut Vec<f64>) {
        let time = &mut self.waiting;
        time.resize(self.forward.len(), 0.0);
        let mut spectrum = self.forward.make_output_vec();
        _ = self.forward.process(time, &mut spectrum);
        for (bin, gain) in spectrum.iter_mut().zip(&self.response) {
            *bin *= gain;
        }
        _ = self.inverse.process(&mut spectrum, time);
        for (result, earlier) in time.iter_mut().zip(&self.tail) {
            *result += earlier;
        }
        time[self.block..].clone_into(&mut self.tail);

        let skipped = self.to_skip.min(self.block);
        let given = self.owed.min(self.block - skipped);
        out.extend_from_slice(&time[skipped..skipped + given]);
        time.clear();
        self.to_skip -= skipped;
        self.owed -= given;
    }
}

impl Stage for Convolver {
    fn push(&mut self, mut samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        self.owed += samples.len();
        while !samples.is_empty() {
            let room = self.block - self.waiting.len();
            let (taken, rest) = samples.split_at(room.min(samples.len()));
            self.waiting.extend_from_slice(taken);
            samples = rest;
            if self.waiting.len() == self.block {
                self.filter_block(out);
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        while self.owed > 0 {
            self.filter_block(out);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_definition_wherever_the_blocks_end() {
        let wave = |count: u32, step: f64| {
            Vec::from_iter((0..count).map(|n| (step * f64::from(n * n)).sin()))
        };
        for (length, taps, centre) in [(300, 1, 0), (300, 33, 16), (300, 64, 0), (5, 40, 39)] {
            let signal = wave(length, 0.3);
            let kernel = Vec::from_iter(wave(taps, 0.7).iter().map(|tap| tap + 0.1));
            let by_definition = (0..signal.len()).map(|n| {
                let term = |k: usize| Some(kernel[k] * signal.get((n + centre).checked_sub(k)?)?);
                (0..kernel.len()).filter_map(term).sum::<f64>()
            });
            for piece in [1, 7, 1000] {
                let mut convolver = Convolver::new(&kernel, centre).unwrap();
                let mut out = Vec::new();
                for samples in signal.chunks(piece) {
                    convolver.push(samples, &mut out).unwrap();
                }
                convolver.finish(&mut out).unwrap();
                assert_eq!(out.len(), signal.len());
                assert!(out.iter().zip(by_definition.clone()).all(|(a, b)| (a - b).abs() < 1e-10));
            }
        }
    }
}
