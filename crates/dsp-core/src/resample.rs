use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler, WindowFunction};

use crate::signal::require_positive_rate;
use crate::{Error, Reader, Source};

/// The fewest samples in a block. It puts the filter's edge within 2% of the new Nyquist rate.
const MIN_BLOCK: usize = 1024;
/// The most samples in a block, which bounds memory for rates with no simple ratio.
const MAX_BLOCK: usize = 1 << 21;

/// A source at another rate, with no delay. Rates count to the nearest 0.001 Hz.
pub struct Resampled<'a> {
    source: Box<dyn Source + 'a>,
    rate: f64,
    block_in: usize,
    block_out: usize,
}

impl<'a> Resampled<'a> {
    /// Wraps `source`, which is returned as it is if already at `rate`.
    pub fn wrap(source: Box<dyn Source + 'a>, rate: f64) -> Result<Box<dyn Source + 'a>, Error> {
        require_positive_rate(rate)?;
        if source.rate() == rate {
            return Ok(source);
        }
        let [from, to] = [source.rate(), rate].map(|hz| ((hz * 1e3).round() as usize).max(1));
        let common = gcd(from, to);
        let (from, to) = (from / common, to / common);
        // An even multiple makes the delay, half a block, a whole number of samples.
        let multiple = MIN_BLOCK.div_ceil(from.min(to)).next_multiple_of(2);
        let allowed = format_args!("in a simpler ratio to the signal's {} Hz", source.rate());
        Error::require(from.max(to) <= MAX_BLOCK / multiple, "the new rate", rate, allowed)?;
        Ok(Box::new(Self { source, rate, block_in: from * multiple, block_out: to * multiple }))
    }
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn failure(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Source(Box::new(error))
}

impl Source for Resampled<'_> {
    fn rate(&self) -> f64 {
        self.rate
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, Error> {
        let (from, to, window) = (self.block_in, self.block_out, WindowFunction::BlackmanHarris2);
        let filter =
            Fft::new_custom(from, to, from, 1, 1, window, FixedSync::Both).map_err(failure)?;
        Ok(Box::new(Pass {
            input: self.source.open()?,
            delay: filter.output_delay(),
            filter,
            pending: Vec::new(),
            block: vec![0.0; to],
            ends: None,
            ended: false,
            taken: 0,
            given: 0,
        }))
    }
}

struct Pass<'a> {
    input: Box<dyn Reader + 'a>,
    filter: Fft<f64>,
    pending: Vec<f64>,
    block: Vec<f64>,
    /// The first and latest samples. The signal is extended with them, so an offset does not ring.
    ends: Option<(f64, f64)>,
    ended: bool,
    delay: usize,
    taken: usize,
    given: usize,
}

impl Pass<'_> {
    /// Gathers `needed` samples, each less the signal's first, padding after the end.
    fn fill(&mut self, needed: usize) -> Result<(), Error> {
        while !self.ended && self.pending.len() < needed {
            let start = self.pending.len();
            self.ended = !self.input.read(&mut self.pending)?;
            let fresh = &mut self.pending[start..];
            if let (Some(&head), Some(&last)) = (fresh.first(), fresh.last()) {
                let first = self.ends.map_or(head, |(first, _)| first);
                self.ends = Some((first, last));
                fresh.iter_mut().for_each(|sample| *sample -= first);
                self.taken += fresh.len();
            }
        }
        let (first, last) = self.ends.unwrap_or_default();
        self.pending.resize(self.pending.len().max(needed), last - first);
        Ok(())
    }
}

impl Reader for Pass<'_> {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        let (from, to) = (self.filter.input_frames_next(), self.block.len());
        self.fill(from)?;
        let due = (self.taken as u128 * to as u128).div_ceil(from as u128) as usize - self.given;
        if due == 0 {
            return Ok(false);
        }
        let input = InterleavedSlice::new(&self.pending, 1, from).map_err(failure)?;
        let mut output = InterleavedSlice::new_mut(&mut self.block, 1, to).map_err(failure)?;
        self.filter.process_into_buffer(&input, &mut output, None).map_err(failure)?;
        self.pending.drain(..from);

        let fresh = &self.block[std::mem::take(&mut self.delay)..];
        let fresh = &fresh[..fresh.len().min(due)];
        let (first, _) = self.ends.unwrap_or_default();
        out.extend(fresh.iter().map(|sample| sample + first));
        self.given += fresh.len();
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Signal;

    fn resample(wave: impl Fn(f64) -> f64, length: usize, from: f64, to: f64) -> Vec<f64> {
        let signal = Signal::new((0..length).map(|n| wave(n as f64 / from)).collect(), from);
        let resampled = Resampled::wrap(Box::new(signal.unwrap()), to).unwrap();
        Signal::collect(&*resampled).unwrap().samples().to_vec()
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
