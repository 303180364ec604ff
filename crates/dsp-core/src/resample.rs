use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _, WindowFunction};

use crate::signal::require_positive_rate;
use crate::{Error, Stage};

/// The fewest samples in a block. It puts the filter's edge within 2% of the new Nyquist rate.
const MIN_BLOCK: usize = 1024;
/// The most samples in a block, which bounds memory for rates with no simple ratio.
const MAX_BLOCK: usize = 1 << 21;

/// Changes a signal's rate, with no delay. Rates count to the nearest 0.001 Hz.
pub struct Resampler {
    filter: Fft<f64>,
    /// Input that does not yet fill a block, each sample minus the signal's first.
    pending: Vec<f64>,
    block_in: usize,
    block_out: Vec<f64>,
    /// The signal is continued at each end by its sample there, so that an offset does not ring.
    first: Option<f64>,
    latest: f64,
    /// The filter's delay, until the output that it covers has been dropped.
    delay: usize,
    taken: usize,
    given: usize,
}

impl Resampler {
    /// Starts on a signal at the rate `from`, in Hz.
    pub fn new(from: f64, to: f64) -> Result<Self, Error> {
        require_positive_rate(from)?;
        require_positive_rate(to)?;
        let [from_steps, to_steps] = lowest_terms(from, to);
        // An even multiple makes the delay, half a block, a whole number of samples.
        let multiple = MIN_BLOCK.div_ceil(from_steps.min(to_steps)).next_multiple_of(2);
        let is_simple = from_steps.max(to_steps) <= MAX_BLOCK / multiple;
        let allowed = format_args!("in a simpler ratio to the signal's {from} Hz");
        Error::require(is_simple, "the new rate", to, allowed)?;

        let block_in = from_steps * multiple;
        let block_out = to_steps * multiple;
        let window = WindowFunction::BlackmanHarris2;
        let filter = Fft::new_custom(block_in, block_out, block_in, 1, 1, window, FixedSync::Both)
            .map_err(Error::of_source)?;
        Ok(Self {
            delay: filter.output_delay(),
            filter,
            pending: Vec::new(),
            block_in,
            block_out: vec![0.0; block_out],
            first: None,
            latest: 0.0,
            taken: 0,
            given: 0,
        })
    }

    /// The number of samples that `length` samples at the rate `from` become.
    pub(crate) fn output_length(length: usize, from: f64, to: f64) -> usize {
        scaled_length(length, lowest_terms(from, to))
    }

    /// The fewest samples at the rate `from` that last a whole number of samples at each of the rates `to`.
    pub fn period(from: f64, to: impl IntoIterator<Item = f64>) -> usize {
        let periods = to.into_iter().map(|rate| lowest_terms(from, rate)[0]);
        periods.fold(1, |common, period| (common / gcd(common, period)).saturating_mul(period))
    }

    /// How many more samples the input so far should give.
    fn due(&self) -> usize {
        scaled_length(self.taken, [self.block_in, self.block_out.len()]) - self.given
    }

    /// Resamples the full block that is pending.
    fn convert(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        let due = self.due();
        let length_out = self.block_out.len();
        let input =
            InterleavedSlice::new(&self.pending, 1, self.block_in).map_err(Error::of_source)?;
        let mut output = InterleavedSlice::new_mut(&mut self.block_out, 1, length_out)
            .map_err(Error::of_source)?;
        self.filter.process_into_buffer(&input, &mut output, None).map_err(Error::of_source)?;
        self.pending.clear();

        let fresh = &self.block_out[std::mem::take(&mut self.delay)..];
        let fresh = &fresh[..fresh.len().min(due)];
        let first = self.first.unwrap_or(0.0);
        out.extend(fresh.iter().map(|sample| sample + first));
        self.given += fresh.len();
        Ok(())
    }
}

fn lowest_terms(from: f64, to: f64) -> [usize; 2] {
    let [from, to] = [from, to].map(|hertz| ((hertz * 1e3).round() as usize).max(1));
    let common = gcd(from, to);
    [from / common, to / common]
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn scaled_length(length: usize, [from, to]: [usize; 2]) -> usize {
    (length as u128 * to as u128).div_ceil(from as u128).try_into().unwrap_or(usize::MAX)
}

impl Stage for Resampler {
    fn push(&mut self, mut samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        let Some(&latest) = samples.last() else { return Ok(()) };
        let first = *self.first.get_or_insert(samples[0]);
        self.latest = latest;
        self.taken += samples.len();
        while !samples.is_empty() {
            let room = self.block_in - self.pending.len();
            let (fitting, rest) = samples.split_at(room.min(samples.len()));
            self.pending.extend(fitting.iter().map(|sample| sample - first));
            if self.pending.len() == self.block_in {
                self.convert(out)?;
            }
            samples = rest;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        while self.due() > 0 {
            self.pending.resize(self.block_in, self.latest - self.first.unwrap_or(0.0));
            self.convert(out)?;
        }
        Ok(())
    }
}

impl std::fmt::Debug for Resampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resampler").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resample(wave: impl Fn(f64) -> f64, length: usize, from: f64, to: f64) -> Vec<f64> {
        let samples: Vec<f64> = (0..length).map(|n| wave(n as f64 / from)).collect();
        Resampler::new(from, to).unwrap().run(&samples).unwrap()
    }

    #[test]
    fn a_tone_keeps_its_level_and_phase() {
        for (from, to) in [(48e3, 44.1e3), (44.1e3, 16e3), (173.61, 128.0), (8e3, 16e3)] {
            let hertz = 0.45 * f64::min(from, to);
            let wave = |t: f64| 5.0 + (std::f64::consts::TAU * hertz * t).sin();
            let y = resample(wave, 100_001, from, to);
            assert_eq!(y.len(), (100_001.0 * to / from).ceil() as usize);
            for (n, sample) in y.iter().enumerate().take(y.len() / 2).skip(y.len() / 3) {
                assert!((sample - wave(n as f64 / to)).abs() < 1e-5, "{from} to {to} at {n}");
            }
        }
    }

    #[test]
    fn a_tone_above_the_new_nyquist_rate_is_removed() {
        let y = resample(|t| (std::f64::consts::TAU * 8_200.0 * t).sin(), 48_000, 48e3, 16e3);
        assert!(y[2000..14_000].iter().all(|sample| sample.abs() < 1e-6));
    }

    #[test]
    fn a_constant_stays_constant_at_any_length() {
        for length in [0, 3, 3000, 3072] {
            assert_eq!(resample(|_| 0.3, length, 48e3, 16e3), vec![0.3; length / 3]);
        }
    }
}
