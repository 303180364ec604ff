use fearless_simd::{Level, dispatch};

use crate::Error;

/// Samples handed out at a time by a [`Signal`]: small enough to stay in cache.
pub(crate) const BLOCK: usize = 8192;

/// From this rate up, in Hz, defaults take a signal to be sound.
pub const AUDIO_RATE: f64 = 8000.0;

/// One channel of samples that can be read from its start any number of times.
pub trait Source: Sync {
    /// Samples a second.
    fn rate(&self) -> f64;

    /// Starts a pass over the samples.
    fn open(&self) -> Result<Box<dyn Reader + '_>, Error>;

    /// Makes one pass, calling `visit` with each block in turn.
    fn for_each_block(&self, visit: &mut dyn FnMut(&[f64])) -> Result<(), Error> {
        let mut reader = self.open()?;
        let mut block = Vec::new();
        while reader.read(&mut block)? {
            visit(&block);
            block.clear();
        }
        Ok(())
    }

    /// Fails unless this source is at the rate that a transform was planned for.
    fn require_rate(&self, planned: f64) -> Result<(), Error> {
        let allowed = format_args!("the planned {planned} Hz");
        Error::require(self.rate() == planned, "the signal's rate", self.rate(), allowed)
    }
}

impl<S: Source + ?Sized> Source for &S {
    fn rate(&self) -> f64 {
        (**self).rate()
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, Error> {
        (**self).open()
    }
}

/// One pass over a [`Source`].
pub trait Reader: Send {
    /// Appends the next block, which may be empty, to `out`. At the end, appends nothing and returns `false`.
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, Error>;
}

/// One channel of finite samples, held in memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Signal {
    samples: Vec<f64>,
    rate: f64,
}

impl Signal {
    /// Checks that the rate is positive and every sample is finite.
    pub fn new(samples: Vec<f64>, rate: f64) -> Result<Self, Error> {
        require_positive_rate(rate)?;
        // This pass has no early exit, so that it vectorises.
        let is_finite = |sample: &&f64| sample.abs() < f64::INFINITY;
        let finite = dispatch!(Level::new(), _simd => samples.iter().filter(is_finite).count());
        if finite == samples.len() {
            return Ok(Self { samples, rate });
        }
        let index = samples.iter().position(|sample| !sample.is_finite()).unwrap_or(0);
        Err(Error::NotFinite { index })
    }

    /// Reads all of `source` into memory.
    pub fn collect(source: &dyn Source) -> Result<Self, Error> {
        let mut reader = source.open()?;
        let mut samples = Vec::new();
        while reader.read(&mut samples)? {}
        Self::new(samples, source.rate())
    }

    /// The samples.
    pub fn samples(&self) -> &[f64] {
        &self.samples
    }
}

impl Source for Signal {
    fn rate(&self) -> f64 {
        self.rate
    }

    fn open(&self) -> Result<Box<dyn Reader + '_>, Error> {
        Ok(Box::new(self.samples.chunks(BLOCK)))
    }
}

impl Reader for std::slice::Chunks<'_, f64> {
    fn read(&mut self, out: &mut Vec<f64>) -> Result<bool, Error> {
        let Some(block) = self.next() else { return Ok(false) };
        out.extend_from_slice(block);
        Ok(true)
    }
}

pub(crate) fn require_positive_rate(rate: f64) -> Result<(), Error> {
    Error::require(rate.is_finite() && rate > 0.0, "the rate", rate, "a positive number of Hz")
}
