use std::ops::Range;

/// The latest samples of a long signal, addressed by their position in all of it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tape {
    /// The position of the first sample that is still kept.
    start: usize,
    samples: Vec<f64>,
}

impl Tape {
    pub(crate) fn extend(&mut self, samples: impl IntoIterator<Item = f64>) {
        self.samples.extend(samples);
    }

    /// The number of samples so far, forgotten ones included.
    pub(crate) fn end(&self) -> usize {
        self.start + self.samples.len()
    }

    /// Those of the samples at `positions` that are kept.
    pub(crate) fn slice(&self, positions: Range<usize>) -> &[f64] {
        let index = |position: usize| position.saturating_sub(self.start).min(self.samples.len());
        self.samples.get(index(positions.start)..index(positions.end)).unwrap_or_default()
    }

    /// The kept sample nearest to `position`, or 0 if there is none.
    pub(crate) fn nearest(&self, position: usize) -> f64 {
        let sample = self.samples.get(position.saturating_sub(self.start));
        sample.or(self.samples.last()).copied().unwrap_or(0.0)
    }

    /// Lets go of the samples before `position`. The last one is always kept.
    pub(crate) fn forget_before(&mut self, position: usize) {
        let count = position.saturating_sub(self.start).min(self.samples.len().saturating_sub(1));
        // Waiting until half can go keeps the cost of moving the rest in proportion.
        if 2 * count >= self.samples.len() {
            self.samples.drain(..count);
            self.start += count;
        }
    }
}
