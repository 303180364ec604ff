//! A filter run forwards and backwards over a signal that is never held whole.
//!
//! The forward pass carries its state from block to block. The backward pass cannot start at the
//! signal's end, so for each block it starts far enough ahead that its start is forgotten.

use crate::filter::FilterPass;
use crate::{Error, Filter, Stage};

/// The fewest samples in a block of the backward pass.
const MIN_BLOCK: usize = 256;

/// A [`Filter`] that shifts nothing in time. Its gain is the square of the filter's.
///
/// Each end of the signal is continued by its own point reflection, as in SciPy's `sosfiltfilt`,
/// with which the result agrees to rounding.
#[derive(Debug, Clone)]
pub struct ZeroPhase {
    filter: Filter,
    /// How far past a block's end its backward pass starts.
    look_ahead: usize,
    /// The forward pass. It is `None` until there are enough samples to reflect.
    forward: Option<FilterPass>,
    /// The latest input, kept for the reflections.
    latest: Vec<f64>,
    /// What has been filtered forwards, and not yet backwards.
    pending: Vec<f64>,
}

impl Filter {
    /// Filters a whole signal forwards and then backwards. See [`ZeroPhase`].
    pub fn zero_phase(&self, samples: &[f64]) -> Result<Vec<f64>, Error> {
        ZeroPhase::new(self).run(samples)
    }
}

impl ZeroPhase {
    /// Starts on a new signal.
    pub fn new(filter: &Filter) -> Self {
        Self {
            filter: filter.clone(),
            look_ahead: filter.settling_samples(),
            forward: None,
            latest: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// Starts the forward pass on `padding` reflected samples, and runs it over the input so far.
    fn start(&mut self, padding: usize) {
        let first = self.latest[0];
        let mut lead_in: Vec<f64> =
            (1..=padding).rev().map(|n| 2.0 * first - self.latest[n]).collect();
        let mut forward = self.filter.start(lead_in.first().copied().unwrap_or(first));
        forward.run(&mut lead_in);
        self.pending.clone_from(&self.latest);
        forward.run(&mut self.pending);
        self.forward = Some(forward);
    }

    fn run_forward(&mut self, samples: &[f64]) {
        if let Some(forward) = &mut self.forward {
            let done = self.pending.len();
            self.pending.extend_from_slice(samples);
            forward.run(&mut self.pending[done..]);
        }
    }

    /// Filters `samples` from their end, and appends the first `count` results.
    fn run_backward(&self, samples: &[f64], count: usize, out: &mut Vec<f64>) {
        let mut reversed: Vec<f64> = samples.iter().rev().copied().collect();
        self.filter.start(reversed[0]).run(&mut reversed);
        out.extend(reversed.iter().rev().take(count));
    }
}

impl Stage for ZeroPhase {
    fn push(&mut self, samples: &[f64], out: &mut Vec<f64>) -> Result<(), Error> {
        let padding = self.filter.padding();
        self.latest.extend_from_slice(samples);
        match self.forward {
            Some(_) => self.run_forward(samples),
            None if self.latest.len() > padding => self.start(padding),
            None => return Ok(()),
        }
        self.latest.drain(..self.latest.len() - padding - 1);

        let block = self.look_ahead.saturating_mul(2).max(MIN_BLOCK);
        let needed = block.saturating_add(self.look_ahead);
        let mut done = 0;
        while self.pending.len() - done >= needed {
            self.run_backward(&self.pending[done..][..needed], block, out);
            done += block;
        }
        self.pending.drain(..done);
        Ok(())
    }

    fn finish(&mut self, out: &mut Vec<f64>) -> Result<(), Error> {
        let Some((&last, earlier)) = self.latest.split_last() else { return Ok(()) };
        let lead_out: Vec<f64> = earlier.iter().rev().map(|sample| 2.0 * last - sample).collect();
        if self.forward.is_none() {
            self.start(lead_out.len());
        }
        let count = self.pending.len();
        self.run_forward(&lead_out);
        self.run_backward(&self.pending, count, out);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The definition: both passes over the whole padded signal.
    fn all_at_once(filter: &Filter, x: &[f64]) -> Vec<f64> {
        let last = x.len() - 1;
        let padding = filter.padding().min(last);
        let mut all: Vec<f64> = (1..=padding).rev().map(|n| 2.0 * x[0] - x[n]).collect();
        all.extend(x);
        all.extend((1..=padding).map(|n| 2.0 * x[last] - x[last - n]));
        for _direction in 0..2 {
            filter.start(all[0]).run(&mut all);
            all.reverse();
        }
        all[padding..][..x.len()].to_vec()
    }

    fn in_blocks(filter: &Filter, x: &[f64], size: usize) -> Vec<f64> {
        let mut stage = ZeroPhase::new(filter);
        let mut out = Vec::new();
        for block in x.chunks(size) {
            stage.push(block, &mut out).unwrap();
        }
        stage.finish(&mut out).unwrap();
        out
    }

    #[test]
    fn blocks_give_what_the_whole_signal_does() {
        let filters = [
            Filter::butterworth(4, Some(0.5), Some(40.0), 256.0),
            Filter::butterworth(16, None, Some(10.0), 256.0),
            Filter::butterworth(1, Some(0.3), None, 256.0),
            Filter::notch(50.0, 30.0, 256.0),
        ];
        for filter in filters.map(Result::unwrap) {
            for length in [1, 2, 9, 28, 300, 100_000] {
                let x: Vec<f64> =
                    (0..length).map(|n| 3.0 + (f64::from(n) * f64::from(n % 97)).sin()).collect();
                let y = in_blocks(&filter, &x, 5);
                assert_eq!(y, in_blocks(&filter, &x, 70_001));
                assert_eq!(y.len(), x.len());
                let expected = all_at_once(&filter, &x);
                assert!(y.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-10), "{filter:?}");
            }
        }
    }
}
